//! Where a Ray cluster is.

use std::{fmt, str::FromStr};

use damier_core::text::excerpt;

/// `local` for a new Ray on this machine, `auto` for the one that runs here, or a head node's
/// `HOST:PORT` or `ray://HOST:PORT`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RayAddress(String);

/// Text that is no address.
#[derive(Debug, thiserror::Error)]
#[error("'{0}' is not the address of a Ray cluster: use HOST:PORT, ray://HOST:PORT, auto or local")]
pub struct AddressError(String);

impl FromStr for RayAddress {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<RayAddress, AddressError> {
        let address = text.trim().to_ascii_lowercase();
        let place = address.strip_prefix("ray://").unwrap_or(&address).rsplit_once(':');
        let is_place = place.is_some_and(|(host, port)| {
            !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok()
        });
        match is_place || address == "local" || address == "auto" {
            true => Ok(RayAddress(address)),
            false => Err(AddressError(excerpt(text))),
        }
    }
}

impl fmt::Display for RayAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
