//! A new file of weights or a new book is built in without any change to the source.
//! `cfg(optimised)` is as in the core.

fn main() {
    println!("cargo::rerun-if-changed=weights");
    println!("cargo::rerun-if-changed=books");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
