//! The rate limits.

use std::{hash::Hash, net::IpAddr, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

use super::Client;
use crate::{
    Config,
    agents::{KeyHash, Presence},
    config::{CREATIONS_PER_MINUTE, DEFAULT_RATE},
    error::{ApiError, Result},
};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Account {
    Key(KeyHash),
    Address(IpAddr),
}

pub(crate) struct Throttle {
    rate: u32,
    spares_local: bool,
    requests: Option<DefaultKeyedRateLimiter<Account>>,
    creations: Option<DefaultKeyedRateLimiter<IpAddr>>,
}

fn count<K: Clone + Eq + Hash>(
    limiter: &DefaultKeyedRateLimiter<K>,
    key: &K,
    limit: impl FnOnce() -> String,
) -> Result<()> {
    limiter.check_key(key).map_err(|refused| {
        let wait = refused.wait_time_from(limiter.clock().now());
        let retry_after_ms = Some(wait.as_millis() as u64 + 1);
        ApiError::too_many("rate_limited", limit()).retry_after(retry_after_ms)
    })
}

impl Throttle {
    pub(crate) fn new(config: &Config) -> Throttle {
        let rate = config.rate_limit.unwrap_or(DEFAULT_RATE);
        let requests = NonZeroU32::new(rate)
            .map(|rate| Quota::per_second(rate).allow_burst(rate.saturating_add(rate.get())));
        let creations = requests.and(NonZeroU32::new(CREATIONS_PER_MINUTE)).map(Quota::per_minute);
        Throttle {
            rate,
            spares_local: config.rate_limit.is_none(),
            requests: requests.map(DefaultKeyedRateLimiter::keyed),
            creations: creations.map(DefaultKeyedRateLimiter::keyed),
        }
    }

    /// Counts a request or a message: against its key if that is known to be good, else its address.
    pub(crate) fn admit(&self, client: &Client, presence: &Presence) -> Result<()> {
        let is_spared = client.local && self.spares_local;
        let Some(limiter) = self.requests.as_ref().filter(|_| !is_spared) else { return Ok(()) };
        let key = client.key.filter(|key| presence.owner(key).is_some());
        let account = key.map_or(Account::Address(client.address), Account::Key);
        count(limiter, &account, || format!("the limit is {} requests a second", self.rate))
    }

    /// Counts a key or a tournament that is about to be made.
    pub(crate) fn admit_creation(&self, client: &Client) -> Result<()> {
        let Some(limiter) = self.creations.as_ref().filter(|_| !client.local) else {
            return Ok(());
        };
        count(limiter, &client.address, || {
            format!("an address may make {CREATIONS_PER_MINUTE} keys or tournaments a minute")
        })
    }

    pub(crate) fn forget_the_idle(&self) {
        self.requests.iter().for_each(DefaultKeyedRateLimiter::retain_recent);
        self.creations.iter().for_each(DefaultKeyedRateLimiter::retain_recent);
    }
}
