CREATE TABLE members (
    name text PRIMARY KEY,
    token_sha256 text NOT NULL UNIQUE,
    projects text[] NOT NULL,
    read_only boolean NOT NULL,
    -- Times are milliseconds since 1970.
    expires_at bigint
);

CREATE TABLE projects (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    -- The number of its latest change. A writer holds this row until it commits, so changes commit in order.
    head bigint NOT NULL DEFAULT 0
);

-- An erased record keeps its row, without content, so that every machine learns of it and none sends it again.
CREATE TABLE records (
    uid text NOT NULL,
    project_id integer NOT NULL REFERENCES projects,
    change bigint NOT NULL,
    sender text NOT NULL,
    member text NOT NULL,
    machine text NOT NULL,
    session text NOT NULL,
    id text NOT NULL,
    at bigint NOT NULL,
    content text,
    words tsvector,
    corrects text,
    erased_by text CHECK (erased_by IN ('author', 'administrator', 'retention')),
    CHECK ((content IS NULL) = (erased_by IS NOT NULL)),
    PRIMARY KEY (uid, project_id)
);
CREATE UNIQUE INDEX records_by_change ON records (project_id, change);
CREATE INDEX records_by_age ON records (at) WHERE content IS NOT NULL;
CREATE INDEX records_by_corrected ON records (corrects) WHERE corrects IS NOT NULL;
-- Every search reads the whole pending list.
CREATE INDEX records_by_words ON records USING gin (words) WITH (gin_pending_list_limit = 256);

CREATE TABLE receipts (
    sender text NOT NULL,
    machine text NOT NULL,
    change bigint NOT NULL,
    PRIMARY KEY (sender, machine)
);

CREATE TABLE retention (days integer NOT NULL);
INSERT INTO retention VALUES (0);

CREATE TABLE audit (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    details jsonb NOT NULL
);
