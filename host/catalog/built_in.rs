//! The components that are embedded in the program.

use crate::domain::component::Role;

pub struct BuiltIn {
    pub name: &'static str,
    pub role: Role,
    file: &'static str,
    pub wasm: &'static [u8],
}

macro_rules! built_in {
    ($name:literal, $role:ident, $file:literal) => {
        BuiltIn { name: $name, role: Role::$role, file: $file, wasm: include_bytes!(concat!("../../", $file)) }
    };
}

/// The first of each role is its default.
pub static ALL: &[BuiltIn] = &[
    built_in!("daybook-scrubber", Scrubber, "plugins/components/scrubber.wasm"),
    built_in!("daybook-summarizer", Summarizer, "plugins/components/summarizer.wasm"),
    built_in!("daybook-classifier", Classifier, "plugins/components/classifier.wasm"),
    built_in!("daybook-model-summarizer", Summarizer, "plugins/components/model_summarizer.wasm"),
];

pub const MODEL_SUMMARIZER: &str = "daybook-model-summarizer";

impl BuiltIn {
    pub fn of(role: Role) -> &'static Self {
        &ALL[role as usize]
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|built_in| built_in.name == name)
    }

    /// As recorded when it was built, so that no hook has to read and hash it.
    pub fn digest(&self) -> &'static str {
        let mut lines = include_str!("../../plugins/components/sources.sha256").lines();
        lines.find_map(|line| line.strip_suffix(self.file)).unwrap_or_default().trim()
    }
}

#[test]
fn each_has_its_recorded_digest_and_role() {
    for built_in in ALL {
        assert_eq!(built_in.digest(), crate::base::sha256(built_in.wasm));
        assert_eq!(crate::sandbox::role_of(built_in.wasm).unwrap(), BuiltIn::of(built_in.role).role);
    }
}
