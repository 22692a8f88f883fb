use plyground_app::{
    Result,
    models::{FetchOptions, ModelQuery},
};
use plyground_llm::Provider;
use serde_json::json;

use crate::{flags::base_url, shell::Shell, show};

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

pub(crate) async fn run(Shell { app, output, .. }: &Shell, command: Command) -> Result {
    match command {
        Command::Sync(fetch) => {
            output.show(&app.sync_models(&fetch.options()?).await?, show::synced)
        }
        Command::Endpoints { models, fetch } => {
            let endpoints = app.sync_endpoints(&models, &fetch.options()?).await?;
            output.show(&endpoints, show::endpoints)?;
            endpoints.failure.map_or(Ok(()), Err)
        }
        Command::List(args) => {
            output.show(&app.models(&args.query()?).await?, |models| show::models(output, models))
        }
        Command::Enable { model } => {
            app.enable_model(&model).await?;
            output.show(&json!({"enabled": model}), |_| show::line(format!("{model} is enabled.")))
        }
    }
}

impl Fetch {
    fn options(&self) -> Result<FetchOptions> {
        let mut options = FetchOptions::default();
        options.disable_missing = self.disable_missing;
        options.base_url = base_url(self.base_url.as_deref())?;
        Ok(options)
    }
}

impl ListArgs {
    fn query(self) -> Result<ModelQuery> {
        let mut query = ModelQuery::default();
        query.search = self.search.unwrap_or_default();
        query.only_free = self.free;
        query.only_for_tool_play = self.tools;
        query.with_disabled = self.all;
        query.base_url = base_url(self.base_url.as_deref())?;
        query.provider = self.provider;
        Ok(query)
    }
}
