//! The components in use. A chosen summarizer or classifier that fails gives way
//! to the built-in; a scrubber that fails stops everything.

use crate::base::home::Home;
use crate::base::trouble;
use crate::catalog::Catalog;
use crate::domain::component::Role;
use crate::domain::content::Content;
use crate::domain::event::Header;
use crate::project::Place;
use crate::sandbox::{Classifier, Guest, RawClue, Summarizer};
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use anyhow::Result;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

/// The components of one role, each loaded when it is first needed.
struct Pool<T> {
    role: Role,
    wrap: fn(Guest) -> T,
    loaded: HashMap<String, T>,
    /// Not tried again in this run, so that one that hangs costs only one wait.
    failed: HashSet<String>,
}

impl<T> Pool<T> {
    fn new(role: Role, wrap: fn(Guest) -> T) -> RefCell<Self> {
        RefCell::new(Pool { role, wrap, loaded: HashMap::new(), failed: HashSet::new() })
    }

    fn get(&mut self, catalog: &Catalog, name: &str) -> Result<&T> {
        if !self.loaded.contains_key(name) {
            self.loaded.insert(name.into(), (self.wrap)(catalog.load(name)?));
        }
        Ok(&self.loaded[name])
    }

    fn run<R>(&mut self, catalog: &Catalog, place: &Place, call: impl Fn(&T) -> Result<R>) -> Result<R> {
        let (chosen, built_in) = catalog.chosen(self.role, place);
        if chosen != built_in && !self.failed.contains(chosen) {
            match self.get(catalog, chosen).and_then(&call) {
                Ok(answer) => return Ok(answer),
                Err(error) => trouble::report(
                    &catalog.home,
                    self.role.word(),
                    &format!("{error:#}\nThe built-in one was used instead."),
                ),
            }
            self.failed.insert(chosen.into());
        }
        call(self.get(catalog, built_in)?)
    }
}

pub struct Components {
    catalog: Catalog,
    pub scrubbers: Scrubbers,
    summarizers: RefCell<Pool<Summarizer>>,
    classifiers: RefCell<Pool<Classifier>>,
}

impl Components {
    pub fn load(home: &Home, settings: &Settings) -> Result<Self> {
        let catalog = Catalog::open(home, settings)?;
        let (summarizers, classifiers) =
            (Pool::new(Role::Summarizer, Summarizer), Pool::new(Role::Classifier, Classifier));
        Ok(Components { scrubbers: Scrubbers::load(&catalog)?, catalog, summarizers, classifiers })
    }

    pub fn summarize<R>(&self, place: &Place, call: impl Fn(&Summarizer) -> Result<R>) -> Result<R> {
        self.summarizers.borrow_mut().run(&self.catalog, place, call)
    }

    /// A summarizer that has no `daybook:learner` leaves that to the built-in.
    pub fn find_clues(&self, place: &Place, events: &[(&Header, &Content)]) -> Result<Vec<RawClue>> {
        if let Some(clues) = self.summarize(place, |summarizer| summarizer.clues(events))? {
            return Ok(clues);
        }
        let (_, built_in) = self.catalog.chosen(Role::Summarizer, place);
        Ok(self.summarizers.borrow_mut().get(&self.catalog, built_in)?.clues(events)?.unwrap_or_default())
    }

    pub fn classify<R>(&self, place: &Place, call: impl Fn(&Classifier) -> Result<R>) -> Result<R> {
        self.classifiers.borrow_mut().run(&self.catalog, place, call)
    }
}
