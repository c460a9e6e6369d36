//! Messages typed while the model was working. Older clients record one only as it enters their queue.

use crate::domain::event::Sighting;

#[derive(Default)]
pub struct Queue {
    waiting: Vec<Sighting>,
    /// Given to the model in mid-turn.
    taken: Vec<Sighting>,
}

impl Queue {
    pub fn add(&mut self, message: Sighting) {
        self.waiting.push(message);
    }

    pub fn apply(&mut self, operation: &str) {
        match operation {
            "remove" if !self.waiting.is_empty() => self.taken.push(self.waiting.remove(0)),
            // The user took them back to edit them.
            "popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    /// A line of its own has this text, so the queue's copy is not needed.
    pub fn drop_copies_of(&mut self, text: &str) {
        for messages in [&mut self.waiting, &mut self.taken] {
            messages.retain(|message| !text.contains(&message.content.0.text));
        }
    }

    pub fn drain(&mut self) -> Vec<Sighting> {
        self.taken.drain(..).chain(self.waiting.drain(..)).collect()
    }
}
