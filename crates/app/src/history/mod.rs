//! Keeping the record clean: listing, describing, tagging and excluding runs, and renaming players.

mod method;
mod rename;

use plyground_arena::{
    kinds::{self, Recipe},
    problem::{Words, command, setting},
    records::{StoredEntrant, StoredRun},
    words,
};
use plyground_store::RunId;
pub use rename::Renamed;
use serde::{Serialize, Serializer};

use crate::{App, Error, Result, Work, protocols::ProtocolView, status::RunState, tag::Tag};

const LONGEST_REASON: usize = 500;

/// Some runs, oldest first.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Runs {
    pub runs: Vec<RunState>,
}

/// One run, with what a paper needs to say of it. These fields are a public contract: add, never rename.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct RunDescription {
    #[serde(flatten)]
    pub state: RunState,
    pub seed: Option<u64>,
    pub protocols: Vec<ProtocolView>,
    /// How it was played, in a paragraph.
    pub method: String,
    /// The line for a shell that starts it again, if a command can.
    #[serde(serialize_with = "as_text")]
    pub repeat: Option<Words>,
}

impl App {
    pub async fn runs(&self) -> Result<Runs> {
        let store = self.store().await?;
        let mut runs = Vec::new();
        for run in StoredRun::all(store).await? {
            runs.push(RunState::of(store, run).await?);
        }
        Ok(Runs { runs })
    }

    pub fn describe_run(&self, id: RunId) -> Work<'_, RunDescription> {
        Box::pin(async move {
            let store = self.store().await?;
            let run = self.find_run(id).await?;
            let entrants = StoredEntrant::of_run(store, id).await?;
            let players: Vec<_> =
                entrants.iter().filter_map(|entrant| entrant.config.clone()).collect();
            let recipe = kinds::of(run.kind()).recipe(store, &run, &players).await?;
            let protocols = ProtocolView::of_entrants(&entrants);
            let state = RunState::of(store, run.clone()).await?;
            Ok(RunDescription {
                seed: run.plan.as_ref().map(|plan| plan.seed),
                method: method::of(store, &run, &state.run, &entrants, &protocols).await?,
                repeat: recipe.map(|recipe| shell_line(&recipe, &protocols)),
                protocols,
                state,
            })
        })
    }

    /// Gives a run tags, or takes them away.
    pub async fn tag_run(&self, id: RunId, tags: &[Tag], removes: bool) -> Result<RunState> {
        let store = self.store().await?;
        let run = self.find_run(id).await?;
        match removes {
            true => store.remove_tags(id, &Tag::texts(tags)).await?,
            false => store.add_tags(id, &Tag::texts(tags)).await?,
        }
        RunState::of(store, run).await
    }

    /// Takes a run's games off the leaderboards for a reason, or with `None` puts them back. Nothing is deleted.
    pub async fn exclude_run(&self, id: RunId, reason: Option<&str>) -> Result<RunState> {
        let reason = reason.map(|reason| reason.split_whitespace().collect::<Vec<_>>().join(" "));
        if reason
            .as_ref()
            .is_some_and(|reason| !(1..=LONGEST_REASON).contains(&reason.chars().count()))
        {
            let cause = words![setting("reason"), " is empty, or over {LONGEST_REASON} characters"];
            return Err(Error::bad_input(cause, "say in a sentence what went wrong"));
        }
        let store = self.store().await?;
        let run = self.find_run(id).await?;
        store.set_exclusion(id, reason.as_deref()).await?;
        RunState::of(store, run).await
    }
}

/// It first writes out any protocol that came from a file, unless the reader has that already.
fn shell_line(recipe: &Recipe, protocols: &[ProtocolView]) -> Words {
    let quoted = |word: &str| shlex::try_quote(word).map(String::from).unwrap_or_default();
    let setting = |(name, value): &(&str, Option<String>)| match value {
        Some(value) if value.starts_with('-') => format!("--{name}={}", quoted(value)),
        Some(value) => format!("--{name} {}", quoted(value)),
        None => format!("--{name}"),
    };
    let words: Vec<_> = recipe
        .command
        .iter()
        .map(|word| quoted(word))
        .chain(recipe.settings.iter().map(setting))
        .collect();
    let files = protocols.iter().filter(|view| !view.built_in).map(|view| {
        let file = quoted(&format!("{}.toml", view.name));
        let show = command(format!("protocols show {}", quoted(&view.name)));
        words!["(test -s {file} || ", show, " > {file}) && "]
    });
    files.fold(Words::default(), |all, more| all + more) + command(words.join(" "))
}

fn as_text<S: Serializer>(words: &Option<Words>, serializer: S) -> Result<S::Ok, S::Error> {
    words.as_ref().map(Words::to_string).serialize(serializer)
}
