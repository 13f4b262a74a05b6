//! Reading cases from the main table, and joining the other tables to them.

use foldhash::{HashMap, HashSet};

use super::{Input, Part};
use crate::cell::text;
use crate::features::{ColumnReader, Frame};
use crate::memory::{self, reserve};
use crate::notice::Notice;
use crate::table::Row;
use crate::wording::{counted, quoted};
use crate::{Error, Result};

pub struct Cases {
    pub input: Input,
    pub frame: Frame,
    /// Each case's first line in the main table.
    pub lines: Vec<u64>,
    ids: Vec<String>,
    /// In a long table: by [`join_key`], each case and how many rows it has had.
    seen: HashMap<String, (usize, u32)>,
}

impl Cases {
    pub fn new(input: Input, readers: Vec<ColumnReader>) -> Self {
        Self {
            input,
            frame: Frame::new(readers),
            lines: Vec::new(),
            ids: Vec::new(),
            seen: HashMap::default(),
        }
    }

    /// Whether a case is complete once its row has been read.
    pub fn can_stream(&self) -> bool {
        !self.input.is_long && self.input.parts.len() == 1
    }

    /// Reads up to `max_cases` cases, handing `visit` each row of the main table with its case.
    /// Unless the input [can stream](Self::can_stream), all of it must be read at once.
    pub fn read(
        &mut self,
        max_cases: usize,
        mut visit: impl FnMut(usize, &Row) -> Result<()>,
    ) -> Result<()> {
        let mut row = Row::default();
        while self.lines.len() < max_cases && self.input.parts[0].table.read(&mut row)? {
            (self.take_row(&row).and_then(|case| visit(case, &row)))
                .map_err(|error| error.at_line(row.line).in_file(self.input.main().name()))?;
        }
        (1..self.input.parts.len())
            .try_for_each(|part| self.join(part))
            .map_err(|error| error.in_file(self.input.main().name()))
    }

    fn take_row(&mut self, row: &Row) -> Result<usize> {
        let Part { id, repeats, .. } = &self.input.parts[0];
        let (mut case, mut nth) = (self.lines.len(), 1);
        reserve!(self.ids, usize::from(id.is_some()));
        match id {
            Some(id) if self.input.is_long => {
                let name = id.required_name(row)?;
                if let Some((known, n_rows)) = self.seen.get_mut(join_key(&name)) {
                    *n_rows = n_rows.saturating_add(1);
                    (case, nth) = (*known, *n_rows);
                } else {
                    reserve!(self.seen, 1);
                    self.seen.insert(join_key(&name).to_owned(), (case, nth));
                    self.ids.push(name.into_owned());
                }
            }
            Some(id) if self.can_stream() => self.ids.push(text::name(id.cell(row)).into_owned()),
            Some(id) => self.ids.push(id.required_name(row)?.into_owned()),
            None => {}
        }
        if case == self.lines.len() {
            self.frame.add_case()?;
            reserve!(self.lines, 1);
            self.lines.push(row.line);
        }
        self.frame.fill(case, 0, row, *repeats, nth)?;
        Ok(case)
    }

    fn join(&mut self, part: usize) -> Result<()> {
        let ids = &self.ids;
        let mut cases_of = HashMap::<&str, Vec<usize>>::default();
        reserve!(cases_of, ids.len());
        // Each id's list of cases, and its count of rows.
        memory::require(ids.len().saturating_mul(64))?;
        ids.iter()
            .enumerate()
            .for_each(|(case, id)| cases_of.entry(join_key(id)).or_default().push(case));

        let Part { table, id: Some(id), repeats, .. } = &mut self.input.parts[part] else {
            return Ok(());
        };
        let (mut n_seen, mut row) = (vec![0u32; ids.len()], Row::default());
        let mut unused = None;
        while table.read(&mut row)? {
            let name = text::name(id.cell(&row));
            if unused.is_none() && !cases_of.contains_key(join_key(&name)) {
                unused = Some(quoted(&name));
            }
            for &case in cases_of.get(join_key(&name)).into_iter().flatten() {
                n_seen[case] = n_seen[case].saturating_add(1);
                (self.frame.fill(case, part, &row, *repeats, n_seen[case]))
                    .map_err(|error| error.in_file(table.name()))?;
            }
        }
        let mut absent = (0..ids.len()).filter(|&case| n_seen[case] == 0);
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

    /// Moves out the ids, if the input has them, and forgets the cases' lines.
    pub fn take_ids(&mut self) -> Option<Vec<String>> {
        self.lines.clear();
        self.input.parts[0].id.is_some().then(|| std::mem::take(&mut self.ids))
    }

    /// A notice if two cases have one id, since they may well be one case.
    pub fn repeated_id(&self) -> Option<Notice> {
        let mut seen = HashSet::default();
        let case = self.ids.iter().position(|id| !id.is_empty() && !seen.insert(id))?;
        Some(Notice::RepeatedId { id: self.ids[case].clone(), line: self.lines[case] })
    }

    /// What there is to say about the tables as such.
    pub fn notices(&self) -> Vec<Notice> {
        let unseen = self.frame.readers.iter().filter_map(ColumnReader::unseen_notice);
        let of_tables = self.input.parts.iter().flat_map(|part| part.table.notices());
        of_tables.map(Notice::from).chain(unseen).collect()
    }
}

/// Ids match as text, except that `12.0` is `12`.
pub fn join_key(id: &str) -> &str {
    text::whole_number(id).unwrap_or(id)
}
