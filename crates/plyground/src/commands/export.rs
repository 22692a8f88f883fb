use std::{
    io::{self},
    path::PathBuf,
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
    /// A folder with a log for each run, for `inspect view`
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
    let filter = args.filter.into();
    let folder = || {
        let missing = || Error::bad_input("that format is a folder", "name one with --output");
        args.output.as_deref().ok_or_else(missing)
    };
    let file = args.output.as_deref().filter(|path| path.as_os_str() != "-");
    let exported = match (args.format.of_a_file(), file) {
        (Some(format), None) => return to_standard_output(app, output, format, filter).await,
        (Some(format), Some(path)) => app.export_file(format, filter, path).await?,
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
    fn of_a_file(self) -> Option<FileFormat> {
        match self {
            Format::Pgn => Some(FileFormat::Pgn),
            Format::Jsonl => Some(FileFormat::Jsonl),
            Format::Csv => Some(FileFormat::Csv),
            Format::Inspect | Format::Site => None,
        }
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
