//! The views that take over a terminal, in tmux.

use std::{io::Write, process::Stdio};

use plyground_testkit::{Act, FakeProvider, wait_until};
use serde_json::json;

use crate::user::{PLYGROUND, User, column};

/// A tmux server of its own, with one shell.
struct Terminal<'a>(&'a User);

impl Terminal<'_> {
    /// Afterwards the shell says how the command exited, and whether the terminal is as it was.
    fn start<'a>(user: &'a User, arguments: &str) -> Terminal<'a> {
        let script = format!(
            "was=$(stty -g); {PLYGROUND} {arguments}; code=$?; [ $was = $(stty -g) ] && echo restored $code; sleep 100"
        );
        let terminal = Terminal(user);
        terminal.tmux(&["new-session", "-d", "-x", "80", "-y", "24", &script]);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output = self
            .0
            .command("tmux")
            .args(["-u", "-f", "/dev/null", "-S", "socket"])
            .args(arguments)
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn press(&self, keys: &str) -> &Self {
        self.tmux(&[&["send-keys"], keys.split(' ').collect::<Vec<_>>().as_slice()].concat());
        self
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        wait_until(&format!("the terminal shows '{text}'"), || {
            self.tmux(&["capture-pane", "-p"]).contains(text)
        });
        self
    }

    fn has_colour(&self) -> bool {
        self.tmux(&["capture-pane", "-p", "-e"]).contains("\x1b[48;")
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn a_view_ends_when_its_terminal_closes_even_with_no_signal() {
    let provider = FakeProvider::start(|_| Act::Stall(String::new()));
    for (line, heading, code) in [
        ("play --white m --black bot:random", "bot:random", "1"),
        ("games show 1 --step", "flip", "0"),
    ] {
        let user = User::of(&provider);
        user.json("play --white scripted --black bot:random --max-plies 2");
        let terminal = Terminal(&user);
        // The shell takes the signal, and passes it to nobody.
        let script = format!("trap : HUP; {PLYGROUND} {line}; echo $? > new; mv new code");
        terminal.tmux(&["new-session", "-d", &script]);
        terminal.shows(heading);
        drop(terminal);
        wait_until("it ends", || user.path("code").exists());
        assert_eq!(user.read("code").trim(), code, "{line}");
    }
}

#[test]
fn the_dashboard_streams_inert_text_follows_a_resize_and_gives_the_terminal_back() {
    let begun = json!({"choices": [{"delta": {"reasoning_content": "hmm \u{1b}[2J so"}}]});
    let provider = FakeProvider::start(move |_| Act::Stall(format!("data: {begun}\n\n")));
    for (no_colour, rank) in [("", "♜"), ("1", "r ")] {
        let user = User::of(&provider).with("NO_COLOR", no_colour);
        let terminal =
            Terminal::start(&user, "play --white m --black bot:random --games 2 --concurrency 2");
        terminal
            .shows("1 of 2 in play")
            .shows("Game 1 · White to move")
            .shows(r"hmm \u{1b}[2J so")
            .shows(&format!("8  {rank}"));
        assert_eq!(terminal.has_colour(), no_colour.is_empty());
        terminal.press("Right").shows("Game 2 · Black to move");
        terminal.tmux(&["resize-window", "-x", "200", "-y", "50"]);
        terminal.shows(&format!("8   {rank}"));
        terminal.press("C-c").shows("Continue with: plyground resume 1").shows("restored 1");
    }
}

#[test]
fn a_person_types_moves_on_a_terminal_and_in_a_pipe() {
    let user = User::new();
    let terminal = Terminal::start(&user, "play --white human --black bot:random");
    terminal
        .shows("Type a move")
        .press("Ke2 Enter")
        .shows("Ke2 is not legal")
        .press("e4 Enter")
        .shows("Black plays");
    terminal.press("resign Enter").shows("restored 0");

    let mut piped = user.command(PLYGROUND);
    piped.args(["play", "--white", "bot:random", "--black", "human", "--max-plies", "4"]);
    let mut piped =
        piped.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut input = piped.stdin.take().unwrap();
    input.write_all(b"nonsense\nh6\ng8f6\n").unwrap();
    assert!(piped.wait().unwrap().success());
    assert_eq!(column(&user.json("games list")["games"], "ending"), ["resignation", "move_limit"]);

    drop(terminal);
    let terminal = Terminal::start(&user, "games show 1 --step");
    terminal
        .shows("ply 0 of 2")
        .press("Right")
        .shows("1.e4")
        .press("End")
        .shows("0-1 Black wins by")
        .press("q")
        .shows("restored 0");
}

#[test]
fn an_anchor_is_set_and_removed_in_the_table() {
    let user = User::new();
    user.write("games.pgn", "[White \"Ann\"]\n[Black \"Bo\"]\n[Result \"1/2-1/2\"]\n\n1/2-1/2\n");
    user.json("import games.pgn");
    let (terminal, anchors) =
        (Terminal::start(&user, "leaderboard"), || user.read("results/elo_anchors_imported.json"));
    terminal.shows("1500").press("a 2200 Enter").shows("2200 fixed").shows("2200 ±");
    assert!(
        anchors().contains("\"Ann\": 2200")
            && user.read("results/elo_leaderboard_imported.md").contains("2200")
    );
    terminal.press("x").shows("1500").press("q").shows("restored 0");
    assert_eq!(anchors(), "{}\n");
}
