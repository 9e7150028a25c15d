//! The files of the browser board are embedded, so a new one must cause a build.

fn main() {
    println!("cargo::rerun-if-changed=web");
}
