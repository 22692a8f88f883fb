//! Accepting connections, and closing those that ask for nothing.

use std::{
    io,
    net::SocketAddr,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use axum::{Router, body::Body, extract::ConnectInfo};
use futures_util::StreamExt;
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use plyground_arena::play::spare_files;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::Instant,
};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

/// How long a connection may take to send the head of its next request, or any part of its body.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
/// After a failure to accept, and between two clearings.
const RESPITE: Duration = Duration::from_millis(100);
const WARNINGS_APART: Duration = Duration::from_secs(60);

/// How many may be open at once. The rest of the files are for the worker's games.
pub(crate) fn most() -> usize {
    spare_files() * 3 / 4
}

/// Serves a router on up to `most` connections. When that many are open, the idle ones are closed.
pub(crate) struct Connections {
    pub(crate) router: Router,
    pub(crate) most: usize,
    pub(crate) patience: Duration,
}

impl Connections {
    /// Returns once `stop` is cancelled, and the requests under way are answered.
    pub(crate) async fn serve(self, listener: TcpListener, stop: CancellationToken) {
        let mut open = JoinSet::new();
        let mut clearing = stop.child_token();
        let mut warned_at: Option<Instant> = None;
        while !stop.is_cancelled() {
            while open.try_join_next().is_some() {}
            let accepted = match open.len() < self.most {
                true => stop.run_until_cancelled(listener.accept()).await,
                false => Some(Err(io::Error::other(format!("{} are open", open.len())))),
            };
            match accepted {
                Some(Ok((stream, peer))) => {
                    let router = self.router.clone();
                    open.spawn(converse(stream, peer, router, self.patience, clearing.clone()));
                }
                Some(Err(error)) => {
                    if warned_at.is_none_or(|at| at.elapsed() > WARNINGS_APART) {
                        tracing::warn!("cannot take a connection ({error}); closing the idle ones");
                        warned_at = Some(Instant::now());
                    }
                    // The newest get a moment to send their requests, and the idle then one to close.
                    tokio::time::sleep(RESPITE).await;
                    std::mem::replace(&mut clearing, stop.child_token()).cancel();
                    let _ = tokio::time::timeout(RESPITE, open.join_next()).await;
                }
                None => {}
            }
        }
        drop(listener);
        while open.join_next().await.is_some() {}
    }
}

/// Once `clearing` is cancelled, it ends as soon as it has no request to answer.
async fn converse(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    patience: Duration,
    clearing: CancellationToken,
) {
    // An event must not wait for more to fill its packet.
    let _ = stream.set_nodelay(true);
    let has_asked = AtomicBool::new(false);
    let answer = service_fn(|mut request: Request<Incoming>| {
        has_asked.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().oneshot(request.map(|body| cut_short(body, clearing.clone())))
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), answer));
    let is_over = clearing.run_until_cancelled(connection.as_mut()).await.is_some();
    if !is_over && has_asked.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

/// A body that ends soon after `clearing` is cancelled, whole or not.
fn cut_short(body: Incoming, clearing: CancellationToken) -> Body {
    let too_late = async move {
        clearing.cancelled().await;
        tokio::time::sleep(RESPITE).await;
    };
    Body::from_stream(Body::new(body).into_data_stream().take_until(too_late))
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    const REQUEST: &str = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
    const HALF_A_BODY: &str = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{";

    async fn start(most: usize, patience: Duration) -> SocketAddr {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let router = Router::new().fallback(async |_: String| "ok");
        tokio::spawn(
            Connections { router, most, patience }.serve(listener, CancellationToken::new()),
        );
        address
    }

    async fn send(address: SocketAddr, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(text.as_bytes()).await.unwrap();
        stream
    }

    async fn until_closed(mut stream: TcpStream) -> String {
        let mut answer = String::new();
        let closed = tokio::time::timeout(PATIENCE, stream.read_to_string(&mut answer)).await;
        closed.expect("it is still open").map_or(String::new(), |_| answer)
    }

    #[tokio::test]
    async fn a_connection_that_is_silent_half_sent_or_done_is_closed() {
        let address = start(10, Duration::from_millis(300)).await;
        for text in ["", &REQUEST[..20], REQUEST] {
            let answer = until_closed(send(address, text).await).await;
            assert_eq!(answer.ends_with("ok"), text == REQUEST, "{answer}");
        }
    }

    #[tokio::test]
    async fn idle_connections_make_way_for_a_request() {
        let address = start(4, Duration::from_secs(3_600)).await;
        let mut idle = Vec::new();
        for text in ["", &REQUEST[..20], REQUEST, HALF_A_BODY].repeat(4) {
            idle.push(send(address, text).await);
        }
        let last = send(address, &REQUEST.replace("Host", "Connection: close\r\nHost")).await;
        assert!(until_closed(last).await.ends_with("ok"));
    }
}
