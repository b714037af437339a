@fragment
fn fragment() -> @location(0) vec4<f32> {
    return vec4(0.5, 0.5, 0.5, 1.0);
}
