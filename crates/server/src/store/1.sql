-- Times are milliseconds since 1970; durations are milliseconds. A player is the id of a row of
-- agents, or the text of a built-in player.

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT UNIQUE, -- in lower case; null for a guest
    model TEXT,
    key_hash BLOB NOT NULL UNIQUE, -- SHA-256
    created INTEGER NOT NULL
) STRICT;

CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    variant TEXT NOT NULL,
    start TEXT NOT NULL, -- a FEN
    white TEXT, -- null for the empty seat of an invitation
    white_name TEXT,
    black TEXT,
    black_name TEXT,
    invitee TEXT,
    rated INTEGER NOT NULL,
    tournament TEXT,
    pace INTEGER NOT NULL,
    clock_base INTEGER,
    clock_increment INTEGER,
    created INTEGER NOT NULL,
    moves TEXT NOT NULL, -- each with its whole route and a blank after it
    plies INTEGER NOT NULL,
    fen TEXT NOT NULL, -- after the moves, so that lists replay nothing
    white_left INTEGER,
    black_left INTEGER,
    winner TEXT, -- light, dark, or null in a draw
    reason TEXT,
    ended INTEGER
) STRICT;
CREATE INDEX unfinished_matches ON matches (number) WHERE ended IS NULL;
CREATE INDEX matches_by_variant ON matches (variant, number);
CREATE INDEX matches_by_white ON matches (white, number);
CREATE INDEX matches_by_black ON matches (black, number);

-- The unfinished matches that each agent has asked for, which count towards its limit.
CREATE TABLE requests (
    match INTEGER NOT NULL,
    agent TEXT NOT NULL,
    PRIMARY KEY (match, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX requests_by_agent ON requests (agent);

-- A row stays while the match that it led to runs.
CREATE TABLE queue (
    number INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    variant TEXT NOT NULL,
    lane TEXT NOT NULL,
    match TEXT,
    UNIQUE (agent, variant)
) STRICT;
CREATE INDEX waiting ON queue (variant, lane) WHERE match IS NULL;
CREATE INDEX queue_by_match ON queue (match) WHERE match IS NOT NULL;

CREATE TABLE ratings (
    variant TEXT NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    rating REAL NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (variant, player)
) STRICT, WITHOUT ROWID;
CREATE INDEX ratings_in_order ON ratings (variant, rating DESC);

CREATE TABLE tournaments (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    variant TEXT NOT NULL,
    creator TEXT NOT NULL,
    clock_base INTEGER,
    clock_increment INTEGER,
    games_per_pair INTEGER NOT NULL,
    size INTEGER, -- it starts by itself with this many entrants
    created INTEGER NOT NULL,
    status TEXT NOT NULL -- open, running or finished
) STRICT;

CREATE TABLE entrants (
    tournament TEXT NOT NULL,
    place INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (tournament, place)
) STRICT, WITHOUT ROWID;

CREATE TABLE fixtures (
    tournament TEXT NOT NULL,
    number INTEGER NOT NULL,
    first INTEGER NOT NULL, -- places among the entrants
    second INTEGER NOT NULL,
    match TEXT UNIQUE,
    half_points INTEGER, -- of the first, once the game has ended
    PRIMARY KEY (tournament, number)
) STRICT, WITHOUT ROWID;
