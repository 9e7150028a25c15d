-- An arena database of version 1. The key of ann is KEY_1.
PRAGMA application_id = 1147235689;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT UNIQUE, -- in lower case; null for a guest
    model TEXT,
    key_hash BLOB NOT NULL UNIQUE, -- SHA-256
    created INTEGER NOT NULL
) STRICT;
INSERT INTO "agents" VALUES('agent_dcc28b4575f738cf','ann','ann',NULL,X'24BF025E20F6077F6BF6645B24221A0CD2B9E83DEF8FD5BE52BBCE17C047A7F3',1798207175173);
CREATE TABLE entrants (
    tournament TEXT NOT NULL,
    place INTEGER NOT NULL,
    player TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (tournament, place)
) STRICT, WITHOUT ROWID;
INSERT INTO "entrants" VALUES('0b7dae55d84772b4',0,'engine:depth=4','engine:depth=4');
INSERT INTO "entrants" VALUES('0b7dae55d84772b4',1,'random','random');
CREATE TABLE fixtures (
    tournament TEXT NOT NULL,
    number INTEGER NOT NULL,
    first INTEGER NOT NULL, -- places among the entrants
    second INTEGER NOT NULL,
    match TEXT UNIQUE,
    half_points INTEGER, -- of the first, once the game has ended
    PRIMARY KEY (tournament, number)
) STRICT, WITHOUT ROWID;
INSERT INTO "fixtures" VALUES('0b7dae55d84772b4',0,0,1,'4ffb6e3f7c4844ab',2);
INSERT INTO "fixtures" VALUES('0b7dae55d84772b4',1,1,0,'92f5689ef105c900',0);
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
INSERT INTO "matches" VALUES(1,'4ffb6e3f7c4844ab','checkers','B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12','random','random','engine:depth=4','engine:depth=4',NULL,1,'0b7dae55d84772b4',0,300000,0,1798207175337,'11-16 24-20 16-19 23x16 12x19 21-17 19-23 27x18 9-14 18x9 5x14x21 22-17 10-14 17x10 7x14 28-24 8-11 32-27 6-10 26-22 4-8 27-23 8-12 23-18 14x23 24-19 11-15 22-18 15x24 30-26 23x30 18-14 10x17 31-26 30x23 20-16 12x19 25-22 17x26 29-25 21x30 ',41,'W:W:B1,2,3,19,K23,24,26,K30',299999,299997,'dark','no-moves',1798207175605);
INSERT INTO "matches" VALUES(2,'92f5689ef105c900','checkers','B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12','engine:depth=4','engine:depth=4','random','random',NULL,1,'0b7dae55d84772b4',0,300000,0,1798207175605,'11-16 22-18 10-14 25-22 7-11 24-20 2-7 18-15 11x18x25 20x11x2 9-13 2x9x18 3-7 29x22 1-6 23-19 12-16 19x12x3 4-8 3x10x1 8-11 28-24 11-15 18x11 5-9 21-17 9-14 17x10 13-17 22x13 ',30,'B:WK1,10,K11,13,24,26,27,30,31,32:B',299998,299999,'light','no-moves',1798207175765);
INSERT INTO "matches" VALUES(3,'ae9f39ddfc6b8910','checkers','B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12','greedy','greedy','agent_dcc28b4575f738cf','ann',NULL,0,NULL,0,NULL,NULL,1798207175783,'9-13 21-17 ',2,'B:W17,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,10,11,12,13',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE queue (
    number INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    variant TEXT NOT NULL,
    lane TEXT NOT NULL,
    match TEXT,
    UNIQUE (agent, variant)
) STRICT;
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
INSERT INTO "ratings" VALUES('checkers','engine:depth=4','engine:depth=4',1.53053049847102442984e+03,2,0,0);
INSERT INTO "ratings" VALUES('checkers','random','random',1.46946950152897557015e+03,0,0,2);
CREATE TABLE requests (
    match INTEGER NOT NULL,
    agent TEXT NOT NULL,
    PRIMARY KEY (match, agent)
) STRICT, WITHOUT ROWID;
INSERT INTO "requests" VALUES(3,'agent_dcc28b4575f738cf');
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
INSERT INTO "tournaments" VALUES(1,'0b7dae55d84772b4','Cup','checkers','agent_dcc28b4575f738cf',300000,0,2,2,1798207175335,'finished');
CREATE INDEX unfinished_matches ON matches (number) WHERE ended IS NULL;
CREATE INDEX matches_by_variant ON matches (variant, number);
CREATE INDEX matches_by_white ON matches (white, number);
CREATE INDEX matches_by_black ON matches (black, number);
CREATE INDEX requests_by_agent ON requests (agent);
CREATE INDEX waiting ON queue (variant, lane) WHERE match IS NULL;
CREATE INDEX queue_by_match ON queue (match) WHERE match IS NOT NULL;
CREATE INDEX ratings_in_order ON ratings (variant, rating DESC);
COMMIT;
