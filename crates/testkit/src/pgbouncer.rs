use std::{
    fs,
    net::TcpStream,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use crate::{free_port, postgres::NOBODY, wait_until};

/// A real pooler before one database, which lives until it is dropped.
pub struct PgBouncer {
    process: Child,
    url: String,
}

impl PgBouncer {
    /// `url` is from [`Postgres::fresh_url`](crate::Postgres::fresh_url), and `settings` are lines of its file.
    pub fn start(url: &str, settings: &[&str]) -> PgBouncer {
        let (server, name) = url.rsplit_once(':').unwrap().1.split_once('/').unwrap();
        let port = free_port();
        let file = std::env::temp_dir().join(format!("pgbouncer-{port}.ini"));
        let usual = format!(
            "[databases]\n{name} = host=127.0.0.1 port={server} user=postgres\n[pgbouncer]\n\
             listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        );
        fs::write(&file, usual + &settings.join("\n")).unwrap();
        let mut command =
            Command::new(which::which("pgbouncer").unwrap_or("/usr/sbin/pgbouncer".into()));
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        let started = command.arg(&file).stderr(Stdio::null()).spawn();
        let pooler = PgBouncer {
            process: started.expect("PgBouncer is installed; `make test` does that"),
            url: format!("postgres://postgres@127.0.0.1:{port}/{name}"),
        };
        wait_until("PgBouncer is up", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        fs::remove_file(file).unwrap();
        pooler
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
