-- What each team remote was sent, so that only changes follow, and what is forgotten is taken back.
CREATE TABLE sent (
    remote TEXT NOT NULL,
    session TEXT NOT NULL,
    id TEXT NOT NULL,
    -- Of the content. Empty until the remote has said that it has it.
    digest TEXT NOT NULL,
    -- The server has erased it, and this store is to follow.
    is_condemned INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (remote, session, id)
) STRICT, WITHOUT ROWID;
