-- Makes salvaged rows agree with each other, and has everything derived again.

UPDATE places SET project_id = NULL WHERE project_id NOT IN (SELECT id FROM projects);

-- A lost place is made again from its sessions' folder or their memories' project.
INSERT OR IGNORE INTO places (id, root, stamp, project_id)
SELECT place_id, coalesce(min(tree), 'salvaged-' || place_id), '', min(projects.id)
FROM sessions LEFT JOIN memories ON session_id = sessions.id LEFT JOIN projects ON projects.id = project_id
WHERE place_id NOT IN (SELECT id FROM places) GROUP BY place_id HAVING count(tree) + count(projects.id) > 0;

-- An event whose session is lost gets a new one, in its memories' project if that is known.
INSERT INTO sessions (id, uid, place_id, guarded)
SELECT DISTINCT session_id, 'salvaged-' || session_id, 0, 1 FROM events WHERE session_id NOT IN (SELECT id FROM sessions);
INSERT OR IGNORE INTO places (root, stamp) SELECT 'salvaged', '' FROM sessions WHERE place_id NOT IN (SELECT id FROM places);
UPDATE sessions SET place_id = coalesce(
    (SELECT places.id FROM memories JOIN places USING (project_id) WHERE session_id = sessions.id),
    (SELECT id FROM places WHERE root = 'salvaged'))
WHERE place_id NOT IN (SELECT id FROM places);

DELETE FROM amendments WHERE event_id NOT IN (SELECT id FROM events);
DELETE FROM memories WHERE first_event NOT IN (SELECT id FROM events) OR project_id IS NOT
    (SELECT project_id FROM sessions JOIN places ON places.id = place_id WHERE sessions.id = session_id);
UPDATE lessons SET lesson = NULL, is_told = 0;
DELETE FROM redirects WHERE new NOT IN (SELECT id FROM memories);
UPDATE memories SET superseded_by = NULL WHERE superseded_by NOT IN (SELECT id FROM memories);

-- Transcripts fill the gaps, except where a lost marker may have kept something out.
DELETE FROM cursors WHERE path NOT IN (SELECT transcript FROM sessions WHERE guarded AND transcript IS NOT NULL);

UPDATE projects SET sessions = 0, passages = 0, term_bytes = 0;
UPDATE sessions SET passages = 0, failed = 0, revision = revision + 1, pending_from = -9223372036854775807 - 1,
    holds_from = (SELECT min(at) FROM events WHERE session_id = sessions.id AND withheld IS NULL);
