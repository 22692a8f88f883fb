-- One schema for SQLite and PostgreSQL. SERIAL_KEY, BYTES, KEYED_ROWS and NOW_MS are replaced by
-- each database's own spelling. Times are milliseconds since the Unix epoch, and money is
-- trillionths of a dollar.

-- Leases go by the database's clock, so that workers' clocks need not agree.
CREATE VIEW clock AS SELECT NOW_MS AS now_ms;

-- A process that plays games. One heartbeat renews all that it holds.
CREATE TABLE owners (
    id         SERIAL_KEY,
    machine    TEXT   NOT NULL,
    pid        BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE VIEW live_owners AS SELECT * FROM owners WHERE expires_at > (SELECT now_ms FROM clock);

-- A run with a name belongs to the queue, and any worker plays its games. One without belongs to
-- its owner.
CREATE TABLE runs (
    id          SERIAL_KEY,
    command     TEXT   NOT NULL,
    plan        TEXT   NOT NULL, -- JSON
    created_at  BIGINT NOT NULL,
    finished_at BIGINT,
    owner_id    BIGINT,
    name        TEXT UNIQUE,
    revision    BIGINT NOT NULL DEFAULT 0, -- Rises with each change, so that workers make it once.
    due_at      BIGINT NOT NULL DEFAULT 0, -- No worker plays it before then,
    pause       TEXT                       -- and this is why.
);

-- A tournament that starts anew at set times.
CREATE TABLE schedules (
    name      TEXT   NOT NULL PRIMARY KEY,
    cron      TEXT   NOT NULL,
    blueprint TEXT   NOT NULL, -- JSON
    next_at   BIGINT NOT NULL
) KEYED_ROWS;

-- Upkeep that one worker does for all, and the time that it was last done for.
CREATE TABLE chores (
    name    TEXT   NOT NULL PRIMARY KEY,
    done_at BIGINT NOT NULL
) KEYED_ROWS;

-- An endpoint that is failing. No worker calls it until the time is up.
CREATE TABLE cooldowns (
    endpoint TEXT   NOT NULL PRIMARY KEY,
    since    BIGINT NOT NULL,
    ends_at  BIGINT NOT NULL,
    reason   TEXT   NOT NULL
) KEYED_ROWS;

-- A player as one run configured it. Those with the same `contestant` share a rating.
CREATE TABLE entrants (
    id         SERIAL_KEY,
    run_id     BIGINT NOT NULL REFERENCES runs (id),
    name       TEXT   NOT NULL,
    contestant TEXT   NOT NULL,
    config     TEXT   NOT NULL, -- JSON
    is_timed   BIGINT NOT NULL, -- 1 if a busy machine would weaken it.
    endpoint   TEXT,            -- Of a model.
    -- The rest concern tournaments.
    entry       TEXT   NOT NULL DEFAULT 'named', -- Or by 'filter', or as a rung of the 'ladder'.
    era         BIGINT NOT NULL DEFAULT 0,
    withdrawn   TEXT,                      -- Why, if it is.
    dead_games  BIGINT NOT NULL DEFAULT 0, -- In a row, given up for its provider's failure.
    rests_until BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX entrants_by_run ON entrants (run_id);

-- Who sat out a round of a Swiss.
CREATE TABLE byes (
    run_id     BIGINT NOT NULL REFERENCES runs (id),
    round      BIGINT NOT NULL,
    entrant_id BIGINT NOT NULL REFERENCES entrants (id),
    PRIMARY KEY (run_id, round)
) KEYED_ROWS;

-- From `status` on, a summary of the game's events, written in the same transaction as they are.
CREATE TABLE games (
    id            SERIAL_KEY,
    run_id        BIGINT NOT NULL REFERENCES runs (id),
    number        BIGINT NOT NULL,
    white_id      BIGINT NOT NULL REFERENCES entrants (id),
    black_id      BIGINT NOT NULL REFERENCES entrants (id),
    setup         TEXT   NOT NULL, -- JSON
    seed          BIGINT NOT NULL,
    board         TEXT   NOT NULL,
    era           BIGINT NOT NULL,
    time_control  TEXT,
    round         BIGINT,
    person        TEXT, -- The side that a person or an outside agent holds.
    created_at    BIGINT NOT NULL,
    started_at    BIGINT,
    fingerprint   BYTES, -- Of an imported game, so that it is imported once.
    owner_id      BIGINT,
    fence         BIGINT NOT NULL DEFAULT 0, -- Rises with each claim.
    due_at        BIGINT NOT NULL DEFAULT 0, -- No worker takes it before then.
    stalled_since BIGINT, -- Its player's provider has failed since then,
    stalled_id    BIGINT, -- and this is that player.
    status        TEXT   NOT NULL DEFAULT 'queued',
    result        TEXT   NOT NULL DEFAULT '*',
    ending        TEXT,
    detail        TEXT, -- Of the ending or the pause.
    unranked      TEXT, -- Why, if it is.
    plies         BIGINT NOT NULL DEFAULT 0,
    fen           TEXT, -- With `last_move`, what a list shows. NULL if it is queued or imported.
    last_move     TEXT,
    invalid_white BIGINT NOT NULL DEFAULT 0,
    invalid_black BIGINT NOT NULL DEFAULT 0,
    moves_white   BIGINT NOT NULL DEFAULT 0, -- Those that the player chose: not the book's.
    moves_black   BIGINT NOT NULL DEFAULT 0,
    ms_white      BIGINT NOT NULL DEFAULT 0,
    ms_black      BIGINT NOT NULL DEFAULT 0,
    luck          BIGINT NOT NULL DEFAULT 0, -- Millionths of a point, added to White's for rating.
    ended_at      BIGINT,
    UNIQUE (run_id, number)
);

CREATE UNIQUE INDEX imported_games ON games (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX games_by_run ON games (run_id, id);
CREATE INDEX open_games ON games (run_id, (started_at IS NULL), id) WHERE ending IS NULL;
CREATE INDEX held_games ON games (owner_id) WHERE owner_id IS NOT NULL;
CREATE INDEX games_by_white ON games (white_id);
CREATE INDEX games_by_black ON games (black_id);
CREATE INDEX games_by_ending ON games (ending) WHERE ending IS NOT NULL;
CREATE INDEX games_by_board ON games (board);
CREATE INDEX games_without_result ON games (id) WHERE result = '*';

-- Each entrant's results in its run.
CREATE VIEW standings AS
SELECT run_id, entrant_id,
       count(CASE WHEN result = won THEN 1 END)       AS wins,
       count(CASE WHEN result = '1/2-1/2' THEN 1 END) AS draws,
       count(CASE WHEN result = lost THEN 1 END)      AS losses,
       count(CASE WHEN result = lost AND ending IN ('illegal_move', 'no_move', 'time', 'crash')
             THEN 1 END)                              AS forfeits
FROM (SELECT run_id, white_id AS entrant_id, result, ending, '1-0' AS won, '0-1' AS lost FROM games
      UNION ALL
      SELECT run_id, black_id, result, ending, '0-1', '1-0' FROM games) seats
GROUP BY run_id, entrant_id;

-- The log of a run in which a model writes an engine.
CREATE TABLE steps (
    run_id BIGINT NOT NULL REFERENCES runs (id),
    seq    BIGINT NOT NULL,
    step   BYTES  NOT NULL, -- JSON, compressed
    PRIMARY KEY (run_id, seq)
);

-- Stockfish's view of a finished game. Accuracies are in hundredths of a percent.
CREATE TABLE analyses (
    game_id        SERIAL_KEY REFERENCES games (id),
    accuracy_white BIGINT,
    accuracy_black BIGINT,
    analysis       BYTES NOT NULL -- JSON, compressed
);

-- The log. A live game gains a block with each save, and a finished one is packed into one.
CREATE TABLE event_blocks (
    game_id   BIGINT NOT NULL REFERENCES games (id),
    first_seq BIGINT NOT NULL,
    events    BYTES  NOT NULL,
    PRIMARY KEY (game_id, first_seq)
);

-- The ledger: a row for each attempt, made before it is sent.
CREATE TABLE calls (
    id                 SERIAL_KEY,
    run_id             BIGINT NOT NULL REFERENCES runs (id),
    game_id            BIGINT REFERENCES games (id), -- With no game, `ply` counts the run's turns.
    side               TEXT,
    ply                BIGINT NOT NULL,
    started_at         BIGINT NOT NULL,
    owner_id           BIGINT, -- Set while the reservation is held.
    reserved           BIGINT, -- The most that it could cost, if its price is known.
    state              TEXT   NOT NULL,
    http_status        BIGINT,
    error              TEXT,
    served_by          TEXT,
    latency_ms         BIGINT,
    cost               BIGINT,
    input_tokens       BIGINT,
    cache_read_tokens  BIGINT,
    cache_write_tokens BIGINT,
    output_tokens      BIGINT,
    reasoning_tokens   BIGINT,
    base_id            BIGINT, -- The call from whose bytes these differ.
    request            BYTES,
    response           BYTES
);

CREATE INDEX calls_by_game ON calls (game_id);
CREATE INDEX open_calls ON calls (owner_id) WHERE owner_id IS NOT NULL;

-- The words of calls in flight, for spectators. They are deleted once the call is settled.
CREATE TABLE deltas (
    call_id   BIGINT NOT NULL,
    part      BIGINT NOT NULL,
    game_id   BIGINT NOT NULL,
    side      TEXT   NOT NULL,
    reasoning TEXT   NOT NULL,
    words     TEXT   NOT NULL,
    PRIMARY KEY (game_id, call_id, part)
) KEYED_ROWS;

-- Has a row that is not yet due while a server runs. Without one, nobody writes deltas.
CREATE TABLE audience (
    id        BIGINT NOT NULL PRIMARY KEY,
    leaves_at BIGINT NOT NULL
) KEYED_ROWS;

-- The sums of a seat's calls.
CREATE TABLE seat_totals (
    game_id            BIGINT NOT NULL REFERENCES games (id),
    side               TEXT   NOT NULL,
    calls              BIGINT NOT NULL,
    latency_ms         BIGINT NOT NULL,
    known_cost         BIGINT NOT NULL,
    unpriced_answers   BIGINT NOT NULL,
    unpriced_failures  BIGINT NOT NULL,
    input_tokens       BIGINT NOT NULL,
    cache_read_tokens  BIGINT NOT NULL,
    cache_write_tokens BIGINT NOT NULL,
    output_tokens      BIGINT NOT NULL,
    reasoning_tokens   BIGINT NOT NULL,
    PRIMARY KEY (game_id, side)
) KEYED_ROWS;

-- What counts against the budget of a day, run or game.
CREATE TABLE accounts (
    scope   TEXT   NOT NULL,
    id      BIGINT NOT NULL,
    spent   BIGINT NOT NULL,
    assumed BIGINT NOT NULL, -- The reservations of calls whose cost never became known.
    held    BIGINT NOT NULL,
    PRIMARY KEY (scope, id)
) KEYED_ROWS;

-- Has a row while all calls are halted.
CREATE TABLE halt (
    reason TEXT NOT NULL
);

-- A fetched list: OpenRouter's models, the price table, or one model's endpoints.
CREATE TABLE shelves (
    name       TEXT   NOT NULL PRIMARY KEY,
    fetched_at BIGINT NOT NULL
) KEYED_ROWS;

CREATE TABLE listings (
    shelf   TEXT   NOT NULL,
    id      TEXT   NOT NULL,
    data    TEXT   NOT NULL, -- JSON
    listed  BIGINT NOT NULL, -- 1 if the last fetch had it.
    enabled BIGINT NOT NULL,
    PRIMARY KEY (shelf, id)
) KEYED_ROWS;

-- Somebody who has signed in. A deleted account keeps only its identity, for its ban and quota.
CREATE TABLE users (
    id        SERIAL_KEY,
    identity  TEXT   NOT NULL UNIQUE, -- A hash of the issuer and the subject.
    name      TEXT,
    email     TEXT, -- Only if the issuer has verified it.
    is_banned BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE sessions (
    token_hash TEXT   NOT NULL PRIMARY KEY,
    user_id    BIGINT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
) KEYED_ROWS;

-- A game that a user started. Its person's seat, if it has one, is that user's.
CREATE TABLE challenges (
    game_id      SERIAL_KEY REFERENCES games (id),
    user_id      BIGINT NOT NULL REFERENCES users (id),
    allotment    BIGINT NOT NULL, -- How much of the user's quota it holds until it is over.
    counts       BIGINT NOT NULL DEFAULT 1, -- 0 once the quota has been reset.
    is_forgotten BIGINT NOT NULL DEFAULT 0  -- Its account was deleted, so it goes when its day is over.
);

CREATE INDEX challenges_by_user ON challenges (user_id);

-- What a person has done, until the game's owner has put it in the log.
CREATE TABLE actions (
    id      SERIAL_KEY,
    game_id BIGINT NOT NULL REFERENCES games (id),
    ply     BIGINT, -- Of a move, so that there is one for each.
    action  TEXT   NOT NULL, -- JSON
    UNIQUE (game_id, ply)
);

-- A blocked message, until an admin has reviewed it. The log keeps it.
CREATE TABLE flags (
    id      SERIAL_KEY,
    game_id BIGINT NOT NULL REFERENCES games (id),
    side    TEXT   NOT NULL,
    message TEXT   NOT NULL,
    reason  TEXT   NOT NULL
);
