//! `component new`: a project that builds as it is, with the SDK and the WIT in it.

use crate::domain::component::{Role, is_plain_name};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;

macro_rules! embedded {
    ($path:literal) => {
        include_str!(concat!("../../", $path))
    };
}

const FILES: [(&str, &str); 10] = [
    ("Cargo.toml", embedded!("plugins/template/package.toml")),
    ("README.md", embedded!("plugins/template/README.md")),
    (".gitignore", "/target\n"),
    ("vendor/daybook-guest/Cargo.toml", embedded!("plugins/template/sdk.toml")),
    ("vendor/daybook-guest/src/lib.rs", embedded!("plugins/template/sdk.rs")),
    ("wit/component/component.wit", embedded!("wit/component/component.wit")),
    ("wit/scrubber/scrubber.wit", embedded!("wit/scrubber/scrubber.wit")),
    ("wit/summarizer/summarizer.wit", embedded!("wit/summarizer/summarizer.wit")),
    ("wit/learner/learner.wit", embedded!("wit/learner/learner.wit")),
    ("wit/classifier/classifier.wit", embedded!("wit/classifier/classifier.wit")),
];

/// The folder's name is the component's. Returns where in it the build puts the component.
pub fn write(folder: &Path, role: Role) -> Result<String> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase().replace(['_', ' '], "-");
    let is_fit = is_plain_name(&name) && !name.starts_with("daybook-");
    ensure!(
        is_fit,
        "{name:?} cannot name a component\nhint: use a-z, 0-9 and -, starting with a letter and not with daybook-"
    );
    let is_free = !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} exists and is not empty\nhint: choose another name", folder.display());
    let code = match role {
        Role::Scrubber => embedded!("plugins/template/scrubber.rs"),
        Role::Summarizer => embedded!("plugins/template/summarizer.rs"),
        Role::Classifier => embedded!("plugins/template/classifier.rs"),
    };
    let wasm = format!("target/wasm32-wasip2/release/{}.wasm", name.replace('-', "_"));
    let samples =
        (role == Role::Scrubber).then_some((super::samples::USUAL_FILE, embedded!("plugins/template/samples.toml")));
    for (path, text) in FILES.into_iter().chain([("src/lib.rs", code)]).chain(samples) {
        let (path, text) =
            (folder.join(path), text.replace("{name}", &name).replace("{role}", role.word()).replace("{wasm}", &wasm));
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(wasm)
}
