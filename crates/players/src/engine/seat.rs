use std::path::Path;

use plyground_engine::{Identity, Launch, Limit, OptionKind, Program};
use serde::{Deserialize, Serialize};

use crate::did_you_mean;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineSeat {
    pub program: Program,
    pub is_stockfish: bool,
    /// The name that the user gave it.
    pub label: Option<String>,
    pub strength: Strength,
    /// Its [`Launch`] lies among them.
    pub options: Vec<(String, String)>,
    /// With no limit it follows each game's time control.
    pub limit: Limit,
    /// Failing the handshake loses its games. Otherwise that shows a wrong path, and stops the run.
    pub is_on_trial: bool,
    /// These two are known once the engine has been started.
    pub id_name: Option<String>,
    pub sha256: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    Full,
    /// The lowest Elo that the engine takes, until it has said what that is.
    Lowest,
    Elo(i64),
    Skill(i64),
}

impl EngineSeat {
    /// At full strength, and with no limit.
    pub fn new(program: Program) -> EngineSeat {
        EngineSeat {
            program,
            is_stockfish: false,
            label: None,
            strength: Strength::Full,
            options: Vec::new(),
            limit: Limit::default(),
            is_on_trial: false,
            id_name: None,
            sha256: None,
        }
    }

    pub fn stockfish(path: &Path, strength: Strength, nodes: u64) -> EngineSeat {
        let limit = Limit { nodes: Some(nodes), ..Limit::default() };
        EngineSeat { is_stockfish: true, strength, limit, ..EngineSeat::new(Program::at(path)) }
    }

    pub(crate) fn name(&self) -> String {
        let engine = match &self.id_name {
            _ if self.is_stockfish => "Stockfish".to_owned(),
            Some(name) => name.clone(),
            None => {
                self.program.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
        };
        self.label.clone().unwrap_or(match self.strength {
            Strength::Full | Strength::Lowest => engine,
            Strength::Elo(elo) => format!("{engine} ELO{elo}"),
            Strength::Skill(level) => format!("{engine} skill {level}"),
        })
    }

    pub(crate) fn contestant(&self) -> String {
        let mut options: Vec<_> =
            self.all_options().iter().map(|(k, v)| format!(",{k}={v}")).collect();
        options.sort();
        let binary =
            self.sha256.as_deref().map_or("unknown", |hash| hash.get(..16).unwrap_or(hash));
        // Two models may write the same program, and are still two.
        let author = self.program.home.as_ref().and(self.label.as_ref());
        let parts = [Some(format!("uci:{binary}")), author.cloned(), Some(self.limit.arguments())];
        let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        parts.join(",") + &options.concat() + &self.launch().settings()
    }

    pub(crate) fn launch(&self) -> Launch {
        Launch::among(&self.options)
    }

    pub(super) fn options_to_send(&self, identity: &Identity) -> Vec<(String, String)> {
        let mut options = self.all_options();
        // A game has one core. Stockfish is spared this, since it is its default and takes a while.
        let has_threads = options.iter().any(|(name, _)| name.eq_ignore_ascii_case("Threads"));
        if !self.is_stockfish && !has_threads && identity.option("Threads").is_some() {
            options.insert(0, ("Threads".to_owned(), "1".to_owned()));
        }
        let buttons = options
            .iter_mut()
            .filter(|(name, _)| identity.option(name) == Some(&OptionKind::Button));
        buttons.for_each(|(_, value)| value.clear());
        options.extend(self.launch().as_options());
        options
    }

    fn all_options(&self) -> Vec<(String, String)> {
        let strength = match self.strength {
            Strength::Full | Strength::Lowest => Vec::new(),
            Strength::Elo(elo) => {
                vec![("UCI_LimitStrength", "true".to_owned()), ("UCI_Elo", elo.to_string())]
            }
            Strength::Skill(level) => vec![("Skill Level", level.to_string())],
        };
        strength
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .chain(Launch::apart_from(&self.options).cloned())
            .collect()
    }

    /// Fits the settings to what the engine accepts, since it would ignore the rest in silence.
    /// Returns a warning if the Elo had to move.
    pub(super) fn fit(&mut self, identity: &Identity) -> Result<Option<String>, String> {
        let engine = identity.name.clone().unwrap_or_else(|| self.name());
        let mut warning = None;
        if let Strength::Lowest | Strength::Elo(_) = self.strength {
            let Some(OptionKind::Spin(range)) = identity.option("UCI_Elo") else {
                return Err(format!(
                    "{engine} has no UCI_Elo option; weaken it with nodes= or depth= instead"
                ));
            };
            let (low, high) = (*range.start(), *range.end());
            let asked = if let Strength::Elo(asked) = self.strength { asked } else { low };
            let used = asked.clamp(low, high);
            warning = (used != asked).then(|| {
                format!(
                    "{engine} takes an Elo from {low} to {high}, so it plays at {used}, not {asked}"
                )
            });
            self.strength = Strength::Elo(used);
        }
        for (name, value) in self.all_options() {
            match identity.option(&name) {
                None if name == "UCI_LimitStrength" => {}
                None => {
                    let known: Vec<_> = identity.options.iter().map(|(known, _)| known).collect();
                    return Err(format!(
                        "{engine} has no option '{name}'; {}",
                        did_you_mean(&name, &known)
                    ));
                }
                Some(OptionKind::Spin(range))
                    if !value.parse().is_ok_and(|n| range.contains(&n)) =>
                {
                    let (low, high) = (range.start(), range.end());
                    return Err(format!(
                        "{engine} takes {name} from {low} to {high}, not '{value}'"
                    ));
                }
                Some(OptionKind::Check) if !["true", "false"].contains(&value.as_str()) => {
                    return Err(format!("{engine} takes {name} as true or false, not '{value}'"));
                }
                Some(_) => {}
            }
        }
        self.id_name = identity.name.clone();
        Ok(warning)
    }
}
