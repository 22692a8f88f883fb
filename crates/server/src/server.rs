//! A site for an [`App`]: served, or written to a folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use plyground_app::{
    App, Error, Result,
    export::Exported,
    files::{choose_another, writable_folder},
    keys::Credentials,
    settings::SignIn,
    worker::Shutdown,
};
use plyground_arena::{play::Arena, problem::setting, records::Anchors, words};
use plyground_store::GameFilter;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{
    Accounts, Config, OpenIdProvider, Site,
    export::{GAMES_FILE, export_site},
    new_token,
    pages::DOCUMENT,
    serve_site,
};

/// What a site does, besides what the settings say.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ServerOptions {
    /// Let nobody start a game.
    pub is_read_only: bool,
    pub is_demo: bool,
    /// Serve the pages from a build of `web/`.
    pub site_dir: Option<PathBuf>,
    /// Where the user may edit anchors in files.
    pub anchors_folder: Option<PathBuf>,
    /// Those of this process's worker, if it has one. Only models that it can seat are on offer.
    pub credentials: Option<Credentials>,
}

/// A site that is ready to be served or exported.
pub struct Server {
    config: Config,
    anchors_folder: Option<PathBuf>,
    has_new_token: bool,
}

impl Server {
    pub async fn new(app: &App, options: ServerOptions) -> Result<Server> {
        let site = app.settings().site()?;
        let provider = |SignIn { issuer, client_id, client_secret, .. }| {
            OpenIdProvider::new(issuer.as_str(), client_id, client_secret).map_err(Error::broke)
        };
        let has_new_token = site.owner_token.is_none();
        let lobby = app.lobby(options.credentials.as_ref()).await?;
        let arena = match lobby.store.is_read_only() {
            true => Arena::onlooker(&lobby.store),
            false => app.join().await?,
        };
        let config = Config {
            accounts: Accounts {
                owner_token: site.owner_token.unwrap_or_else(new_token),
                provider: site.sign_in.map(provider).transpose()?,
                admins: site.admins,
                quota: site.quota,
                moderator: site.name_moderator,
            },
            public_url: site.public_url,
            trusted_proxies: site.trusted_proxies,
            is_read_only: options.is_read_only || lobby.store.is_read_only(),
            lobby,
            arena: Arc::new(arena),
            anchors: Box::new(|_| Anchors::default()),
            is_demo: options.is_demo,
            site_dir: options.site_dir,
        };
        Ok(Server { config, anchors_folder: options.anchors_folder, has_new_token })
    }

    /// Where visitors reach it, if the settings say.
    pub fn public_url(&self) -> Option<&Url> {
        self.config.public_url.as_ref()
    }

    /// The owner's token, if it was made just now and so nobody knows it.
    pub fn new_owner_token(&self) -> Option<&str> {
        self.has_new_token.then_some(&self.config.accounts.owner_token)
    }

    /// Serves until `shutdown` drains, which it also does itself if it fails.
    pub async fn serve(self, listener: TcpListener, shutdown: &Shutdown) -> Result {
        let arena = self.config.arena.clone();
        let serve = serve_site(listener, self.config, self.anchors_folder, shutdown.drain.clone());
        // A viewer who reads nothing more must not keep us.
        let served = shutdown.stop.run_until_cancelled(serve).await.unwrap_or(Ok(()));
        shutdown.drain.cancel();
        let left = arena.leave().await;
        served.map_err(|error| Error::broke(format!("the server failed: {error}")))?;
        Ok(left?)
    }

    /// Writes a read-only copy for any static host, with the games that pass `filter` and are over.
    pub async fn export(
        mut self,
        app: &App,
        filter: GameFilter,
        with_calls: bool,
        folder: &Path,
    ) -> Result<Exported> {
        self.config.arena.leave().await?;
        self.config.is_read_only = true;
        let whole = writable_folder(folder, choose_another("output"))?;
        if whole.join(DOCUMENT).exists() && !whole.join(GAMES_FILE).exists() {
            let cause =
                words![setting("output"), format!(" '{}' holds another site", whole.display())];
            return Err(Error::bad_input(cause, "name a new folder"));
        }
        let games = app.games(GameFilter { over: true, ..filter }).await?.games;
        let site = Site::new(self.config, self.anchors_folder, false, CancellationToken::new());
        export_site(site, &games, with_calls, &whole).await?;
        Ok(Exported::new(games.len(), folder))
    }
}
