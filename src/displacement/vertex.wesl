// The default vertex shader, for materials that add nothing to the shared vertex stage.

import package::displacement::io::{Vertex, Varyings};
import package::displacement::path::{pose_of, project};

@vertex
fn vertex(in: Vertex) -> Varyings {
    return project(in, pose_of(in));
}
