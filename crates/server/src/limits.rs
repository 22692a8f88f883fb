//! How much one sender may ask of us.

use std::{
    collections::HashMap,
    convert::Infallible,
    hash::Hash,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    num::NonZero,
    sync::{Arc, Mutex, PoisonError},
};

use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::{HeaderMap, StatusCode, request::Parts},
};
use governor::{DefaultKeyedRateLimiter, Quota};
use plyground_store::UserId;

use crate::{
    Site, connections,
    error::{ApiError, Result},
};

const MOST_STREAMS: usize = 20_000;
const MOST_STREAMS_OF_AN_ADDRESS: usize = 100;
const KEYS_BEFORE_A_SWEEP: usize = 10_000;

pub(crate) struct Limits {
    pub(crate) new_games: Rate<UserId>,
    /// Moves, messages and offers. Each can make a model answer.
    pub(crate) actions: Rate<UserId>,
    pub(crate) requests: Rate<IpAddr>,
    pub(crate) sign_ins: Rate<IpAddr>,
    streams: Arc<Mutex<Streams>>,
    most_streams: usize,
}

pub(crate) struct Rate<K: Clone + Eq + Hash>(DefaultKeyedRateLimiter<K>);

#[derive(Default)]
struct Streams {
    all: usize,
    by_address: HashMap<IpAddr, usize>,
}

/// Counts as an open stream until it is dropped.
pub(crate) struct StreamPermit(Arc<Mutex<Streams>>, IpAddr);

/// The address that a request came from, seen through any trusted proxies.
pub(crate) struct Sender(pub(crate) IpAddr);

impl Default for Limits {
    fn default() -> Limits {
        Limits::on(connections::most())
    }
}

impl Limits {
    /// A stream keeps its connection, so some of these `connections` are left for other requests.
    fn on(connections: usize) -> Limits {
        Limits {
            new_games: Rate::per_minute(10),
            actions: Rate::per_minute(240),
            requests: Rate::per_minute(1_200),
            sign_ins: Rate::per_minute(30),
            streams: Arc::default(),
            most_streams: MOST_STREAMS.min(connections * 9 / 10),
        }
    }

    /// This machine's own viewers have no limit of their own.
    pub(crate) fn open_stream(&self, Sender(address): Sender) -> Result<StreamPermit> {
        let mut streams = self.streams.lock().unwrap_or_else(PoisonError::into_inner);
        let own = streams.by_address.get(&address).copied().unwrap_or(0);
        if streams.all >= self.most_streams
            || own >= MOST_STREAMS_OF_AN_ADDRESS && !address.is_loopback()
        {
            return Err(ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "too many streams are open; close some",
            ));
        }
        streams.all += 1;
        streams.by_address.insert(address, own + 1);
        Ok(StreamPermit(self.streams.clone(), address))
    }
}

impl Drop for StreamPermit {
    fn drop(&mut self) {
        let mut streams = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        streams.all -= 1;
        if let Some(own @ 2..) = streams.by_address.remove(&self.1) {
            streams.by_address.insert(self.1, own - 1);
        }
    }
}

impl<K: Clone + Eq + Hash> Rate<K> {
    fn per_minute(times: u32) -> Rate<K> {
        Rate(DefaultKeyedRateLimiter::keyed(Quota::per_minute(
            NonZero::new(times).unwrap_or(NonZero::<u32>::MIN),
        )))
    }

    pub(crate) fn count(&self, key: K) -> Result<()> {
        if self.0.len() > KEYS_BEFORE_A_SWEEP {
            self.0.retain_recent();
        }
        self.0.check_key(&key).map_err(|_| {
            ApiError::new(StatusCode::TOO_MANY_REQUESTS, "that was too often; wait a minute")
        })
    }
}

impl FromRequestParts<Arc<Site>> for Sender {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        site: &Arc<Site>,
    ) -> std::result::Result<Sender, Infallible> {
        let peer =
            parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical());
        let sender = peer
            .into_iter()
            .chain(hops(&parts.headers))
            .find(|hop| !site.config.trusted_proxies.contains(hop));
        Ok(Sender(sender.or(peer).unwrap_or(Ipv4Addr::LOCALHOST.into())))
    }
}

/// The addresses of `X-Forwarded-For`, the last first. Each proxy appends whom it heard from, to the
/// last line or in a new one, so only the end is known to be true.
fn hops(headers: &HeaderMap) -> impl Iterator<Item = IpAddr> {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let words = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    words.map_while(|word| {
        let word = str::from_utf8(word).ok()?.trim();
        word.parse().or_else(|_| word.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_only_so_many_streams_until_it_closes_one() {
        let limits = Limits::on(1_000);
        let open = |address: &str| limits.open_stream(Sender(address.parse().unwrap())).ok();
        let mut permits: Vec<_> = std::iter::from_fn(|| open("192.0.2.1")).collect();
        assert_eq!(permits.len(), MOST_STREAMS_OF_AN_ADDRESS);
        assert!(open("192.0.2.2").is_some());
        permits.pop();
        assert!(open("192.0.2.1").is_some());
    }

    #[test]
    fn streams_never_take_every_connection() {
        let limits = Limits::on(200);
        let open = || limits.open_stream(Sender(Ipv4Addr::LOCALHOST.into())).ok();
        let permits: Vec<_> = std::iter::from_fn(open).collect();
        assert_eq!(permits.len(), 180);
    }

    #[test]
    fn a_line_that_a_proxy_adds_goes_before_the_visitors_own() {
        let mut headers = HeaderMap::new();
        for line in ["192.0.2.1, made up, 192.0.2.2", "192.0.2.3, 192.0.2.4:5000"] {
            headers.append("x-forwarded-for", line.parse().unwrap());
        }
        let found: Vec<_> = hops(&headers).map(|hop| hop.to_string()).collect();
        assert_eq!(found, ["192.0.2.4", "192.0.2.3", "192.0.2.2"]);
    }

    #[test]
    fn each_sender_has_a_rate_of_its_own() {
        let rate = Rate::per_minute(2);
        assert_eq!(
            [1, 1, 1, 2].map(|sender| rate.count(sender).is_ok()),
            [true, true, false, true]
        );
    }
}
