//! The first rows of a table, column by column.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use crate::cases::Schema;
use crate::error::Result;
use crate::options::ReadOptions;
use crate::table::{Row, Table};

const MAX_ROWS: usize = 20_000;
const MAX_CELLS: usize = 2_000_000;
/// Free text has at least so many words in a cell, on average.
const PROSE_WORDS: usize = 6;

#[derive(Default)]
pub(super) struct Column {
    pub name: String,
    /// For each row, the place of its cell among the `levels`.
    pub codes: Vec<usize>,
    pub levels: Vec<String>,
    /// For each level: NaN if it is missing, and `None` if it is text.
    numbers: Vec<Option<f64>>,
}

pub(super) struct Sample {
    pub columns: Vec<Column>,
    pub n_rows: usize,
}

impl Sample {
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let mut table = Table::open(path, options, &Schema::Inferred.hints(options))?;
        let mut ignored = HashSet::default();
        for pattern in &options.ignore {
            ignored.extend(table.matching(pattern)?);
        }
        let kept = (0..table.header.names().len()).filter(|at| !ignored.contains(at));
        let fields = Vec::from_iter(kept.map(|at| table.field(at)));
        let mut columns = Vec::from_iter(
            fields.iter().map(|it| Column { name: it.name.clone(), ..Column::default() }),
        );
        let mut places = vec![HashMap::<String, usize>::default(); fields.len()];
        let (mut row, mut n_rows) = (Row::default(), 0);
        while n_rows < MAX_ROWS && n_rows * fields.len() < MAX_CELLS && table.read(&mut row)? {
            for ((field, column), places) in fields.iter().zip(&mut columns).zip(&mut places) {
                let cell = field.cell(&row);
                column.codes.push(*places.entry(cell.to_owned()).or_insert_with(|| {
                    column.levels.push(cell.to_owned());
                    column
                        .numbers
                        .push(field.number(&row).ok().flatten().or_else(|| ordinal(cell)));
                    column.levels.len() - 1
                }));
            }
            n_rows += 1;
        }
        Ok(Self { columns, n_rows })
    }

    /// The first column with one of these words in its name.
    pub fn called(&self, words: &str) -> Option<&Column> {
        self.columns.iter().find(|it| it.is_called(words))
    }

    pub fn id(&self) -> Option<&Column> {
        self.columns.iter().find(|it| it.names_rows())
    }

    /// Two or more neighboring columns whose names start or end alike, with a mark such as `_`, and their pattern.
    pub fn families(&self) -> impl Iterator<Item = (String, &[Column])> {
        let by = |part: fn(&Column) -> Option<&str>| {
            let all = self.columns.chunk_by(move |a, b| part(a).is_some() && part(a) == part(b));
            all.filter(|it| it.len() > 1).filter_map(move |it| Some((part(&it[0])?, it)))
        };
        let by_stem = by(Column::stem).map(|(stem, all)| (format!("{stem}*"), all));
        by_stem.chain(by(Column::ending).map(|(end, all)| (format!("*{end}"), all)))
    }
}

impl Column {
    pub fn is_called(&self, words: &str) -> bool {
        let mut name = String::new();
        for (before, letter) in [' '].into_iter().chain(self.name.chars()).zip(self.name.chars()) {
            name.extend((before.is_lowercase() && !letter.is_lowercase()).then_some(' '));
            name.extend(letter.to_lowercase());
        }
        name.split(|it: char| !it.is_alphanumeric())
            .any(|own| words.split(' ').any(|word| word == own))
    }

    fn ending(&self) -> Option<&str> {
        self.name.rfind(['_', '.']).map(|at| &self.name[at..])
    }

    fn stem(&self) -> Option<&str> {
        let marked = self.name.find(['_', '.', '[', ':']).map(|at| at + 1);
        let end = marked.or_else(|| self.name.find(|it: char| it.is_ascii_digit()));
        end.filter(|&end| end > 0).map(|end| &self.name[..end])
    }

    /// NaN where the cell is missing or text.
    pub fn number(&self, row: usize) -> f64 {
        self.numbers[self.codes[row]].unwrap_or(f64::NAN)
    }

    /// A few words may stand among the numbers, as `timeout` does.
    pub fn is_numeric(&self) -> bool {
        let count = |is_kind: fn(&Option<f64>) -> bool| {
            self.codes.iter().filter(|&&at| is_kind(&self.numbers[at])).count()
        };
        count(|it| it.is_some_and(|it| !it.is_nan())) > 2 * count(Option::is_none)
    }

    /// Text, or whole numbers.
    pub fn could_be_key(&self) -> bool {
        self.levels.len() > 1
            && self.numbers.iter().all(|it| it.is_none_or(|it| it.is_nan() || it.fract() == 0.0))
    }

    /// The share of its distinct cells, of those that are filled, that pass a test.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f64 {
        let filled = self.levels.iter().filter(|it| !it.is_empty());
        filled.clone().filter(|it| test(it)).count() as f64 / filled.count().max(1) as f64
    }

    pub fn is_prose(&self) -> bool {
        self.levels.len() > 20
            && self.share(|it| {
                it.split_whitespace().count() >= PROSE_WORDS && it.matches('>').count() < 2
            }) > 0.5
    }

    fn names_rows(&self) -> bool {
        self.levels.len() == self.codes.len()
            && self.could_be_key()
            && !self.is_prose()
            && (!self.is_numeric() || self.is_called("id"))
    }

    /// The number of distinct combinations of these columns' cells.
    pub fn n_distinct(columns: &[&Self]) -> usize {
        let key = |row: usize| Vec::from_iter(columns.iter().map(|it| it.codes[row]));
        (0..columns[0].codes.len()).map(key).collect::<HashSet<_>>().len()
    }

    /// Whether it has several values among the rows of some one `id`.
    pub fn varies_within(&self, id: &Self) -> bool {
        let mut first = vec![None; id.levels.len()];
        id.codes
            .iter()
            .zip(&self.codes)
            .any(|(&case, &code)| *first[case].get_or_insert(code) != code)
    }
}

/// The number in `2nd` or `2nd choice`.
fn ordinal(cell: &str) -> Option<f64> {
    let word = cell.split(' ').next()?;
    ["st", "nd", "rd", "th"].into_iter().find_map(|end| word.strip_suffix(end)?.parse().ok())
}
