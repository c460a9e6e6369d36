//! Bindings for Daybook's three worlds. Implement the `Guest` trait of one of
//! the modules, and name the type in [`export!`].

// Bound once, and so left out of each role below.
#[doc(hidden)]
pub mod common {
    wit_bindgen::generate!({
        path: "../../wit/component",
        pub_export_macro: true,
        export_macro_name: "export_common",
        default_bindings_module: "daybook_guest::common",
    });
    pub use export_common as export;
    pub use exports::daybook::component::about::*;
}

pub mod scrubber {
    wit_bindgen::generate!({
        inline: "package sdk:scrubber; world scrubber { export daybook:scrubber/scrub@1.0.0; }",
        path: ["../../wit/component", "../../wit/scrubber"],
        world: "sdk:scrubber/scrubber",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_scrubber",
        default_bindings_module: "daybook_guest::scrubber",
    });
    pub use export_scrubber as export;
    pub use exports::daybook::scrubber::scrub::*;
}

pub mod summarizer {
    wit_bindgen::generate!({
        inline: "package sdk:summarizer; world summarizer { export daybook:summarizer/summarize@1.0.0; }",
        path: ["../../wit/component", "../../wit/summarizer"],
        world: "sdk:summarizer/summarizer",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_summarizer",
        default_bindings_module: "daybook_guest::summarizer",
    });
    pub use export_summarizer as export;
    pub use exports::daybook::summarizer::summarize::*;
}

/// A summarizer may implement this too, and add `learner::export!(Mine)`.
pub mod learner {
    wit_bindgen::generate!({
        path: "../../wit/learner",
        pub_export_macro: true,
        export_macro_name: "export_learner",
        default_bindings_module: "daybook_guest::learner",
    });
    pub use export_learner as export;
    pub use exports::daybook::learner::learn::*;
}

pub mod classifier {
    wit_bindgen::generate!({
        inline: "package sdk:classifier; world classifier { export daybook:classifier/classify@1.0.0; }",
        path: ["../../wit/component", "../../wit/classifier"],
        world: "sdk:classifier/classifier",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_classifier",
        default_bindings_module: "daybook_guest::classifier",
    });
    pub use export_classifier as export;
    pub use exports::daybook::classifier::classify::*;
}

/// Makes a type the component, with its package's name, version and description:
/// `export!(scrubber: Mine)`, or `export!(scrubber: Mine, asks: ["read:words"])`.
#[macro_export]
macro_rules! export {
    ($role:ident: $component:ident $(, asks: [$($ask:literal),*])?) => {
        impl $crate::common::Guest for $component {
            fn describe() -> $crate::common::Manifest {
                $crate::common::Manifest {
                    name: env!("CARGO_PKG_NAME").into(),
                    version: env!("CARGO_PKG_VERSION").into(),
                    description: env!("CARGO_PKG_DESCRIPTION").into(),
                    asks: vec![$($($ask.into()),*)?],
                }
            }
        }
        #[cfg(target_family = "wasm")]
        $crate::$role::export!($component);
        #[cfg(target_family = "wasm")]
        $crate::common::export!($component);
    };
}

/// What the user set under `[components.NAME]`. A list gives a pair for each item.
/// In `cargo test`, which has no host, there are none.
pub fn settings() -> Vec<(String, String)> {
    if cfg!(target_family = "wasm") { common::daybook::component::settings::all() } else { Vec::new() }
}

/// Asks the user's model provider. It needs `asks: ["model"]`, and the user's grant.
pub use common::daybook::component::model::complete;

/// The value of `key` in a list of fields or settings, or `""`.
pub fn field<'a>(fields: &'a [(String, String)], key: &str) -> &'a str {
    fields.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value)
}

impl scrubber::Finding {
    /// `range` is in bytes, as the methods of `str` give it.
    pub fn new(range: std::ops::Range<usize>, label: &str) -> Self {
        Self { start: range.start as u32, end: range.end as u32, label: label.into() }
    }
}
