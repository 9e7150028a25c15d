//! Self-play on a cluster: the nodes play games by their numbers, and send the records back.

use std::{
    io,
    ops::Range,
    path::{self, Path, PathBuf},
    sync::Arc,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use damier_core::Variant;
use damier_engine::eval::Weights;
use damier_selfplay::{Error, Record, SelfPlayer, Settings, Worker};
use serde::{Deserialize, Serialize};

use super::{
    Ray, RayAddress,
    messages::{Answer, Request},
    node::{answer, out_of_order},
    unexpected,
};

/// [`Settings`], and where the weights are unless they are built in.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SelfPlaySetup {
    variant: String,
    nodes: u64,
    seed: u64,
    checksum: u32,
    weights: Option<PathBuf>,
}

fn encode(game: &[Record]) -> String {
    let mut bytes = Vec::new();
    game.iter().for_each(|record| record.write(&mut bytes));
    BASE64_STANDARD.encode(bytes)
}

fn decode(variant: Variant, game: &str) -> Option<Vec<Record>> {
    let bytes = BASE64_STANDARD.decode(game).ok()?;
    bytes.chunks(Record::size(variant)).map(|record| Record::read(variant, record)).collect()
}

impl SelfPlaySetup {
    /// Answers the requests that follow this one, on a node.
    pub(super) fn serve(
        self,
        requests: impl Iterator<Item = io::Result<Request>>,
    ) -> io::Result<()> {
        let variant = self.variant.parse().map_err(io::Error::other)?;
        let weights = match &self.weights {
            Some(path) => Weights::read(path, variant).map_err(io::Error::other)?,
            None => Arc::new(Weights::built_in(variant).clone()),
        };
        let settings = Settings::new(&weights, self.nodes, self.seed);
        if settings.weights != self.checksum {
            return Err(io::Error::other("its weights differ from those that the run began with"));
        }
        let mut player = SelfPlayer::new(settings, &weights);
        answer(&Answer::Ready)?;
        for request in requests {
            answer(&match request? {
                Request::Check => Answer::Ready,
                Request::Games(numbers) => Answer::Records(
                    numbers.start,
                    numbers.map(|game| encode(&player.play(game))).collect(),
                ),
                _ => return Err(out_of_order()),
            })?;
        }
        Ok(())
    }
}

/// A Ray cluster whose nodes are ready for a run of self-play.
pub struct RaySelfPlay {
    ray: Ray,
    variant: Variant,
    jobs: usize,
}

impl RaySelfPlay {
    /// Connects through a Python that has Damier's package. Each node needs the file of `weights`.
    pub fn connect(
        python: &str,
        address: &RayAddress,
        jobs: Option<usize>,
        settings: Settings,
        weights: Option<&Path>,
    ) -> io::Result<RaySelfPlay> {
        let Settings { variant, nodes, seed, weights: checksum } = settings;
        let weights = weights.map(path::absolute).transpose()?;
        let ray = Ray::start(python, Box::new(|| false))?;
        let jobs = ray.connect(address, jobs)?;
        let setup = SelfPlaySetup { variant: variant.to_string(), nodes, seed, checksum, weights };
        ray.ask(&Request::SelfPlay(setup))?;
        Ok(RaySelfPlay { ray, variant, jobs })
    }

    /// One for each job at a time.
    pub fn workers(&self) -> Vec<impl Worker> {
        vec![self; self.jobs]
    }
}

impl Worker for &RaySelfPlay {
    fn play(&mut self, games: Range<u64>) -> Result<Vec<Vec<Record>>, Error> {
        let records = self.ray.ask(&Request::Games(games)).and_then(|answer| {
            let Answer::Records(_, games) = answer else { return Err(unexpected()) };
            games.iter().map(|game| decode(self.variant, game).ok_or_else(unexpected)).collect()
        });
        records.map_err(|error| Error::Worker(error.into()))
    }
}
