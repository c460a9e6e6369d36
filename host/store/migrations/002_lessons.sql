-- What each session shows of a lesson. Derived from events.
CREATE TABLE clues (
    project_id INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    marks TEXT NOT NULL
) STRICT;
CREATE INDEX clues_by_key ON clues (project_id, key, at);
CREATE INDEX clues_by_session ON clues (session_id, at);
CREATE INDEX clues_said ON clues (project_id, at) WHERE kind IN ('rule', 'decision', 'correction', 'reversal');

-- Derived from clues. While a lesson exists it has a row in `memories` too, under the same id.
-- The row here stays for as long as any clue has its key, so that the id does.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    is_said INTEGER NOT NULL,
    -- In force, and fit for the brief.
    is_told INTEGER NOT NULL,
    lesson TEXT,
    passage_id INTEGER NOT NULL,
    UNIQUE (project_id, key)
) STRICT;

-- Sessions from before this gain their clues in the background.
UPDATE sessions SET chores = chores | 64;
