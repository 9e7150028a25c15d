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

-- A tournament's status can also be cancelled.
ALTER TABLE tournaments ADD built_in_games INTEGER NOT NULL DEFAULT 0; -- with no agent in them
ALTER TABLE entrants ADD withdrawn INTEGER NOT NULL DEFAULT 0;
-- A fixture that is done has no match if it was forfeited, and no points if it is void.
ALTER TABLE fixtures ADD done INTEGER NOT NULL DEFAULT 0;
UPDATE fixtures SET done = 1 WHERE half_points IS NOT NULL;
