use std::{
    fs,
    io::{Read, Write},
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
pub(crate) const NOBODY: u32 = 65_534;

/// Runs the server until our end of the pipe closes, which it does however the tests end. Each line
/// on the pipe crashes it and starts it again.
const SUPERVISOR: &str = r#"
    "$1/initdb" --no-sync --auth=trust --username=postgres --encoding=UTF8 --locale=C -D "$2/data" >/dev/null
    exec 2>/dev/null
    while
        "$1/postgres" -D "$2/data" -h 127.0.0.1 -p "$3" -k "$2" -N 200 -c "fsync=$4" >>"$2/log" 2>&1 </dev/null &
        read -r _
    do
        kill -s QUIT $! && wait
        echo stopped
    done
    kill -s QUIT $! && wait
    rm -rf "$2"
"#;

/// A real server, which lives until it is dropped or this process ends.
pub struct Postgres {
    programs: PathBuf,
    port: String,
    supervisor: Child,
    databases: AtomicU32,
}

static SHARED: LazyLock<Postgres> = LazyLock::new(|| Postgres::start(false));

/// The URL of a new, empty database on a server that all the tests share.
pub fn fresh_postgres_url() -> String {
    SHARED.fresh_url()
}

/// Runs SQL in a database of any server, and returns what it selects, with `|` between columns.
pub fn psql(url: &str, sql: &str) -> String {
    let mut command = Command::new(find_programs().join("psql"));
    let ran = command.args(["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql, url]).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap().trim().to_owned()
}

impl Postgres {
    /// A benchmark needs it to sync, and a test does not.
    pub fn start(syncs: bool) -> Postgres {
        let (programs, port) = (find_programs(), free_port().to_string());
        // Under /tmp, so that another user can reach it and the socket's path stays short.
        let folder = tempfile::tempdir_in("/tmp").unwrap().keep();
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", SUPERVISOR, "sh"])
            .arg(&programs)
            .arg(&folder)
            .arg(&port)
            .arg(syncs.to_string());
        command
            .current_dir("/")
            .env("LC_ALL", "C")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0);
        if rustix::process::geteuid().is_root() {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let server = Postgres {
            programs,
            port,
            supervisor: command.spawn().unwrap(),
            databases: AtomicU32::new(0),
        };
        server.wait_until_up();
        server
    }

    pub fn fresh_url(&self) -> String {
        let name = format!("test_{}", self.databases.fetch_add(1, Ordering::Relaxed));
        assert!(self.client("createdb").arg(&name).status().unwrap().success());
        format!("postgres://postgres:hunter2hunter2@127.0.0.1:{}/{name}", self.port)
    }

    /// It stops without warning anybody, and recovers from its log.
    pub fn crash_and_restart(&mut self) {
        self.supervisor.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
        self.supervisor.stdout.as_mut().unwrap().read_exact(&mut [0; "stopped\n".len()]).unwrap();
        self.wait_until_up();
    }

    fn wait_until_up(&self) {
        wait_until("PostgreSQL is up", || {
            self.client("pg_isready").output().unwrap().status.success()
        });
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
