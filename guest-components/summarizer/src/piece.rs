//! Groups turns into pieces of work. "Yes, do that" and "now commit it" have no
//! subject of their own: they belong to the work before them.

use crate::call::Call;
use crate::markdown::Sentence;
use crate::turn::Turn;
use crate::{outcome, prompt};
use daybook_language::{Cues, clip, terms};

/// Looks back this many pieces for the work that a bare commit completes.
const LOOK_BACK: usize = 3;
const UNDOING: Cues = Cues(
    "revert|undo|roll back|roll it back|roll that back|take that out|take it out|put it back|\
     元に戻|もとに戻|戻して|取り消|되돌|원복|撤销|回滚|还原",
);
const CORRECTING: Cues = Cues("still|doesn't work|didn't work|not working|now fail*|unhappy|broke*|まだ|아직|还是");

pub struct Piece<'a> {
    pub turns: Vec<&'a Turn<'a>>,
    pub opens_session: bool,
}

impl<'a> Piece<'a> {
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &'a Call<'a>> {
        self.turns.iter().flat_map(|turn| &turn.calls)
    }

    pub fn prompts(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.turns.iter().map(|turn| turn.prompt).filter(|prompt| !prompt.is_empty())
    }

    pub fn sentences(&self) -> impl Iterator<Item = &'a Sentence> {
        self.turns.iter().flat_map(|turn| &turn.answer)
    }

    pub fn commit(&self) -> Option<&'a str> {
        self.turns.iter().find_map(|turn| turn.commit)
    }

    /// The subjects of the commits that the host found its lines in.
    pub fn landed(&self) -> impl Iterator<Item = &'a str> {
        self.calls().flat_map(|call| call.field("landed").lines())
    }

    pub fn has_plan(&self) -> bool {
        self.turns.iter().any(|turn| !turn.plan.is_empty())
    }

    /// It has a word in common with what was asked, said or written.
    pub fn is_about(&self, subject: &str) -> bool {
        let said = self.sentences().map(|sentence| sentence.text.as_str()).chain(self.prompts());
        let written =
            self.calls().filter(|call| call.edited_file().is_some()).flat_map(|it| [it.field("path"), it.field("new")]);
        let wanted = terms(subject.split_once(' ').map_or(subject, |(_verb, rest)| rest));
        said.chain(written).flat_map(|text| terms(&clip(text, 1000))).any(|term| wanted.contains(&term))
    }

    /// It only planned, moved work along in git, looked on a program's behalf or was shown the index: nothing that a later session needs.
    pub fn is_errand(&self) -> bool {
        let is_git = |call: &Call| call.script.only_looks() || call.script.moves_refs() || call.script.ships();
        let acts = |call: &Call| call.script.moves_refs() || call.script.ships();
        let is_asked = self.prompts().any(|text| text.contains(['?', '？']) && prompt::substance(text) > 3);
        let only_git = self.calls().all(|it| it.action == "ran" && is_git(it)) && self.calls().any(acts) && !is_asked;
        let is_routine = self.turns.iter().all(|turn| turn.is_automatic);
        let is_idle =
            !self.changes_something() && (is_routine || self.has_plan() || self.prompts().any(prompt::is_pasted_index));
        is_idle || only_git && self.commit().is_none()
    }

    /// Its commit was made in another repository, and so says nothing of what changed in this one.
    pub fn committed_elsewhere(&self) -> bool {
        let up_to_commit = self.calls().rev().skip_while(|call| call.script.find(&["git commit"]).is_none());
        let folder = up_to_commit.filter_map(|call| call.script.find(&["cd"])).find_map(|cd| cd.arguments().first());
        // Paths within the project are relative.
        let (outside, inside): (Vec<&str>, Vec<&str>) =
            self.calls().filter_map(Call::edited_file).partition(|path| path.starts_with('/'));
        let is_outside = |folder: &str| outside.iter().any(|path| std::path::Path::new(path).starts_with(folder));
        !inside.is_empty() && folder.is_some_and(|folder| is_outside(folder))
    }

    pub fn changes_something(&self) -> bool {
        self.turns.iter().any(|turn| turn.changes_something || turn.commit.is_some())
    }

    /// A check that failed here and passed later.
    pub fn failure_that_went_away(&self) -> Option<&'a Call<'a>> {
        let checks: Vec<&Call> = self.calls().filter(|call| call.script.is_check).collect();
        checks.last().filter(|last| last.succeeded && !last.failed)?;
        checks.into_iter().find(|call| call.failed)
    }

    pub fn without_last_turn(&self) -> Self {
        Piece { turns: self.turns[..self.turns.len() - 1].to_vec(), ..*self }
    }

    fn last(&self) -> &'a Turn<'a> {
        self.turns[self.turns.len() - 1]
    }

    pub fn edited(&self, turn: &Turn) -> bool {
        turn.calls
            .iter()
            .filter_map(Call::edited_file)
            .any(|file| self.calls().any(|call| call.edited_file() == Some(file)))
    }

    /// A request to commit that names something may be about other work than this.
    fn is_shipped_by(&self, turn: &Turn) -> bool {
        let sweeps_up = turn.commit.is_some_and(|subject| Cues("initial commit|first commit").occur_in(subject));
        !sweeps_up
            && turn.only_ships()
            && (prompt::substance(turn.prompt) == 0 || turn.commit.is_none_or(|subject| self.is_about(subject)))
    }

    fn is_continued_by(&self, turn: &Turn) -> bool {
        let last = self.last();
        if self.commit().is_some() && turn.commit.is_some() {
            return self.commit() == turn.commit;
        }
        if prompt::changes_plan(turn.prompt) && !undoes(turn, self) {
            return false;
        }
        if turn.prompt.is_empty()
            || !turn.is_slash_command && prompt::only_agrees(turn.prompt)
            || self.is_shipped_by(turn)
        {
            return true;
        }
        if outcome::settles(turn, last) || self.commit().is_none() && undoes(turn, self) {
            return true;
        }
        let ran_checks = last.calls.iter().any(|call| call.script.is_check);
        let reworks = self.edited(turn) && (turn.is_slash_command || CORRECTING.occur_in(turn.prompt) && ran_checks);
        let answers_question = last.is_left_open()
            && !self.changes_something()
            && turn.changes_something
            && shares_words(last, turn.prompt);
        self.commit().is_none() && (reworks || answers_question)
    }

    /// Gives up the turns at its end that came to no answer: the next prompt steers those.
    fn take_unanswered(&mut self, next: &Turn) -> Vec<&'a Turn<'a>> {
        let is_adrift = |turn: &&&Turn| {
            turn.answer.is_empty()
                && turn.commit.is_none()
                && !turn.prompt.is_empty()
                && !(turn.remarks.is_empty() && turn.is_slash_command)
        };
        let count = self.turns.iter().rev().take_while(is_adrift).count();
        // Without Stop a finished turn has no answer either, so edits stay put unless the user cut them short.
        let was_cut_short =
            self.last().interrupted || !self.last().changes_something || !self.last().remarks.is_empty();
        if next.is_slash_command || !was_cut_short || prompt::changes_plan(next.prompt) {
            return Vec::new();
        }
        let start = self.turns.len() - count;
        let leads_up =
            count > 0 && self.turns[..start].iter().all(|turn| !turn.changes_something && turn.commit.is_none());
        self.turns.split_off(if leads_up { 0 } else { start })
    }
}

/// It asks for the work just done to be undone, and names no other.
pub fn undoes(turn: &Turn, piece: &Piece) -> bool {
    let acted = turn.calls.iter().any(|call| call.succeeded) && turn.commit.is_none();
    let is_about_it = || {
        let own: Vec<String> = piece.prompts().flat_map(terms).collect();
        Cues("that|it|this|それ|やっぱり|그거|刚才").occur_in(turn.prompt)
            || terms(turn.prompt).iter().any(|term| own.contains(term))
    };
    let is_plain_order =
        turn.prompt.chars().count() < 80 && !Cues("don't|do not|but|only|except|instead").occur_in(turn.prompt);
    acted && is_plain_order && UNDOING.occur_in(turn.prompt) && piece.changes_something() && is_about_it()
}

fn shares_words(turn: &Turn, prompt: &str) -> bool {
    let said: Vec<String> = turn.answer.iter().flat_map(|sentence| terms(&sentence.text)).collect();
    let asked = terms(&prompt::gist(prompt, 300));
    asked.iter().filter(|term| said.contains(term)).count() * 5 >= asked.len() * 2 && !prompt::changes_plan(prompt)
}

pub fn group<'a>(turns: &'a [Turn<'a>]) -> Vec<Piece<'a>> {
    let mut pieces: Vec<Piece> = Vec::new();
    for turn in turns {
        let only_delivers =
            !turn.changes_something && (turn.commit.is_some() || turn.pull_request.is_some()) && turn.only_ships();
        let recent = pieces.len().saturating_sub(LOOK_BACK)..pieces.len();
        let delivered = recent.rev().find(|&index| pieces[index].changes_something()).filter(|&index| {
            only_delivers
                && pieces[index].is_shipped_by(turn)
                && (turn.commit.is_none() || pieces[index].commit().is_none())
        });
        let continued = pieces.len().checked_sub(1).filter(|&index| pieces[index].is_continued_by(turn));
        if let Some(index) = delivered.or(continued) {
            pieces[index].turns.push(turn);
            continue;
        }
        let mut own = pieces.last_mut().map(|piece| piece.take_unanswered(turn)).unwrap_or_default();
        own.push(turn);
        pieces.pop_if(|piece| piece.turns.is_empty());
        pieces.push(Piece { turns: own, opens_session: pieces.iter().all(|piece| piece.sentences().next().is_none()) });
    }
    pieces
}
