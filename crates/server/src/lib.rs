//! The HTTP API and the site. It works through the database, so it shows and serves the games of
//! every process alike.

mod api;
mod auth;
mod cache;
mod connections;
mod error;
mod export;
mod guard;
mod limits;
mod live;
mod openapi;
mod pages;
mod server;

use std::{io, net::IpAddr, path::PathBuf, sync::Arc};

pub use auth::{Accounts, OpenIdProvider, new_token};
use axum::{Router, extract::DefaultBodyLimit, http::StatusCode, middleware::from_fn_with_state};
use connections::Connections;
use error::ApiError;
pub use export::export;
use futures_util::future::BoxFuture;
use plyground_arena::{
    play::Arena,
    queue::Lobby,
    records::{Anchors, Leaderboard},
};
use plyground_store::Store;
pub use server::{Server, ServerOptions};
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tower_http::{
    compression::{CompressionLayer, CompressionLevel},
    timeout::RequestBodyTimeoutLayer,
};
use url::Url;

/// Anchors for a leaderboard, besides those of the database.
pub type AnchorLookup = Box<dyn Fn(&Leaderboard) -> Anchors + Send + Sync>;

/// All that a site is made of. [`Server::new`] fills it in from the settings.
pub struct Config {
    pub arena: Arc<Arena>,
    pub lobby: Lobby,
    pub anchors: AnchorLookup,
    pub accounts: Accounts,
    /// Where visitors reach it, if not at the address that it listens on.
    pub public_url: Option<Url>,
    /// Those whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpAddr>,
    pub is_read_only: bool,
    pub is_demo: bool,
    /// Serves the site's files from here instead of from the binary.
    pub site_dir: Option<PathBuf>,
}

/// What every request shares.
struct Site {
    config: Config,
    store: Store,
    /// Where the user may edit anchors in files.
    anchors_folder: Option<PathBuf>,
    is_on_loopback: bool,
    hub: Arc<live::Hub>,
    caches: api::Caches,
    limits: limits::Limits,
}

/// Serves until `stop` is cancelled, which also ends every stream.
pub async fn serve(
    listener: TcpListener,
    config: Config,
    stop: CancellationToken,
) -> io::Result<()> {
    serve_site(listener, config, None, stop).await
}

/// Boxed, so that it is compiled here, and optimised, whoever awaits it.
fn serve_site(
    listener: TcpListener,
    config: Config,
    anchors_folder: Option<PathBuf>,
    stop: CancellationToken,
) -> BoxFuture<'static, io::Result<()>> {
    Box::pin(async move {
        let site = Site::new(
            config,
            anchors_folder,
            listener.local_addr()?.ip().is_loopback(),
            stop.clone(),
        );
        site.hub.start(&site.store);
        let most = connections::most();
        let connections =
            Connections { router: site.router(), most, patience: connections::PATIENCE };
        // A task of its own, so that nothing else that its caller does can hold it up.
        let task = AbortOnDropHandle::new(tokio::spawn(connections.serve(listener, stop)));
        task.await.map_err(io::Error::other)
    })
}

impl Site {
    fn new(
        config: Config,
        anchors_folder: Option<PathBuf>,
        is_on_loopback: bool,
        stop: CancellationToken,
    ) -> Arc<Site> {
        Arc::new(Site {
            store: config.lobby.store.clone(),
            config,
            anchors_folder,
            is_on_loopback,
            hub: live::Hub::new(stop),
            caches: api::Caches::default(),
            limits: limits::Limits::default(),
        })
    }

    fn router(self: &Arc<Site>) -> Router {
        let wrong_method = async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route does not take that method; see /api/openapi.json",
            )
        };
        api::routes()
            .into_router()
            .fallback(pages::serve)
            .method_not_allowed_fallback(wrong_method)
            .layer(DefaultBodyLimit::max(error::LARGEST_BODY))
            .layer(RequestBodyTimeoutLayer::new(connections::PATIENCE))
            .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
            .layer(from_fn_with_state(self.clone(), guard::guard))
            .with_state(self.clone())
    }
}
