//! Scripted tournaments, for a site that has nothing else to show.

use plyground_arena::records::Format;
use plyground_players::ModelDefaults;

use super::TournamentOptions;
use crate::{App, Result, runs::RunOptions};

/// Each player's name and temperature, which is how often the stand-in is distracted.
const PLAYERS: &[(&str, f64)] =
    &[("careful", 0.0), ("steady", 0.3), ("hasty", 0.7), ("reckless", 1.2)];
const TALKERS: &[&str] = &[
    "scripted,name=scripted-pirate,persona=pirate,pace=70",
    "scripted,name=scripted-professor,persona=professor,pace=70",
];

/// They think as long as real models do.
const THINKERS: &[&str] = &[
    "scripted,name=scripted-thinker,protocol=board,param.words=1500,pace=15",
    "scripted,name=scripted-hasty-thinker,protocol=board,param.words=400,pace=15",
];

impl App {
    /// Queues a round robin, a pool and two gauntlets of the stand-in model.
    pub async fn queue_demo(&self) -> Result {
        let field = |pace: &str| -> Vec<_> {
            let spec = |(name, temperature): &_| {
                format!("scripted,name=scripted-{name},temperature={temperature}{pace}")
            };
            PLAYERS.iter().map(spec).collect()
        };
        // The first is over in seconds, and gives the leaderboard and the replays something to show.
        let warm_up = [field(""), vec!["bot:600".to_owned()]].concat();
        self.queue_scripted("warm-up", Format::RoundRobin, warm_up, 1).await?;
        self.queue_scripted("demo pool", Format::Pool, field(",pace=50"), 4).await?;
        let talkers = TALKERS.iter().map(|spec| (*spec).to_owned()).collect();
        self.queue_scripted("banter", Format::Gauntlet, talkers, 1).await?;
        let thinkers = THINKERS.iter().map(|spec| (*spec).to_owned()).collect();
        self.queue_scripted("long thoughts", Format::Gauntlet, thinkers, 1).await
    }

    async fn queue_scripted(
        &self,
        name: &str,
        format: Format,
        players: Vec<String>,
        concurrency: usize,
    ) -> Result {
        let is_banter = name == "banter";
        let tournament = TournamentOptions {
            players,
            games_per_pair: (format == Format::Gauntlet).then_some(50),
            ..TournamentOptions::new(format)
        };
        let options = RunOptions {
            models: ModelDefaults { chat: is_banter, ..ModelDefaults::default() },
            concurrency: Some(concurrency),
            seed: Some(0),
            ..RunOptions::default()
        };
        self.create_tournament(name, &tournament, &options).await.map(drop)
    }
}
