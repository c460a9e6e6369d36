//! Ids, each of a type that cannot be taken for another.

use crate::base::digest;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};

macro_rules! id {
    ($(#[$more:meta])* $name:ident($inner:ty)) => {
        $(#[$more])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }

        impl ToSql for $name {
            fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(assign)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                FromSql::column_result(value).map($name)
            }
        }
    };
}

id!(
    /// The number that users see, as in `#41`.
    #[derive(Copy)]
    RecordId(i64)
);
id!(
    #[derive(Copy)]
    EventId(i64)
);
id!(
    #[derive(Copy)]
    SessionId(i64)
);
id!(
    #[derive(Copy)]
    ProjectId(i64)
);
id!(
    /// What a session is called in every store: usually the agent's id for it.
    SessionName(String)
);

impl ProjectId {
    /// Stands for a project of which nothing is recorded, and matches no record.
    pub const UNRECORDED: Self = ProjectId(0);
}

impl SessionName {
    /// Begins the name of the session that holds a project's notes.
    pub const NOTES: &str = "notes-";
    /// Begins the names of the sessions and events that came from a teammate.
    pub const TEAM: &str = "team-";

    pub fn is_teammates(&self) -> bool {
        self.starts_with(Self::TEAM)
    }
}

impl std::ops::Deref for SessionName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Begins the names of the events of another tool's short account, which give way to the session's transcript.
pub const ABRIDGED: &str = "recall-";

/// The agent of a session that names none.
pub const FIRST_AGENT: &str = "claude";

/// Stands between the name of a call and a number, in the events for the further files that it changed.
pub const PART: &str = "+part";

/// Ends the name of a transcript line whose message only waits to become a prompt.
pub const WAITING: &str = "#waiting";

/// Names are stored unscrubbed, so anything that is not plainly an id is replaced by its digest.
pub fn plain_id(id: &str) -> String {
    let is_plain = id.len() <= 128 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte));
    if is_plain { id.into() } else { digest([id]) }
}
