//! Reading over HTTP. The pages are tested in Chromium, from `web/`.

use plyground_testkit::{Act, FakeProvider, fresh_postgres_url, wait_until};
use serde_json::{Value, json};

use crate::user::{User, column};

fn on_both_databases() -> [User; 2] {
    [User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url())]
}

#[test]
fn another_process_is_live_and_a_dropped_stream_resumes_with_no_gap_or_repeat() {
    for user in on_both_databases() {
        let server = user.serve("--no-worker");
        let visitor = server.visitor();
        let playing = user.start(
            "play --white scripted,pace=20 --black bot:random --max-plies 8 --protocol board",
        );
        wait_until("the game is there", || visitor.get("/api/games/1").status == 200);

        let (mut events, mut words) = (Vec::<Value>::new(), 0);
        while events.last().is_none_or(|last| last["type"] != "end") {
            let resumed = visitor.with("last-event-id", &events.len().to_string());
            let mut so_far = (json!(0), String::new());
            for frame in resumed.watch("/api/games/1/events").take(25) {
                if frame["part"] == 1 {
                    so_far = (frame["call"].clone(), String::new());
                }
                if frame["type"].is_null() {
                    so_far.1 += frame["reasoning"].as_str().unwrap();
                    continue;
                } else if frame["type"] == "reply" && frame["call"] == so_far.0 {
                    assert!(frame["reasoning"].as_str().unwrap().starts_with(&so_far.1));
                    words += so_far.1.split(' ').count();
                }
                events.push(frame);
            }
        }
        playing.wait().exits(0);
        assert!(words > 0, "no reasoning came before its reply");
        assert_eq!(json!(events), user.json("games show 1")["events"]);
        assert_eq!(visitor.watch("/api/games/1/events").collect::<Vec<_>>(), events);
    }
}

#[test]
fn a_late_viewer_gets_the_reasoning_so_far() {
    let begun = json!({"choices": [{"delta": {"reasoning_content": "Let me think\n\nid: 9"}}]});
    let provider = FakeProvider::start(move |_| Act::Stall(format!("data: {begun}\n\n")));
    let user = User::of(&provider);
    let _playing = user.start("play --white m --black bot:random");
    wait_until("it thinks", || provider.call_count() > 0);
    let server = user.serve("--no-worker");
    for _ in 0..2 {
        let delta =
            server.visitor().watch("/api/games/1/events").find(|frame| frame["part"] == 1).unwrap();
        assert_eq!(delta["reasoning"], "Let me think\n\nid: 9");
    }
}

#[test]
fn every_number_leads_to_its_games_and_every_call_to_its_bytes() {
    for user in on_both_databases() {
        user.json("play --white scripted --black bot:400 --games 5 --seed 1 --protocol board");
        let server = user.serve("--no-worker");
        let (visitor, board) = (server.visitor(), "board=board&era=1");
        let rows = visitor.json("/api/leaderboard")["boards"][0]["rows"].take();
        assert_eq!(rows, user.json("leaderboard")["boards"][0]["rows"]);
        let row = rows.as_array().unwrap().iter().find(|row| row["name"] == "scripted").unwrap();
        let contestant =
            format!("contestant={}", row["contestant"].as_str().unwrap().replace('=', "%3D"));
        for (outcome, field) in [("won", "wins"), ("drawn", "draws"), ("lost", "losses")] {
            let games = visitor.json(&format!("/api/games?{board}&{contestant}&outcome={outcome}"));
            assert_eq!(column(&games["games"], "id").len(), row[field]);
        }
        let profile = &visitor.json(&format!("/api/player?{board}&{contestant}"))["profile"];
        assert_eq!(
            (&profile["history"][4]["elo"], &profile["head_to_head"][0]["wins"]),
            (&row["elo"], &row["wins"])
        );

        let page = visitor.json("/api/games?limit=3");
        assert_eq!(
            (column(&page["games"], "id"), &page["next"]),
            (["5", "4", "3"].map(String::from).to_vec(), &json!("3"))
        );
        assert_eq!(column(&visitor.json("/api/games?limit=3&before=3")["games"], "id"), ["2", "1"]);

        let (shown, turn) =
            (user.json("games show 1 --calls"), visitor.json("/api/games/1/turns/1"));
        assert_eq!(column(&turn["events"], "type"), ["instructions", "prompt", "reply", "move"]);
        assert_eq!(
            visitor.json(&format!("/api/games/1/calls/{}", turn["calls"][0]["id"])),
            shown["calls"][0]
        );
        assert_eq!(visitor.get("/api/games/1/pgn").text, shown["pgn"]);
    }
}

#[test]
fn bad_requests_get_a_reason_and_names_stay_text() {
    let user = User::new();
    user.json(r#"play --white scripted,name="><script> --black bot:random --max-plies 2"#);
    let server = user.serve("--no-worker");
    let visitor = server.visitor();
    for (path, status, reason) in [
        ("/api/games/9", 404, "no game 9"),
        ("/api/games/x/events", 404, "a whole number"),
        ("/api/games/1/turns/0", 404, "no turn 0"),
        ("/api/games?limit=0", 400, "from 1 to 500"),
        ("/api/games?result=won", 400, "1-0"),
        ("/api/leaderboard?board=nope", 404, "no such board"),
        ("/api/nothing", 404, "openapi.json"),
    ] {
        visitor.get(path).says(status, reason);
    }
    visitor.with("last-event-id", "x").get("/api/games/1/events").says(400, "Last-Event-ID");
    visitor.with("host", "evil.example").get("/api/games").says(403, "Host");

    let page = visitor.get("/games/1").is(200);
    assert!(page.text.contains("<title>&quot;&gt;&lt;script&gt; v bot:random</title>"));
    assert!(
        page.text
            .contains(&format!(r#"og:image" content="{}/api/games/1/board.png""#, server.origin))
    );
    assert!(page.header("content-security-policy").contains("script-src 'self';"));
    assert_eq!([visitor.get("/games/2").status, visitor.get("/methodology").status], [404, 200]);
    assert!(visitor.get("/metrics").text.contains("\nplyground_live_games 0\n"));
}

#[test]
fn the_sites_types_come_from_this_description() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/openapi.json");
    let description = User::new().serve("--no-worker").visitor().json("/api/openapi.json");
    if serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap() != description {
        std::fs::write(path, format!("{description:#}\n")).unwrap();
        panic!("web/openapi.json was out of date; review and commit the new one");
    }
}

#[test]
fn streams_are_limited_by_the_address_that_a_trusted_proxy_names() {
    let user = User::new().hosting();
    user.write("plyground.toml", "[site]\ntrusted_proxies = ['127.0.0.1']");
    let server = user.serve("--no-worker");
    let events = server.owner().start_game(json!({"white": "human", "black": "bot:0"})) + "/events";
    let from = |list: &str| server.visitor().with("x-forwarded-for", list);
    let mut open: Vec<_> = (0..100)
        .map(|claimed| from(&format!("192.0.2.{claimed}, 198.51.100.1")).watch(&events))
        .collect();
    from("198.51.100.1").get(&events).says(429, "streams");
    server.owner().post(&events.replace("events", "resign"), Value::Null).is(200);
    assert_eq!(open.pop().unwrap().count(), 1);
    from("198.51.100.2").get(&events).is(200);
}
