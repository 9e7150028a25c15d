//! A new file of weights or a new book is built in without any change to the source.

fn main() {
    println!("cargo::rerun-if-changed=weights");
    println!("cargo::rerun-if-changed=books");
}
