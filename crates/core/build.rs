//! Sets `cfg(optimised)`. Without optimisation, each inlined call keeps stack slots of its own, and
//! a recursive caller would overflow a thread's stack. So large functions are inlined only with it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
