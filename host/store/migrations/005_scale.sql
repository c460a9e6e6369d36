-- From here on a deletion leaves nothing in the index. What older ones left goes with the next erasure.
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
INSERT OR REPLACE INTO properties SELECT 'unscoured', 'yes' WHERE EXISTS (SELECT 1 FROM events);

-- Words in other alphabets were indexed without stemming. This is the passage up to which that is mended.
INSERT OR REPLACE INTO properties SELECT 'stemmed-to', '0' WHERE EXISTS (SELECT 1 FROM passages);

-- Such a deletion reads a few of the index's pages for each word, so they are kept small.
INSERT INTO search (search, rank) VALUES ('pgsz', 500);

-- A hook reads only the lessons that it can use, however many there are.
CREATE INDEX lessons_by_rank ON lessons (
    project_id, json_extract(lesson, '$.kind'), json_extract(lesson, '$.is_pinned') DESC,
    json_extract(lesson, '$.speaker') = 'user' DESC,
    iif(json_extract(lesson, '$.kind') = 'decision', 0, json_extract(lesson, '$.sessions')) DESC,
    json_extract(lesson, '$.last_seen') DESC
) WHERE is_told;
CREATE INDEX lessons_with_cue ON lessons (project_id)
    WHERE is_told AND instr(lesson, '["file",') + instr(lesson, '["fails",') > 0;
CREATE INDEX lessons_ended ON lessons (project_id, id) WHERE is_said AND NOT is_told AND json_extract(lesson, '$.ended') IS NOT NULL;
CREATE INDEX lessons_gone ON lessons (id) WHERE lesson IS NULL;
CREATE INDEX lessons_by_passage ON lessons (project_id, passage_id);
