//! A new scale is built in without any change to the source.

fn main() {
    println!("cargo::rerun-if-changed=data/scales");
}
