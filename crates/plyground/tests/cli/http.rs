//! A running `serve`, and those who visit it.

use std::sync::LazyLock;

use plyground_testkit::wait_until;
use reqwest::{Client, Response, header::HeaderMap, redirect::Policy};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::user::{Running, User};

pub(crate) const OWNER_TOKEN: &str = "the-owners-token";

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    Client::builder().no_proxy().redirect(Policy::none()).tls_certs_only([]).build().unwrap()
});

pub(crate) struct Server {
    pub(crate) process: Running,
    pub(crate) origin: String,
    pub(crate) sign_in_url: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Visitor {
    origin: String,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
}

pub(crate) struct Stream {
    response: Response,
    unread: String,
}

impl User {
    pub(crate) fn hosting(self) -> User {
        self.with("PLYGROUND_OWNER_TOKEN", OWNER_TOKEN)
    }

    pub(crate) fn serve(&self, flags: &str) -> Server {
        let mut process = self.start(&format!("serve --port 0 --json {flags}"));
        let said: Value = serde_json::from_str(&process.first_line()).unwrap();
        let (origin, sign_in_url) = (
            format!("http://{}", said["address"].as_str().unwrap()),
            said["sign_in_url"].as_str().map(str::to_owned),
        );
        Server { process, origin, sign_in_url }
    }
}

impl Server {
    pub(crate) fn visitor(&self) -> Visitor {
        Visitor { origin: self.origin.clone(), headers: Vec::new() }
    }

    pub(crate) fn owner(&self) -> Visitor {
        self.visitor().with("authorization", &format!("Bearer {OWNER_TOKEN}"))
    }

    /// A browser that keeps the last cookie of `answer`.
    pub(crate) fn browser_after(&self, answer: &Answer) -> Visitor {
        let cookies =
            answer.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
        let cookie = cookies.rev().find(|line| !line.contains("Max-Age=0")).unwrap();
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
        self.visitor()
            .with("cookie", cookie.split(';').next().unwrap())
            .with("origin", &self.origin)
    }
}

impl Visitor {
    pub(crate) fn with(&self, name: &'static str, value: &str) -> Visitor {
        let mut visitor = self.without(name);
        visitor.headers.push((name, value.to_owned()));
        visitor
    }

    pub(crate) fn without(&self, name: &str) -> Visitor {
        let headers = self.headers.iter().filter(|header| header.0 != name).cloned().collect();
        Visitor { origin: self.origin.clone(), headers }
    }

    pub(crate) fn ask(&self, method: &str, path: &str, body: &Value) -> Answer {
        let response = self.send(method, path, body);
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Answer { status, headers, text: RUNTIME.block_on(response.text()).unwrap() }
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.ask("get", path, &Value::Null)
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Answer {
        self.ask("post", path, &body)
    }

    #[track_caller]
    pub(crate) fn json(&self, path: &str) -> Value {
        self.get(path).is(200).json()
    }

    /// Returns the game's path.
    #[track_caller]
    pub(crate) fn start_game(&self, game: Value) -> String {
        format!(
            "/api/games/{}",
            self.post("/api/games", game).is(200).json()["id"].as_str().unwrap()
        )
    }

    /// Plays a move, and waits for the answer or the end.
    #[track_caller]
    pub(crate) fn play(&self, game: &str, chosen: &str) -> Value {
        let plies = self.json(game)["plies"].as_u64().unwrap();
        self.post(&format!("{game}/moves"), json!({"move": chosen})).is(200);
        self.once(game, |now| now["plies"] == plies + 2 || !now["ending"].is_null())
    }

    #[track_caller]
    pub(crate) fn once(&self, path: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut now = Value::Null;
        wait_until(&format!("{path} changes"), || {
            now = self.json(path);
            holds(&now)
        });
        now
    }

    pub(crate) fn watch(&self, path: &str) -> Stream {
        Stream { response: self.send("get", path, &Value::Null), unread: String::new() }
    }

    fn send(&self, method: &str, path: &str, body: &Value) -> Response {
        let request = CLIENT
            .request(method.to_uppercase().parse().unwrap(), format!("{}{path}", self.origin));
        let request = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, value));
        let request = if body.is_null() { request } else { request.json(body) };
        RUNTIME.block_on(async { request.send().await }).unwrap()
    }
}

impl Answer {
    #[track_caller]
    pub(crate) fn is(self, status: u16) -> Answer {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, status: u16, reason: &str) {
        let error = self.is(status).json()["error"].to_string();
        assert!(error.contains(reason), "expected '{reason}' in: {error}");
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

/// Each frame's data. A delta has no `type`.
impl Iterator for Stream {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        loop {
            let Some(end) = self.unread.find("\n\n") else {
                self.unread +=
                    &String::from_utf8_lossy(&RUNTIME.block_on(self.response.chunk()).ok()??);
                continue;
            };
            let frame: String = self.unread.drain(..end + 2).collect();
            if let Some((_, data)) = frame.split_once("data: ") {
                return Some(serde_json::from_str(data).unwrap());
            }
        }
    }
}
