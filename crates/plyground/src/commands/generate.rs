use std::path::{Path, PathBuf};

use plyground_arena::{Arena, Cast, GenerationPlan, Manifest, Plan, Purpose};
use plyground_forge::{Brief, PROMPT_VERSION};
use plyground_llm::Provider;
use plyground_players::{ModelConfig, PlayerConfig, Protocol, Spec};
use plyground_store::{RunId, RunStatus};

use super::held_by_another;
use crate::{
    app::App,
    error::{Error, Result},
    files::writable_folder,
    flags::{ModelFlags, RunFlags, SandboxFlag, require_sandbox, up_to},
    interrupt,
    keys::Keys,
    launch, show,
};

const LONGEST_NAME: usize = 100;

#[derive(clap::Args)]
#[command(mut_arg("prompt_file", |flag| flag.help("Text that replaces the whole system prompt")))]
#[command(mut_arg("protocol", |flag| flag.hide(true)), mut_arg("game_budget", |flag| flag.hide(true)))]
#[command(
    after_help = "The engine goes in ROOT/<provider>-<model>/<run-id>/, where `compete` finds it. The same command
again continues a run that was cut short. It fails if the final sources do not build.

Examples:
  plyground generate --provider scripted --run-id first
  plyground generate --provider anthropic --model claude-sonnet-5 --run-id v1 --budget 5"
)]
pub(crate) struct Args {
    /// The model that writes the engine
    #[arg(long, value_name = "SPEC")]
    model: Option<String>,

    /// Names this attempt, and its folder
    #[arg(long, value_name = "ID", value_parser = run_id)]
    run_id: String,

    /// How many replies the model gets [default: 20]
    #[arg(long, value_name = "N", value_parser = up_to::<1_000>)]
    max_turns: Option<u32>,

    /// Where all generated engines are kept
    #[arg(long, value_name = "DIR", default_value = "generations")]
    root: PathBuf,

    /// How long `make` may take
    #[arg(long, value_name = "N", default_value_t = Brief::default().build_seconds as u32, value_parser = up_to::<86_400>)]
    build_timeout_seconds: u32,

    #[command(flatten)]
    sandbox: SandboxFlag,

    #[command(flatten)]
    run: RunFlags,

    #[command(flatten)]
    models: ModelFlags,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let (mut author, model) = author(app, &args)?;
    let provider = author.model.provider.to_string();
    let root = writable_folder(&args.root, "choose another --root")?;
    let brief = Brief {
        max_turns: args.max_turns.unwrap_or(Brief::default().max_turns),
        build_seconds: args.build_timeout_seconds.into(),
        custom_prompt: author.custom_prompt.clone(),
    };
    let mut generation = GenerationPlan {
        folder: root.join(slug(&format!("{provider}-{model}"))).join(&args.run_id),
        prompt_version: if brief.custom_prompt.is_some() { "custom" } else { PROMPT_VERSION }
            .to_owned(),
        sandbox: args.sandbox.sandbox(app, None),
        run_id: args.run_id.clone(),
        provider,
        model,
        brief,
    };
    let keys =
        Keys::new(&app.settings, &args.models, [&PlayerConfig::Model(Box::new(author.clone()))])?;
    let find_key = |config: &_| if args.run.dry_run { Ok(None) } else { keys.find(config) };
    find_key(&author).map_err(Error::BadInput)?;
    check_tools(&generation).await?;

    app.catalogue().await?.equip(&mut author).await?;
    let earlier = unfinished_run(app, &generation.folder, &author).await?;
    let players = [PlayerConfig::Model(Box::new(author.clone()))];
    let mut plan = args.run.plan(&app.settings, &players, Purpose::Match);
    if let Some((id, Plan { seed, own_caps, purpose: Purpose::Generation(began), .. })) = &earlier {
        if args.max_turns.is_some_and(|turns| turns != began.brief.max_turns) {
            return Err(Error::BadInput(format!(
                "--max-turns differs from what run {id} began with; drop it, or choose another --run-id"
            )));
        }
        (plan.seed, plan.own_caps) = (*seed, plan.own_caps.or(*own_caps));
        (generation.brief, generation.prompt_version) =
            (began.brief.clone(), began.prompt_version.clone());
    }
    plan.purpose = Purpose::Generation(generation.clone());
    let cast = Cast::of_author(author.clone(), &plan, &find_key)?;
    cast.check_caps(&plan.caps())?;
    if args.run.dry_run {
        return show::generation_dry_run(app, &generation, &author);
    }

    let stop = interrupt::listen(app.command_line("resume"))?;
    let take_up = async |arena: &Arena| match earlier {
        Some((id, _)) => arena.reopen(id, plan, cast).await?.ok_or_else(|| held_by_another(id)),
        None => Ok(arena.create("generate", plan, cast, Vec::new()).await?),
    };
    launch::carry_out(app, take_up, &args.run, &stop).await
}

/// Before anything is paid for.
pub(super) async fn check_tools(generation: &GenerationPlan) -> Result {
    require_sandbox(&generation.sandbox).await?;
    let missing = generation.compiler().missing_tools().await;
    match missing.map_err(|error| Error::Failed(format!("the sandbox {error}")))?.join(" and ") {
        missing if missing.is_empty() => Ok(()),
        missing => Err(Error::BadInput(format!(
            "building an engine needs {missing} in /usr/bin; install it (apt install build-essential)"
        ))),
    }
}

/// The model, and its name as its provider knows it.
fn author(app: &App, args: &Args) -> Result<(ModelConfig, String)> {
    let mut defaults = args.models.defaults()?;
    defaults.protocol.get_or_insert(Protocol::Tools);
    let spec: Spec = match &args.model {
        Some(model) => model.parse()?,
        None if defaults.provider == Some(Provider::Scripted) => "scripted".parse()?,
        None => {
            return Err(Error::BadInput(
                "name a model with --model, or try --provider scripted".to_owned(),
            ));
        }
    };
    match app.settings.resolver(defaults, None)?.resolve(&spec)? {
        PlayerConfig::Model(config) if config.protocol == Protocol::Tools => {
            let is_scripted = config.model.provider == Provider::Scripted;
            let name = if is_scripted { spec.name() } else { &config.model.name }.to_owned();
            Ok((*config, name))
        }
        PlayerConfig::Model(_) => {
            Err(Error::BadInput("an engine is written with tools; drop --protocol".to_owned()))
        }
        _ => Err(Error::BadInput(format!(
            "'{}' is no language model; give --model one",
            spec.name()
        ))),
    }
}

/// The run that `folder` belongs to, if that can go on with this model. `None` if the folder is free.
async fn unfinished_run(
    app: &App,
    folder: &Path,
    author: &ModelConfig,
) -> Result<Option<(RunId, Plan)>> {
    if !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Ok(None);
    }
    let taken = |by: &str| {
        Error::BadInput(format!(
            "'{}' already holds {by}; choose another --run-id",
            folder.display()
        ))
    };
    let manifest = Manifest::read(folder).ok_or_else(|| taken("another run"))?;
    let store = app.store().await?;
    let run = match manifest.run.parse() {
        Ok(id) => store.run(id).await?.filter(|run| run.command == "generate"),
        Err(_) => None,
    };
    let run = run.ok_or_else(|| taken("a run of another database"))?;
    let (plan, authors) = Arena::recall(store, &run).await?;
    let contestant = PlayerConfig::Model(Box::new(author.clone())).contestant();
    if plan.seed.to_string() != manifest.seed {
        Err(taken("a run of another database"))
    } else if run.status == RunStatus::Finished {
        Err(taken("a finished or cancelled run"))
    } else if authors.iter().any(|began| began.contestant() != contestant) {
        Err(taken(&format!("run {}, which has other settings and can be resumed", run.id)))
    } else {
        Ok(Some((run.id, plan)))
    }
}

/// As ChessBench names a model's folder.
fn slug(name: &str) -> String {
    let parts = name.split(|c: char| !is_plain(c)).filter(|part| !part.is_empty());
    let mut slug = parts.collect::<Vec<_>>().join("-").trim_matches(['.', '-']).to_lowercase();
    slug.truncate(LONGEST_NAME);
    slug
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

fn run_id(text: &str) -> std::result::Result<String, String> {
    let is_fit = (1..=LONGEST_NAME).contains(&text.len())
        && text.chars().all(is_plain)
        && !text.starts_with('.');
    let rule =
        || format!("use up to {LONGEST_NAME} letters, digits, '.', '_' and '-', and no dot first");
    is_fit.then(|| text.to_owned()).ok_or_else(rule)
}
