//! An LLM provider on a real loopback socket, which does whatever a test says.

mod player;
mod vendors;
mod wires;

use std::{
    io,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Body,
    extract::Request,
    http::{HeaderMap, Response},
    serve::ListenerExt,
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::{net::TcpSocket, sync::oneshot};

pub use player::play_on;
pub use vendors::Vendor;
pub use wires::{Says, Wire};

/// A request as the provider received it.
#[derive(Clone, Debug)]
pub struct Call {
    /// Counts POSTs from 0.
    pub number: usize,
    pub is_post: bool,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub received: Instant,
    /// What was sent back.
    pub response: Bytes,
}

/// What the provider does about a call.
#[derive(Clone, Debug)]
pub enum Act {
    /// Answers on the call's own wire, streamed if it asked for that.
    Say(Says),
    Raw {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: String,
    },
    /// Sends the first half of an answer and ends the body as if all were well.
    Truncate(Says),
    /// Sends the first half of an answer and drops the connection.
    Disconnect(Says),
    /// Sends this and keeps the connection open.
    Stall(String),
    After(Duration, Box<Act>),
}

pub struct FakeProvider {
    origin: String,
    calls: Arc<Mutex<Vec<Call>>>,
    _stop_on_drop: oneshot::Sender<()>,
}

type Brain = dyn Fn(&Call) -> Act + Send + Sync;

impl Call {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn mentions(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.body).contains(text)
    }
}

impl Act {
    pub fn text(text: &str) -> Act {
        Act::Say(Says { text: text.to_owned(), ..Says::default() })
    }

    pub fn tools(calls: &[(&str, Value)]) -> Act {
        let calls =
            calls.iter().map(|(name, arguments)| ((*name).to_owned(), arguments.clone())).collect();
        Act::Say(Says { calls, ..Says::default() })
    }

    pub fn status(status: u16, body: impl ToString) -> Act {
        Act::Raw { status, headers: Vec::new(), body: body.to_string() }
    }

    /// A 200 of Server-Sent Events.
    pub fn events(events: &[Value]) -> Act {
        Act::status(200, wires::sse(events))
    }

    pub fn after(self, delay: Duration) -> Act {
        Act::After(delay, Box::new(self))
    }
}

impl FakeProvider {
    pub fn start(brain: impl Fn(&Call) -> Act + Send + Sync + 'static) -> FakeProvider {
        FakeProvider::paced(Duration::ZERO, brain)
    }

    /// One that takes this long over each event of a stream.
    pub fn paced(
        pace: Duration,
        brain: impl Fn(&Call) -> Act + Send + Sync + 'static,
    ) -> FakeProvider {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let (brain, log): (Arc<Brain>, _) = (Arc::new(brain), calls.clone());
        let (stop, stopped) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = (runtime.enter(), socket.listen(4_096).unwrap()).1;
        let origin = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let app = Router::new()
                .fallback(move |request| handle(request, pace, brain.clone(), log.clone()));
            runtime.spawn(async {
                axum::serve(listener.tap_io(|tcp| drop(tcp.set_nodelay(true))), app).await
            });
            let _ = runtime.block_on(stopped);
        });
        FakeProvider { origin, calls, _stop_on_drop: stop }
    }

    /// Plays legal moves under any protocol, on any wire.
    pub fn playing() -> FakeProvider {
        FakeProvider::start(|call| Act::Say(play_on(call)))
    }

    /// Does these things for the first POSTs, and then plays legal moves.
    pub fn scripted(acts: Vec<Act>) -> FakeProvider {
        FakeProvider::start(move |call| match acts.get(call.number).filter(|_| call.is_post) {
            Some(act) => act.clone(),
            None => Act::Say(play_on(call)),
        })
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.origin)
    }

    /// The POSTs so far.
    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    pub fn call_count(&self) -> usize {
        self.calls.lock().unwrap().len()
    }
}

async fn handle(
    request: Request,
    pace: Duration,
    brain: Arc<Brain>,
    log: Arc<Mutex<Vec<Call>>>,
) -> Response<Body> {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let mut call = Call {
        number: log.lock().unwrap().len(),
        is_post: head.method == "POST",
        path: head.uri.to_string(),
        headers: head.headers,
        body,
        received: Instant::now(),
        response: Bytes::new(),
    };
    let (mut act, mut delay) = (brain(&call), Duration::ZERO);
    while let Act::After(wait, then) = act {
        (act, delay) = (*then, delay + wait);
    }

    let mut response = Response::builder();
    call.response = match &act {
        Act::Say(_) if !call.is_post => {
            response = response.status(404);
            Bytes::new()
        }
        Act::Say(says) => says.render(&call).into(),
        Act::Truncate(says) | Act::Disconnect(says) => {
            let whole = Bytes::from(says.render(&call));
            whole.slice(..whole.len() / 2)
        }
        Act::Raw { status, headers, body } => {
            response = headers
                .iter()
                .fold(response.status(*status), |r, (name, value)| r.header(*name, value));
            body.clone().into()
        }
        Act::Stall(start) => start.clone().into(),
        Act::After(..) => unreachable!("unwrapped above"),
    };
    let sent = call.response.clone();
    if call.is_post {
        log.lock().unwrap().push(call);
    }
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }

    let start = |sent: Bytes| stream::iter([Ok::<_, io::Error>(sent)]);
    let broken = async {
        tokio::time::sleep(Duration::from_millis(20)).await;
        Err(io::Error::other("dropped on purpose"))
    };
    let body = match act {
        Act::Disconnect(_) => Body::from_stream(start(sent).chain(stream::once(broken))),
        Act::Stall(_) => Body::from_stream(start(sent).chain(stream::pending())),
        _ if pace.is_zero() => Body::from(sent),
        _ => {
            let events: Vec<_> =
                String::from_utf8_lossy(&sent).split_inclusive("\n\n").map(str::to_owned).collect();
            Body::from_stream(stream::iter(events).then(move |event| async move {
                tokio::time::sleep(pace).await;
                Ok::<_, io::Error>(event)
            }))
        }
    };
    response.body(body).unwrap()
}
