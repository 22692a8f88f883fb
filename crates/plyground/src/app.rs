//! What every command starts from.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use clap::CommandFactory;
use plyground_arena::{Arena, Catalogue, Lobby, Recruiter};
use plyground_engine::find_stockfish;
use plyground_store::{Location, Store};
use tokio::sync::OnceCell;

use crate::{
    cli::{Cli, Command},
    commands,
    error::{Error, Result},
    keys::Keys,
    logging::{self, LogFile, LogFormat},
    settings::Settings,
    show,
};

const DEFAULT_DB: &str = "results/plyground.sqlite3";

pub(crate) struct App {
    pub(crate) settings: Settings,
    pub(crate) location: Location,
    pub(crate) json: bool,
    pub(crate) log_file: LogFile,
    db_was_flag: bool,
    store: OnceCell<Store>,
}

pub(crate) async fn run(cli: Cli) -> Result {
    let is_a_service = matches!(cli.command, Command::Worker(_)) && !io::stderr().is_terminal();
    let usual_format = if is_a_service { LogFormat::Json } else { LogFormat::Text };
    let log_file = logging::init(cli.log_level, cli.log_format.unwrap_or(usual_format));
    let settings = Settings::load()?;
    let db = cli.db.clone().or_else(|| settings.variable("PLYGROUND_DB"));
    let demo = matches!(&cli.command, Command::Serve(args) if args.demo)
        .then(tempfile::tempdir)
        .transpose()?;
    let demo_db =
        demo.as_ref().map(|folder| folder.path().join("demo.sqlite3").display().to_string());
    let location = demo_db.or(db).as_deref().unwrap_or(DEFAULT_DB).parse();
    let app = App {
        location: location.map_err(|problem| Error::BadInput(format!("--db: {problem}")))?,
        db_was_flag: cli.db.is_some(),
        json: cli.json,
        store: OnceCell::new(),
        settings,
        log_file,
    };
    let outcome = match cli.command {
        Command::Rate(args) => commands::rate::run(&app, args).await,
        Command::Leaderboard(args) => commands::leaderboard::run(&app, args).await,
        Command::Compare(args) => commands::compare::run(&app, args).await,
        Command::Report(args) => commands::report::run(&app, args).await,
        Command::Analyse(args) => commands::analyse::run(&app, args).await,
        Command::Worker(args) => commands::worker::run(&app, args).await,
        Command::Import(args) => commands::import::run(&app, args).await,
        Command::Eval(args) => commands::eval::run(&app, args).await,
        Command::Play(args) => commands::play::run(&app, args).await,
        Command::Generate(args) => commands::generate::run(&app, args).await,
        Command::Compete(args) => commands::compete::run(&app, args).await,
        Command::Openings(args) => commands::openings::run(&app, args).await,
        Command::Tournament(command) => commands::tournament::run(&app, command).await,
        Command::Backup(args) => commands::backup::run(&app, args).await,
        Command::Restore(args) => commands::restore::run(&app, args).await,
        Command::Serve(args) => commands::serve::run(&app, args).await,
        Command::Verify => commands::verify::run(&app).await,
        Command::Resume(args) => commands::resume::run(&app, args).await,
        Command::Status => commands::status::run(&app).await,
        Command::Cancel(args) => commands::cancel::run(&app, args).await,
        Command::Halt(args) => commands::halt::run(&app, args).await,
        Command::Games(command) => commands::games::run(&app, command).await,
        Command::Export(args) => commands::export::run(&app, args).await,
        Command::Models(command) => commands::models::run(&app, command).await,
        Command::Calibrate(args) => commands::calibrate::run(&app, args).await,
        Command::Mcp => commands::mcp::run(&app).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plyground", &mut script);
            show::line(String::from_utf8_lossy(&script))
        }
        Command::Doctor(args) => commands::doctor::run(&app, args).await,
    };
    if let Some(store) = app.store.get() {
        store.close().await;
    }
    outcome
}

impl App {
    /// Opened on first use, so that a command with bad input creates nothing.
    pub(crate) async fn store(&self) -> Result<&Store> {
        Ok(self.store.get_or_try_init(|| Store::open(&self.location)).await?)
    }

    /// This process as a player of games. Its caller must leave it.
    pub(crate) async fn arena(&self) -> Result<Arena> {
        let moderator = self.settings.moderator()?;
        Ok(Arena::join(self.store().await?).await?.moderated_by(moderator))
    }

    /// Refuses a model on offer that could not be seated. If this process is to play the games, with
    /// `keys`, it leaves out those that it has no key for.
    pub(crate) async fn lobby(&self, keys: Option<&Keys<'_>>) -> Result<Lobby> {
        let (site, recruiter, mut offered) =
            (self.settings.site(), self.recruiter().await?, Vec::new());
        for spec in &site.models {
            let player = recruiter
                .resolver
                .resolve(spec)
                .map_err(|error| Error::BadInput(format!("models under [site]: {error}")))?;
            match keys.zip(player.as_model()).and_then(|(keys, model)| keys.find(model).err()) {
                Some(problem) => tracing::warn!("not on offer: {problem}"),
                None => offered.push(spec.clone()),
            }
        }
        let (store, caps) = (self.store().await?.clone(), self.settings.caps());
        Ok(Lobby { store, recruiter, offered, caps, idle_after: site.idle_after })
    }

    pub(crate) async fn catalogue(&self) -> Result<Catalogue> {
        Ok(Catalogue::new(self.store().await?, self.settings.catalogue_sources()?))
    }

    pub(crate) async fn recruiter(&self) -> Result<Recruiter> {
        Ok(Recruiter {
            catalogue: self.catalogue().await?,
            resolver: self.settings.resolver(Default::default(), None)?,
        })
    }

    /// For a command that reads what is there: a mistyped path must not pass for an empty database.
    pub(crate) async fn existing_store(&self) -> Result<&Store> {
        match &self.location {
            Location::Sqlite(path) if !path.exists() => Err(Error::BadInput(format!(
                "there is no database at {}; correct --db",
                self.location
            ))),
            _ => self.store().await,
        }
    }

    pub(crate) fn stockfish(&self, flag: Option<PathBuf>) -> Result<PathBuf> {
        find_stockfish(self.settings.stockfish(flag).as_deref())
            .map_err(|error| Error::BadInput(error.to_string()))
    }

    /// A command for the user to paste, on this same database.
    pub(crate) fn command_line(&self, arguments: &str) -> String {
        let db = self.location.to_string();
        let is_plain = db.chars().all(|c| c.is_alphanumeric() || "/._-:@".contains(c));
        match (self.db_was_flag, is_plain) {
            (false, _) => format!("plyground {arguments}"),
            (true, true) => format!("plyground {arguments} --db {db}"),
            (true, false) => format!("plyground {arguments} --db '{}'", db.replace('\'', r"'\''")),
        }
    }
}
