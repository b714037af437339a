// The material's uniform, for `surface_at` in an extension that is not bindless.

public import package::bindings::material::inputs;
