use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use plyground_testkit::{Act, Call, FakeProvider, fresh_postgres_url, play_on, psql, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::user::{User, column};

const DAY_MS: i64 = 86_400_000;
const SHORT_GAMES: &str = "--protocol board --max-plies 6";

/// OpenRouter, and a user of it with a database on PostgreSQL.
struct Router {
    _provider: FakeProvider,
    models: Arc<Mutex<Vec<Value>>>,
    user: User,
    url: String,
}

fn model(id: &str, price: &str, window: u64, parameters: &[&str]) -> Value {
    let pricing = json!({"prompt": price, "completion": price});
    json!({"id": id, "tag": "host", "provider_name": "Host", "context_length": window, "pricing": pricing, "supported_parameters": parameters})
}

fn free(id: &str) -> Value {
    model(id, "0", 128_000, &["tools"])
}

fn router(models: Vec<Value>, answer: impl Fn(&Call) -> Act + Send + Sync + 'static) -> Router {
    let models = Arc::new(Mutex::new(models));
    let listed = models.clone();
    let provider = FakeProvider::start(move |call| {
        let listed = || listed.lock().unwrap().clone();
        match call.path.strip_prefix("/v1/models") {
            Some("") => Act::status(200, json!({"data": listed()})),
            Some(path) => {
                let is_it =
                    |model: &Value| path == format!("/{}/endpoints", model["id"].as_str().unwrap());
                Act::status(
                    200,
                    json!({"data": {"endpoints": listed().into_iter().filter(is_it).collect::<Vec<_>>()}}),
                )
            }
            None => answer(call),
        }
    });
    let url = fresh_postgres_url();
    let user = User::new().with("PLYGROUND_DB", &url);
    user.write("plyground.toml", format!("providers.openrouter.base_url = '{}'", provider.url()));
    Router { _provider: provider, models, user, url }
}

fn playing(call: &Call) -> Act {
    Act::Say(play_on(call))
}

#[test]
fn filters_choose_the_field_and_price_it() {
    let models = vec![
        free("lab/gratis:free"),
        model("lab/small:free", "0", 8_000, &["tools"]),
        model("lab/handless:free", "0", 128_000, &[]),
        free("lab/drifting-latest"),
        model("lab/unpriced", "-1", 128_000, &["tools"]),
        model("acme/cheap", "0.000001", 128_000, &["tools", "reasoning"]),
        model("acme/dear", "0.00005", 200_000, &["tools"]),
    ];
    let Router { user, _provider, .. } = router(models, playing);
    for (filter, expected) in [
        ("--free", "lab/gratis:free lab/small:free"),
        ("--free --format pool", "lab/gratis:free"),
        ("--free --protocol board --min-context 9000", "lab/gratis:free lab/handless:free"),
        ("--vendor ACME", "acme/cheap acme/dear"),
        ("--vendor acme --max-price 2", "acme/cheap"),
        ("--reasoning", "acme/cheap"),
    ] {
        let field = user.json(&format!("tournament field {filter}"));
        assert_eq!(
            column(&field["players"], "name").join(" ").replace("openrouter/", ""),
            expected,
            "{filter}"
        );
    }
    user.run("tournament field --free")
        .exits(0)
        .prints("2 players, and 2 games in the round-robin. Estimated cost: $0.00");
    let field = user.json("tournament field --vendor acme");
    let sides = column(&field["players"], "estimated_cost_per_game_usd")
        .into_iter()
        .map(|cost| cost.parse::<f64>().unwrap());
    assert!(
        (2.0 * sides.sum::<f64>() - field["estimated_cost_usd"].as_f64().unwrap()).abs() < 1e-9
    );
    user.run("tournament create p --format pool --vendor lab").exits(2).says("needs a budget");
}

#[test]
fn a_pool_follows_the_catalogue_and_anchors_itself() {
    let Router { user, models, url, _provider } =
        router(vec![free("lab/a"), free("lab/b")], playing);
    user.json(&format!(
        "tournament create p --format pool --free --games-per-pair 2 {SHORT_GAMES}"
    ));
    let standings = user.json("tournament run p")["standings"].take();
    assert_eq!(
        column(&standings, "games"),
        ["3", "3"],
        "two between them, and one each on the ladder"
    );
    assert!(standings[0]["elo"].as_f64() < Some(900.0), "with no anchor it would be 1500");

    *models.lock().unwrap() = vec![free("lab/b"), free("lab/c"), free("lab/d")];
    psql(
        &url,
        &format!("UPDATE shelves SET fetched_at = fetched_at - {DAY_MS}; DELETE FROM chores"),
    );
    user.run("worker --until-idle --no-analysis").exits(0);
    user.json("tournament withdraw p openrouter/lab/d");
    user.run("worker --until-idle --no-analysis").exits(0).prints("Played 0 games");
    let state = "SELECT name, withdrawn FROM entrants WHERE entry = 'filter' ORDER BY id";
    let expected = "lab/a|it no longer passes the filter\nlab/b|\nlab/c|\nlab/d|by the operator";
    assert_eq!(psql(&url, state).replace("openrouter/", ""), expected);
    let met = user.json("games list --player lab/c")["games"].to_string();
    assert!(met.contains("lab/b") && met.contains("bot:") && !met.contains("lab/a"));
}

#[test]
fn a_new_major_version_opens_a_new_era_and_the_old_one_stays_readable() {
    let Router { user, url, _provider, .. } = router(vec![free("lab/a"), free("lab/b")], playing);
    user.json(&format!(
        "tournament create p --format pool --free --games-per-pair 2 {SHORT_GAMES}"
    ));
    user.json("tournament run p");
    // As if an earlier release had played it, and left one game unplayed.
    psql(
        &url,
        "UPDATE entrants SET era = 0, config = replace(config, '\"major\":1', '\"major\":0');
         UPDATE games SET era = 0;
         INSERT INTO games (run_id, number, white_id, black_id, setup, seed, board, era, created_at)
         SELECT run_id, 5, white_id, black_id, setup, seed, board, era, created_at FROM games WHERE number = 4",
    );
    let now = user.json("tournament run p");
    assert_eq!(
        json!([now["era"], now["eras"], column(&now["standings"], "games")]),
        json!([1, [0, 1], ["3", "3"]])
    );
    assert_eq!(column(&now["games"], "era"), [["0"; 5].as_slice(), &["1"; 4]].concat());
    assert_eq!(now["games"][4]["detail"], "a new era began");
    assert_eq!(
        column(&user.json("tournament standings p --era 0")["standings"], "games"),
        ["3", "3"]
    );
    user.run("tournament standings p --era 7").exits(2).says("[0, 1]");
}

/// Every time in the queue is by the database's clock. Here that advances by 25 minutes with each
/// game that ends, so the month is the same on a slow machine.
#[test]
fn in_a_month_with_flaky_models_nobody_starves_and_nothing_stalls() {
    const GAME_MS: i64 = 25 * 60_000;
    let is_flaky = |number: usize| number % 10 == 7;
    let models = (0..100).map(|number| free(&format!("lab/m{number}"))).collect();
    let Router { user, url, _provider, .. } = router(models, move |call| {
        let number: usize =
            call.json()["model"].as_str().unwrap()["lab/m".len()..].parse().unwrap();
        // Half of the flaky ones never answer, and the rest fail one call in three.
        match is_flaky(number) && (number < 50 || call.number % 3 == 0) {
            true => Act::status(503, "no healthy upstream"),
            false => playing(call),
        }
    });
    user.json(&format!("tournament create month --format pool --free --patience 0 {SHORT_GAMES}"));
    let start: i64 = psql(&url, "SELECT now_ms FROM clock").parse().unwrap();
    psql(
        &url,
        &format!(
            "CREATE SEQUENCE virtual_time START {start} INCREMENT {GAME_MS};
             CREATE OR REPLACE VIEW clock AS SELECT last_value AS now_ms FROM virtual_time;
             CREATE TABLE ends (game_id bigint, at bigint);
             CREATE FUNCTION tick() RETURNS trigger LANGUAGE plpgsql AS
                 'BEGIN INSERT INTO ends VALUES (NEW.id, nextval(''virtual_time'')); RETURN NEW; END';
             CREATE TRIGGER tick AFTER UPDATE OF ending ON games FOR EACH ROW
                 WHEN (NEW.ending IS NOT NULL) EXECUTE FUNCTION tick()"
        ),
    );
    let workers =
        [(); 2].map(|()| user.start("worker --no-analysis --lease 365d --log-level error"));
    let day = || (psql(&url, "SELECT now_ms FROM clock").parse::<i64>().unwrap() - start) / DAY_MS;
    // No time passes unless games end, so a stall fails this wait.
    for next in 1..=30 {
        wait_until("another day has passed", || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            day() >= next
        });
    }
    for worker in workers {
        worker.signal(Signal::TERM);
        worker.wait().exits(0);
    }

    let weekly = psql(
        &url,
        &format!(
            "SELECT substr(e.name, length('openrouter/lab/m') + 1),
                 count(DISTINCT (at - {start}) / {DAY_MS} / 6) FILTER (WHERE status = 'finished' AND at < {start} + 30 * {DAY_MS}::bigint),
                 count(*) FILTER (WHERE status = 'finished'), count(g.id), e.dead_games, (e.rests_until > 0)::int
             FROM entrants e JOIN games g ON e.id IN (g.white_id, g.black_id) LEFT JOIN ends ON game_id = g.id
             WHERE e.entry = 'filter' GROUP BY e.id"
        ),
    );
    let rows = weekly
        .lines()
        .map(|row| row.split('|').map(|number| number.parse().unwrap()).collect::<Vec<usize>>());
    let mut healthy_games = BTreeSet::new();
    for row in rows.collect::<Vec<_>>() {
        let [number, periods_with_a_game, finished, paired, dead_games, has_rested] = row[..]
        else {
            unreachable!()
        };
        match (is_flaky(number), number < 50) {
            (true, true) => assert!(
                finished == 0 && dead_games >= 2 && has_rested == 1 && paired < 30,
                "{row:?}"
            ),
            (true, false) => assert!(finished >= 15, "{row:?}"),
            (false, _) => {
                assert!(periods_with_a_game == 5 && finished >= 20, "{row:?}");
                healthy_games.insert(paired);
            }
        }
    }
    assert_eq!(weekly.lines().count(), 100);
    assert!(
        healthy_games.last().unwrap() - healthy_games.first().unwrap() <= 6,
        "{healthy_games:?}"
    );
    let stale = format!(
        "SELECT count(*) FROM games, clock WHERE ending IS NULL AND stalled_since < now_ms - 2 * {DAY_MS}"
    );
    assert_eq!(psql(&url, &stale), "0");
    assert_eq!(
        psql(&url, "SELECT DISTINCT ending FROM games WHERE ending <> 'checkmate' ORDER BY 1"),
        "move_limit\nprovider_error"
    );
}
