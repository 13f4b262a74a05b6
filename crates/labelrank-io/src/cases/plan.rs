//! Giving every column its role.

use foldhash::{HashMap, HashSet};
use labelrank::limits::MAX_FEATURES;
use labelrank::{Column, ColumnKind};

use super::id_like::is_id_name;
use super::{Id, Input};
use crate::cell::text;
use crate::conventions::Conventions;
use crate::error::{Error, Result};
use crate::features::{ColumnReader, holds_smiles};
use crate::limits;
use crate::notice::Reason;
use crate::options::{Content, RANKING, ReadOptions};
use crate::ranking::parse_names;
use crate::summary::{ColumnSummary, Role};
use crate::table::{Declared, Hints, Table, vectors_among};
use crate::wording::{Phrase, purpose};

/// So many columns are enough to tell cases apart.
const MAX_IDENTIFYING: usize = 8;

/// What follows the name of a label's part that is SMILES, in the name of its feature as a molecule.
pub const OF_PART: &str = " molecule";

/// Which features to read.
#[derive(Clone, Copy)]
pub enum Schema<'a> {
    /// Every column without another role, typed by its cells.
    Inferred,
    /// Just those that may show which rows belong together: free text, columns named like an id, and
    /// a few others, as names.
    Units,
    /// Just these.
    Given(&'a [Column]),
}

impl Schema<'_> {
    /// The names that a header is expected to hold.
    pub fn hints(self, options: &ReadOptions) -> Hints {
        let columns = if let Self::Given(columns) = self { columns } else { &[] };
        let mut hints = hints(options, columns.iter().map(Column::name));
        hints.vectors =
            matches!(self, Self::Given(_)).then(|| vectors_among(columns.iter().map(Column::name)));
        hints
    }
}

/// Expects the columns that the options name, which tell the header from a title above it.
pub fn hints<'a>(options: &'a ReadOptions, others: impl Iterator<Item = &'a str>) -> Hints {
    let ids = options.id.as_deref().and_then(|id| parse_names(id).ok()).unwrap_or_default();
    let mut names = options.named_columns();
    names.extend(others);
    Hints::new(ids.iter().map(String::as_str).chain(names.iter().copied()))
}

/// The columns that say nothing about single labels.
pub fn with_other_roles(table: &Table, options: &ReadOptions) -> Result<HashSet<usize>> {
    let roles = [
        &options.group,
        &options.fold_column,
        &options.weight_column,
        &options.count_column,
        &options.by,
        &options.feature_seconds,
    ];
    let mut taken = HashSet::default();
    let lists = options.id.iter().chain(&options.label_column);
    let ids: Vec<_> = lists.flat_map(|list| Id::column_names(table, list)).collect();
    for pattern in roles.into_iter().flatten().chain(&ids).chain(&options.ignore) {
        taken.extend(table.matching(pattern)?);
    }
    Ok(taken)
}

/// A column, as its part of the input and its index there.
type Place = (usize, usize);

pub struct Plan {
    pub readers: Vec<ColumnReader>,
    /// For each part, what becomes of each column.
    pub columns: Vec<Vec<ColumnSummary>>,
    /// The columns that are left out although the user did not ask for it.
    pub surprises: Vec<(String, Reason)>,
}

impl Plan {
    /// Plans the columns of `input`, where `targets` are indices in its main table.
    pub fn new(
        input: &Input,
        targets: &[(usize, Role)],
        schema: Schema,
        options: &ReadOptions,
    ) -> Result<Self> {
        let columns = input.parts.iter().map(|part| {
            let names = part.table.header.names().iter();
            names.map(|name| ColumnSummary::unused(name, part.table.name())).collect()
        });
        let mut plan =
            Self { readers: Vec::new(), columns: columns.collect(), surprises: Vec::new() };
        for &(index, role) in targets {
            plan.columns[0][index].assign(role);
        }
        let main = &input.parts[0];
        let mut ids = main.id.iter().flat_map(|id| &id.fields);
        if let Some(id) = ids.find(|id| targets.iter().any(|&(at, _)| at == id.index)) {
            let error = Error::new("the column is part of the target, so it cannot be `id` too");
            return Err(error.in_column(&id.name).in_file(main.table.name()));
        }
        for (at, part) in input.parts.iter().enumerate() {
            part.id
                .iter()
                .flat_map(|id| &id.fields)
                .for_each(|id| plan.columns[at][id.index].assign(Role::Id));
        }
        plan.add_roles(input, options)?;
        match schema {
            Schema::Inferred | Schema::Units => plan.infer_features(input, schema, options)?,
            Schema::Given(columns) => plan.find_features(input, columns)?,
        }
        Ok(plan)
    }

    /// Reads each feature as the training table with these conventions had it.
    pub fn follow(&mut self, input: &Input, conventions: &Conventions) -> Result<()> {
        for reader in self.readers.iter_mut().filter(|reader| reader.role == Role::Feature) {
            let table = &input.parts[reader.part].table;
            reader
                .follow(conventions.style(&reader.name))
                .map_err(|error| error.in_file(table.name()))?;
            if table.has_durations(reader.field.index) && conventions.has_other_durations() {
                let cause = "the column holds durations, and the model learned those in the unit of their format, not in seconds; fit it again, or write them as plain numbers in its unit";
                return Err(Error::new(cause).in_column(&reader.field.name).in_file(table.name()));
            }
        }
        Ok(())
    }

    fn add_roles(&mut self, input: &Input, options: &ReadOptions) -> Result<()> {
        let roles = [
            (&options.group, "group", Role::Group, ColumnKind::Category),
            (&options.fold_column, "fold_column", Role::Fold, ColumnKind::Category),
            (&options.by, "by", Role::By, ColumnKind::Category),
            (&options.weight_column, "weight_column", Role::Weight, ColumnKind::Number),
            (&options.count_column, "count_column", Role::Count, ColumnKind::Number),
            (&options.feature_seconds, "feature_seconds", Role::FeatureTime, ColumnKind::Number),
        ];
        for (name, flag, role, kind) in roles {
            let Some(name) = name else { continue };
            let places = find_everywhere(input, name, purpose(flag))?;
            places.iter().for_each(|&(part, index)| self.columns[part][index].assign(role));
            let (part, index) = places[0];
            let field = input.parts[part].table.field(index);
            self.readers.push(ColumnReader::fixed(field, part, role, kind));
        }
        Ok(())
    }

    fn find_features(&mut self, input: &Input, columns: &[Column]) -> Result<()> {
        for column in columns {
            let name = column
                .name()
                .strip_suffix(OF_PART)
                .filter(|_| column.kind() == ColumnKind::Molecule);
            let name =
                name.filter(|_| !Id::is_in(input.main(), column.name())).unwrap_or(column.name());
            let places = find_everywhere(input, name, "for the model to use".into())?;
            let (part, index) = places[places.len() - 1];
            self.columns[part][index].assign(Role::Feature);
            let field = input.parts[part].table.field(index);
            self.readers.push(ColumnReader::expected(field, part, column));
        }
        Ok(())
    }

    fn infer_features(
        &mut self,
        input: &Input,
        schema: Schema,
        options: &ReadOptions,
    ) -> Result<()> {
        let ignored = match_everywhere(input, &options.ignore, purpose("ignore"))?;
        let mut asked = HashMap::default();
        let kinds = [
            (&options.numeric, "numeric", ColumnKind::Number),
            (&options.categorical, "categorical", ColumnKind::Category),
            (&options.text, "text", ColumnKind::Text),
            (&options.smiles, "smiles", ColumnKind::Molecule),
        ];
        for (patterns, flag, kind) in kinds {
            asked.extend(
                match_everywhere(input, patterns, purpose(flag))?
                    .into_iter()
                    .map(|place| (place, kind)),
            );
        }
        for (at, part) in input.parts.iter().enumerate().filter(|(_, part)| part.has_features) {
            let table = &part.table;
            for (index, name) in table.header.names().iter().enumerate() {
                let (summary, mut asked) =
                    (&mut self.columns[at][index], asked.get(&(at, index)).copied());
                let is_free = matches!(summary.role, Role::Id | Role::LeftOut)
                    && !ignored.contains(&(at, index));
                let is_inferred = matches!(schema, Schema::Inferred);
                if asked.is_none()
                    && is_free
                    && is_inferred
                    && table.header.is_named(index)
                    && holds_smiles(table, index)
                    && objection(input, (at, index))?.is_none()
                {
                    asked = Some(ColumnKind::Molecule);
                }
                // One part of an id, such as a trait, may describe the case too, and so does a molecule.
                let is_part = summary.role == Role::Id && part.id.as_ref().is_some_and(Id::is_list);
                if is_part && is_free && at == 0 && options.content == Content::Screen {
                    asked = asked.or(Some(ColumnKind::Category));
                }
                if is_part && asked.is_some()
                    || summary.role == Role::Id
                        && at == 0
                        && is_inferred
                        && asked == Some(ColumnKind::Molecule)
                {
                    summary.role = Role::LeftOut;
                }
                if summary.role != Role::LeftOut {
                    continue;
                }
                if ignored.contains(&(at, index)) {
                    summary.leave_out(&Reason::Ignored);
                    continue;
                }
                let is_asked = asked.is_some();
                if matches!(schema, Schema::Units) && asked != Some(ColumnKind::Text) {
                    let is_spare = self.readers.len() >= MAX_IDENTIFYING
                        || objection(input, (at, index))?.is_some();
                    if is_spare && !is_id_name(name) || table.find(name).is_err() {
                        continue;
                    }
                    asked = Some(ColumnKind::Category);
                }
                if let Some(reason) = objection(input, (at, index))?.filter(|_| !is_asked) {
                    summary.leave_out(&reason);
                    self.surprises
                        .extend(table.sample(index).next().map(|_| (name.clone(), reason)));
                    continue;
                }
                // Two features of one name could not be told apart at prediction.
                table.find(name)?;
                summary.assign(Role::Feature);
                let fixed = |kind| ColumnReader::fixed(table.field(index), at, Role::Feature, kind);
                let mut reader = match (asked, table.declared(index)) {
                    (Some(kind), _) | (None, &Declared::Kind(kind)) => fixed(kind),
                    _ => ColumnReader::guessed(table.field(index), at, table.sample_values(index)),
                };
                reader.is_asked = is_asked;
                self.readers.push(reader);
            }
        }
        let n_features = self.readers.iter().filter(|reader| reader.role == Role::Feature).count();
        limits::check("features", n_features, MAX_FEATURES)
            .map_err(Error::from)
            .map_err(|error| error.in_file(input.main().name()))
    }
}

/// Why a column without a role should not be a feature either.
fn objection(input: &Input, (part, index): Place) -> Result<Option<Reason>> {
    let table = &input.parts[part].table;
    let name = &table.header.names()[index];
    let holds_rankings = matches!(table.declared(index), Declared::Ranking(_))
        || (text::fold(name) == RANKING && table.sample(index).any(|cell| cell.contains('>')));
    if !table.header.is_named(index) {
        return Ok(Some(Reason::Unnamed));
    }
    if holds_rankings {
        return Ok(Some(Reason::HoldsRankings));
    }
    for later in input.parts[part + 1..].iter().filter(|later| later.has_features) {
        if later.table.find(name)?.is_some() {
            return Ok(Some(Reason::AlsoInFeatures));
        }
    }
    Ok(None)
}

/// The column of this name in each part that has one; never none.
fn find_everywhere(input: &Input, name: &str, purpose: Phrase) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    for (at, part) in input.parts.iter().enumerate() {
        places.extend(part.table.find(name)?.map(|index| (at, index)));
    }
    if places.is_empty() {
        return Err(lacks(input, name, purpose));
    }
    Ok(places)
}

fn match_everywhere(input: &Input, patterns: &[String], purpose: Phrase) -> Result<HashSet<Place>> {
    let mut all = HashSet::default();
    for pattern in patterns {
        let mut places = Vec::new();
        for (at, part) in input.parts.iter().enumerate() {
            places.extend(part.table.matching(pattern)?.into_iter().map(|index| (at, index)));
        }
        if places.is_empty() {
            return Err(lacks(input, pattern, purpose));
        }
        all.extend(places);
    }
    Ok(all)
}

/// Blames the table of features, since that is where the column would most likely be.
fn lacks(input: &Input, name: &str, purpose: Phrase) -> Error {
    let part = input.parts.iter().rfind(|part| part.has_features);
    part.map_or(input.main(), |part| &part.table).lacks(name, purpose)
}
