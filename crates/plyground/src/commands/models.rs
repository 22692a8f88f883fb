use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};
use plyground_arena::{Catalogue, CatalogueEntry, CatalogueError, shutdown_notice};
use plyground_llm::{
    Network, Provider,
    catalogue::{Endpoint, Listing, Traits, fetch_served},
    parse_base_url,
};
use plyground_meter::{Price, Usd};
use plyground_players::{ModelDefaults, nearest};
use plyground_store::SyncReport;
use serde::Serialize;
use serde_json::json;
use url::Url;

use crate::{
    app::App,
    error::{Error, Result},
    show,
};

const OPENROUTER_PREFIX: &str = "openrouter/";
const FETCHES_AT_ONCE: usize = 8;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Fetch OpenRouter's models, and the prices of the direct providers
    #[command(
        after_help = "Nothing is deleted, and an empty reply changes nothing.\n\nExample:\n  plyground models sync"
    )]
    Sync(Fetch),
    /// Fetch and show the hosts and quantizations of OpenRouter's models
    #[command(after_help = "Example:\n  plyground models endpoints openrouter/qwen/qwen3-32b")]
    Endpoints {
        /// The models [default: all that were synced]
        models: Vec<String>,
        #[command(flatten)]
        fetch: Fetch,
    },
    /// List the synced models, and those of local servers
    #[command(
        after_help = "Examples:\n  plyground models list --free --tools\n  plyground models list --base-url http://127.0.0.1:8080/v1"
    )]
    List(ListArgs),
    /// Offer a model again that `sync --disable-missing` disabled
    #[command(after_help = "Example:\n  plyground models enable openrouter/qwen/qwen3-32b")]
    Enable { model: String },
}

#[derive(clap::Args)]
pub(crate) struct Fetch {
    /// Disable what is no longer listed
    #[arg(long)]
    disable_missing: bool,
    /// Another address for OpenRouter's API
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct ListArgs {
    /// Only models whose name holds this
    search: Option<String>,
    /// Only models that cost nothing
    #[arg(long)]
    free: bool,
    /// Only models that are offered for tool play
    #[arg(long)]
    tools: bool,
    /// Disabled models too
    #[arg(long)]
    all: bool,
    /// Ask this server [default: LLM_BASE_URL, and the local providers that plyground.toml names]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Ask ollama, vllm or llamacpp at its usual address
    #[arg(long, value_parser = plyground_players::parse_provider)]
    provider: Option<Provider>,
}

#[derive(Serialize)]
struct ModelView {
    id: String,
    name: String,
    /// Dollars per million tokens.
    input_price: Option<Usd>,
    output_price: Option<Usd>,
    window: Option<u64>,
    tools: Option<bool>,
    vision: Option<bool>,
    reasoning: Option<bool>,
    enabled: bool,
    tool_play: bool,
    why_not_tool_play: Option<&'static str>,
    endpoints: Option<Vec<Endpoint>>,
    shutdown_date: Option<String>,
    is_shut_down: bool,
    successor: Option<String>,
    #[serde(skip)]
    shutdown_notice: Option<String>,
}

pub(crate) async fn run(app: &App, command: Command) -> Result {
    match command {
        Command::Sync(fetch) => sync(app, &fetch).await,
        Command::Endpoints { models, fetch } => endpoints(app, models, &fetch).await,
        Command::List(args) => list(app, args).await,
        Command::Enable { model } => enable(app, &model).await,
    }
}

async fn enable(app: &App, model: &str) -> Result {
    let store = app.store().await?;
    if !store.enable_listing(model).await? {
        let entries = Catalogue::new(store, app.settings.catalogue_sources()?).entries().await?;
        let known: Vec<_> = entries.iter().map(|entry| entry.listing.id.as_str()).collect();
        let fix = match nearest(model, &known) {
            Some(near) => format!("did you mean '{near}'?"),
            None => format!("see: {}", app.command_line("models list --all")),
        };
        return Err(Error::BadInput(format!("the catalogue has no '{model}'; {fix}")));
    }
    match app.json {
        true => show::json(&json!({"enabled": model})),
        false => show::line(format!("{model} is enabled.")),
    }
}

fn base_url(flag: Option<&String>) -> Result<Option<Url>> {
    flag.map(|text| {
        parse_base_url(text).map_err(|fix| Error::BadInput(format!("--base-url: {fix}")))
    })
    .transpose()
}

async fn catalogue(app: &App, fetch: &Fetch) -> Result<Catalogue> {
    let mut sources = app.settings.catalogue_sources()?;
    sources.openrouter = base_url(fetch.base_url.as_ref())?.unwrap_or(sources.openrouter);
    Ok(Catalogue::new(app.store().await?, sources))
}

async fn sync(app: &App, fetch: &Fetch) -> Result {
    let catalogue = catalogue(app, fetch).await?;
    let (models, prices) =
        tokio::join!(catalogue.sync_models(fetch.disable_missing), catalogue.sync_prices());
    // Prices are fetched again when they are first needed, so missing them is no failure.
    let prices = prices.inspect_err(|error| tracing::warn!("{error}")).ok();
    let models = models?;
    if app.json {
        return show::json(&json!({"models": models, "prices": prices}));
    }
    show::line(describe("OpenRouter", models))?;
    prices.map_or(Ok(()), |prices| show::line(describe("Direct providers", prices)))
}

fn describe(source: &str, report: SyncReport) -> String {
    match report {
        SyncReport { fetched: 0, .. } => {
            format!("{source}: the reply was empty, so nothing changed.")
        }
        SyncReport { fetched, added, updated, missing, disabled } => format!(
            "{source}: {fetched} listed, {added} new, {updated} changed, {missing} no longer listed, {disabled} disabled."
        ),
    }
}

async fn endpoints(app: &App, named: Vec<String>, fetch: &Fetch) -> Result {
    let catalogue = catalogue(app, fetch).await?;
    let mut names: BTreeSet<_> =
        named.iter().map(|name| name.trim_start_matches(OPENROUTER_PREFIX).to_owned()).collect();
    if names.is_empty() {
        let enabled = catalogue.entries().await?.into_iter().filter(|entry| entry.enabled);
        names.extend(enabled.filter_map(|entry| {
            Some(entry.listing.id.strip_prefix(OPENROUTER_PREFIX)?.to_owned())
        }));
    }
    if names.is_empty() {
        return Err(Error::BadInput(format!(
            "no models are known; name one, or first run: {}",
            app.command_line("models sync")
        )));
    }

    let fetches = names.iter().map(|name| catalogue.sync_endpoints(name, fetch.disable_missing));
    let outcomes: Vec<_> = stream::iter(fetches).buffered(FETCHES_AT_ONCE).collect().await;
    let failures: Vec<CatalogueError> =
        outcomes.into_iter().filter_map(|outcome| outcome.err()).collect();
    let mut found = Vec::new();
    for name in &names {
        found.push((format!("{OPENROUTER_PREFIX}{name}"), catalogue.endpoints(name).await?));
    }
    if app.json {
        let models: Vec<_> =
            found.iter().map(|(id, endpoints)| json!({"id": id, "endpoints": endpoints})).collect();
        show::json(&json!({"models": models}))?;
    } else {
        let rows = found.iter().flat_map(|(id, all)| {
            all.iter().flatten().map(move |endpoint| endpoint_row(id, endpoint))
        });
        show::table(
            &[
                "Model",
                "Endpoint",
                "Quantization",
                ">Window",
                ">$/M in",
                ">$/M out",
                "Tools",
                ">Uptime",
            ],
            rows,
        )?;
    }
    match failures.first() {
        None => Ok(()),
        Some(first) => Err(Error::Failed(format!(
            "{first} ({} of {} fetches failed)",
            failures.len(),
            names.len()
        ))),
    }
}

fn endpoint_row(model: &str, endpoint: &Endpoint) -> Vec<String> {
    let rates = endpoint.price.as_ref().map(|price| price.rates);
    vec![
        model.to_owned(),
        endpoint.tag.clone(),
        show::or_dash(endpoint.quantization.as_ref()),
        show::or_dash(endpoint.window.map(show::count)),
        show::or_dash(rates.map(|rates| rates.input)),
        show::or_dash(rates.map(|rates| rates.output)),
        yes_or_no(Some(endpoint.tools)),
        show::or_dash(endpoint.uptime.map(|percent| format!("{percent:.0}%"))),
    ]
}

async fn list(app: &App, args: ListArgs) -> Result {
    let mut entries = served(app, &args).await?;
    let catalogue = app.catalogue().await?;
    entries.extend(catalogue.entries().await?);
    let mut traits = catalogue.traits().await?;
    let is_empty = entries.is_empty();
    let search = args.search.unwrap_or_default().to_lowercase();
    entries.retain(|entry| {
        (args.all || entry.enabled)
            && entry.listing.id.to_lowercase().contains(&search)
            && (!args.free || entry.listing.price.as_ref().is_some_and(Price::is_free))
            && (!args.tools || entry.why_not_tool_play().is_none())
    });
    let models: Vec<_> = entries
        .into_iter()
        .map(|entry| model_view(traits.remove(&entry.listing.id).unwrap_or_default(), entry))
        .collect();
    match models.as_slice() {
        _ if app.json => show::json(&json!({"models": models})),
        [] if !is_empty => show::line("No model passes those filters."),
        [] => show::line(format!(
            "No models are known. Fetch them with: {}",
            app.command_line("models sync")
        )),
        _ => show::table(
            &[
                "Model",
                ">$/M in",
                ">$/M out",
                ">Window",
                "Tool play",
                "Vision",
                "Reasoning",
                "Note",
            ],
            models.iter().map(model_row),
        ),
    }
}

/// The models of the server that the flags name, else of those that the settings name.
async fn served(app: &App, args: &ListArgs) -> Result<Vec<CatalogueEntry>> {
    let resolver = app.settings.resolver(ModelDefaults::default(), None)?;
    let named = match (base_url(args.base_url.as_ref())?, args.provider) {
        (Some(url), provider) => Some((provider.unwrap_or(Provider::Custom), url)),
        (None, Some(provider)) => resolver.base_url_of(provider).map(|url| (provider, url)),
        (None, None) => None,
    };
    let configured =
        resolver.provider_base_urls.clone().into_iter().filter(|(p, _)| p.key_variable().is_none());
    let servers: Vec<_> = match &named {
        Some(server) => vec![server.clone()],
        None => resolver
            .fallback_base_url
            .map(|url| (Provider::Custom, url))
            .into_iter()
            .chain(configured)
            .collect(),
    };

    let key = app.settings.secret("LLM_API_KEY").map_err(Error::BadInput)?;
    let mut entries = Vec::new();
    for (provider, url) in servers {
        let listings = match fetch_served(&Network::default(), &url, key.as_ref()).await {
            Ok(listings) => listings,
            Err(failure) if named.is_some() => {
                return Err(Error::Failed(format!(
                    "cannot list the models of {url}: {failure}; check --base-url"
                )));
            }
            Err(failure) => {
                tracing::warn!("cannot list the models of {url}: {failure}");
                continue;
            }
        };
        for listing in listings {
            let id = if provider == Provider::Custom {
                listing.id
            } else {
                format!("{provider}/{}", listing.id)
            };
            let price = (provider == Provider::Ollama).then(Price::free);
            entries.push(CatalogueEntry {
                listing: Listing { id, price, ..listing },
                enabled: true,
                listed: true,
                endpoints: None,
            });
        }
    }
    Ok(entries)
}

fn model_view(traits: Traits, entry: CatalogueEntry) -> ModelView {
    let (is_shut_down, shutdown_notice) = shutdown_notice(&traits).unzip();
    let why_not_tool_play = entry.why_not_tool_play();
    let Listing { id, name, price, window, tools, vision, reasoning, .. } = entry.listing;
    ModelView {
        id,
        name,
        input_price: price.as_ref().map(|price| price.rates.input),
        output_price: price.as_ref().map(|price| price.rates.output),
        window,
        tools,
        vision,
        reasoning,
        enabled: entry.enabled,
        tool_play: why_not_tool_play.is_none(),
        why_not_tool_play,
        endpoints: entry.endpoints,
        shutdown_date: traits.shuts_down,
        is_shut_down: is_shut_down.unwrap_or(false),
        successor: traits.successor,
        shutdown_notice,
    }
}

fn model_row(model: &ModelView) -> Vec<String> {
    vec![
        model.id.clone(),
        show::or_dash(model.input_price),
        show::or_dash(model.output_price),
        show::or_dash(model.window.map(show::count)),
        model
            .why_not_tool_play
            .map_or_else(|| yes_or_no(model.tools), |reason| format!("no: {reason}")),
        yes_or_no(model.vision),
        yes_or_no(model.reasoning),
        model.shutdown_notice.clone().unwrap_or_default(),
    ]
}

fn yes_or_no(known: Option<bool>) -> String {
    show::or_dash(known.map(|yes| if yes { "yes" } else { "no" }))
}
