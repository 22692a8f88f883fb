use plyground_app::Result;

use crate::{shell::Shell, show};

pub(crate) async fn run(Shell { app, output, .. }: &Shell) -> Result {
    output.show(&app.status().await?, |status| show::status(output, app.location(), status))
}
