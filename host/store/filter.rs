//! Conditions on memories.

use crate::domain::ids::ProjectId;
use crate::domain::memory::{Kind, Record, WORTH_INDEXING};
use rusqlite::types::Value;

/// Every condition that is set must hold; within a list, any entry may match.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    pub project: Option<ProjectId>,
    /// The project that holds the notes for all projects, if those count too.
    pub shared: Option<ProjectId>,
    pub session: Option<String>,
    pub records: Vec<Record>,
    pub kinds: Vec<Kind>,
    pub types: Vec<String>,
    pub concepts: Vec<String>,
    /// Parts of the paths of files that were changed or read.
    pub files: Vec<String>,
    pub branches: Vec<String>,
    pub agents: Vec<String>,
    pub since: Option<i64>,
    pub before: Option<i64>,
    pub only_durable: bool,
    pub only_pinned: bool,
    pub only_worth_indexing: bool,
}

impl Filter {
    pub fn of(project: Option<ProjectId>, record: Record) -> Self {
        Filter { project, records: vec![record], ..Filter::default() }
    }

    /// It asks for more than a project.
    pub fn is_narrow(&self) -> bool {
        *self != Filter { project: self.project, shared: self.shared, ..Filter::default() }
    }

    /// A condition on `memories AS m`, and the values for its placeholders.
    pub(super) fn to_sql(&self) -> (String, Vec<Value>) {
        let (mut conditions, mut values) = (vec!["true".to_owned()], Vec::new());
        let mut any_of = |template: &str, words: Vec<&str>| {
            if !words.is_empty() {
                conditions.push(format!("({})", vec![template; words.len()].join(" OR ")));
                values.extend(words.iter().map(|word| Value::Text(word.trim().into())));
            }
        };
        fn each(list: &[String]) -> Vec<&str> {
            list.iter().map(String::as_str).collect()
        }
        any_of("m.record = ?", self.records.iter().map(|record| record.word()).collect());
        any_of(
            "m.session_id = (SELECT id FROM sessions WHERE uid = ?)",
            self.session.iter().map(String::as_str).collect(),
        );
        any_of("m.kind = ?", self.kinds.iter().map(|kind| kind.word()).collect());
        any_of("m.type = ? COLLATE NOCASE", each(&self.types));
        any_of("(SELECT agent FROM session_agents WHERE id = m.session_id) = ?", each(&self.agents));
        any_of("m.branch = ? COLLATE NOCASE", each(&self.branches));
        any_of(
            "EXISTS (SELECT 1 FROM json_each(m.details, '$.concepts') WHERE value = ? COLLATE NOCASE)",
            each(&self.concepts),
        );
        let has_file = r"EXISTS (SELECT 1 FROM json_tree(json_extract(m.details, '$.files', '$.files_read'))
                                 WHERE instr(lower(atom), lower(replace(?, '\', '/'))))";
        any_of(has_file, each(&self.files));
        conditions.extend(self.project.map(|project| {
            self.shared
                .map_or(format!("m.project_id = {project}"), |shared| format!("m.project_id IN ({project}, {shared})"))
        }));
        conditions.extend(self.since.map(|since| format!("m.created_at >= {since}")));
        conditions.extend(self.before.map(|before| format!("m.created_at < {before}")));
        conditions.extend(self.only_pinned.then(|| "m.pinned AND m.record != 'lesson'".into()));
        conditions.extend(self.only_durable.then(|| "m.kind IN ('gotcha', 'decision', 'trade-off')".into()));
        conditions.extend(self.only_worth_indexing.then(|| format!("m.importance >= {WORTH_INDEXING}")));
        (conditions.join(" AND "), values)
    }
}
