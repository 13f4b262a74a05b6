//! Finding the header among a table's first rows, and columns by name in it.

use foldhash::{HashMap, HashSet};
use wildmatch::WildMatch;

use super::row::Row;
use crate::cell::text;
use crate::conventions::Conventions;
use crate::error::{Error, Result};
use crate::options::Decimal;
use crate::wording::{Phrase, listed, phrase, quoted};

/// The most rows that may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

/// What a table is expected to be like.
#[derive(Clone)]
pub struct Hints {
    /// Names in the header.
    names: HashSet<String>,
    /// The training table's decimal mark, for a table too short to show its own.
    pub decimal: Option<Decimal>,
    /// Cells of the training table's header, if that had two rows, each with the one below it.
    pub header_pairs: Vec<[String; 2]>,
    /// Whether only the expected columns are read, and each row is forgotten once it is used.
    pub streams: bool,
    /// Whether reading goes on after a bad row.
    pub keeps_going: bool,
    /// Then the model's columns, which JSON has even if its first record lacks them.
    pub features: Vec<String>,
    /// And the id's column.
    pub id: Option<String>,
    /// Keys that any record of a stream may bring.
    pub optional: Vec<String>,
    /// The column of text for which a record's chat `messages` may stand.
    pub chat: Option<String>,
    /// If just certain columns are wanted: the vectors among them, each with its least length.
    pub vectors: Option<Vec<(String, usize)>>,
}

impl Hints {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            names: names.into_iter().map(text::fold).collect(),
            decimal: None,
            header_pairs: Vec::new(),
            streams: false,
            keeps_going: false,
            features: Vec::new(),
            id: None,
            optional: Vec::new(),
            chat: None,
            vectors: None,
        }
    }

    /// Expects what a model's training table was like.
    pub fn follow(&mut self, conventions: &Conventions) {
        self.decimal = conventions.decimal;
        self.header_pairs.clone_from(&conventions.header_pairs);
    }

    pub(super) fn expects(&self, name: &str) -> bool {
        let name = text::fold(name);
        self.names.contains(&name)
            || self.vectors.iter().flatten().any(|it| text::fold(&it.0) == name)
    }

    pub(super) fn count_in(&self, row: &Row) -> usize {
        let names = row.cells().map(|cell| text::fold(text::unescape_formula(cell)));
        names.filter(|name| self.names.contains(name)).collect::<HashSet<_>>().len()
    }
}

/// The header is the row with the most expected names, or else the first that is as full as the
/// rows of data. A title, a note or a row of group names is much emptier.
pub(super) fn locate(rows: &[Row], hints: &Hints) -> Option<usize> {
    let filled: Vec<usize> = rows.iter().map(Row::n_filled).collect();
    let mut sorted: Vec<usize> = filled.iter().copied().filter(|&count| count > 0).collect();
    sorted.sort_unstable();
    let median = *sorted.get(sorted.len() / 2)?;
    let candidates = (0..rows.len()).filter(|&at| filled[at] > 0).take(MAX_TITLE_ROWS + 1);
    let fullest = candidates.clone().map(|at| filled[at]).max()?;

    let named = (candidates.clone().filter(|&at| filled[at] >= median.min(2)))
        .map(|at| (at, hints.count_in(&rows[at])))
        .filter(|&(_, count)| count > 0)
        .min_by_key(|&(at, count)| std::cmp::Reverse((count, 2 * filled[at] > fullest)));
    // pandas and R leave the first column unnamed.
    let n_names = |at: usize| filled[at] + usize::from(rows[at].cell(0).is_empty());
    let is_full = |&at: &usize| n_names(at) >= median && 2 * n_names(at) > fullest;
    // A row with numbers is data: the header above it has unnamed columns, or the rows are ragged.
    let has_number = |at: usize| rows[at].cells().any(|cell| cell.parse::<f64>().is_ok());
    let full = candidates.clone().find(is_full).map(|at| {
        let above = candidates.clone().take_while(|&other| other < at).last();
        let is_header = |&above: &usize| 2 * filled[above] > filled[at] && !has_number(above);
        above.filter(|above| has_number(at) && is_header(above)).unwrap_or(at)
    });
    named.map(|(at, _)| at).or(full).or(candidates.clone().next())
}

/// The columns' names.
#[derive(Clone)]
pub struct Header {
    pub line: u64,
    names: Vec<String>,
    is_named: Vec<bool>,
    by_folded_name: HashMap<String, Vec<usize>>,
    /// What each row says of each column, if the header has two.
    aliases: Vec<[String; 2]>,
}

impl Header {
    pub(super) fn new(row: &Row, aliases: Vec<[String; 2]>) -> Self {
        let name = |(index, cell): (usize, &str)| match cell {
            "" => format!("column {}", index + 1),
            _ => text::name(cell).into_owned(),
        };
        let names: Vec<String> = row.cells().enumerate().map(name).collect();
        let mut by_folded_name = HashMap::<String, Vec<usize>>::default();
        for (index, name) in names.iter().enumerate() {
            by_folded_name.entry(text::fold(name)).or_default().push(index);
        }
        let is_named = row.cells().map(|cell| !cell.is_empty()).collect();
        Self { line: row.line, names, is_named, by_folded_name, aliases }
    }

    /// The same, with one more column.
    pub(super) fn with(&self, name: &str) -> Self {
        let mut wider = self.clone();
        wider.by_folded_name.insert(text::fold(name), vec![self.names.len()]);
        wider.names.push(name.to_owned());
        wider.is_named.push(true);
        wider
    }

    /// Every column's name; `column 3` for one that has none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn is_named(&self, index: usize) -> bool {
        self.is_named[index]
    }

    /// Whether the row is the header again, as where files were joined end to end.
    pub(super) fn is_repeated_by(&self, row: &Row) -> bool {
        let is_same = |(index, name): (usize, &String)| match self.is_named[index] {
            true => row.cell(index) == name,
            false => row.cell(index).is_empty(),
        };
        // Ranks under the names 1, 2 and 3 are data, and so is a lone cell.
        self.names.len() > 1
            && self.names.iter().enumerate().all(is_same)
            && row.cells().any(|cell| !cell.is_empty() && cell.parse::<f64>().is_err())
    }

    /// The column with this name, or else the only one that differs just in case or spacing.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let Some(alike) = self.by_folded_name.get(&text::fold(name)) else {
            return Ok(<[usize; 1]>::try_from(self.with_alias(name)).ok().map(|[index]| index));
        };
        let exact: Vec<usize> =
            alike.iter().copied().filter(|&at| self.names[at] == name).collect();
        match if exact.is_empty() { &alike[..] } else { &exact[..] } {
            &[index] => Ok(Some(index)),
            several => {
                let (first, second) = (several[0] + 1, several[1] + 1);
                let name = quoted(name);
                let cause = format!("columns {first} and {second} are both named {name}");
                Err(Error::new(cause + "; rename one").at_line(self.line))
            }
        }
    }

    fn with_alias(&self, name: &str) -> Vec<usize> {
        let name = text::fold(name);
        let is_alias = |alias: &String| !alias.is_empty() && text::fold(alias) == name;
        (0..self.aliases.len()).filter(|&at| self.aliases[at].iter().any(is_alias)).collect()
    }

    /// The columns that a name or a pattern stands for, in the table's order.
    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>> {
        if let Some(index) = self.find(pattern)? {
            return Ok(vec![index]);
        }
        let select = |glob: WildMatch| -> Vec<usize> {
            let all = 0..self.names.len();
            let names =
                |at: usize| self.aliases.get(at).into_iter().flatten().chain([&self.names[at]]);
            all.filter(|&index| self.is_named[index] && names(index).any(|name| glob.matches(name)))
                .collect()
        };
        let spanned = self.with_alias(pattern);
        if !spanned.is_empty() || !pattern.contains(['*', '?']) {
            return Ok(spanned);
        }
        let exact = select(WildMatch::new(pattern));
        Ok(if exact.is_empty() { select(WildMatch::new_case_insensitive(pattern)) } else { exact })
    }

    /// The error for a column that is not there; `purpose` is such as "for --id".
    pub fn lacks(&self, name: &str, purpose: impl Into<Phrase>) -> Error {
        let (name, found) = (quoted(name), listed(&self.names));
        Error::new(phrase![
            format!("there is no column {name} "),
            purpose.into(),
            format!(" (found: {found})")
        ])
        .at_line(self.line)
    }
}
