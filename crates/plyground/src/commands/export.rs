use std::{
    io::{self},
    path::{Path, PathBuf},
};

use plyground_app::{
    App, Error, Result,
    export::{Exported, FileFormat},
    text::plural,
};
use plyground_server::{Server, ServerOptions};
use plyground_store::GameFilter;
use serde_json::json;

use crate::{flags::FilterFlags, shell::Shell, show, show::Output, terminal};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  plyground export --format pgn --run 3 --output games.pgn
  plyground export --format moves --tag ablation --output moves.csv
  plyground export --format site --output public")]
pub(crate) struct Args {
    #[arg(long, ignore_case = true, default_value = "pgn")]
    format: Format,

    /// The file or folder to write [default: standard output]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,

    /// With the site, each call's raw request and response, which are large
    #[arg(long)]
    calls: bool,

    /// With the site, where `leaderboard` keeps its files of anchors
    #[arg(long, value_name = "DIR", default_value = "results")]
    anchors_dir: PathBuf,

    #[command(flatten)]
    filter: FilterFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The games that have begun
    Pgn,
    /// A game on each line, with its events
    Jsonl,
    /// A game in each row
    Csv,
    /// A move in each row; JSON lines if the output ends in .jsonl
    Moves,
    /// A call on each line, as the messages that the model saw and its reply
    Chat,
    /// A folder with a log for each model of each run, for `inspect view`
    Inspect,
    /// A folder with the site and the games that are over, for any static host
    Site,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    if args.calls && args.format != Format::Site {
        return Err(Error::bad_input(
            "--calls is for --format site",
            "for one game, use `games show --calls`",
        ));
    }
    let (app, filter) = args.filter.apply(app).await?;
    let app = &app;
    let folder = || {
        let missing = || Error::bad_input("that format is a folder", "name one with --output");
        args.output.as_deref().ok_or_else(missing)
    };
    let file = args.output.as_deref().filter(|path| path.as_os_str() != "-");
    let exported = match (args.format.of_a_file(file), file) {
        (Some(format), None) => return to_standard_output(app, output, format, filter).await,
        (Some(format), Some(path)) => {
            warn_of_a_false_ending(format, path);
            app.export_file(format, filter, path).await?
        }
        (None, _) if args.format == Format::Inspect => {
            app.export_inspect(filter, folder()?).await?
        }
        (None, _) => {
            let folder = folder()?;
            let mut options = ServerOptions::default();
            options.anchors_folder = Some(args.anchors_dir);
            Server::new(app, options).await?.export(app, filter, args.calls, folder).await?
        }
    };
    output.show(&exported, |Exported { exported, output, .. }| {
        terminal::note(format!("Wrote {} to {output}", plural(*exported, "game")));
        Ok(())
    })
}

impl Format {
    /// `None` for a folder.
    fn of_a_file(self, path: Option<&Path>) -> Option<FileFormat> {
        let ending = path.and_then(Path::extension);
        match self {
            Format::Pgn => Some(FileFormat::Pgn),
            Format::Jsonl => Some(FileFormat::Jsonl),
            Format::Csv => Some(FileFormat::Csv),
            Format::Moves if ending.is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl")) => {
                Some(FileFormat::MovesJsonl)
            }
            Format::Moves => Some(FileFormat::Moves),
            Format::Chat => Some(FileFormat::Chat),
            Format::Inspect | Format::Site => None,
        }
    }
}

fn warn_of_a_false_ending(format: FileFormat, path: &Path) {
    const TELLING: [&str; 8] = ["pgn", "csv", "jsonl", "json", "parquet", "xlsx", "gz", "zst"];
    let own = match format {
        FileFormat::Pgn => "pgn",
        FileFormat::Csv | FileFormat::Moves => "csv",
        _ => "jsonl",
    };
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ending != own && TELLING.contains(&ending.as_str()) {
        tracing::warn!(
            "'{}' will hold plain {own}, whatever its name; see --format",
            path.display()
        );
    }
}

async fn to_standard_output(
    app: &App,
    output: &Output,
    format: FileFormat,
    filter: GameFilter,
) -> Result {
    if !output.json {
        return app.export(format, filter, &mut io::stdout()).await.map(drop);
    }
    let mut content = Vec::new();
    let exported = app.export(format, filter, &mut content).await?;
    show::json(&json!({"exported": exported, "content": String::from_utf8_lossy(&content)}))
}
