use futures_util::future::join_all;
use plyground_game::Side;
use plyground_meter::{Usage, Usd};
use plyground_store::{
    Account, CallId, CallState, Caps, Chain, Lease, Location, Reservation, ReserveRequest, Scope,
    Settlement, Spender, Store, StoreError,
};

use crate::Fixture;

on_both_databases!(
    calls_come_back_byte_for_byte,
    racing_processes_cannot_pass_a_cap,
    an_orphaned_call_counts_until_it_is_settled,
    a_free_call_costs_nothing_even_if_orphaned,
    a_halt_refuses_every_call,
);

fn usd(picos: i64) -> Usd {
    Usd::from_picos(picos)
}

fn request(lease: Lease, amount: i64, caps: Caps) -> ReserveRequest {
    ReserveRequest {
        spender: Spender::Seat(lease, Side::White),
        ply: 0,
        ceiling: Some(usd(amount)),
        headroom: Usd::ZERO,
        caps,
        cools_with: None,
    }
}

fn answered(cost: Option<i64>, request: &[u8], response: &[u8]) -> Settlement {
    Settlement {
        state: CallState::Answered,
        http_status: Some(200),
        error: None,
        served_by: None,
        latency_ms: 3,
        usage: Some(Usage { input_tokens: 10, output_tokens: 2, ..Usage::default() }),
        cost: cost.map(usd),
        request: request.into(),
        response: response.into(),
    }
}

async fn reserve(store: &Store, request: ReserveRequest) -> CallId {
    match store.reserve(request).await.unwrap() {
        Reservation::Granted(id) => id,
        refused => panic!("{refused:?}"),
    }
}

async fn calls_come_back_byte_for_byte(location: Location) {
    let fixture = Fixture::new(&location, 1).await;
    let (store, lease) = (&fixture.store, fixture.claim(0).await.lease);
    let long = "x".repeat(50_000);
    let exchanges: [(&[u8], &[u8]); 4] = [
        (b"abc", b"\xff\0"),
        (b"abcdef", b""),
        (long.as_bytes(), long.as_bytes()),
        (b"", long.as_bytes()),
    ];
    let mut chain = Chain::default();
    for (sent, received) in exchanges {
        let id = reserve(store, request(lease, 9, Caps::default())).await;
        store.settle(id, answered(Some(4), sent, received), &mut chain).await.unwrap();
    }

    let stored: Vec<_> = store.calls(lease.game).await.unwrap().map(Result::unwrap).collect();
    assert_eq!(
        stored.iter().map(|call| (&call.request[..], &call.response[..])).collect::<Vec<_>>(),
        exchanges
    );
    let totals = store.game(lease.game).await.unwrap().unwrap().seats.white.totals;
    assert_eq!((totals.calls, totals.usage.input_tokens, totals.cost()), (4, 40, Some(usd(16))));
    assert_eq!(
        store.spent_today().await.unwrap(),
        Account { spent: usd(16), ..Account::default() }
    );
}

async fn racing_processes_cannot_pass_a_cap(location: Location) {
    let fixture = Fixture::new(&location, 1).await;
    let stores = [fixture.store.clone(), Store::open(&location).await.unwrap()];
    let wanted =
        request(fixture.claim(0).await.lease, 10, Caps { day: Some(usd(75)), ..Caps::default() });
    let outcomes = join_all((0..40).map(|index| stores[index % 2].reserve(wanted))).await;
    let granted: Vec<_> =
        outcomes.into_iter().map(Result::unwrap).filter(|r| *r != Reservation::Wait).collect();
    assert_eq!(granted.len(), 7);

    for reservation in granted {
        let Reservation::Granted(id) = reservation else { panic!("{reservation:?}") };
        stores[0].settle(id, answered(None, b"", b""), &mut Chain::default()).await.unwrap();
    }
    let exhausted = Reservation::Exhausted {
        scope: Scope::Day,
        cap: usd(75),
        account: Account { assumed: usd(70), ..Account::default() },
    };
    assert_eq!(
        stores[1].reserve(wanted).await.unwrap(),
        exhausted,
        "an unknown cost counts as reserved"
    );
}

async fn an_orphaned_call_counts_until_it_is_settled(location: Location) {
    let fixture = Fixture::new(&location, 1).await;
    let (store, lease) = (&fixture.store, fixture.claim(0).await.lease);
    let in_flight = reserve(store, request(lease, 10, Caps::default())).await;
    store.claim_game(fixture.take_over().await, lease.game).await.unwrap().unwrap();
    assert_eq!(
        store.spent_today().await.unwrap(),
        Account { assumed: usd(10), ..Account::default() }
    );
    assert!(matches!(
        store.reserve(request(lease, 1, Caps::default())).await,
        Err(StoreError::LeaseLost(_))
    ));

    store.settle(in_flight, answered(Some(3), b"", b"late"), &mut Chain::default()).await.unwrap();
    assert_eq!(store.spent_today().await.unwrap(), Account { spent: usd(3), ..Account::default() });
    let totals = store.game(lease.game).await.unwrap().unwrap().totals();
    assert_eq!((totals.calls, totals.unpriced_calls(), totals.cost()), (1, 0, Some(usd(3))));
}

async fn a_free_call_costs_nothing_even_if_orphaned(location: Location) {
    let fixture = Fixture::new(&location, 2).await;
    let [free, unpriced] = [fixture.claim(0).await.lease, fixture.claim(1).await.lease]
        .map(|lease| request(lease, 0, Caps::default()));
    reserve(&fixture.store, free).await;
    reserve(&fixture.store, ReserveRequest { ceiling: None, ..unpriced }).await;
    fixture.take_over().await;
    let cost = async |game: usize| {
        fixture.store.game(fixture.games[game]).await.unwrap().unwrap().totals().cost()
    };
    assert_eq!([cost(0).await, cost(1).await], [Some(Usd::ZERO), None]);
}

async fn a_halt_refuses_every_call(location: Location) {
    let fixture = Fixture::new(&location, 1).await;
    let free_call = request(fixture.claim(0).await.lease, 0, Caps::default());
    fixture.store.set_halt(Some("why")).await.unwrap();
    assert_eq!(fixture.store.reserve(free_call).await.unwrap(), Reservation::Halted("why".into()));
    fixture.store.set_halt(None).await.unwrap();
    assert!(matches!(fixture.store.reserve(free_call).await.unwrap(), Reservation::Granted(_)));
}
