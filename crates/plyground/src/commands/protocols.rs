use std::io::{self, IsTerminal, Write};

use plyground_app::{
    Result,
    protocols::{ProtocolView, Protocols},
    text::or_dash,
};

use crate::{shell::Shell, show};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the built-in protocols, and those that runs have stored
    #[command(after_help = "Example:\n  plyground protocols list")]
    List,
    /// Print a protocol's file, or check one of your own
    #[command(after_help = "Example:\n  plyground protocols show board > mine.toml")]
    Show {
        #[arg(value_name = "NAME|FILE")]
        name: String,
    },
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, command: Command) -> Result {
    match command {
        Command::List => output.show(&app.protocols().await?, list),
        Command::Show { name } => output.show(&app.protocol(&name).await?, file),
    }
}

fn list(Protocols { protocols, .. }: &Protocols) -> Result {
    let row = |view: &ProtocolView| {
        let summary = if view.text.is_some() {
            view.summary()
        } else {
            Some("The model acts by calling tools.")
        };
        vec![view.name.clone(), view.version.clone(), or_dash(view.hash.as_ref()), or_dash(summary)]
    };
    show::table(&["Protocol", "Version", "Hash", "What it is"], protocols.iter().map(row))
}

/// A file or pipe gets the exact text. A terminal would obey its control characters.
fn file(view: &ProtocolView) -> Result {
    let text = view.text.as_deref().unwrap_or_default();
    match io::stdout().is_terminal() {
        true => show::line(text.trim_end()),
        false => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}
