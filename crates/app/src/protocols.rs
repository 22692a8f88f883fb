//! The protocols that there are: those that are built in, and those that runs have stored.

use plyground_arena::{problem::command, records::StoredEntrant, words};
use plyground_players::{ProtocolChoice, did_you_mean};
use plyground_store::Location;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{App, Error, Result, files::read_text};

/// A protocol wherever one is shown. These fields are a public contract: add, never rename.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Protocol")]
#[non_exhaustive]
pub struct ProtocolView {
    pub name: String,
    pub version: String,
    pub built_in: bool,
    /// Of what its file says. These two are `None` for `tools`, which is more than text.
    pub hash: Option<String>,
    pub text: Option<String>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Protocols {
    pub protocols: Vec<ProtocolView>,
}

impl From<&ProtocolChoice> for ProtocolView {
    fn from(protocol: &ProtocolChoice) -> ProtocolView {
        ProtocolView {
            name: protocol.to_string(),
            version: protocol.version().to_string(),
            built_in: protocol.is_built_in(),
            hash: protocol.hash(),
            text: protocol.text().map(str::to_owned),
        }
    }
}

impl ProtocolView {
    /// Those under which some entrants play, each once.
    pub fn of_entrants(entrants: &[StoredEntrant]) -> Vec<ProtocolView> {
        let mut views: Vec<ProtocolView> = Vec::new();
        for config in entrants.iter().filter_map(StoredEntrant::as_model) {
            let protocol = config.chosen_protocol();
            if views.iter().any(|known| known.name == protocol.to_string()) {
                continue;
            }
            let mut view = ProtocolView::from(&protocol);
            // This release has only its own version of a built-in one.
            if view.built_in && config.version != protocol.version() {
                view.hash = None;
                view.text = None;
            }
            view.version = config.version.to_string();
            views.push(view);
        }
        views
    }

    /// The comment with which its file begins, if there is one.
    pub fn summary(&self) -> Option<&str> {
        Some(self.text.as_ref()?.lines().next()?.strip_prefix('#')?.trim())
    }
}

impl App {
    /// It creates no database.
    pub async fn protocols(&self) -> Result<Protocols> {
        let mut protocols: Vec<_> =
            ProtocolChoice::built_in().map(|protocol| (&protocol).into()).collect();
        if !matches!(&self.location, Location::Sqlite(path) if !path.exists()) {
            let entrants = self.store().await?.all_entrants().await?;
            let entrants =
                entrants.iter().map(StoredEntrant::decode).collect::<Result<Vec<_>, _>>()?;
            protocols.extend(
                ProtocolView::of_entrants(&entrants).into_iter().filter(|view| !view.built_in),
            );
        }
        Ok(Protocols { protocols })
    }

    /// A text protocol by its name. Given a file, it checks that, as a run would.
    pub async fn protocol(&self, typed: &str) -> Result<ProtocolView> {
        let view = match ProtocolChoice::read(typed, read_text) {
            Ok(protocol) => ProtocolView::from(&protocol),
            Err(problem) if ProtocolChoice::is_a_path(typed) => {
                return Err(Error::refused(problem));
            }
            Err(_) => {
                let all = self.protocols().await?.protocols;
                let names: Vec<_> = all.iter().map(|view| view.name.clone()).collect();
                let unknown = || {
                    Error::bad_input(
                        format!("there is no protocol '{typed}'"),
                        did_you_mean(typed, &names),
                    )
                };
                all.into_iter().find(|view| view.name == typed).ok_or_else(unknown)?
            }
        };
        if view.text.is_none() {
            let advice = words!["start from a text protocol: ", command("protocols show board")];
            return Err(Error::bad_input(
                format!("{} is more than text, so it is no file", view.name),
                advice,
            ));
        }
        Ok(view)
    }
}
