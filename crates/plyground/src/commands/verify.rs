use plyground_arena::{Verification, verify};
use serde_json::json;

use crate::{
    app::App,
    error::{Error, Result},
    show,
};

pub(crate) async fn run(app: &App) -> Result {
    let Verification { games, plies, calls, problems } =
        verify(app.existing_store().await?).await?;
    if app.json {
        let ok = problems.is_empty();
        show::json(
            &json!({"ok": ok, "games": games, "plies": plies, "calls": calls, "problems": problems}),
        )?;
    } else {
        problems.iter().try_for_each(show::line)?;
        let (games, calls) = (show::plural(games, "game"), show::plural(calls, "call"));
        let verdict = if problems.is_empty() { "All is well." } else { "" };
        show::line(
            format!("Checked {games}, with {} plies and {calls}. {verdict}", show::count(plies))
                .trim_end(),
        )?;
    }
    match problems.len() {
        0 => Ok(()),
        found => Err(Error::Failed(format!(
            "found {}; restore the database from a backup",
            show::plural(found, "problem")
        ))),
    }
}
