//! Makes the files of the built-in endings again: those of the variants named, or of all.

use std::{env, error::Error, fs, path::Path};

use damier_core::Variant;

fn main() -> Result<(), Box<dyn Error>> {
    let named = env::args().skip(1).map(|name| name.parse()).collect::<Result<Vec<_>, _>>()?;
    for &variant in if named.is_empty() { Variant::ALL } else { &named } {
        if let Some(bytes) = damier_tables::pack(variant)? {
            let name = format!("built-in/{variant}.bin");
            fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(&name), &bytes)?;
            println!("{name}: {} bytes", bytes.len());
        }
    }
    Ok(())
}
