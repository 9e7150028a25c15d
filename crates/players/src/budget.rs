//! A limit on the tokens that the language models of a run may use.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

/// The tokens that may be used. Clones share the count; the default has no limit.
#[derive(Clone, Debug, Default)]
pub struct TokenBudget {
    limit: Option<u64>,
    used: Arc<AtomicU64>,
}

impl TokenBudget {
    /// A budget of so many tokens, if there is a limit.
    pub fn new(limit: Option<u64>) -> TokenBudget {
        TokenBudget { limit, used: Arc::default() }
    }

    /// Counts the tokens of a request and its reply.
    pub fn spend(&self, tokens: u64) {
        self.used.fetch_add(tokens.min(u32::MAX.into()), Ordering::Relaxed);
    }

    /// The tokens counted so far.
    pub fn used(&self) -> u64 {
        self.used.load(Ordering::Relaxed)
    }

    /// Whether no further request may be made.
    pub fn is_spent(&self) -> bool {
        self.limit.is_some_and(|limit| self.used() >= limit)
    }
}
