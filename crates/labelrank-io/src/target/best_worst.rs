//! The labels that a case saw, with its best and its worst.

use labelrank::{Labels, Unranked};

use super::text::text_of;
use super::{Outcome, Target};
use crate::cell::outcome::words;
use crate::cell::text;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::options::{Answers, ReadOptions};
use crate::ranking::{RankingRows, Vocabulary};
use crate::summary::Role;
use crate::table::{Field, Row};
use crate::wording::{Phrase, Tally, listed, phrase, quoted};

pub struct BestWorst {
    options: Vec<Field>,
    /// The best and the worst.
    answers: [Option<Field>; 2],
    rows: RankingRows,
    /// Whether an answer was only a slot, and whether one was a name that is also another slot.
    has_slots: bool,
    has_ambiguous_names: bool,
    /// Whether an answer was no slot.
    has_plain_names: bool,
    kind: Option<Answers>,
    /// The rows whose best is their worst, if such are to be skipped.
    contradictions: Option<Tally>,
}

const EITHER: &str = "; say which with `answers=names` or `answers=slots`";
/// Words in the names of columns with such answers.
const ENDS: [&str; 6] = ["best", "worst", "pos", "neg", "most", "least"];

/// Answers that mean a tie, without their spaces and marks.
const TIES: [&str; 9] =
    ["tie", "tied", "draw", "equal", "both", "bothbad", "bothgood", "tiebothbad", "tiebothgood"];

/// What a trial's answers look like. It asks the same of other traits, which no new case has.
pub struct AnswerForm {
    n_slots: usize,
    has_slots: bool,
    /// The words in the names of the answers' columns.
    words: Vec<String>,
}

impl AnswerForm {
    /// Whether a column holds other answers, by its name and its distinct cells with their counts.
    pub fn fits(&self, labels: &Labels, name: &str, cells: &[(String, usize)]) -> bool {
        let mostly = |fits: &dyn Fn(&str) -> bool| {
            let count = |wanted| {
                cells.iter().filter(|it| fits(&it.0) == wanted).map(|it| it.1).sum::<usize>()
            };
            count(true) > count(false)
        };
        let is_slot = |cell: &str| slot_named(plain(cell)).is_some_and(|slot| slot < self.n_slots);
        let is_other_letter = |it: &(String, usize)| it.0.len() == 1 && !is_slot(&it.0);
        let is_akin = words(name)
            .iter()
            .any(|word| ENDS.contains(&word.as_str()) || self.words.contains(word));
        match is_akin {
            true => {
                mostly(&|cell| is_slot(cell) || labels.names().iter().any(|label| label == cell))
            }
            false => {
                self.has_slots
                    && !cells.iter().any(is_other_letter)
                    && mostly(&|cell| is_slot(cell) && cell.contains(char::is_alphabetic))
            }
        }
    }
}

/// `3.0` is `3`, since a column with a missing cell is often written so.
fn plain(cell: &str) -> &str {
    let name = text::unescape_formula(cell);
    text::whole_number(name).unwrap_or(name)
}

/// Whether an answer such as `tie (bothbad)` says that all of the `shown` are equal.
fn means_tie(answer: &str, shown: &[Option<&str>]) -> bool {
    let is_tie = |answer: &str| {
        TIES.contains(&text::fold(answer).replace(|c: char| !c.is_alphanumeric(), "").as_str())
    };
    !shown.contains(&Some(answer))
        && is_tie(answer)
        && !shown.iter().flatten().any(|name| text::fold(name) == text::fold(answer))
}

/// The place that `A` or `1` stands for.
fn slot_named(name: &str) -> Option<usize> {
    match *name.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => {
            Some(usize::from(letter.to_ascii_lowercase() - b'a'))
        }
        _ => name.parse::<usize>().ok()?.checked_sub(1),
    }
}

/// Columns such as `item_b` and `item_a` are the slots that their names end in.
fn sort_by_slot(options: &mut [Field]) {
    let slot = |field: &Field| {
        let name = field.name.trim_end_matches([']', ')']);
        let number = &name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        slot_named(if number.is_empty() { name.get(name.len().checked_sub(1)?..)? } else { number })
    };
    if (0..options.len()).all(|at| options.iter().any(|field| slot(field) == Some(at))) {
        options.sort_by_key(slot);
    }
}

impl BestWorst {
    pub fn new(
        mut options: Vec<Field>,
        answers: [Option<Field>; 2],
        vocabulary: Vocabulary,
        reading: &ReadOptions,
    ) -> Self {
        sort_by_slot(&mut options);
        let rows = RankingRows::new(vocabulary);
        Self {
            options,
            answers,
            rows,
            has_slots: false,
            has_ambiguous_names: false,
            has_plain_names: false,
            kind: reading.answers,
            contradictions: reading.skip_contradictions.then(Tally::default),
        }
    }

    fn cell<'a>(&self, field: &Field, row: &'a Row) -> Result<Option<&'a str>> {
        let (cell, is_missing) = text_of(field, row, &self.rows)?;
        Ok((!is_missing || self.rows.is_declared(cell)).then(|| plain(cell)))
    }

    /// Passes over a row that contradicts itself, if such are to be skipped.
    fn skip(&mut self, field: &Field, row: &Row, cause: Phrase) -> Result<()> {
        let Some(skipped) = &mut self.contradictions else {
            let cause =
                phrase![cause, "; correct it, or pass over such rows with `skip_contradictions`"];
            return Err(field.place(row, Error::new(cause)));
        };
        skipped.add(row.line);
        self.rows.end_row(row.line)
    }

    /// An arena's log names the winner by its column, as `model_a` or `left`.
    fn column_named(&self, answer: &str) -> Option<usize> {
        let letters = |name: &str| words(name).concat();
        let answer =
            Some(letters(answer)).filter(|it| it.len() > 1 && it.contains(char::is_alphabetic))?;
        self.options.iter().position(|field| letters(&field.name) == answer)
    }

    /// The slot that an answer means.
    fn slot(&mut self, answer: &str, shown: &[Option<&str>]) -> Result<usize> {
        let place_of =
            |is_same: &dyn Fn(&str) -> bool| shown.iter().position(|it| it.is_some_and(is_same));
        let by_name = place_of(&|it| it == answer)
            .or_else(|| place_of(&|it| text::fold(it) == text::fold(answer)));
        let by_slot = (self.column_named(answer).or_else(|| slot_named(answer)))
            .filter(|&slot| shown.get(slot).is_some_and(Option::is_some));
        let by_name = by_name.filter(|_| self.kind != Some(Answers::Slots));
        let by_slot = by_slot.filter(|_| self.kind != Some(Answers::Names));
        self.has_slots |= by_name.is_none();
        self.has_plain_names |= by_slot.is_none();
        self.has_ambiguous_names |= by_name.zip(by_slot).is_some_and(|(name, slot)| name != slot);
        match by_name.or(by_slot) {
            Some(_) if self.has_slots && self.has_ambiguous_names => Err(Error::new(phrase![
                "the answers read as slots in some rows and as names in others",
                EITHER
            ])),
            Some(slot) => Ok(slot),
            None => {
                let known = listed(shown.iter().flatten());
                let cause = format!(
                    "{} is neither one of the row's options ({known}) nor the slot of one",
                    quoted(answer)
                );
                Err(Error::new(cause)
                    .with_remedy(phrase!["; if it means no answer, name it in `na`"]))
            }
        }
    }
}

impl Target for BestWorst {
    fn columns(&self) -> Vec<(usize, Role)> {
        let fields = self.options.iter().chain(self.answers.iter().flatten());
        fields.map(|field| (field.index, Role::Target)).collect()
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        let mut shown = Vec::new();
        for at in 0..self.options.len() {
            let field = &self.options[at];
            let cell = self.cell(field, row)?;
            if let Some(name) = cell.filter(|_| shown.contains(&cell)) {
                let cause = phrase![quoted(name), " is among the row's options twice"];
                return self.skip(&field.clone(), row, cause);
            }
            shown.push(cell);
        }
        let mut ends = [None; 2];
        for (end, field) in self.answers.clone().iter().enumerate() {
            let Some(field) = field else { continue };
            let Some(answer) = self.cell(field, row)? else { continue };
            // Beside a worst, a tie would not say which labels it is between.
            if self.answers.iter().any(Option::is_none) && means_tie(answer, &shown) {
                let all = Vec::from_iter(shown.into_iter().flatten());
                self.rows.push_tie(&all).map_err(|error| error.at_line(row.line))?;
                return self.rows.end_row(row.line);
            }
            let name = shown[self.slot(answer, &shown).map_err(|error| field.place(row, error))?];
            if name == ends[0] {
                return self.skip(
                    field,
                    row,
                    phrase![quoted(answer), " is both the best and the worst"],
                );
            }
            ends[end] = name;
        }
        let mut middle =
            Vec::from_iter(shown.into_iter().filter(|it| it.is_some() && !ends.contains(it)));
        middle.resize(middle.len().max(1), None);
        for other in middle.into_iter().filter(|_| ends != [None; 2]) {
            let chain = Vec::from_iter([ends[0], other, ends[1]].into_iter().flatten());
            self.rows.push_chain(&chain).map_err(|error| error.at_line(row.line))?;
        }
        self.rows.end_row(row.line)
    }

    fn finish(self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        if self.has_ambiguous_names && !self.has_plain_names {
            return Err(Error::new(phrase![
                "every answer could be the name of an option or its slot",
                EITHER
            ]));
        }
        let mut outcome = Outcome::from(self.rows.finish(Unranked::Unknown)?);
        outcome
            .notices
            .extend(self.contradictions.and_then(Tally::any).map(Notice::Contradictions));
        let words = self.answers.iter().flatten().flat_map(|field| words(&field.name)).collect();
        outcome.answers =
            Some(AnswerForm { n_slots: self.options.len(), has_slots: self.has_slots, words });
        Ok(outcome)
    }
}
