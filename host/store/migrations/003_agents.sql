-- The agent of each session that is not Claude Code's. A table of its own, so that a damaged
-- store of an earlier version can still be salvaged row by row.
CREATE TABLE agents (
    session TEXT PRIMARY KEY,
    agent TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Notes and a teammate's records have none.
CREATE VIEW session_agents AS
SELECT id, coalesce(agent, iif(uid GLOB 'notes-*' OR uid GLOB 'team-*', NULL, 'claude')) AS agent
FROM sessions LEFT JOIN agents ON session = uid;
