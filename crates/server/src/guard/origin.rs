//! Keeps other sites' pages away: a browser sends their requests wherever its user can reach.

use std::net::IpAddr;

use axum::http::{HeaderMap, Uri, header, uri::Authority};
use damier_core::text::excerpt;

use super::last_header;
use crate::{
    Config,
    error::{ApiError, Result},
};

/// The address under which a request has reached the arena.
#[derive(Clone, Debug)]
pub(super) struct Site {
    /// `None` if the request names no host, which a browser always does.
    authority: Option<Authority>,
    is_secure: bool,
}

fn is_listed(name: &str, config: &Config) -> bool {
    config.allowed_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
}

impl Site {
    /// `is_exposed` says whether the server listens beyond loopback.
    pub(super) fn check(headers: &HeaderMap, config: &Config, is_exposed: bool) -> Result<Site> {
        let forwarded = |name| last_header(headers, name).filter(|_| config.trust_proxy);
        let host = last_header(headers, header::HOST.as_str());
        let parse = |text: &str| {
            let refuse = |_| ApiError::invalid(format!("'{}' is no host", excerpt(text)));
            text.parse::<Authority>().map_err(refuse)
        };
        let site = Site {
            authority: forwarded("x-forwarded-host").or(host).map(parse).transpose()?,
            is_secure: forwarded("x-forwarded-proto") == Some("https"),
        };
        let is_proxied = forwarded("x-forwarded-for").is_some();
        let takes_any_name = config.allowed_hosts.is_empty() && (is_exposed || is_proxied);
        // The Host header is the one that a page cannot set.
        if let Some(host) = host.map(parse).transpose()?
            && !(takes_any_name || is_fixed(host.host()) || is_listed(host.host(), config))
        {
            let name = excerpt(host.host());
            let details =
                format!("to reach this arena as {name}, start it with --allow-host {name}");
            return Err(ApiError::forbidden("foreign_host", details));
        }
        match headers.get(header::ORIGIN) {
            Some(origin) if !site.is_origin(origin.as_bytes(), config, is_proxied) => {
                let origin = excerpt(&String::from_utf8_lossy(origin.as_bytes()));
                let details = format!("pages from {origin} may not use this arena");
                Err(ApiError::forbidden("foreign_origin", details))
            }
            _ => Ok(site),
        }
    }

    fn is_origin(&self, origin: &[u8], config: &Config, is_proxied: bool) -> bool {
        let origin = Uri::try_from(origin).ok().filter(|origin| origin.scheme().is_some());
        let Some(origin) = origin.as_ref().and_then(Uri::authority) else { return false };
        // Some proxies pass the name on without its port.
        let is_own = |own: &Authority| own == origin || (is_proxied && *own == *origin.host());
        self.authority.as_ref().is_some_and(is_own) || is_listed(origin.host(), config)
    }

    /// Whether its name is one that no other site can point at this machine.
    pub(super) fn has_fixed_name(&self) -> bool {
        self.authority.as_ref().is_none_or(|authority| is_fixed(authority.host()))
    }

    /// The whole URL of a path, if the request has named a host.
    pub(super) fn url(&self, path: &str) -> String {
        let scheme = if self.is_secure { "https" } else { "http" };
        self.authority.as_ref().map_or(path.into(), |site| format!("{scheme}://{site}{path}"))
    }
}

/// Whether a name is an address or `localhost`, which DNS rebinding cannot take over.
fn is_fixed(name: &str) -> bool {
    let last_label = name.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || last_label.eq_ignore_ascii_case("localhost")
}
