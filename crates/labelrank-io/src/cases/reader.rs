//! Reading cases from the main table, and joining the other tables to them.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::weights::RowWeights;
use super::{Id, Input, Part, join_key};
use crate::cell::text;
use crate::error::{Error, Result};
use crate::features::{ColumnReader, Frame, Spellings};
use crate::memory::{self, reserve};
use crate::notice::Notice;
use crate::table::Row;
use crate::wording::{Tally, counted, quoted};

pub struct Cases {
    pub input: Input,
    pub frame: Frame,
    /// Each case's first line in the main table.
    pub lines: Vec<u64>,
    pub(super) weights: RowWeights,
    ids: Vec<String>,
    /// In a long table: by [`join_key`], each case.
    seen: HashMap<String, usize>,
    spellings: Spellings,
    /// The rows without an id, if such are to be skipped.
    skipped: Option<Tally>,
}

impl Cases {
    pub fn new(input: Input, readers: Vec<ColumnReader>) -> Self {
        Self {
            input,
            frame: Frame::new(readers),
            lines: Vec::new(),
            weights: RowWeights::default(),
            ids: Vec::new(),
            seen: HashMap::default(),
            spellings: Spellings::default(),
            skipped: None,
        }
    }

    /// Sets whether rows of the main table that have no id are skipped.
    pub fn skipping_missing_ids(self, skips: bool) -> Self {
        Self { skipped: skips.then(Tally::default), ..self }
    }

    pub fn has_skipped(&self) -> bool {
        self.skipped.is_some_and(|rows| rows.count > 0)
    }

    /// Whether a case is complete once its row has been read.
    pub fn can_stream(&self) -> bool {
        !self.input.is_long && self.input.parts.len() == 1
    }

    /// Reads up to `max_cases` cases, handing `visit` each row of the main table with its case.
    /// Unless the input [can stream](Self::can_stream), all of it must be read at once. Short of
    /// that, it ends early where a pipe has no more rows yet.
    pub fn read(
        &mut self,
        max_cases: usize,
        mut visit: impl FnMut(usize, &Row) -> Result<()>,
    ) -> Result<()> {
        let mut row = Row::default();
        while self.lines.len() < max_cases
            && !(max_cases < usize::MAX
                && !self.lines.is_empty()
                && self.input.parts[0].table.is_idle()?)
            && self.input.parts[0].table.read(&mut row)?
        {
            if let (Some(skipped), Some(id)) = (&mut self.skipped, &self.input.parts[0].id)
                && id.is_missing(&row)
            {
                skipped.add(row.line);
                continue;
            }
            (self.take_row(&row).and_then(|case| visit(case, &row)))
                .map_err(|error| error.at_line(row.line).in_file(self.input.main().name()))?;
        }
        (1..self.input.parts.len())
            .try_for_each(|part| self.join(part))
            .map_err(|error| error.in_file(self.input.main().name()))
    }

    fn take_row(&mut self, row: &Row) -> Result<usize> {
        let Part { id, repeats, .. } = &self.input.parts[0];
        let mut case = self.lines.len();
        reserve!(self.ids, usize::from(id.is_some()));
        match id {
            Some(id) if self.input.is_long => {
                let name = self.spellings.first(id.required(row)?);
                let by = self.input.by.as_ref().map(|field| text::name(field.cell(row)));
                let key = || match &by {
                    Some(by) => {
                        format!("{}\0{}", join_key(&name, id.is_list()), join_key(by, false)).into()
                    }
                    None => join_key(&name, id.is_list()),
                };
                // The rows of a case usually stand together.
                if by.is_none() && self.ids.last().is_some_and(|last| *last == name) {
                    case -= 1;
                } else if let Some(&known) = self.seen.get(key().as_ref()) {
                    case = known;
                } else {
                    reserve!(self.seen, 1);
                    self.seen.insert(key().into_owned(), case);
                    self.ids.push(name.into_owned());
                }
            }
            Some(id) if self.can_stream() => self.ids.push(id.text(row).into_owned()),
            Some(id) => self.ids.push(id.required(row)?.into_owned()),
            None if self.input.is_long => case = 0,
            None => {}
        }
        if case == self.lines.len() {
            self.frame.add_case()?;
            reserve!(self.lines, 1);
            self.lines.push(row.line);
            self.weights.multiply(case, row.weight)?;
        } else {
            self.weights.confirm(case, row.weight, row.line);
        }
        self.frame.fill(case, 0, row, *repeats)?;
        Ok(case)
    }

    fn join(&mut self, part: usize) -> Result<()> {
        let ids = &self.ids;
        let is_list = self.input.parts.iter().any(|part| part.id.as_ref().is_some_and(Id::is_list));
        let mut cases_of = HashMap::<Cow<str>, Vec<usize>>::default();
        reserve!(cases_of, ids.len());
        // Each id's list of cases.
        memory::require(ids.len().saturating_mul(64))?;
        ids.iter()
            .enumerate()
            .for_each(|(case, id)| cases_of.entry(join_key(id, is_list)).or_default().push(case));

        let Part { table, id: Some(id), repeats, .. } = &mut self.input.parts[part] else {
            return Ok(());
        };
        let (mut is_seen, mut row) = (vec![false; ids.len()], Row::default());
        let mut unused = None;
        while table.read(&mut row)? {
            let name = id.text(&row);
            let Some(cases) = cases_of.get(join_key(&name, is_list).as_ref()) else {
                unused.get_or_insert_with(|| quoted(&name));
                continue;
            };
            for &case in cases {
                if !std::mem::replace(&mut is_seen[case], true) {
                    self.weights.multiply(case, row.weight)?;
                }
                (self.frame.fill(case, part, &row, *repeats))
                    .map_err(|error| error.in_file(table.name()))?;
            }
        }
        let mut absent = (0..ids.len()).filter(|&case| !is_seen[case]);
        let Some(case) = absent.next() else { return Ok(()) };
        let mut cause = format!("{} has no row for the id {}", table.name(), quoted(&ids[case]));
        if let others @ 1.. = absent.count() {
            cause += &format!(", nor for {}", counted(others, "other"));
        }
        if let Some(unused) = unused {
            cause += &format!("; ids must match as text, and it has others, such as {unused}");
        }
        let column = id.name.clone();
        Err(self.at_case(case, Error::new(cause).in_column(&column)))
    }

    /// Checks that there is memory for the sets and copies that reviewing the columns takes.
    pub fn require_working_memory(&self) -> Result<()> {
        let n_levels: usize = self.frame.readers.iter().map(ColumnReader::n_levels).sum();
        let sizes = [(self.lines.len(), 16), (self.ids.len(), 32), (n_levels, 192)];
        let bytes = sizes.map(|(count, bytes)| count.saturating_mul(bytes));
        memory::require(bytes.into_iter().fold(0, usize::saturating_add))
    }

    /// Puts an error at the first line of a case.
    pub fn at_case(&self, case: usize, error: Error) -> Error {
        error.at_line(self.lines[case]).in_file(self.input.main().name())
    }

    /// Moves out the ids, if the input has them, and forgets the cases' lines and weights.
    pub fn take_ids(&mut self) -> Option<Vec<String>> {
        self.lines.clear();
        self.weights = RowWeights::default();
        self.input.parts[0].id.is_some().then(|| std::mem::take(&mut self.ids))
    }

    /// For each case, how many draws of labels it stands for, given its count. The cases of one id,
    /// such as a farm's traits, share one.
    pub fn draws<'a>(&self, counts: Option<&'a [f64]>) -> Option<Cow<'a, [f64]>> {
        if self.input.by.is_none() {
            return counts.map(Cow::Borrowed);
        }
        let mut sizes = HashMap::<_, f64>::default();
        self.ids.iter().for_each(|id| *sizes.entry(id).or_default() += 1.0);
        Some(
            self.ids
                .iter()
                .enumerate()
                .map(|(case, id)| counts.map_or(1.0, |it| it[case]) / sizes[id])
                .collect(),
        )
    }

    /// Each case's id; none if the input has no ids.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// Whether two cases have one id.
    pub fn ids_repeat(&self) -> bool {
        let mut seen = HashSet::default();
        !self.input.is_long && self.ids.iter().any(|id| !id.is_empty() && !seen.insert(id))
    }

    /// What there is to say about the tables as such.
    pub fn notices(&self) -> Vec<Notice> {
        let parts = &self.input.parts;
        let in_part = |part: usize| {
            move |notice: Notice| notice.counting_rows(parts[part].table.counts_rows())
        };
        let of_tables = parts.iter().flat_map(|part| part.table.notices());
        let skipped = self.skipped.and_then(Tally::any).map(Notice::SkippedWithoutId);
        let readers = self.frame.readers.iter();
        let of_columns = readers.flat_map(|reader| reader.notices().map(in_part(reader.part)));
        of_tables.chain(skipped.map(in_part(0))).chain(of_columns).collect()
    }
}
