//! JSON Lines, and a JSON array of records.
//!
//! Any record may bring a new key, so the records are read twice: first for the keys, then for the
//! cells. What a pipe gives in the first pass is kept in a temporary file.

mod record;
mod split;

use std::collections::VecDeque;
use std::io::{BufReader, BufWriter, Seek, Write};

use foldhash::HashSet;
use indexmap::IndexMap;

use self::split::Splitter;
use super::decoding::Text;
use super::row::{Row, RowSource};
use super::source::Source;
use super::stream::GRACE;
use super::vectors::place_of;
use super::{Hints, SAMPLE_ROWS, Value};
use crate::cell::text;
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::memory::Meter;
use crate::wording::{listed, quoted};

/// The key of a chat, in the requests of language models.
const MESSAGES: &str = "messages";

/// Whether the text starts as JSON does, and not as a header such as `[id],x` does.
pub fn is_json(start: &[u8]) -> bool {
    let mut marks = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b']' | b'"'))
    )
}

/// Opens a text that `again` gives once more from its start.
pub fn open(text: Text, hints: &Hints, again: impl FnOnce() -> Result<Text>) -> Result<Source> {
    let (mut splitter, mut keys) = (Splitter::new(text), Keys::default());
    while let Some((place, record)) = splitter.next()? {
        keys.add(record, place).map_err(|error| error.at_line(place.line))?;
    }
    keys.into_source(Splitter::new(again()?), VecDeque::new(), hints, false)
}

/// Opens a text that can be read only once.
pub fn open_pipe(text: Text, hints: &Hints) -> Result<Source> {
    let (mut splitter, mut keys) = (Splitter::new(text), Keys::default());
    if hints.streams {
        let (mut ahead, mut meter) = (VecDeque::new(), Meter::default());
        let (mut bytes, mut has_fault) = (0, false);
        splitter.is_by_lines = hints.keeps_going;
        while ahead.len() < if hints.keeps_going { 1 } else { SAMPLE_ROWS }
            && bytes < limits::MAX_ROW_BYTES
            && (ahead.is_empty() || !splitter.is_idle(GRACE)?)
            && let Some((place, record)) = splitter.next()?
        {
            // If reading keeps going, the fault comes up again with its row.
            keys.add(record, place).or_else(|error| {
                has_fault = true;
                if hints.keeps_going { Ok(()) } else { Err(error.at_line(place.line)) }
            })?;
            meter.count(1, record.len())?;
            bytes += record.len();
            ahead.push_back((place, record.to_owned()));
        }
        // After a bad first record, nothing tells whether the others will have an id.
        let may_lack_id = keys.names.is_empty() || has_fault;
        let id = hints.id.iter().filter(|_| may_lack_id);
        let given = HashSet::from_iter(keys.names.keys().map(|key| text::fold(key)));
        let is_absent = |name: &&str| !given.contains(&text::fold(name));
        let features = hints.features.iter().map(String::as_str).filter(is_absent);
        let features = features.map(|name| place_of(name).map_or(name, |it| it.0));
        let others = id
            .chain(&hints.optional)
            .map(String::as_str)
            .chain(hints.chat.as_ref().map(|_| MESSAGES));
        keys.names
            .extend(features.chain(others).filter(is_absent).map(|name| (name.to_owned(), true)));
        let is_served = hints.keeps_going;
        return Ok(Source { is_served, ..keys.into_source(splitter, ahead, hints, true)? });
    }
    let mut copy = BufWriter::new(tempfile::tempfile()?);
    let mut line = 1;
    while let Some((place, record)) = splitter.next()? {
        keys.add(record, place).map_err(|error| error.at_line(place.line))?;
        // Each record stays on its line, which messages name.
        (line..place.line).try_for_each(|_| copy.write_all(b"\n"))?;
        copy.write_all(record.as_bytes())?;
        line = place.line + record.matches('\n').count() as u64;
    }
    let mut file = copy.into_inner().map_err(|error| error.into_error())?;
    file.rewind()?;
    let text = Text::of(BufReader::new(file));
    keys.into_source(Splitter::new(text), VecDeque::new(), hints, false)
}

/// Where a record starts.
#[derive(Clone, Copy)]
struct Place {
    line: u64,
    /// Its number from 1, if an earlier record starts on the same line.
    number: Option<u64>,
}

/// The keys in the order that they first occur, and whether each is ever more than null.
#[derive(Default)]
struct Keys {
    names: IndexMap<String, bool, foldhash::fast::RandomState>,
    /// Those that ever hold a list of numbers.
    lists: HashSet<String>,
    shares_lines: bool,
    meter: Meter,
}

impl Keys {
    fn add(&mut self, record: &str, place: Place) -> Result<()> {
        self.shares_lines |= place.number.is_some();
        record::read(record, place, |key, value| {
            let is_filled = value != Value::Missing;
            if matches!(value, Value::Numbers(_)) && !self.lists.contains(key) {
                self.lists.insert(key.to_owned());
            }
            match self.names.get_mut(key) {
                Some(was_filled) => *was_filled |= is_filled,
                None => {
                    self.meter.count(2, key.len())?;
                    self.names.insert(key.to_owned(), is_filled);
                }
            }
            Ok(limits::check("columns", self.names.len(), limits::MAX_COLUMNS)?)
        })
    }

    fn into_source(
        self,
        splitter: Splitter,
        ahead: VecDeque<(Place, String)>,
        hints: &Hints,
        is_stream: bool,
    ) -> Result<Source> {
        // A null in place of an object is no column of its own.
        let parents =
            self.names.keys().flat_map(|key| key.match_indices('.').map(|(at, _)| &key[..at]));
        let parents: HashSet<&str> = parents.collect();
        let keys =
            self.names.iter().filter(|&(key, &is_filled)| is_filled || !parents.contains(&**key));
        let mut cells: Cells = keys.map(|(key, _)| (key.clone(), None)).collect();
        let chat = hints.chat.as_ref().zip(cells.get_index_of(MESSAGES)).map(|(name, messages)| {
            let known = cells.keys().position(|key| text::fold(key) == text::fold(name));
            [messages, known.unwrap_or_else(|| cells.insert_full(name.clone(), None).0)]
        });
        if cells.is_empty() {
            refuse!("the file is JSON, but has no record with a key");
        }
        let mut names = Row::default();
        cells.keys().for_each(|key| names.push(key));
        let counts_rows = self.shares_lines;
        let lists = cells
            .keys()
            .enumerate()
            .filter(|it| self.lists.contains(it.1))
            .map(|it| it.0)
            .collect();
        let rows = Json {
            splitter,
            ahead,
            cells,
            chat,
            hints: is_stream.then(|| hints.clone()),
            counts_rows,
            n_read: 0,
        };
        Ok(Source { counts_rows, lists, ..Source::records(rows, names, Vec::new()) })
    }
}

/// Each column's cell in the record that is being read.
type Cells = IndexMap<String, Option<Value>, foldhash::fast::RandomState>;

/// In a stream, a wanted key may differ from the first record's in case or spacing.
fn cell_of<'a>(
    cells: &'a mut Cells,
    key: &str,
    stream: Option<&Hints>,
) -> Option<&'a mut Option<Value>> {
    let alike = || {
        stream.filter(|hints| hints.expects(key))?;
        cells.keys().position(|known| text::fold(known) == text::fold(key))
    };
    cells.get_index_of(key).or_else(alike).map(|at| &mut cells[at])
}

struct Json {
    splitter: Splitter,
    ahead: VecDeque<(Place, String)>,
    cells: Cells,
    /// The places of the messages, and of the text that they stand for.
    chat: Option<[usize; 2]>,
    /// What is wanted of a stream, whose keys are those of its first records.
    hints: Option<Hints>,
    counts_rows: bool,
    n_read: u64,
}

impl RowSource for Json {
    fn is_idle(&mut self, limit: std::time::Duration) -> Result<bool> {
        Ok(self.ahead.is_empty() && self.splitter.is_idle(limit)?)
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let held = self.ahead.pop_front();
        let (place, record) = match &held {
            Some((place, record)) => (*place, record.as_str()),
            None => match self.splitter.next()? {
                Some(next) => next,
                None => return Ok(false),
            },
        };
        self.n_read += 1;
        row.start(if self.counts_rows { self.n_read } else { place.line });
        let is_wanted = |key: &str| self.hints.as_ref().is_none_or(|hints| hints.expects(key));
        let read = record::read(record, place, |key, value| {
            match cell_of(&mut self.cells, key, self.hints.as_ref()) {
                Some(Some(_)) => Err(Error::new("the record has this key twice").in_column(key)),
                Some(cell) => {
                    *cell = Some(value);
                    Ok(())
                }
                None if value != Value::Missing && is_wanted(key) => refuse!(
                    "the key {} is not in the first records; give it there too, as null, or give a \
                 file in place of a pipe",
                    quoted(key)
                ),
                None => Ok(()),
            }
        });
        if let Some([messages, text]) =
            self.chat.filter(|it| self.cells[it[1]].as_ref().is_none_or(|it| *it == Value::Missing))
        {
            self.cells[text] = self.cells[messages].clone().or(self.cells[text].take());
        }
        let features = self.hints.as_ref().map_or(&[][..], |hints| &hints.features);
        let is_foreign = !features.is_empty()
            && !self.cells.iter().any(|(key, cell)| cell.is_some() && is_wanted(key));
        self.cells.values_mut().for_each(|cell| cell.take().unwrap_or_default().add_to(row));
        read.map_err(|error| error.at_line(row.line))?;
        match is_foreign {
            true => {
                Err(Error::new(format!("the record has none of the keys {}", listed(features)))
                    .at_line(row.line))
            }
            false => Ok(true),
        }
    }
}
