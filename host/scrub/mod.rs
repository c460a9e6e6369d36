//! Turns captured text into text that may be stored.
//!
//! Scrubbers report byte ranges and this module masks them, so a scrubber can
//! hide text but cannot add any. Long text is shortened only after it is scanned.
//!
//! Invariant: only this module makes a [`Scrubbed`] from new text, and the store
//! and the spool accept nothing else.

mod mask;
pub mod private;
mod texts;

use crate::base::text::printable;
use crate::catalog::Catalog;
use crate::domain::component::Finding;
use crate::domain::content::Raw;
use crate::sandbox::Scanner;
use anyhow::Result;
use mask::Excerpt;
use serde::{Deserialize, Serialize};
use texts::Texts;

/// The most that goes to a scrubber in one call, well within its memory.
const TEXTS_PER_CALL: usize = 512;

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
}

impl Scrubbers {
    pub fn load(catalog: &Catalog) -> Result<Self> {
        let mut others = catalog.scrubbers()?;
        Ok(Scrubbers { built_in: Some(others.remove(0)).filter(|_| catalog.redacts()), others })
    }

    /// All of the values, or none if any scrubber fails.
    pub fn scrub<T: Texts>(&self, mut values: Vec<Raw<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.clean(values.iter_mut().flat_map(|value| value.0.texts()).collect())?;
        Ok(values.into_iter().map(|value| Scrubbed(value.0)).collect())
    }

    pub fn scrub_one<T: Texts>(&self, value: Raw<T>) -> Result<Scrubbed<T>> {
        Ok(self.scrub(vec![value])?.remove(0))
    }

    /// For a scrubber that is new. What was shortened once is not shortened again.
    pub fn scrub_again<T: Texts>(&self, values: Vec<Scrubbed<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.scrub_uncut(values.into_iter().map(|value| Raw(value.0)).collect())
    }

    /// For text that was stored before.
    pub fn scrub_uncut<T: Texts>(&self, mut values: Vec<Raw<T>>) -> Result<Vec<Scrubbed<T>>> {
        self.clean(values.iter_mut().flat_map(|value| value.0.texts()).map(|(text, _)| (text, usize::MAX)).collect())?;
        Ok(values.into_iter().map(|value| Scrubbed(value.0)).collect())
    }

    fn clean(&self, mut texts: Vec<(&mut String, usize)>) -> Result<()> {
        texts.retain(|(text, _)| !text.is_empty());
        for chunk in texts.chunks_mut(TEXTS_PER_CALL) {
            // Escapes go first: a colour code inside a key would hide it.
            let excerpts: Vec<Excerpt> =
                chunk.iter().map(|(text, limit)| Excerpt::new(printable(text), *limit)).collect();
            for (((text, _), excerpt), findings) in chunk.iter_mut().zip(&excerpts).zip(self.find(&excerpts)?) {
                **text = excerpt.masked(findings);
            }
        }
        Ok(())
    }

    /// No other scrubber gets to see what the built-in found.
    fn find(&self, excerpts: &[Excerpt]) -> Result<Vec<Vec<Finding>>> {
        let texts: Vec<&str> = excerpts.iter().map(Excerpt::to_scan).collect();
        let mut findings = self
            .built_in
            .as_ref()
            .map_or_else(|| Ok(texts.iter().map(|_| Vec::new()).collect()), |scanner| scanner.scan(&texts))?;
        if !self.others.is_empty() {
            let blanked: Vec<String> =
                excerpts.iter().zip(&findings).map(|(excerpt, found)| excerpt.blanked(found)).collect();
            let blanked: Vec<&str> = blanked.iter().map(String::as_str).collect();
            for scanner in &self.others {
                findings.iter_mut().zip(scanner.scan(&blanked)?).for_each(|(all, more)| all.extend(more));
            }
        }
        Ok(findings)
    }
}
