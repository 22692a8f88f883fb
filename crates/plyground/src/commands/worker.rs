use plyground_app::{Error, Result, text::plural, worker::Unfinished};

pub(crate) use crate::flags::WorkerFlags as Args;
use crate::{interrupt, shell::Shell, show};

pub(crate) async fn run(Shell { app, output, .. }: &Shell, args: Args) -> Result {
    let worked = app.work(&args.options(), &interrupt::listen_with_grace(args.grace)?).await?;
    for Unfinished { run, reason, .. } in &worked.unfinished {
        tracing::warn!(run = run.0, "run {run} is not finished: {reason}");
    }
    output.show(&worked, |worked| {
        let [played, analysed] =
            [worked.played, worked.analysed].map(|games| plural(games, "game"));
        show::line(format!("Played {played}. Analysed {analysed}."))
    })?;
    match worked.failed_analyses {
        0 => Ok(()),
        failed => Err(Error::broke(format!("{} could not be analysed", plural(failed, "game")))),
    }
}
