fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The relocations tell the splitter which functions and data each function reaches.
    if std::env::var_os("CARGO_FEATURE_SPLIT").is_some() {
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
