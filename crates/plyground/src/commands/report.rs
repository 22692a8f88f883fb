use plyground_app::Result;

use crate::{flags::SelectionFlags, shell::Shell, show};

#[derive(clap::Args)]
#[command(
    after_help = "A row for each model, effort, protocol and opponent, over all runs. Unscored games count\nonly in the cost.\n\nExample:\n  plyground report --format csv > report.csv"
)]
pub(crate) struct Args {
    #[arg(long, ignore_case = true, default_value = "md")]
    format: Format,

    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "markdown")]
    Md,
    Csv,
}

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    output.show(
        &args.selection.narrow(app).await?.report().await?,
        match args.format {
            Format::Md => show::report_in_markdown,
            Format::Csv => show::report_in_csv,
        },
    )
}
