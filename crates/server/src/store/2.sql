-- Names that look alike have the same skeleton. The server supplies the function.
ALTER TABLE agents ADD skeleton TEXT;
UPDATE agents SET skeleton = skeleton(name) WHERE folded_name IS NOT NULL;
CREATE INDEX agents_by_skeleton ON agents (skeleton);

ALTER TABLE matches ADD creator TEXT; -- null if the queue or a tournament made it
ALTER TABLE matches ADD creator_name TEXT;
ALTER TABLE matches ADD white_awaited INTEGER NOT NULL DEFAULT 0; -- challenged, and yet to accept
ALTER TABLE matches ADD black_awaited INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD listed INTEGER NOT NULL DEFAULT 1; -- both seats are taken and accepted
ALTER TABLE matches ADD preset_plies INTEGER NOT NULL DEFAULT 0; -- those that it was made with
ALTER TABLE matches ADD heavy INTEGER NOT NULL DEFAULT 0; -- some position has very many captures
ALTER TABLE matches ADD white_before INTEGER; -- the ratings around a rated game
ALTER TABLE matches ADD white_after INTEGER;
ALTER TABLE matches ADD black_before INTEGER;
ALTER TABLE matches ADD black_after INTEGER;
ALTER TABLE matches ADD clock_moves INTEGER; -- in each period of the clock, if it has periods
UPDATE matches SET listed = 0 WHERE white IS NULL OR black IS NULL;

DROP INDEX matches_by_variant;
DROP INDEX matches_by_white;
DROP INDEX matches_by_black;
CREATE INDEX listed_matches ON matches (number) WHERE listed;
CREATE INDEX running_matches ON matches (number) WHERE listed AND ended IS NULL;
CREATE INDEX matches_by_variant ON matches (variant, number) WHERE listed;
CREATE INDEX matches_by_white ON matches (white, number) WHERE listed;
CREATE INDEX matches_by_black ON matches (black, number) WHERE listed;

UPDATE queue SET lane = 'standard' WHERE lane = '';

-- Both are null for a rating of version 1, which has a newcomer's uncertainty.
ALTER TABLE ratings ADD own_variance REAL;
ALTER TABLE ratings ADD shared_variance REAL;
ALTER TABLE ratings ADD since INTEGER NOT NULL DEFAULT 0; -- the end of the first game that it counts

-- A tournament's status can also be cancelled.
ALTER TABLE tournaments ADD built_in_games INTEGER NOT NULL DEFAULT 0; -- with no agent in them
ALTER TABLE tournaments ADD clock_moves INTEGER;
ALTER TABLE tournaments ADD format TEXT NOT NULL DEFAULT 'round-robin';
ALTER TABLE tournaments ADD rounds INTEGER; -- of a Swiss
ALTER TABLE tournaments ADD openings TEXT; -- ballots, random:N or list
ALTER TABLE tournaments ADD rated INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tournaments ADD seed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD paired_rounds INTEGER NOT NULL DEFAULT 0; -- all is one, but in a Swiss
UPDATE tournaments SET paired_rounds = 1 WHERE status != 'open';

ALTER TABLE entrants ADD left_in INTEGER; -- a round

-- They are used in turn. A tournament without any begins from the usual start.
CREATE TABLE openings (
    tournament TEXT NOT NULL,
    number INTEGER NOT NULL,
    start TEXT NOT NULL, -- a FEN
    moves TEXT NOT NULL,
    PRIMARY KEY (tournament, number)
) STRICT, WITHOUT ROWID;

-- A fixture has a row once it has begun or is forfeited; the rest follows from the format.
DELETE FROM fixtures WHERE match IS NULL;
ALTER TABLE fixtures ADD pair INTEGER NOT NULL DEFAULT 0; -- the number of its opening
UPDATE fixtures SET pair = number / (
    SELECT count(*) * (count(*) - 1) FROM entrants WHERE entrants.tournament = fixtures.tournament
);
-- One that is done has no match if it was forfeited, and no points if it is void.
ALTER TABLE fixtures ADD done INTEGER NOT NULL DEFAULT 0;
UPDATE fixtures SET done = 1 WHERE half_points IS NOT NULL;
-- The round in which the host voided a finished game. Its points stay, as pairings rest on them.
ALTER TABLE fixtures ADD voided_in INTEGER;

-- What students have sent to a ladder. The files are in the ladder's folder.
CREATE TABLE uploads (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    variant TEXT NOT NULL,
    filename TEXT NOT NULL, -- as it was sent; only shown
    extension TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    created INTEGER NOT NULL,
    status TEXT NOT NULL,
    is_current INTEGER NOT NULL DEFAULT 0, -- it is its agent's entry
    faults_in_a_row INTEGER NOT NULL DEFAULT 0,
    message TEXT,
    log TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX uploads_by_agent ON uploads (agent, number);
CREATE UNIQUE INDEX current_uploads ON uploads (variant, agent) WHERE is_current;

-- A game between two entries has a row for each.
CREATE TABLE ladder_games (
    upload INTEGER NOT NULL,
    opponent INTEGER NOT NULL, -- an upload, or 0 for the levels
    game INTEGER NOT NULL, -- from 0; the upload moves first in the even ones
    match TEXT NOT NULL,
    fault TEXT, -- the upload's own
    PRIMARY KEY (upload, opponent, game)
) STRICT;
