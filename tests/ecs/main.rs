//! Integration tests that need no GPU.

mod capture;
mod code;
mod displacement;
mod environments;
mod import;
mod import_limit;
mod layers;
mod mipmaps;
mod restyle;
mod restyle_edits;
mod rig;
mod settings;
mod spectrum;
mod support;
mod terrain_tiles;
mod track;
