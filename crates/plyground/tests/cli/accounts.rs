//! Signing in, who may do what, and quotas.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use aws_lc_rs::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair},
};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp, jwk::Jwk};
use plyground_testkit::{Act, FakeProvider, Says, fresh_postgres_url, play_on};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    http::{Answer, Server, Visitor},
    humans::fifty_at_once,
    user::{User, column, events},
};

const KEY: &str = "sk-MARKER-KEY";

/// An OpenID provider whose code is the PKCE challenge and the token to give out, so that a test
/// can have it say anything.
struct Issuer {
    server: FakeProvider,
    key: Arc<Mutex<EncodingKey>>,
}

fn new_key() -> EncodingKey {
    EncodingKey::from_ec_der(
        EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new())
            .unwrap()
            .as_ref(),
    )
}

fn form(text: &[u8]) -> HashMap<String, String> {
    url::form_urlencoded::parse(text).into_owned().collect()
}

impl Issuer {
    fn start() -> Issuer {
        let key = Arc::new(Mutex::new(new_key()));
        let current = key.clone();
        let server = FakeProvider::start(move |call| {
            let own = format!("http://{}/v1", call.header("host").unwrap());
            if call.path.ends_with("/keys") {
                return Act::status(
                    200,
                    json!({"keys": [Jwk::from_encoding_key(&current.lock().unwrap(), Algorithm::ES256).unwrap()]}),
                );
            } else if !call.is_post {
                return Act::status(
                    200,
                    json!({"issuer": own, "authorization_endpoint": format!("{own}/authorize"), "token_endpoint": format!("{own}/token"), "jwks_uri": format!("{own}/keys")}),
                );
            }
            let form = form(&call.body);
            // As Okta does, it takes one way of naming the client, and no more.
            let is_ours = match call.header("authorization") {
                Some(basic) => {
                    basic == format!("Basic {}", BASE64_STANDARD.encode("us:a%2Bb%2Fc%3D"))
                        && !form.contains_key("client_id")
                }
                None => form["client_id"] == "us",
            };
            if !is_ours {
                return Act::status(
                    401,
                    json!({"error": "invalid_client", "error_description": "Who?"}),
                );
            }
            let (challenge, token) = form["code"].split_once('~').unwrap();
            let is_verified =
                BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"])) == challenge;
            Act::status(if is_verified { 200 } else { 400 }, json!({"id_token": token}))
        });
        Issuer { server, key }
    }

    fn settings(&self) -> String {
        format!("[auth]\nissuer = '{}'\nclient_id = 'us'\n", self.server.url())
    }

    fn answer(&self, site: &Server, name: &str, key: &EncodingKey, changes: Value) -> Answer {
        let sent_off = site.visitor().get("/auth/login").is(303);
        let asked = form(sent_off.header("location").split_once('?').unwrap().1.as_bytes());
        let mut claims = json!({
            "iss": self.server.url(), "aud": "us", "exp": get_current_timestamp() + 600, "nonce": asked["nonce"],
            "sub": name, "name": name, "email": format!("{name}@example.org"), "email_verified": true,
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
        let token = jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, key).unwrap();
        let state = changes["state"].as_str().unwrap_or(&asked["state"]);
        site.browser_after(&sent_off)
            .get(&format!("/auth/callback?state={state}&code={}~{token}", asked["code_challenge"]))
    }

    fn sign_in(&self, site: &Server, name: &str) -> Visitor {
        let key = self.key.lock().unwrap().clone();
        site.browser_after(&self.answer(site, name, &key, Value::Null).is(303))
    }
}

#[test]
fn a_secret_is_form_encoded_and_the_reason_for_a_refusal_is_logged() {
    let issuer = Issuer::start();
    let site_with = |secret| {
        let user = User::new().with("PLYGROUND_OIDC_SECRET", secret);
        user.write("plyground.toml", issuer.settings());
        (user.serve("--no-worker"), user)
    };
    let (site, _user) = site_with("a+b/c=");
    assert_eq!(issuer.sign_in(&site, "ada").json("/api/session")["user"]["name"], "ada");

    let (site, _user) = site_with("wrong");
    assert!(!issuer.answer(&site, "ada", &new_key(), Value::Null).is(401).text.contains("Who?"));
    site.process.signal(rustix::process::Signal::TERM);
    site.process.wait().says("invalid_client").says("Who?");
}

#[test]
fn only_a_sound_token_signs_in_and_keys_rotate() {
    let (issuer, user) = (Issuer::start(), User::new());
    user.write("plyground.toml", issuer.settings() + "[site]\nadmins = ['ada@example.org']");
    let (site, key) = (user.serve("--no-worker"), issuer.key.lock().unwrap().clone());
    for (changes, status, reason) in [
        (json!({"iss": "http://127.0.0.1:1"}), 401, "InvalidIssuer"),
        (json!({"aud": "them"}), 401, "InvalidAudience"),
        (json!({"exp": 1_000}), 401, "Expired"),
        (json!({"nonce": "old"}), 401, "another sign-in"),
        (json!({"state": "theirs"}), 400, "did not begin in this browser"),
    ] {
        issuer.answer(&site, "ada", &key, changes).says(status, reason);
    }
    let unverified = site.browser_after(&issuer.answer(
        &site,
        "eve",
        &key,
        json!({"email": "ada@example.org", "email_verified": false}),
    ));
    assert_eq!(unverified.json("/api/session")["user"]["is_admin"], false);

    *issuer.key.lock().unwrap() = new_key();
    issuer.answer(&site, "ada", &key, Value::Null).says(401, "InvalidSignature");
    let ada = issuer.sign_in(&site, "ada");
    assert_eq!(ada.json("/api/session")["user"]["is_admin"], true);
    for forged in [ada.with("origin", "http://evil.example"), ada.without("origin")] {
        forged.post("/api/admin/halt", json!({"halted": true})).says(403, "Origin");
    }
    ada.ask("delete", "/api/session", &Value::Null).is(200);
    assert_eq!(ada.json("/api/session")["user"], Value::Null);

    site.visitor().get("/auth/link?token=guess").says(401, "not the owner's token");
    let link = site.sign_in_url.as_ref().unwrap().trim_start_matches(&site.origin);
    assert_eq!(
        site.browser_after(&site.visitor().get(link).is(303)).json("/api/session")["user"]["name"],
        "Owner"
    );
}

#[test]
fn every_route_keeps_to_its_people_and_no_secret_shows() {
    let provider = FakeProvider::start(|call| {
        let mut says = Says { reasoning: format!("MARKER-THOUGHT with {KEY}"), ..play_on(call) };
        says.calls.insert(0, ("say".to_owned(), json!({"message": "MARKER-ABUSE by a model"})));
        Act::Say(says)
    });
    let (issuer, user) = (Issuer::start(), User::of(&provider).hosting().with("LLM_API_KEY", KEY));
    let settings = "[site]\nmodels = ['m']\n[prices]\nm = { input = 0, output = 0 }\n[moderation]\nblocked_words = ['marker-abuse']\n";
    user.write("plyground.toml", issuer.settings() + settings);
    let site = user.serve("--no-analysis");
    let (holder, other) = (issuer.sign_in(&site, "hal"), issuer.sign_in(&site, "oz"));
    let game = holder.start_game(json!({"white": "human", "black": "m"}));
    let stream = site.visitor().watch(&format!("{game}/events"));
    holder.post(&format!("{game}/chat"), json!({"text": "MARKER-ABUSE by a person"})).is(200);
    assert_ne!(events(&holder.play(&game, "e4"), "blocked_chat"), json!([]));

    let people = [
        ("visitor", site.visitor()),
        ("other", other),
        ("admin", site.owner()),
        ("holder", holder),
    ];
    let paths = site.visitor().json("/api/openapi.json")["paths"].take();
    let routes = paths.as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().keys().map(move |method| (method.as_str(), path.as_str()))
    });
    let (reads, changes): (Vec<_>, Vec<_>) = routes.partition(|(method, _)| *method == "get");
    let filled = |path: &str, number: u32| {
        path.replace("{id}", "1")
            .replace("{ply}", "2")
            .replace("{seq}", "3")
            .replace("{call}", &number.to_string())
    };

    // Which markers each person can find by reading everything.
    let findings = |is_over: bool| {
        people.each_ref().map(|(who, person)| {
            let mut seen = person.get("/games/1").text;
            for (_, path) in reads.iter().filter(|(_, path)| is_over || !path.ends_with("/events"))
            {
                for answer in [1, 2].map(|call| person.get(&filled(path, call))) {
                    let is_barred =
                        *path == "/api/admin" && *who != "admin" || path.contains("/calls/");
                    assert!(
                        answer.status < 500
                            && (!is_barred || answer.status >= 401)
                            && (is_barred || ![401, 403].contains(&answer.status)),
                        "{who} {path} {answer:?}"
                    );
                    seen += &answer.text;
                }
            }
            ["THOUGHT", "ABUSE", "KEY"]
                .into_iter()
                .filter(|marker| seen.contains(&format!("MARKER-{marker}")))
                .collect::<Vec<_>>()
                .join(" ")
        })
    };
    assert_eq!(findings(false), ["", "", "ABUSE", ""]);
    assert!(!user.run("export --format jsonl").exits(0).stdout.contains("MARKER"));

    // In this order, so that each change leaves the next possible.
    let rights = [
        (
            "post",
            "/api/games",
            json!({"white": "human", "black": "bot:random"}),
            "other admin holder",
        ),
        ("post", "/api/games/{id}/chat", json!({"text": "hello"}), "holder"),
        ("post", "/api/games/{id}/draw", Value::Null, "holder"),
        ("post", "/api/games/{id}/moves", json!({"move": "a3"}), "holder"),
        ("post", "/api/admin/games/{id}/resume", Value::Null, "admin"),
        ("post", "/api/games/{id}/resign", Value::Null, "holder"),
        ("post", "/api/admin/games/{id}/cancel", Value::Null, "admin"),
        ("post", "/api/admin/halt", json!({"halted": false}), "admin"),
        ("post", "/api/admin/users/{id}/ban", json!({"banned": false}), "admin"),
        ("delete", "/api/admin/users/{id}/quota", Value::Null, "admin"),
        ("delete", "/api/admin/flags/{id}", Value::Null, "admin"),
        ("delete", "/api/account", Value::Null, "other admin holder"),
        // Their accounts are gone, but the owner has a token.
        ("delete", "/api/session", Value::Null, "admin"),
    ];
    assert_eq!(
        rights.iter().map(|right| (right.0, right.1)).collect::<BTreeSet<_>>(),
        changes.into_iter().collect()
    );
    for (method, path, body, allowed) in rights {
        for (who, person) in &people {
            let status = person.ask(method, &filled(path, 1), &body).status;
            let expected: &[u16] = if allowed.contains(who) { &[200, 409] } else { &[401, 403] };
            assert!(expected.contains(&status), "{who} got {status} for {method} {path}");
        }
        if path.ends_with("/cancel") {
            assert_eq!(findings(true), ["THOUGHT", "THOUGHT", "THOUGHT ABUSE", "THOUGHT"]);
        }
    }
    assert!(!stream.map(|frame| frame.to_string()).collect::<String>().contains("MARKER"));
    assert_eq!(site.visitor().json(&game)["white"], "Anonymous");

    let exports = User::new();
    for format in ["pgn", "jsonl", "csv", "inspect", "site --calls"] {
        user.run(&format!(
            "export --format {format} --output {}",
            exports.path(&format[..3]).display()
        ))
        .exits(0);
    }
    let exported = exports.everything_on_disk();
    assert!(
        exported.contains("MARKER-THOUGHT")
            && !exported.contains("MARKER-ABUSE")
            && !exported.contains(KEY)
    );
}

#[test]
fn fifty_requests_at_once_pass_no_quota() {
    for user in
        [User::new(), User::new().with("PLYGROUND_DB", &fresh_postgres_url())].map(User::hosting)
    {
        let issuer = Issuer::start();
        let settings = issuer.settings()
            + "[site]\nmodels = ['scripted,max_tokens=100']\n[prices]\nscripted = { input = 1, output = 1 }\n[quotas]\ngames = 3\nusd = 1\n";
        let against = |black: &str| json!({"white": "human", "black": black});
        user.write("plyground.toml", &settings);
        let site = user.serve("--no-worker");
        issuer
            .sign_in(&site, "ada")
            .post("/api/games", against("scripted"))
            .says(403, "no day budget");

        user.write("plyground.toml", settings + "[budgets]\nday = 9\ngame = 0.5");
        let site = user.serve("--no-worker");
        let (ada, bob) = (issuer.sign_in(&site, "ada"), issuer.sign_in(&site, "bob"));
        for (person, opponent, allowed) in [(&ada, "bot:random", 3), (&bob, "scripted", 2)] {
            let statuses = fifty_at_once(|_| person.post("/api/games", against(opponent)).status);
            assert_eq!(
                [200, 429]
                    .map(|wanted| statuses.iter().filter(|status| **status == wanted).count()),
                [allowed, 50 - allowed]
            );
        }

        // Neither a new account nor a backup for a developer brings the old one back.
        user.json("backup --scrub --output scrubbed.db");
        assert_eq!(
            column(&user.json("games list --db scrubbed.db")["games"], "white"),
            ["Anonymous"; 5]
        );
        ada.ask("delete", "/api/account", &Value::Null).is(200);
        let ada = issuer.sign_in(&site, "ada");
        assert_eq!(ada.json("/api/session")["user"]["used_today"]["games"], 3);
        site.owner().ask("delete", "/api/admin/users/1/quota", &Value::Null).is(200);
        assert_eq!(ada.json("/api/session")["user"]["used_today"]["games"], 0);
        site.owner().post("/api/admin/users/1/ban", json!({"banned": true})).is(200);
        ada.post("/api/games", against("bot:random")).says(403, "banned");
        assert_eq!(column(&site.owner().json("/api/admin")["users"], "name").len(), 3);
    }
}
