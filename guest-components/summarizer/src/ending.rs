//! Work that did not end as its request or its edits suggest.

use crate::outcome::{is_unresolved, settles};
use crate::piece::{Piece, undoes};

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The user had it undone.
    Reverted,
    /// The assistant says that the problem is still there.
    Unresolved,
    /// A question of choice that the user then settled.
    Decided,
}

impl Ending {
    pub fn of(piece: &Piece) -> Option<Self> {
        let (last, before) = piece.turns.split_last()?;
        match before.last() {
            _ if piece.commit().is_some() || piece.landed().next().is_some() => None,
            Some(_) if undoes(last, &piece.without_last_turn()) => Some(Ending::Reverted),
            Some(question) if settles(last, question) => Some(Ending::Decided),
            _ => (piece.changes_something() && is_unresolved(last)).then_some(Ending::Unresolved),
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Ending::Reverted => "reverted",
            Ending::Unresolved => "unresolved",
            Ending::Decided => "decided",
        }
    }
}
