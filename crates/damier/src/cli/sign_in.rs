//! Signing in to an arena, and keeping the key.

use damier_client::{Bridge, Error, Identity, KeyFile};

use super::output::complain;

/// How many of the keys that were kept for one URL and name are tried.
const MAX_KEPT_KEYS: usize = 20;
/// The arena's code for a key that it does not know.
const UNKNOWN_KEY: &str = "unauthorized";

#[derive(clap::Args)]
pub(super) struct SignIn {
    /// The key of an agent [default: the one kept for the player's name, or register]
    #[arg(long, env = "DAMIER_KEY", hide_env_values = true)]
    pub(super) key: Option<String>,

    /// The arena's registration secret, if it has one
    #[arg(long, env = "DAMIER_REGISTRATION_SECRET", hide_env_values = true)]
    secret: Option<String>,
}

/// The name to register.
#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    /// The user's own, whose key is kept.
    Chosen(&'a str),
    /// This with a few random digits, for one run.
    Tagged(&'a str),
}

impl SignIn {
    /// Signs in with the key that was given or kept, or else registers. `name_option` is how the
    /// command takes a name.
    pub(super) fn connect(
        &self,
        url: &str,
        name: Name,
        name_option: &str,
    ) -> anyhow::Result<Bridge> {
        let connect = |identity| {
            Bridge::connect(url, identity).map_err(|error| with_advice(error, name_option))
        };
        let new = |name: &str, tagged| Identity::New {
            name: name.into(),
            tagged,
            secret: self.secret.clone(),
        };
        let name = match (&self.key, name) {
            (Some(key), _) => return connect(Identity::Key(key.clone())),
            (None, Name::Tagged(name)) => return connect(new(name, true)),
            (None, Name::Chosen(name)) => name,
        };
        if let Some(bridge) = connect_with_kept_key(url, name)? {
            return Ok(bridge);
        }
        let bridge = connect(new(name, false))?;
        match KeyFile::of_user().and_then(|file| file.add(url, name, bridge.key()).map(|()| file)) {
            Ok(file) => complain("note", format!("the key is kept in {}", file.path().display())),
            Err(error) => complain("warning", format!("the key cannot be kept: {error}")),
        }
        Ok(bridge)
    }
}

fn connect_with_kept_key(url: &str, name: &str) -> anyhow::Result<Option<Bridge>> {
    let keys = KeyFile::of_user().and_then(|file| file.keys(url, name));
    let keys = keys.unwrap_or_else(|error| {
        complain("warning", format!("kept keys cannot be read: {error}"));
        Vec::new()
    });
    for key in keys.into_iter().take(MAX_KEPT_KEYS) {
        match Bridge::connect(url, Identity::Key(key)) {
            Err(error) if error.is(&[UNKNOWN_KEY]) => {}
            bridge => return Ok(Some(bridge?)),
        }
    }
    Ok(None)
}

/// Adds the flag that gets past a refusal.
fn with_advice(error: Error, name_option: &str) -> anyhow::Error {
    let advice = if error.is(&["name_taken"]) {
        &format!(
            "if it is yours, give its key with --key; otherwise choose another with {name_option}"
        )
    } else if error.is(&["secret_required"]) {
        "give the arena's registration secret with --secret, or an agent's key with --key"
    } else if error.is(&[UNKNOWN_KEY]) {
        "check --key or DAMIER_KEY, or leave it out to register"
    } else {
        return error.into();
    };
    anyhow::anyhow!("{error}\n  {advice}")
}
