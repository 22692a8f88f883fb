use plyground_app::{
    Error, Result,
    text::{count, plural},
};
use plyground_arena::records::Verification;

use crate::{shell::Shell, show};

pub(crate) async fn run(Shell { app, output, .. }: &Shell) -> Result {
    let verified = app.verify().await?;
    let Verification { games, plies, calls, problems } = &verified.found;
    output.show(&verified, |_| {
        problems.iter().try_for_each(show::line)?;
        let [games, calls] = [plural(*games, "game"), plural(*calls, "call")];
        let all_is_well = if verified.ok { " All is well." } else { "" };
        show::line(format!(
            "Checked {games}, with {} plies and {calls}.{all_is_well}",
            count(*plies)
        ))
    })?;
    let cause = format!("found {}", plural(problems.len(), "problem"));
    if verified.ok {
        Ok(())
    } else {
        Err(Error::failed(cause, "restore the database from a backup"))
    }
}
