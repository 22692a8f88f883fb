//! Reserving and settling calls. Money moves only here, and always under `write_alone`.

use std::time::{Duration, Instant};

use plyground_game::Side;
use plyground_meter::{Served, Usage, Usd};
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use crate::{
    Account, CallId, CallState, Caps, Cooldown, EntrantId, GameId, Lease, Owner, Result, RunId,
    Scope, Store, StoreError,
    budgets::{DAY_MS, account},
    delta, now_ms, queue,
    row::{Columns, sql_list, storable},
};

const SETTLING_PATIENCE: Duration = Duration::from_secs(600);

/// Whose call it is.
#[derive(Clone, Copy, Debug)]
pub enum Spender {
    Seat(Lease, Side),
    /// A run that has no games, and who holds it.
    Run(RunId, Owner),
}

#[derive(Clone, Copy, Debug)]
pub struct ReserveRequest {
    pub spender: Spender,
    /// How many plies have been played, or how many turns a run with no games has had.
    pub ply: u32,
    /// The most that the call can cost, if its price is known.
    pub ceiling: Option<Usd>,
    /// To be left in the run's and the day's budgets for others, whether or not they hold it now.
    pub headroom: Usd,
    pub caps: Caps,
    /// The player whose endpoint's cooldown is to be kept, if any is.
    pub cools_with: Option<EntrantId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reservation {
    Granted(CallId),
    /// It may fit once others have settled.
    Wait,
    /// It does not fit, whatever others do.
    Exhausted {
        scope: Scope,
        cap: Usd,
        account: Account,
    },
    Halted(String),
    Cooling(Cooldown),
}

/// How a call went.
#[derive(Clone, Debug)]
pub struct Settlement {
    pub state: CallState,
    pub http_status: Option<u16>,
    pub error: Option<String>,
    pub served_by: Option<String>,
    pub latency_ms: u64,
    pub usage: Option<Usage>,
    pub cost: Option<Usd>,
    pub request: Vec<u8>,
    pub response: Vec<u8>,
}

/// A seat's last call, from which its next is stored as a difference.
#[derive(Debug, Default)]
pub struct Chain {
    pub(crate) id: Option<CallId>,
    pub(crate) request: Vec<u8>,
    pub(crate) response_head: Vec<u8>,
}

impl Spender {
    pub fn game(self) -> Option<GameId> {
        if let Spender::Seat(lease, _) = self { Some(lease.game) } else { None }
    }

    pub(crate) fn run(self) -> RunId {
        match self {
            Spender::Seat(Lease { run, .. }, _) | Spender::Run(run, _) => run,
        }
    }
}

impl ReserveRequest {
    /// What is set aside.
    pub fn amount(&self) -> Usd {
        self.ceiling.unwrap_or_default()
    }
}

impl Chain {
    pub(crate) fn after(id: CallId, request: Vec<u8>, response: &[u8]) -> Chain {
        Chain { id: Some(id), request, response_head: delta::head(response) }
    }
}

impl Store {
    /// Sets money aside for a call if every cap allows it, and enters the call in the ledger.
    pub async fn reserve(&self, request: ReserveRequest) -> Result<Reservation> {
        let reservation = self.db.write_alone(move |db| Box::pin(reserve(db, request))).await?;
        let lost = StoreError::RunLost(request.spender.run());
        reservation.ok_or(request.spender.game().map_or(lost, StoreError::LeaseLost))
    }

    /// Records a call's bytes and cost. It needs no lease: what was paid for is always kept.
    /// If a database server is away it tries again, for up to ten minutes.
    pub async fn settle(&self, id: CallId, call: Settlement, chain: &mut Chain) -> Result<()> {
        self.settle_served(id, call, Served::default(), chain).await
    }

    /// As [`Store::settle`], with what the server said about itself.
    pub async fn settle_served(
        &self,
        id: CallId,
        mut call: Settlement,
        served: Served,
        chain: &mut Chain,
    ) -> Result<()> {
        let request = delta::encode(&chain.request, &call.request);
        let response = delta::encode(&chain.response_head, &call.response);
        let request = std::mem::replace(&mut call.request, request);
        let response = std::mem::replace(&mut call.response, response);
        let (base, started) = (chain.id, Instant::now());
        loop {
            let (call, served) = (call.clone(), served.clone());
            match self.db.write_alone(move |db| Box::pin(settle(db, id, base, call, served))).await
            {
                Err(error)
                    if self.may_get_over(&error) && started.elapsed() < SETTLING_PATIENCE =>
                {
                    tokio::time::sleep(Duration::from_millis(250)).await;
                }
                settled => break settled?,
            }
        }
        *chain = Chain::after(id, request, &response);
        Ok(())
    }

    /// Takes a call that was reserved and never sent out of the ledger.
    pub async fn withdraw_call(&self, id: CallId) -> Result<()> {
        self.db.write_alone(move |db| Box::pin(withdraw(db, id))).await
    }
}

/// The three accounts that a call counts against, and its seat.
struct Payer {
    day: i64,
    run: i64,
    game: Option<i64>,
    side: Option<String>,
}

impl Payer {
    fn of(call: &AnyRow) -> Result<Payer> {
        Ok(Payer {
            day: call.try_get::<i64, _>("started_at")? / DAY_MS,
            run: call.try_get("run_id")?,
            game: call.try_get("game_id")?,
            side: call.try_get("side")?,
        })
    }

    async fn accounts(&self, db: &mut AnyConnection) -> Result<Vec<(Scope, Account)>> {
        let select = sqlx::query(
            "SELECT * FROM accounts
             WHERE (scope = 'day' AND id = $1) OR (scope = 'run' AND id = $2) OR (scope = 'game' AND id = $3)",
        );
        let rows = select.bind(self.day).bind(self.run).bind(self.game).fetch_all(db).await?;
        rows.iter().map(|row| Ok((row.required("scope")?, account(row)?))).collect()
    }

    async fn charge(&self, db: &mut AnyConnection, change: Account) -> Result<()> {
        if change == Account::default() {
            return Ok(());
        }
        let upsert = sqlx::query(
            "INSERT INTO accounts AS a
             SELECT scope, id, $4, $5, $6
             FROM (SELECT 'day' AS scope, $1 AS id UNION ALL SELECT 'run', $2 UNION ALL SELECT 'game', $3) s
             WHERE id IS NOT NULL
             ON CONFLICT (scope, id)
             DO UPDATE SET spent = a.spent + $4, assumed = a.assumed + $5, held = a.held + $6",
        );
        let upsert = upsert.bind(self.day).bind(self.run).bind(self.game);
        upsert
            .bind(change.spent.picos())
            .bind(change.assumed.picos())
            .bind(change.held.picos())
            .execute(db)
            .await?;
        Ok(())
    }

    /// Adds calls, latency, known cost, unpriced answers and unpriced failures, then tokens.
    async fn add_totals(&self, db: &mut AnyConnection, sums: [i64; 5], usage: Usage) -> Result<()> {
        let Some((game, side)) = self.game.zip(self.side.as_deref()) else { return Ok(()) };
        let upsert = sqlx::query(
            "INSERT INTO seat_totals AS t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
             ON CONFLICT (game_id, side) DO UPDATE SET
                 calls = t.calls + $3, latency_ms = t.latency_ms + $4, known_cost = t.known_cost + $5,
                 unpriced_answers = t.unpriced_answers + $6, unpriced_failures = t.unpriced_failures + $7,
                 input_tokens = t.input_tokens + $8, cache_read_tokens = t.cache_read_tokens + $9,
                 cache_write_tokens = t.cache_write_tokens + $10, output_tokens = t.output_tokens + $11,
                 reasoning_tokens = t.reasoning_tokens + $12",
        );
        let upsert = upsert.bind(game).bind(side);
        sums.into_iter()
            .chain(token_columns(usage))
            .fold(upsert, |q, sum| q.bind(sum))
            .execute(db)
            .await?;
        Ok(())
    }
}

/// `None` if the lease is lost, so that a process that was frozen spends nothing when it wakes.
async fn reserve(db: &mut AnyConnection, request: ReserveRequest) -> Result<Option<Reservation>> {
    let (spender, amount) = (request.spender, request.amount());
    let (halt_if_held, owner, side) = match spender {
        Spender::Seat(lease, side) => {
            let select = "SELECT (SELECT reason FROM halt) FROM games
                          WHERE id = $1 AND fence = $2 AND status = 'running'";
            (
                sqlx::query_scalar(select).bind(lease.game.0).bind(lease.fence),
                lease.owner,
                Some(side),
            )
        }
        Spender::Run(run, owner) => {
            let select =
                "SELECT (SELECT reason FROM halt) FROM runs WHERE id = $1 AND owner_id = $2";
            (sqlx::query_scalar(select).bind(run.0).bind(owner.id), owner, None)
        }
    };
    let held: Option<Option<String>> = halt_if_held.fetch_optional(&mut *db).await?;
    let Some(None) = held else { return Ok(held.flatten().map(Reservation::Halted)) };

    if let Some(entrant) = request.cools_with
        && let Some(cooldown) = queue::cooldown_of(db, entrant).await?
    {
        return Ok(Some(Reservation::Cooling(cooldown)));
    }

    let now = now_ms();
    let payer = Payer {
        day: now / DAY_MS,
        run: spender.run().0,
        game: spender.game().map(|game| game.0),
        side: side.map(|side| side.to_string()),
    };
    if amount > Usd::ZERO
        && request.caps != Caps::default()
        && let Some(refusal) = refusal(&request, &payer.accounts(db).await?)
    {
        return Ok(Some(refusal));
    }
    payer.charge(db, Account { held: amount, ..Account::default() }).await?;
    let insert = sqlx::query_scalar(
        "INSERT INTO calls (run_id, game_id, side, ply, started_at, owner_id, reserved, state)
         VALUES ($1, $2, $3, $4, $5, $6, $7, 'reserved') RETURNING id",
    )
    .bind(payer.run)
    .bind(payer.game)
    .bind(payer.side)
    .bind(i64::from(request.ply))
    .bind(now)
    .bind(owner.id)
    .bind(request.ceiling.map(Usd::picos));
    Ok(Some(Reservation::Granted(CallId(insert.fetch_one(db).await?))))
}

fn refusal(request: &ReserveRequest, accounts: &[(Scope, Account)]) -> Option<Reservation> {
    let mut must_wait = false;
    for (scope, cap) in request.caps.iter() {
        let found = accounts.iter().find(|(of, _)| *of == scope);
        let account = found.map(|(_, account)| *account).unwrap_or_default();
        let (spent, held) = (account.spent + account.assumed, account.held);
        if spent + request.amount() > cap {
            return Some(Reservation::Exhausted { scope, cap, account });
        }
        let is_shared = matches!(scope, Scope::Run | Scope::Day);
        let for_others = if is_shared { held.max(request.headroom) } else { held };
        must_wait |= spent + for_others + request.amount() > cap;
    }
    must_wait.then_some(Reservation::Wait)
}

/// `call` holds its request and response as deltas on those of `base`.
async fn settle(
    db: &mut AnyConnection,
    id: CallId,
    base: Option<CallId>,
    call: Settlement,
    served: Served,
) -> Result<()> {
    let select = sqlx::query(
        "SELECT run_id, game_id, side, started_at, reserved, state FROM calls WHERE id = $1",
    );
    let row = select.bind(id.0).fetch_one(&mut *db).await?;
    let (payer, reserved) = (Payer::of(&row)?, row.usd("reserved")?.unwrap_or_default());
    let was_written_off = match row.required("state")? {
        CallState::Reserved => false,
        CallState::Orphaned => true,
        // An earlier attempt got through, though its caller never heard.
        _ => return Ok(()),
    };

    let update = sqlx::query(
        "UPDATE calls
         SET owner_id = NULL, state = $2, http_status = $3, error = $4, served_by = $5, latency_ms = $6,
             cost = $7, base_id = $8, request = $9, response = $10, input_tokens = $11,
             cache_read_tokens = $12, cache_write_tokens = $13, output_tokens = $14, reasoning_tokens = $15,
             served_model = $16, fingerprint = $17, service_tier = $18
         WHERE id = $1",
    )
    .bind(id.0)
    .bind(call.state.to_string())
    .bind(call.http_status.map(i64::from))
    .bind(call.error.as_deref().map(storable))
    .bind(call.served_by.as_deref().map(storable))
    .bind(call.latency_ms as i64)
    .bind(call.cost.map(Usd::picos))
    .bind(base.map(|base| base.0))
    .bind(call.request)
    .bind(call.response);
    let usage = call.usage.unwrap_or_default();
    let tokens = token_columns(usage).map(|count| call.usage.map(|_| count));
    let update = tokens.into_iter().fold(update, |update, count| update.bind(count));
    let names =
        [served.model, served.fingerprint, served.tier].map(|name| name.as_deref().map(storable));
    names.into_iter().fold(update, |update, name| update.bind(name)).execute(&mut *db).await?;

    let (spent, assumed) = call.cost.map_or((Usd::ZERO, reserved), |cost| (cost, Usd::ZERO));
    let change = match was_written_off {
        true => Account { spent, assumed: assumed - reserved, held: Usd::ZERO },
        false => Account { spent, assumed, held: Usd::ZERO - reserved },
    };
    payer.charge(db, change).await?;

    let (unpriced, answered) = (call.cost.is_none(), call.state == CallState::Answered);
    let sums = [
        i64::from(!was_written_off),
        call.latency_ms as i64,
        call.cost.unwrap_or_default().picos(),
        i64::from(unpriced && answered),
        i64::from(unpriced && !answered) - i64::from(was_written_off && !is_free(&row)?),
    ];
    payer.add_totals(db, sums, usage).await
}

async fn withdraw(db: &mut AnyConnection, id: CallId) -> Result<()> {
    let delete = sqlx::query(
        "DELETE FROM calls WHERE id = $1 AND state = 'reserved'
         RETURNING run_id, game_id, side, started_at, reserved",
    );
    let Some(call) = delete.bind(id.0).fetch_optional(&mut *db).await? else { return Ok(()) };
    let held = Usd::ZERO - call.usd("reserved")?.unwrap_or_default();
    Payer::of(&call)?.charge(db, Account { held, ..Account::default() }).await
}

/// A dead owner's calls in flight may have been billed in full, so they go on counting.
/// Those of the games that it is `still_playing` are left alone.
pub(crate) async fn write_off(
    db: &mut AnyConnection,
    owner_id: i64,
    still_playing: &[GameId],
) -> Result<()> {
    let orphans = sqlx::query(AssertSqlSafe(format!(
        "UPDATE calls SET owner_id = NULL, state = 'orphaned'
         WHERE owner_id = $1 AND COALESCE(game_id, 0) NOT IN {}
         RETURNING run_id, game_id, side, started_at, reserved",
        sql_list(still_playing.iter().map(|game| game.0))
    )));
    for call in orphans.bind(owner_id).fetch_all(&mut *db).await? {
        let (payer, reserved) = (Payer::of(&call)?, call.usd("reserved")?.unwrap_or_default());
        payer
            .charge(db, Account { spent: Usd::ZERO, assumed: reserved, held: Usd::ZERO - reserved })
            .await?;
        payer.add_totals(db, [1, 0, 0, 0, i64::from(!is_free(&call)?)], Usage::default()).await?;
    }
    Ok(())
}

/// A call that could cost nothing is known to have cost nothing, however it ended.
fn is_free(call: &AnyRow) -> Result<bool> {
    Ok(call.usd("reserved")? == Some(Usd::ZERO))
}

fn token_columns(usage: Usage) -> [i64; 5] {
    let Usage {
        input_tokens,
        cache_read_tokens,
        cache_write_tokens,
        output_tokens,
        reasoning_tokens,
    } = usage;
    [input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, reasoning_tokens]
        .map(u64::cast_signed)
}
