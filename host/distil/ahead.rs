//! Distils chapters on other threads, and gives them back in the order in which they were handed in.
//! So records are numbered, and supersede each other, as on one thread.

use super::{Components, Reading, Source};
use crate::base::home::Home;
use crate::domain::ids::SessionId;
use crate::settings::Settings;
use crate::store::Chapter;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

/// Beyond this, the one thread that writes cannot keep up.
const MOST_THREADS: usize = 4;
/// For each thread. It bounds the memory.
const WAITING: usize = 4;

type Job = (Arc<Source>, Reading, Sender<Chapter>);

pub(super) enum Step {
    /// Nothing comes if distilling failed.
    Save(Arc<Source>, Receiver<Chapter>),
    /// Whatever is left of the session, and its errors, are for the caller.
    Finish(SessionId),
}

pub(super) struct Ahead {
    jobs: Sender<Job>,
    steps: VecDeque<Step>,
    most: usize,
}

fn work(home: &Home, settings: &Settings, jobs: &Mutex<Receiver<Job>>) {
    let components = Components::load(home, settings);
    let next = || jobs.lock().ok()?.recv().ok();
    while let Some((source, reading, done)) = next() {
        let chapter = components.as_ref().ok().and_then(|components| source.distil(components, reading).ok());
        chapter.into_iter().for_each(|chapter| _ = done.send(chapter.with_words_split()));
    }
}

impl Ahead {
    /// The threads end when it is dropped.
    pub fn start<'scope>(scope: &'scope Scope<'scope, '_>, home: &'scope Home, settings: &'scope Settings) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let (jobs, waiting) = channel();
        let waiting = Arc::new(Mutex::new(waiting));
        for waiting in std::iter::repeat_n(waiting, threads) {
            scope.spawn(move || work(home, settings, &waiting));
        }
        Ahead { jobs, steps: VecDeque::new(), most: 2 * WAITING * threads }
    }

    pub fn distil(&mut self, source: &Arc<Source>, reading: Reading) {
        let (done, result) = channel();
        _ = self.jobs.send((source.clone(), reading, done));
        self.steps.push_back(Step::Save(source.clone(), result));
    }

    pub fn then_finish(&mut self, session: SessionId) {
        self.steps.push_back(Step::Finish(session));
    }

    /// The oldest step, if enough wait behind it to keep the threads busy, or `all` are wanted.
    pub fn due(&mut self, all: bool) -> Option<Step> {
        (all || self.steps.len() > self.most).then(|| self.steps.pop_front()).flatten()
    }
}
