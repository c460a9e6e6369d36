//! Some clients write a message again each time it grows. Its texts are held until it is whole.

use crate::domain::event::Sighting;

#[derive(Default)]
pub struct Growing {
    message: String,
    replies: Vec<Sighting>,
}

impl Growing {
    /// Returns the replies of the message before, if this one is another.
    pub fn add(&mut self, message: &str, reply: Sighting) -> Vec<Sighting> {
        let whole = if message.is_empty() || message != self.message { self.finish() } else { Vec::new() };
        self.message = message.into();
        let text = &reply.content.0.text;
        let mut held = self.replies.iter_mut().map(|held| &mut held.content.0.text);
        match held.find(|held| text.starts_with(held.as_str()) || held.starts_with(text)) {
            Some(held) if held.len() < text.len() => held.clone_from(text),
            Some(_) => {}
            None => self.replies.push(reply),
        }
        whole
    }

    pub fn finish(&mut self) -> Vec<Sighting> {
        std::mem::take(&mut self.replies)
    }
}
