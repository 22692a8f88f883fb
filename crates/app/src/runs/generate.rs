use std::{
    path::{Path, PathBuf},
    slice,
};

use plyground_arena::{
    catalogue::Equipped,
    kinds::Manifest,
    play::Arena,
    problem::{Problem, setting},
    records::{GenerationPlan, RunKind, StoredRun},
    words,
};
use plyground_forge::{Brief, PROMPT_VERSION};
use plyground_llm::Provider;
use plyground_players::{ModelConfig, PlayerConfig, Protocol, Spec};

use super::{DryRun, Observer, Outcome, RunOptions, launch::cast, outcome::held_by_another};
use crate::{
    App, Error, Result,
    files::{choose_another, writable_folder},
};

const LONGEST_NAME: usize = 100;

/// The options of [`App::generate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// The spec of the model that writes the engine. The provider `scripted` needs none.
    pub model: Option<String>,
    /// Names this attempt, and its folder.
    pub run_id: String,
    /// How many replies the model gets.
    pub max_turns: Option<u32>,
    /// Where all generated engines are kept.
    pub root: PathBuf,
    /// How long `make` may take.
    pub build_seconds: u64,
    /// Run what the model wrote with all the user's rights.
    pub no_sandbox: bool,
}

impl GenerateOptions {
    /// Refuses an id that would not do as a folder's name.
    pub fn new(run_id: &str) -> Result<GenerateOptions, String> {
        let is_fit = (1..=LONGEST_NAME).contains(&run_id.len())
            && run_id.chars().all(is_plain)
            && !run_id.starts_with('.');
        if !is_fit {
            return Err(format!(
                "use up to {LONGEST_NAME} letters, digits, '.', '_' and '-', and no dot first"
            ));
        }
        Ok(GenerateOptions {
            model: None,
            run_id: run_id.to_owned(),
            max_turns: None,
            root: "generations".into(),
            build_seconds: Brief::default().build_seconds,
            no_sandbox: false,
        })
    }
}

impl App {
    /// Has a model write a chess engine in C++. The same call again continues one that was cut short.
    pub async fn generate(
        &self,
        generate: &GenerateOptions,
        options: &RunOptions,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let (author, model) = self.author(generate, options)?;
        let provider = author.model.provider.to_string();
        let root = writable_folder(&generate.root, choose_another("root"))?;
        let brief = Brief {
            max_turns: generate.max_turns.unwrap_or(Brief::default().max_turns),
            build_seconds: generate.build_seconds,
            custom_prompt: author.custom_prompt.clone(),
        };
        let mut generation = GenerationPlan {
            folder: root.join(slug(&format!("{provider}-{model}"))).join(&generate.run_id),
            prompt_version: if brief.custom_prompt.is_some() { "custom" } else { PROMPT_VERSION }
                .to_owned(),
            sandbox: self.sandbox(options, generate.no_sandbox),
            run_id: generate.run_id.clone(),
            provider,
            model,
            brief,
        };
        let author = PlayerConfig::Model(Box::new(author));
        let keys = self.keys(slice::from_ref(&author), options)?;
        generation.check_tools().await?;

        let author = self.catalogue().await?.equipped(author).await?;
        let earlier = self.unfinished_run(&generation.folder, &author).await?;
        let mut options = RunOptions { concurrency: Some(1), ..options.clone() };
        if let Some(run) = &earlier
            && let RunKind::Generation(began) = run.kind()
        {
            if generate.max_turns.is_some_and(|turns| turns != began.brief.max_turns) {
                return Err(Error::bad_input(
                    words![
                        setting("max-turns"),
                        format!(" differs from what run {} began with", run.id())
                    ],
                    words!["drop it, or ", choose_another("run-id")],
                ));
            }
            let plan = run.require_plan()?;
            options.seed = Some(plan.seed);
            options.budgets = options.budgets.or(plan.own_caps);
            generation.brief = began.brief.clone();
            generation.prompt_version = began.prompt_version.clone();
        }
        let kind = RunKind::Generation(&generation);
        let plan = options.plan(&self.settings, slice::from_ref(&author), kind);
        let cast = cast(kind, slice::from_ref(&author), &plan, keys.as_ref())?;
        if let Some(author) = author.as_model().filter(|_| options.dry_run) {
            return Ok(DryRun::of_a_generation(&generation, author).into());
        }

        let take_up = async |arena: &Arena| match earlier.map(|run| run.id()) {
            Some(id) => arena.reopen(id, plan, cast).await?.ok_or_else(|| held_by_another(id)),
            None => Ok(arena.create(kind.command(), plan, cast, Vec::new()).await?),
        };
        self.carry_out(take_up, &options, observer).await
    }

    /// The model, and its name as its provider knows it.
    fn author(
        &self,
        generate: &GenerateOptions,
        options: &RunOptions,
    ) -> Result<(ModelConfig, String)> {
        let spec: Spec = match &generate.model {
            Some(model) => model.parse()?,
            None if options.models.provider == Some(Provider::Scripted) => "scripted".parse()?,
            None => {
                let fix = words![
                    "name a model with ",
                    setting("model"),
                    ", or try ",
                    setting("provider"),
                    " scripted"
                ];
                return Err(Error::BadInput(Problem::new(fix)));
            }
        };
        match self.resolver(options, Protocol::Tools)?.resolve(&spec)? {
            PlayerConfig::Model(config) if config.protocol == Protocol::Tools => {
                let is_scripted = config.model.provider == Provider::Scripted;
                let name = if is_scripted { spec.name() } else { &config.model.name }.to_owned();
                Ok((*config, name))
            }
            PlayerConfig::Model(_) => Err(Error::bad_input(
                "an engine is written with tools",
                words!["drop ", setting("protocol")],
            )),
            _ => Err(no_model(spec.name())),
        }
    }

    /// The run that `folder` belongs to, if that can go on with this model. `None` if the folder is free.
    async fn unfinished_run(
        &self,
        folder: &Path,
        author: &PlayerConfig,
    ) -> Result<Option<StoredRun>> {
        if !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(None);
        }
        let taken = |by: &str| {
            Error::bad_input(
                format!("'{}' already holds {by}", folder.display()),
                choose_another("run-id"),
            )
        };
        let manifest = Manifest::read(folder).ok_or_else(|| taken("another run"))?;
        let store = self.store().await?;
        let run = match manifest.run.parse() {
            Ok(id) => StoredRun::load(store, id).await?,
            Err(_) => None,
        };
        let is_the_manifests = |run: &StoredRun| {
            matches!(run.kind(), RunKind::Generation(_))
                && run.plan.as_ref().is_some_and(|plan| plan.seed.to_string() == manifest.seed)
        };
        let run = run.filter(is_the_manifests).ok_or_else(|| taken("a run of another database"))?;
        let authors = Equipped::of_run(store, run.id()).await?;
        if run.is_finished() {
            Err(taken("a finished or cancelled run"))
        } else if authors.iter().any(|began| began.contestant() != author.contestant()) {
            Err(taken(&format!("run {}, which has other settings and can be resumed", run.id())))
        } else {
            Ok(Some(run))
        }
    }
}

/// The error for a spec that should have been a model's.
pub(crate) fn no_model(spec: &str) -> Error {
    Error::bad_input(
        format!("'{spec}' is no language model"),
        words!["give ", setting("model"), " one"],
    )
}

/// A model's folder, as ChessBench names it.
fn slug(name: &str) -> String {
    let parts = name.split(|c: char| !is_plain(c)).filter(|part| !part.is_empty());
    let mut slug = parts.collect::<Vec<_>>().join("-").trim_matches(['.', '-']).to_lowercase();
    slug.truncate(LONGEST_NAME);
    slug
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}
