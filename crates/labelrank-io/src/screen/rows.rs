//! Planned cells as rows of the user's own table.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use labelrank::{ColumnKind, Plan, PlannedCell};

use crate::cases::{Id, Input};
use crate::cell::outcome::words;
use crate::cell::text;
use crate::dataset::Loaded;
use crate::error::Result;
use crate::memory::reserve;
use crate::options::ReadOptions;
use crate::per_label::LabelColumn;
use crate::summary::{ColumnSummary, Role};
use crate::table::{Field, Row};

/// The code of an empty cell.
const BLANK: u32 = 0;

/// One column's cells, each distinct one held once.
#[derive(Debug)]
struct Cells {
    texts: IndexSet<String, RandomState>,
    codes: Vec<u32>,
}

impl Cells {
    fn new() -> Self {
        Self { texts: IndexSet::from_iter([String::new()]), codes: Vec::new() }
    }

    fn push(&mut self, text: &str) -> Result<()> {
        reserve!(self.texts, 1);
        reserve!(self.codes, 1);
        let known = self.texts.get_index_of(text);
        self.codes.push(known.unwrap_or_else(|| self.texts.insert_full(text.to_owned()).0) as u32);
        Ok(())
    }

    fn text(&self, code: u32) -> &str {
        &self.texts[code as usize]
    }

    fn code(&self, text: &str) -> Option<u32> {
        self.texts.get_index_of(text).map(|it| it as u32)
    }

    /// The cell that goes with each of the rows' `keys`, unless two rows with one key differ.
    /// Unless it `must_agree`, the first stands.
    fn by(&self, keys: &[u32], must_agree: bool) -> Option<HashMap<u32, u32>> {
        let mut found = HashMap::default();
        let mut filled = keys.iter().zip(&self.codes).filter(|it| *it.1 != BLANK);
        filled
            .all(|(&key, &code)| *found.entry(key).or_insert(code) == code || !must_agree)
            .then_some(found)
    }
}

/// What a column's cell follows from.
#[derive(Clone, Copy)]
enum Key {
    Case,
    /// The column of one of the label's parts.
    Part(usize),
    Label,
}

/// The rows of a long table, but for their scores. Of a wide one it keeps only the header.
#[derive(Debug)]
pub struct Rows {
    header: Vec<String>,
    pub delimiter: u8,
    id: Option<Id>,
    label: Option<LabelColumn>,
    score: Option<Field>,
    available: Option<Field>,
    /// How the table says that a cell is available.
    yes: String,
    columns: Vec<Cells>,
    cases: Vec<u32>,
    labels: Cells,
    is_measured: Vec<bool>,
}

impl Rows {
    pub fn new(input: &Input, options: &ReadOptions) -> Result<Self> {
        let table = input.main();
        let label =
            options.label_column.as_ref().map(|it| LabelColumn::require(table, it)).transpose()?;
        let field = |patterns: &[String]| {
            Some(table.field(*table.matching(patterns.first()?).ok()?.first()?))
        };
        let names = table.header.names().iter().enumerate();
        Ok(Self {
            header: names
                .map(
                    |(at, name)| {
                        if table.header.is_named(at) { name.clone() } else { String::new() }
                    },
                )
                .collect(),
            delimiter: table.delimiter().unwrap_or(b','),
            id: input.parts[0].id.clone(),
            label,
            score: field(&options.scores),
            available: field(&options.available),
            yes: "1".into(),
            columns: table.header.names().iter().map(|_| Cells::new()).collect(),
            cases: Vec::new(),
            labels: Cells::new(),
            is_measured: Vec::new(),
        })
    }

    pub fn add(&mut self, case: usize, row: &Row) -> Result<()> {
        let Some(label) = &mut self.label else { return Ok(()) };
        self.labels.push(&label.label(row)?)?;
        reserve!(self.cases, 1);
        self.cases.push(case as u32);
        self.is_measured.push(self.score.as_ref().is_none_or(|it| !it.is_missing(row)));
        if let Some(field) = self
            .available
            .as_ref()
            .filter(|it| it.cell(row) != self.yes && it.truth(row).is_ok_and(|it| it))
        {
            field.cell(row).clone_into(&mut self.yes);
        }
        let score = self.score.as_ref().map(|it| it.index);
        let mut columns = self.columns.iter_mut().enumerate().filter(|it| Some(it.0) != score);
        columns.try_for_each(|(at, cells)| cells.push(&text::name(row.cell(at))))
    }

    pub fn of(&self, plan: &Plan, loaded: &Loaded) -> Vec<Vec<String>> {
        let Some(label) = &self.label else { return self.of_wide(plan, loaded) };
        let code_of = |cell: &PlannedCell| self.labels.code(&plan.labels[cell.label].label);
        // Of each planned cell, the row that was left for it.
        let mut waiting = HashMap::<_, _>::from_iter(
            plan.cells.iter().map(|it| ((it.case as u32, code_of(it)), None)),
        );
        for row in (0..self.cases.len()).rev().filter(|&row| !self.is_measured[row]) {
            waiting
                .entry((self.cases[row], Some(self.labels.codes[row])))
                .and_modify(|it| *it = Some(row));
        }
        let mut rows = vec![Vec::new(); plan.cells.len()];
        for (at, (cells, summary)) in self.columns.iter().zip(&loaded.columns).enumerate() {
            let source = self.source(at, summary, label);
            for (row, cell) in rows.iter_mut().zip(&plan.cells) {
                let standing = &plan.labels[cell.label];
                let part = |index: usize| {
                    let part = label.fields.iter().position(|it| it.index == index)?;
                    Some(standing.parts.get(part).unwrap_or(&standing.label).as_str())
                };
                let following = source.as_ref().and_then(|(key, found)| {
                    let key = match *key {
                        Key::Case => cell.case as u32,
                        Key::Part(index) => self.columns[index].code(part(index)?)?,
                        Key::Label => code_of(cell)?,
                    };
                    found.get(&key).copied()
                });
                let own = || {
                    waiting[&(cell.case as u32, code_of(cell))]
                        .map(|row| cells.codes[row])
                        .filter(|&it| it != BLANK)
                };
                row.push(String::from(match summary.role {
                    Role::Target | Role::Status => "",
                    Role::Available => &self.yes,
                    _ => {
                        part(at).unwrap_or_else(|| cells.text(own().or(following).unwrap_or(BLANK)))
                    }
                }));
            }
        }
        [self.header.clone()].into_iter().chain(rows).collect()
    }

    /// What decides a column, with its cell for each key. One that is not read may hold a result or
    /// a note, so it must be full and have repeated itself.
    fn source(
        &self,
        at: usize,
        &ColumnSummary { role, kind, .. }: &ColumnSummary,
        label: &LabelColumn,
    ) -> Option<(Key, HashMap<u32, u32>)> {
        let cells = &self.columns[at];
        let filled = || cells.codes.iter().zip(&self.is_measured).filter(|it| *it.0 != BLANK);
        let of_labels =
            self.deciding_part(at, role, label).map(Key::Part).into_iter().chain([Key::Label]);
        let keys = match role {
            // One that stands only beside a case's one result may be another result, or a remark.
            Role::Feature => {
                let found = cells.by(&self.cases, false)?;
                let is_shown = kind == Some(ColumnKind::Molecule)
                    || found.len() < filled().count()
                    || filled().any(|it| !it.1);
                return is_shown.then_some((Key::Case, found));
            }
            Role::Id | Role::Group | Role::Fold | Role::Weight | Role::Count => {
                return Some((Key::Case, cells.by(&self.cases, false)?));
            }
            Role::LabelFeature => Vec::from_iter(of_labels),
            Role::Cost | Role::LeftOut => [Key::Case].into_iter().chain(of_labels).collect(),
            _ => return None,
        };
        keys.into_iter().find_map(|key| {
            let keys = match key {
                Key::Case => &self.cases,
                Key::Part(index) => &self.columns[index].codes,
                Key::Label => &self.labels.codes,
            };
            let found = cells.by(keys, role != Role::LabelFeature)?;
            let n_filled = filled().count();
            let is_shown = match role {
                Role::LabelFeature => true,
                Role::Cost => found.len() < n_filled || matches!(key, Key::Label),
                _ => found.len() < n_filled && n_filled == keys.len(),
            };
            is_shown.then_some((key, found))
        })
    }

    /// The column of the part that alone decides a column. Of several, it is the one that the column
    /// is named after, or else the one with the fewest levels; where that leaves two, it is none.
    fn deciding_part(&self, at: usize, role: Role, label: &LabelColumn) -> Option<usize> {
        let own_words = words(&self.header[at]);
        let n_shared = |part: usize| {
            words(&self.header[part]).iter().filter(|it| own_words.contains(it)).count()
        };
        // Spellings of one molecule may differ.
        let decides = |&part: &usize| {
            role == Role::LabelFeature && n_shared(part) > 0
                || self.columns[at].by(&self.columns[part].codes, true).is_some()
        };
        let fit = |part: usize| (std::cmp::Reverse(n_shared(part)), self.columns[part].texts.len());
        let mut parts = Vec::from_iter(label.fields.iter().map(|it| it.index).filter(decides));
        parts.sort_by_key(|&part| fit(part));
        parts
            .first()
            .copied()
            .filter(|&best| parts.get(1).is_none_or(|&next| fit(next) != fit(best)))
    }

    fn of_wide(&self, plan: &Plan, loaded: &Loaded) -> Vec<Vec<String>> {
        let named = self.id.as_ref().zip(loaded.dataset.ids());
        let header = named.map_or_else(
            || vec!["row".to_owned()],
            |(id, _)| id.fields.iter().map(|it| it.name.clone()).collect(),
        );
        let rows = plan.cells.iter().map(|cell| {
            let case = named.map_or_else(
                || vec![(cell.case + 1).to_string()],
                |(id, ids)| id.cells(&ids[cell.case]),
            );
            (case, plan.labels[cell.label].label.as_str())
        });
        [(header, "label")]
            .into_iter()
            .chain(rows)
            .map(|(case, label)| [case, vec![label.to_owned()]].concat())
            .collect()
    }
}
