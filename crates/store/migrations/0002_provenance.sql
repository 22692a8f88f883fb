-- What the server said about the model that answered a call.
ALTER TABLE calls ADD COLUMN served_model TEXT;
ALTER TABLE calls ADD COLUMN fingerprint TEXT;
ALTER TABLE calls ADD COLUMN service_tier TEXT;

-- Finds a contestant's earlier games, from which a plan takes its figures.
CREATE INDEX entrants_by_contestant ON entrants (contestant);

-- The release that began a run, and the last that took it up again. Format 1 recorded neither.
ALTER TABLE runs ADD COLUMN version TEXT;
ALTER TABLE runs ADD COLUMN resumed_version TEXT;

-- Finds the game that another replays.
CREATE INDEX games_by_seed ON games (seed) WHERE fingerprint IS NULL AND ending IS NOT NULL;

-- The games of earlier runs that a rating counts.
CREATE TABLE reused_games (
    run_id  BIGINT NOT NULL REFERENCES runs (id),
    game_id BIGINT NOT NULL REFERENCES games (id),
    PRIMARY KEY (run_id, game_id)
) KEYED_ROWS;

-- It listed the endings that are forfeits, which is for the code to know.
DROP VIEW standings;

-- The ratings that the user has fixed on each leaderboard.
CREATE TABLE anchors (
    leaderboard TEXT NOT NULL PRIMARY KEY,
    anchors     TEXT NOT NULL -- JSON
);

-- What each file of anchors held when it was last read or written, so that only its edits count.
CREATE TABLE anchor_files (
    place   TEXT NOT NULL PRIMARY KEY, -- A hash of its host and path.
    anchors TEXT NOT NULL              -- JSON
);

-- Tells a run from all others, in whatever database it comes to be. Copies of a database of format 1
-- must arrive at the same, so theirs is not random.
ALTER TABLE runs ADD COLUMN uid TEXT;
UPDATE runs SET uid = created_at || '-' || id;
CREATE INDEX runs_by_uid ON runs (uid);

-- Set for a run that was brought from another database. It is never played here, and its calls count
-- against no day's budget.
ALTER TABLE runs ADD COLUMN merged_at BIGINT;

-- Why a run's games are on no leaderboard, if the user has said so.
ALTER TABLE runs ADD COLUMN exclusion TEXT;

CREATE TABLE run_tags (
    run_id BIGINT NOT NULL REFERENCES runs (id),
    tag    TEXT   NOT NULL,
    PRIMARY KEY (run_id, tag)
) KEYED_ROWS;

-- The name that the user has given a contestant. Its entrants take it, whatever their spec says.
CREATE TABLE labels (
    contestant TEXT NOT NULL PRIMARY KEY,
    name       TEXT NOT NULL
) KEYED_ROWS;

-- The users' files of openings that ratings draw from.
CREATE TABLE books (
    name     TEXT NOT NULL PRIMARY KEY, -- It ends in a hash of the openings.
    openings TEXT NOT NULL -- JSON
);

-- When a person's move was stored, so that the wait for its table is not on the person's clock.
ALTER TABLE actions ADD COLUMN added_at BIGINT;
