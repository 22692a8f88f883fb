use std::{
    fs,
    os::unix::{fs::chown, process::CommandExt},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering},
    },
};

use crate::{free_port, wait_until};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

/// Runs the server until our end of the pipe closes, which it does however the tests end.
const SUPERVISOR: &str = r#"
    "$1/initdb" --no-sync --auth=trust --username=postgres --encoding=UTF8 --locale=C -D "$2/data" >/dev/null
    "$1/postgres" -D "$2/data" -h 127.0.0.1 -p "$3" -k "$2" -F -N 200 >"$2/log" 2>&1 </dev/null &
    exec 2>/dev/null
    read -r _
    kill -s QUIT $! && wait
    rm -rf "$2"
"#;

struct Server {
    programs: PathBuf,
    port: String,
    _supervisor: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(Server::start);

/// The URL of a new, empty database on a real server that lives as long as this process.
pub fn fresh_postgres_url() -> String {
    static CREATED: AtomicU32 = AtomicU32::new(0);
    let name = format!("test_{}", CREATED.fetch_add(1, Ordering::Relaxed));
    assert!(SERVER.client("createdb").arg(&name).status().unwrap().success());
    format!("postgres://postgres:hunter2hunter2@127.0.0.1:{}/{name}", SERVER.port)
}

impl Server {
    fn start() -> Server {
        let (programs, port) = (find_programs(), free_port().to_string());
        // Under /tmp, so that another user can reach it and the socket's path stays short.
        let folder = tempfile::tempdir_in("/tmp").unwrap().keep();
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SUPERVISOR, "sh"]).arg(&programs).arg(&folder).arg(&port);
        command
            .current_dir("/")
            .env("LC_ALL", "C")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .process_group(0);
        if rustix::process::geteuid().is_root() {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let server = Server { programs, port, _supervisor: command.spawn().unwrap() };
        wait_until("PostgreSQL is up", || {
            server.client("pg_isready").output().unwrap().status.success()
        });
        server
    }

    fn client(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.args(["-h", "127.0.0.1", "-p", &self.port, "-U", "postgres"]);
        command
    }
}

/// Debian and Homebrew keep the server's programs off `PATH`.
fn find_programs() -> PathBuf {
    let on_path = which::which("initdb")
        .ok()
        .and_then(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let versions = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"].map(fs::read_dir);
    let installed = versions
        .into_iter()
        .flatten()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin"));
    let mut folders = on_path.into_iter().chain(installed);
    folders
        .find(|folder| folder.join("initdb").exists())
        .expect("PostgreSQL is installed; `make test` does that")
}
