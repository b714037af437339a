//! Renders small scenes and compares their pixels with formulas and independent CPU reference
//! implementations.

mod cameras;
mod capture;
mod compatibility;
mod cubemaps;
mod custom_shading;
mod device_loss;
mod displacement;
mod fixture;
mod focus;
mod formulas;
mod glow;
mod gouraud;
mod host_app;
mod imports;
mod lens;
mod maps;
mod materials;
mod meshes;
mod pipelined;
mod planets;
mod sea;
mod shading;
mod shadows;
mod toon;
mod webgl2;
