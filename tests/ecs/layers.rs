//! The layers of `docs/architecture.md`: no Rust or WESL file imports from a module above it.

use std::path::{Path, PathBuf};

/// The top-level modules, lowest first. Each may import only from those before it.
const MODULES: [&[&str]; 7] = [
    &["core", "bindings", "mipmaps", "noise", "spectrum", "warmup"],
    &["lighting", "tint", "displacement", "cubemap"],
    &["surface"],
    &["materials", "post", "shadows"],
    &["import", "restyle"],
    &["panel"],
    &["plugin_group", "lib"],
];

fn get_rank(module: &str) -> Option<usize> {
    // `#[macro_export]` puts this macro of `surface` at the crate root.
    let module = if module == "impl_material" { "surface" } else { module };
    MODULES.concat().iter().position(|name| *name == module)
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

/// Returns the first path segment of everything that `source` names through the crate root.
/// `depth` is the number of modules between the root and the file's contents.
fn find_imports(source: &str, depth: usize) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let roots = ["crate::", "package::", "embedded://bevy_shadebox/", &"super::".repeat(depth)];
    let mut imports = Vec::new();
    for rest in roots.iter().flat_map(|root| code.split(root).skip(1)) {
        // In `{a::{b, c}, d}`, the segments are those that follow `{` or `,` at nesting level 1.
        let mut starts = vec![0];
        let mut level = 0;
        for (index, character) in rest.char_indices().take_while(|_| rest.starts_with('{')) {
            level += i32::from(character == '{') - i32::from(character == '}');
            if level == 0 {
                break;
            } else if level == 1 && matches!(character, '{' | ',') {
                starts.push(index + 1);
            }
        }
        for start in starts {
            let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
            let segment = rest[start..].trim_start().split(is_separator).next();
            imports.extend(segment.filter(|segment| !segment.is_empty()).map(String::from));
        }
    }
    imports
}

#[test]
fn parser_finds_nested_inline_and_relative_imports() {
    let source =
        "use crate::{\n a::{x, y},\n b,\n};\n// crate::z\nlet _ = crate::c::f(super::d::g());";
    assert_eq!(find_imports(source, 1), ["a", "b", "c", "d"]);
}

#[test]
fn no_import_points_up() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut violations = Vec::new();
    for file in list_files(&root) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap();
        let rank = get_rank(module).unwrap_or_else(|| panic!("`{module}` is not in MODULES"));
        let depth = path.iter().filter(|segment| *segment != "mod").count();
        let imports = find_imports(&std::fs::read_to_string(&file).unwrap(), depth);
        // A name that is not a module is a re-export of `lib.rs`, the top layer.
        let upward = imports.iter().filter(|name| get_rank(name).or(get_rank("lib")) > Some(rank));
        violations.extend(upward.map(|name| format!("{} imports `{name}`", file.display())));
    }
    assert!(violations.is_empty(), "{violations:#?}");
}
