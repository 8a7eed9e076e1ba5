//! Rebuilds when a file is added to an embedded folder.

fn main() {
    // A debug build reads these folders from disk, so it needs no rebuild.
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        for folder in ["prompts", "schemas", "templates"] {
            println!("cargo::rerun-if-changed={folder}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
