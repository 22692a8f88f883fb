use std::{io, net::SocketAddr, path::PathBuf};

use plyground_app::{Error, Result};
use plyground_server::{Server, ServerOptions};
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket};
use url::Url;

use crate::{flags::WorkerFlags, interrupt, shell::Shell, show, show::Output};

/// Thousands of spectators may connect at once.
const BACKLOG: u32 = 4_096;

#[derive(clap::Args)]
#[command(mut_arg("until_idle", |flag| flag.hide(true)), mut_arg("patience", |flag| flag.hide(true)))]
#[command(
    after_help = "It shows the games of every process that uses the database. Anybody who can reach it can read
them all, with their prompts and replies. To play, sign in by the link that it prints.

Examples:
  plyground serve --demo
  plyground serve --host 0.0.0.0 --port 8000 --read-only"
)]
pub(crate) struct Args {
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,

    /// 0 for any that is free
    #[arg(long, default_value_t = 3010)]
    port: u16,

    /// Play no queued games, and analyse none
    #[arg(long)]
    no_worker: bool,

    /// Show scripted games, in a database that is deleted afterwards
    #[arg(long, conflicts_with = "no_worker")]
    pub(crate) demo: bool,

    /// Let nobody start a game
    #[arg(long)]
    read_only: bool,

    /// Serve the site from a build of web/, while working on it
    #[arg(long, value_name = "DIR", hide = true)]
    site_dir: Option<PathBuf>,

    /// Where `leaderboard` keeps its files of anchors
    #[arg(long, value_name = "DIR", default_value = "results")]
    output_dir: PathBuf,

    #[command(flatten, next_help_heading = "Its worker")]
    worker: WorkerFlags,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let Args { host, port, .. } = &args;
    let listener = listen(host, *port).await.map_err(|error| {
        Error::bad_input(
            format!("cannot listen on {host}:{port}: {error}"),
            "choose another --host or --port",
        )
    })?;
    let shutdown = interrupt::listen_with_grace(args.worker.grace)?;
    let work = (!args.no_worker).then(|| args.worker.options());
    let mut options = ServerOptions::default();
    options.is_read_only = args.read_only;
    options.is_demo = args.demo;
    options.site_dir = args.site_dir;
    options.anchors_folder = Some(args.output_dir);
    options.credentials = work.as_ref().map(|work| work.credentials.clone());
    let server = Server::new(app, options).await?;
    if args.demo {
        app.queue_demo().await?;
    }
    let what =
        if args.demo { "a demo of scripted games".to_owned() } else { app.location().to_string() };
    announce(output, &what, &server, listener.local_addr()?)?;

    let worker = async {
        let Some(work) = &work else { return Ok(()) };
        app.work(work, &shutdown).await.map(drop).inspect_err(|_| shutdown.drain.cancel())
    };
    let (served, worked) = tokio::join!(server.serve(listener, &shutdown), worker);
    served.and(worked)
}

fn announce(output: &Output, what: &str, server: &Server, address: SocketAddr) -> Result {
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    let url = server.public_url().map_or(format!("http://{host}/"), Url::to_string);
    let link = server.new_owner_token().map(|token| format!("{url}auth/link?token={token}"));
    if output.json {
        return show::line(
            json!({"url": url, "address": address, "sign_in_url": link}).to_string(),
        );
    }
    show::line(format!("Serving {what} at {url}"))?;
    link.map_or(Ok(()), |link| show::line(format!("Sign in as the owner: {link}")))
}

async fn listen(host: &str, port: u16) -> io::Result<TcpListener> {
    let address =
        tokio::net::lookup_host((host, port)).await?.next().ok_or(io::ErrorKind::NotFound)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
