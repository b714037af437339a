//! End-to-end tests that run the example binaries. `cargo test` builds them first.

#[cfg(target_os = "linux")]
mod desktop;
mod headless;
#[cfg(target_os = "linux")]
mod windows;

use std::{env::consts::EXE_EXTENSION, path::Path, process::Command};

fn create_example_command(name: &str, working_directory: &Path) -> Command {
    let test_executable = std::env::current_exe().unwrap();
    let relative_path = Path::new("examples").join(name).with_extension(EXE_EXTENSION);
    let executable = test_executable
        .ancestors()
        .map(|directory| directory.join(&relative_path))
        .find(|path| path.is_file());
    let mut command =
        Command::new(executable.expect("example binary not found; build the examples first"));
    command.current_dir(working_directory).env_remove("DISPLAY");
    command
}
