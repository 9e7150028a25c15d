//! A new file of weights is built in without any change to the source.

fn main() {
    println!("cargo::rerun-if-changed=weights");
}
