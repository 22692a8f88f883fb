//! The HTTP API and the site. It works through the database, so it shows and serves the games of
//! every process alike.

mod api;
mod auth;
mod cache;
mod error;
mod export;
mod guard;
mod limits;
mod live;
mod openapi;
mod pages;

use std::{
    io,
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    sync::Arc,
};

use axum::{
    Router, extract::DefaultBodyLimit, http::StatusCode, middleware::from_fn_with_state,
    serve::ListenerExt,
};
use plyground_arena::{Anchors, Arena, Board, Lobby};
use plyground_store::Store;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use url::Url;

pub use auth::{Accounts, OpenIdProvider, new_token};
use error::ApiError;
pub use export::export;

/// The anchors that the user has set on a board.
pub type AnchorLookup = Box<dyn Fn(&Board) -> Anchors + Send + Sync>;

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
    let site = Site::new(config, listener.local_addr()?.ip().is_loopback(), stop.clone());
    site.hub.start(&site.store);
    let service = site.router().into_make_service_with_connect_info::<SocketAddr>();
    // An event must not wait for more to fill its packet.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    axum::serve(listener, service).with_graceful_shutdown(stop.cancelled_owned()).await
}

impl Site {
    fn new(config: Config, is_on_loopback: bool, stop: CancellationToken) -> Arc<Site> {
        let (store, (caches, limits)) = (config.lobby.store.clone(), Default::default());
        Arc::new(Site { hub: live::Hub::new(stop), config, store, is_on_loopback, caches, limits })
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
            .layer(DefaultBodyLimit::max(limits::LARGEST_BODY))
            .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
            .layer(from_fn_with_state(self.clone(), guard::guard))
            .with_state(self.clone())
    }
}
