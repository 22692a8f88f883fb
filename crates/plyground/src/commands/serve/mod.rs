mod demo;

use std::{io, net::SocketAddr, path::PathBuf, sync::Arc};

use plyground_arena::Board;
use plyground_server::Config;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};

use super::worker;
use crate::{
    app::App,
    board_files::BoardFiles,
    error::{Error, Result},
    interrupt,
    keys::Keys,
    show,
};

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

    /// Where `leaderboard` keeps the anchors
    #[arg(long, value_name = "DIR", default_value = "results")]
    output_dir: PathBuf,

    #[command(flatten, next_help_heading = "Its worker")]
    worker: worker::Args,
}

pub(crate) async fn run(app: &App, args: Args) -> Result {
    let Args { host, port, no_worker, demo, read_only, site_dir, output_dir, worker } = args;
    let listener = listen(&host, port).await.map_err(|error| {
        Error::BadInput(format!(
            "cannot listen on {host}:{port}: {error}; choose another --host or --port"
        ))
    })?;
    // Each spectator is an open file, and the usual soft limit is 1,024.
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
    let tokens = interrupt::listen_with_grace(worker.grace)?;
    let [drain, stop] = tokens.clone();
    let config = Config {
        is_read_only: read_only,
        is_demo: demo,
        site_dir,
        ..config(app, output_dir, Some(&worker.keys(app)?).filter(|_| !no_worker)).await?
    };
    if demo {
        demo::queue(app).await?;
    }
    announce(app, &config, listener.local_addr()?)?;

    let arena = config.arena.clone();
    let serve = async {
        // A viewer who reads nothing more must not keep us.
        let served = stop
            .run_until_cancelled(plyground_server::serve(listener, config, drain.clone()))
            .await;
        drain.cancel();
        served
            .unwrap_or(Ok(()))
            .map_err(|error| Error::Failed(format!("the server failed: {error}")))
    };
    let work = async {
        match no_worker {
            true => Ok(()),
            false => {
                worker::work(app, worker, tokens).await.map(drop).inspect_err(|_| drain.cancel())
            }
        }
    };
    let (served, worked) = tokio::join!(serve, work);
    served.and(worked).and(arena.leave().await.map_err(Error::from))
}

/// Of a site that is read-only. Its caller must leave its arena.
pub(super) async fn config(
    app: &App,
    anchors_folder: PathBuf,
    keys: Option<&Keys<'_>>,
) -> Result<Config> {
    let anchors = move |board: &Board| {
        BoardFiles::anchors_on(&anchors_folder, board)
            .inspect_err(|error| tracing::warn!("{error}"))
            .unwrap_or_default()
    };
    Ok(Config {
        accounts: app.settings.accounts()?,
        public_url: app.settings.public_url()?,
        trusted_proxies: app.settings.site().trusted_proxies.clone(),
        lobby: app.lobby(keys).await?,
        arena: Arc::new(app.arena().await?),
        anchors: Box::new(anchors),
        is_read_only: true,
        is_demo: false,
        site_dir: None,
    })
}

fn announce(app: &App, config: &Config, address: SocketAddr) -> Result {
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    let url = config.public_url.clone().map_or(format!("http://{host}/"), String::from);
    let link = (!app.settings.has_owner_token())
        .then(|| format!("{url}auth/link?token={}", config.accounts.owner_token));
    if app.json {
        return show::line(
            serde_json::json!({"url": url, "address": address, "sign_in_url": link}).to_string(),
        );
    }
    let what = if config.is_demo {
        "a demo of scripted games".to_owned()
    } else {
        app.location.to_string()
    };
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
