//! Turns captured text into text that may be stored.
//!
//! Scrubbers report byte ranges and this module masks them, so a scrubber can
//! hide text but cannot add any. Long text is shortened only after it is scanned.
//!
//! Invariant: only this module makes a [`Scrubbed`] from new text, and the store
//! and the spool accept nothing else.

mod known;
mod mask;
mod origin;
pub mod private;
mod texts;
mod withholding;

use crate::base::text::printable;
use crate::catalog::Catalog;
use crate::domain::component::Finding;
use crate::domain::content::Raw;
use crate::sandbox::Scanner;
use anyhow::Result;
use known::{Finder, Known};
use mask::Excerpt;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use texts::{Text, Texts};

pub use mask::labels_in;

/// The most that goes to a scrubber in one call, well within its memory.
const TEXTS_PER_CALL: usize = 512;
/// The texts of one value are looked at together.
const VALUES_AT_ONCE: usize = 128;

/// Deserializing is for reading back the spool and the store, which hold nothing else.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Scrubbed<T>(T);

impl<T> std::ops::Deref for Scrubbed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub struct Scrubbers {
    /// `None` if the user turned it off.
    built_in: Option<Scanner>,
    others: Vec<Scanner>,
    environment: Known,
}

impl Scrubbers {
    pub fn load(catalog: &Catalog) -> Result<Self> {
        let mut others = catalog.scrubbers()?;
        let built_in = Some(others.remove(0)).filter(|_| catalog.redacts());
        Ok(Scrubbers { built_in, others, environment: Known::of_environment() })
    }

    /// All of the values, or none if any scrubber fails.
    pub fn scrub<T: Texts>(&self, values: Vec<Raw<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.scrub_in(&[], values)
    }

    /// Also masks what the `.env` files of these folders hold.
    pub fn scrub_in<T: Texts>(&self, folders: &[&Path], values: Vec<Raw<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.clean(folders, values, true)
    }

    pub fn scrub_one<T: Texts>(&self, value: Raw<T>) -> Result<Scrubbed<T>> {
        Ok(self.scrub(vec![value])?.remove(0))
    }

    /// For a scrubber that is new. What was shortened once is not shortened again.
    pub fn scrub_again<T: Texts>(&self, folders: &[&Path], values: Vec<Scrubbed<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.clean(folders, values.into_iter().map(|value| Raw(value.0)).collect(), false)
    }

    /// For text that was stored before.
    pub fn scrub_uncut<T: Texts>(&self, values: Vec<Raw<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.clean(&[], values, false)
    }

    fn clean<T: Texts>(&self, folders: &[&Path], mut values: Vec<Raw<T>>, cuts: bool) -> Result<Vec<Scrubbed<T>>> {
        let is_wanted = self.built_in.is_some() && !values.is_empty();
        let known = is_wanted.then(|| self.environment.clone().with_files_in(folders).finder()).transpose()?.flatten();
        for batch in values.chunks_mut(VALUES_AT_ONCE) {
            let mut groups: Vec<Vec<Text>> = batch.iter_mut().map(|value| value.0.texts()).collect();
            groups.iter_mut().for_each(|texts| texts.retain(|it| !it.text.is_empty()));
            // Escapes go first: a colour code inside a key would hide it.
            let excerpt = |it: &Text| Excerpt::new(printable(it.text), if cuts { it.limit } else { usize::MAX });
            let excerpts: Vec<Excerpt> = groups.iter().flatten().map(excerpt).collect();
            let sizes: Vec<usize> = groups.iter().map(Vec::len).collect();
            let mut findings = self.find_own(&excerpts, groups.iter().flatten(), known.as_ref())?;
            spread(&excerpts, &mut findings, &sizes)?;
            self.ask_others(&excerpts, &mut findings, &sizes)?;
            for ((it, excerpt), found) in groups.into_iter().flatten().zip(&excerpts).zip(findings) {
                *it.text = excerpt.masked(found);
            }
        }
        Ok(values.into_iter().map(|value| Scrubbed(value.0)).collect())
    }

    /// By the built-in scrubber, by origin, and among the known values.
    fn find_own<'a>(
        &self,
        excerpts: &[Excerpt],
        texts: impl Iterator<Item = &'a Text<'a>>,
        known: Option<&Finder>,
    ) -> Result<Vec<Vec<Finding>>> {
        let scanned: Vec<&str> = excerpts.iter().map(Excerpt::to_scan).collect();
        let Some(built_in) = &self.built_in else { return Ok(scanned.iter().map(|_| Vec::new()).collect()) };
        let mut findings = scan(built_in, &scanned)?;
        for ((found, text), Text { secrecy, .. }) in findings.iter_mut().zip(scanned).zip(texts) {
            found.extend(known.into_iter().flat_map(|known| known.find(text)));
            found.extend(withholding::values(text, *secrecy));
        }
        Ok(findings)
    }

    /// No other scrubber gets to see what was found before it.
    fn ask_others(&self, excerpts: &[Excerpt], findings: &mut [Vec<Finding>], sizes: &[usize]) -> Result<()> {
        if self.others.is_empty() {
            return Ok(());
        }
        let blanked: Vec<String> = excerpts.iter().zip(&*findings).map(|(it, found)| it.blanked(found)).collect();
        let blanked: Vec<&str> = blanked.iter().map(String::as_str).collect();
        for scanner in &self.others {
            findings.iter_mut().zip(scan(scanner, &blanked)?).for_each(|(all, more)| all.extend(more));
        }
        spread(excerpts, findings, sizes)
    }
}

fn scan(scanner: &Scanner, texts: &[&str]) -> Result<Vec<Vec<Finding>>> {
    let calls = texts.chunks(TEXTS_PER_CALL).map(|chunk| scanner.scan(chunk)).collect::<Result<Vec<_>>>()?;
    Ok(calls.into_iter().flatten().collect())
}

/// What is masked once in a value is masked all through it. `sizes` say how many texts each value has.
fn spread(mut excerpts: &[Excerpt], mut findings: &mut [Vec<Finding>], sizes: &[usize]) -> Result<()> {
    for &size in sizes {
        let (texts, found);
        ((texts, excerpts), (found, findings)) = (excerpts.split_at(size), findings.split_at_mut(size));
        let mut masked = BTreeMap::new();
        for (text, Finding { range, label }) in
            texts.iter().zip(&*found).flat_map(|(it, all)| all.iter().map(move |one| (it, one)))
        {
            let value = text
                .to_scan()
                .get(range.clone())
                .filter(|value| !known::is_ordinary(value) && label != withholding::LABEL);
            masked.extend(value.map(|value| (value, label.as_str())));
        }
        let Some(finder) = Finder::of(masked.into_iter().collect())? else { continue };
        texts.iter().zip(found).for_each(|(text, all)| all.extend(finder.find(text.to_scan())));
    }
    Ok(())
}
