//! MCP and Inspect, each judged by its own makers' Python package.

use crate::user::{PLYGROUND, User, column};

fn python(user: &User, script: &str, argument: &str) {
    let script = format!("{}/tests/cli/{script}", env!("CARGO_MANIFEST_DIR"));
    let ran = user
        .command("python3")
        .env("HOME", user.path(""))
        .args([&script, argument])
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn an_agent_plays_over_mcp_and_its_games_are_recorded() {
    let user = User::new();
    python(&user, "mcp_client.py", PLYGROUND);
    let games = &user.json("games list")["games"];
    assert_eq!(
        [column(games, "black"), column(games, "plies"), column(games, "ranked")],
        [["scripted", "MCP agent"], ["2", "1"], ["false", "false"]]
    );
    assert_eq!(column(games, "ending"), ["cancelled"; 2]);
}

#[test]
fn inspect_reads_the_log_of_a_matrix() {
    let user = User::new();
    let played = user.json(
        "eval --model scripted --stockfish-levels 1,10 --epochs 2 --max-plies 8 --protocol tools",
    );
    user.write("played.json", played.to_string());
    user.run("export --format inspect").exits(2).says("--output");
    user.run("export --format inspect --output evals").exits(0);
    python(&user, "read_inspect_log.py", "evals");
}

#[test]
fn completions_know_the_commands() {
    User::new().run("completions zsh").exits(0).prints("leaderboard").prints("--reasoning-effort");
}
