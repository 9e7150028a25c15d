//! A new file of endings is built in without any change to the source.

fn main() {
    println!("cargo::rerun-if-changed=built-in");
}
