//! A user with an empty folder and an empty environment.

use std::{
    fs,
    io::{self, BufRead, Seek},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
};

use plyground_testkit::{FakeProvider, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PLYGROUND: &str = env!("CARGO_BIN_EXE_plyground");

pub(crate) struct User {
    folder: TempDir,
    variables: Vec<(String, String)>,
    /// What a shell does with each command, if one starts them.
    wrapper: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A command still running. It is killed if the test ends first.
pub(crate) struct Running(Option<Child>, fs::File);

impl User {
    pub(crate) fn new() -> User {
        let inherited = ["PATH", "STOCKFISH_PATH"]
            .map(|name| Some((name.to_owned(), std::env::var(name).ok()?)));
        User {
            folder: tempfile::tempdir().unwrap(),
            variables: inherited.into_iter().flatten().collect(),
            wrapper: None,
        }
    }

    /// One for whom every model with no prefix is served by `provider`.
    pub(crate) fn of(provider: &FakeProvider) -> User {
        User::new().with("LLM_BASE_URL", &provider.url())
    }

    pub(crate) fn with(mut self, name: &str, value: &str) -> User {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// One whose commands follow these words of a shell, such as `ulimit -n 64; exec`.
    pub(crate) fn under(self, wrapper: &str) -> User {
        User { wrapper: Some(format!("{wrapper} \"$@\"")), ..self }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Another process writes it. A file that we held open during a fork could not be run.
    pub(crate) fn write_program(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write("draft", content);
        let mut install = Command::new("install");
        install.args(["-D", "draft", name]).current_dir(self.folder.path());
        assert!(install.status().unwrap().success());
    }

    pub(crate) fn files_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The bytes of every file, as one text.
    pub(crate) fn everything_on_disk(&self) -> String {
        fn read(path: &Path) -> String {
            match fs::read_dir(path) {
                Ok(entries) => entries.map(|entry| read(&entry.unwrap().path())).collect(),
                Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
            }
        }
        read(self.folder.path())
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().envs(self.variables.clone());
        command
    }

    /// `line` is split at spaces, and `~` stands for a space within an argument.
    pub(crate) fn start(&self, line: &str) -> Running {
        let mut command = self.command(if self.wrapper.is_some() { "sh" } else { PLYGROUND });
        command.args(self.wrapper.iter().flat_map(|script| ["-c", script, "sh", PLYGROUND]));
        command.args(line.split_whitespace().map(|word| word.replace('~', " ")));
        // A pipe that nobody reads would fill, and stop it.
        let log = tempfile::tempfile().unwrap();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone().unwrap());
        Running(Some(command.spawn().unwrap()), log)
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.start(line).wait()
    }

    /// Runs one of the scripts beside this file, which must succeed. Returns what it printed.
    #[track_caller]
    pub(crate) fn python(&self, script: &str, arguments: &[&str]) -> String {
        let script = format!("{}/tests/cli/{script}", env!("CARGO_MANIFEST_DIR"));
        let mut python = self.command("python3");
        succeeds(python.env("HOME", self.path("")).arg(script).args(arguments))
    }

    /// Runs lines of a shell, which must all succeed. Returns what they printed.
    #[track_caller]
    pub(crate) fn shell(&self, lines: &str) -> String {
        let script = format!("plyground() {{ '{PLYGROUND}' \"$@\"; }}\n{lines}");
        succeeds(self.command("sh").args(["-ec", &script]))
    }

    /// The document of a command that must succeed.
    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).exits(0).json()
    }

    /// The first game of a command that must succeed.
    #[track_caller]
    pub(crate) fn game(&self, line: &str) -> Value {
        let id = self.json(line)["games"][0]["id"].clone();
        self.json(&format!("games show {} --calls", id.as_str().unwrap()))
    }
}

impl Running {
    pub(crate) fn first_line(&mut self) -> String {
        let output = self.0.as_mut().unwrap().stdout.as_mut().unwrap();
        io::BufReader::new(output).lines().next().expect("it ended without a word").unwrap()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    /// Fails the test if the command hangs. Its output must fit in a pipe.
    #[track_caller]
    pub(crate) fn ends(mut self) -> Ran {
        wait_until("the command ends", || self.0.as_mut().unwrap().try_wait().unwrap().is_some());
        self.wait()
    }

    pub(crate) fn wait(mut self) -> Ran {
        let Output { status, stdout, .. } = self.0.take().unwrap().wait_with_output().unwrap();
        self.1.rewind().unwrap();
        Ran {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: io::read_to_string(&self.1).unwrap(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Ran {
        assert!(self.stderr.contains(text), "expected '{text}' in: {}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Ran {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words(&self.stdout).contains(text), "expected '{text}' in: {}", self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let printed = String::from_utf8_lossy(&stdout).into_owned();
    assert!(status.success(), "{printed}{}", String::from_utf8_lossy(&stderr));
    printed
}

/// A list of the JSON on each line.
pub(crate) fn json_lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// One field of each item of a list, as text.
pub(crate) fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

/// A game's events of one type.
pub(crate) fn events(game: &Value, kind: &str) -> Value {
    game["events"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["type"] == kind)
        .cloned()
        .collect()
}

/// The ids of the processes whose command lines hold `marker`, zombies aside.
pub(crate) fn processes_with(marker: &str) -> Vec<String> {
    let listing = Command::new("ps").args(["-eww", "-o", "pid=,stat=,args="]).output().unwrap();
    let listing = String::from_utf8_lossy(&listing.stdout);
    let marked = listing.lines().filter(|line| line.contains(marker)).map(str::split_whitespace);
    let alive = |mut words: std::str::SplitWhitespace<'_>| {
        words
            .next()
            .filter(|_| words.next().is_some_and(|state| !state.starts_with('Z')))
            .map(str::to_owned)
    };
    marked.filter_map(alive).collect()
}
