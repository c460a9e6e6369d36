//! When recording was paused. Kept for good, so that no later import brings that
//! time in, and in a file, so that it holds when the database cannot be read.

use crate::base::home::{Home, read_optional, write_atomically};
use crate::base::lock::{Job, Lock};
use crate::project::Place;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

const FILE: &str = "pauses.json";

#[derive(Serialize, Deserialize)]
pub struct Pause {
    /// Every known place of the project; none for all projects.
    places: Vec<Place>,
    from: i64,
    until: Option<i64>,
}

impl Pause {
    fn applies_to(&self, place: &Place) -> bool {
        self.places.is_empty() || self.places.iter().any(|paused| paused.is_same(place))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Pauses(Vec<Pause>);

impl Pauses {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.join(FILE);
        let Some(text) = read_optional(&path)? else { return Ok(Pauses::default()) };
        serde_json::from_str(&text).ok().with_context(|| {
            format!(
                "{} is damaged\nhint: repair it, or remove it if imports may bring in what was paused",
                path.display()
            )
        })
    }

    pub fn cover(&self, place: &Place, at: i64) -> bool {
        self.0
            .iter()
            .any(|pause| pause.applies_to(place) && pause.from <= at && pause.until.is_none_or(|until| at < until))
    }

    /// A pause has begun there and not ended.
    pub fn hold(&self, place: &Place) -> bool {
        self.0.iter().any(|pause| pause.until.is_none() && pause.applies_to(place))
    }

    /// The folders that are paused now, or `*` for all.
    pub fn in_force(&self) -> Vec<String> {
        let open = self.0.iter().filter(|pause| pause.until.is_none());
        open.map(|pause| pause.places.first().map_or("*".into(), |place| place.root.clone())).collect()
    }

    fn change(home: &Home, change: impl FnOnce(&mut Vec<Pause>)) -> Result<Self> {
        let _lock = Lock::wait(home, Job::PAUSES)?;
        let mut pauses = Self::load(home)?;
        change(&mut pauses.0);
        write_atomically(&home.join(FILE), &serde_json::to_vec(&pauses)?)?;
        Ok(pauses)
    }

    pub fn ended(self) -> impl Iterator<Item = Pause> {
        self.0.into_iter().filter(|pause| pause.until.is_some())
    }

    /// From another store. One that has not ended, or ends in the future, would stop recording here.
    pub fn adopt(home: &Home, pause: Pause) -> Result<()> {
        let is_over = pause.until.is_some_and(|until| until <= crate::base::clock::now());
        Self::change(home, |pauses| {
            let is_new = pauses.iter().all(|known| (known.from, known.until) != (pause.from, pause.until));
            pauses.extend((is_over && is_new).then_some(pause));
        })
        .map(drop)
    }

    /// No places means all projects.
    pub fn begin(home: &Home, places: Vec<Place>, now: i64) -> Result<Self> {
        Self::change(home, |pauses| {
            let root = |places: &[Place]| places.first().map(|place| place.root.clone());
            if !pauses.iter().any(|pause| pause.until.is_none() && root(&pause.places) == root(&places)) {
                pauses.push(Pause { places, from: now, until: None });
            }
        })
    }

    /// No places ends every pause; otherwise a pause of all projects stays.
    pub fn end(home: &Home, places: &[Place], now: i64) -> Result<Self> {
        Self::change(home, |pauses| {
            let is_meant = |pause: &Pause| {
                places.is_empty() || !pause.places.is_empty() && places.iter().any(|place| pause.applies_to(place))
            };
            pauses
                .iter_mut()
                .filter(|pause| pause.until.is_none() && is_meant(pause))
                .for_each(|pause| pause.until = Some(now));
        })
    }
}
