//! `config set`, for the command line and the viewer alike: only a value that will take effect is written.

use crate::base::home::Home;
use crate::domain::memory::Record;
use crate::files::Folder;
use crate::llm;
use crate::project::Place;
use crate::semantic::EmbeddingModel;
use crate::settings::policy::Policy;
use crate::settings::{Channel, Settings, edit};
use crate::store::{Filter, Store};
use anyhow::{Result, ensure};
use url::Url;

pub fn check(home: &Home, key: &str, typed: &str) -> Result<()> {
    let (_, with_it) = edit::typed_as(key, typed)?;
    EmbeddingModel::chosen(&with_it)?;
    Folder::check_name(&with_it.files.folder)?;
    let url = with_it.llm.base_url.trim();
    ensure!(
        url.is_empty() || Url::parse(url).is_ok_and(|url| ["http", "https"].contains(&url.scheme())),
        "llm.base_url is an http:// or https:// URL"
    );
    Policy::load(home, false)?.permit_setting(key, &with_it)
}

/// Returns warnings about what the value will do, or will not.
pub fn set(home: &Home, key: &str, typed: &str) -> Result<Vec<String>> {
    let key = key.to_lowercase();
    check(home, &key, typed)?;
    edit::set(home, &key, typed)?;
    // A wrong value elsewhere is reported by the next command.
    let Ok(now) = Settings::load(home) else { return Ok(Vec::new()) };
    let warning = match key.as_str() {
        "endless.enabled" if now.endless.enabled && now.channel != Channel::Beta => {
            Some("Endless Mode also needs `daybook config set channel beta`".into())
        }
        "llm.provider" | "llm.base_url" | "llm.api_key" => {
            llm::key_route(&now.llm).filter(|route| route.deserves_warning).map(|route| route.description)
        }
        "context.types" | "context.concepts" => {
            check_index_filter(&now, &Store::open(home)?).err().map(|it| format!("{it:#}"))
        }
        "capture.only_projects" => return Ok(parts_of_projects(&now)),
        _ => None,
    };
    Ok(Vec::from_iter(warning))
}

fn parts_of_projects(settings: &Settings) -> Vec<String> {
    let chosen = &settings.capture.only_projects;
    let places = chosen.existing().iter().map(|folder| (folder, Place::of(folder)));
    let left_out = places.filter(|(_, place)| !chosen.cover(place.root.as_ref()) && !chosen.cover(&place.tree));
    left_out
        .map(|(folder, place)| {
            format!("{} is only part of the repository {}, which is not recorded", folder.display(), place.root)
        })
        .collect()
}

/// Types and concepts are open sets, so a misspelt one is no error, but it would empty the index.
pub fn check_index_filter(Settings { context, .. }: &Settings, store: &Store) -> Result<()> {
    let all = Filter::of(None, Record::Observation);
    let chosen = Filter { types: context.types.clone(), concepts: context.concepts.clone(), ..all.clone() };
    ensure!(
        store.memories().newest(&all, 1)?.is_empty() || !store.memories().newest(&chosen, 1)?.is_empty(),
        "no observation so far has these types and concepts, so the index lists none\nhint: see context.types and context.concepts"
    );
    Ok(())
}
