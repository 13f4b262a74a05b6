//! Reading a whole data set.

use std::path::{Path, PathBuf};

use labelrank::internal::{Combinations, failure_score};
use labelrank::{
    Column, ColumnKind, Costs, Dataset, Grouping, Labels, Objective, Scores, Unranked,
};

use crate::aslib::{self, FeatureTime, Scenario};
use crate::cases::{
    Cases, Input, Plan, Roles, Schema, group_names, implied_group, is_like_id, keep_features,
};
use crate::cell::Style;
use crate::conventions::{Conventions, OfferColumns};
use crate::error::{Error, Result, refuse};
use crate::features::Frame;
use crate::notice::{Doubt, Notice, Reason};
use crate::offers::{Expected, OfferReader, unlabeled};
use crate::options::{Content, ReadOptions};
use crate::per_label::{LabelMolecules, LabelNames, LabelRows, LabelTable, side_by_side};
use crate::summary::{ColumnSummary, Role};
use crate::table::{Hints, Row, Table};
use crate::target::{self, Target, UnnamedColumns};

/// A data set, and all that was learned in reading it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The cases, with their ids, weights, counts, groups and scores if the table has them. A model
    /// holds the ids only after [`keep_ids`](Dataset::keep_ids).
    pub dataset: Dataset<'static>,
    /// Each case's fold, from 0 in the order of the folds' names, if the input gives folds.
    pub folds: Option<Vec<u32>>,
    /// The groups of [`ReadOptions::by`].
    pub by: Option<Grouping>,
    /// The name of each of the data set's groups.
    pub group_names: Vec<String>,
    /// How each column was read.
    pub columns: Vec<ColumnSummary>,
    /// What to keep with a model, for [`Queries`](crate::Queries).
    pub conventions: Conventions,
    /// What the user should know.
    pub notices: Vec<Notice>,
    /// For each part of the labels, the cost of each level, if the costs are by reagent.
    pub(crate) part_costs: Vec<Vec<f64>>,
}

impl Loaded {
    /// The name of each case's unit: its group, or else its id.
    pub fn units(&self) -> Option<Vec<String>> {
        match self.dataset.groups() {
            Some(groups) => {
                Some(groups.iter().map(|&group| self.group_names[group as usize].clone()).collect())
            }
            None => self.dataset.ids().map(<[String]>::to_vec),
        }
    }
    /// Whether a notice names a wild cell.
    #[doc(hidden)]
    pub fn has_wild_cells(&self) -> bool {
        let is_wild = |notice: &Notice| {
            matches!(notice, Notice::Doubtful { doubt: Doubt::WildValue { .. }, .. })
        };
        self.notices.iter().any(is_wild)
    }
}

/// Reads a table, or the folder of an ASlib scenario, to learn from.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    Source::open(path.as_ref(), options, Schema::Inferred)?
        .load_usable(Schema::Inferred, Objective::Score)
}

/// Reads a table's rankings. Of its features it reads only what can identify a case.
///
/// Unless the options name the id column, it is the one called `id`, if there is one.
pub fn read_targets(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    targets_for(path.as_ref(), options, Schema::Units, Objective::Order)
}

/// The same, to measure predictions against. Scores with holes are a log, and come with the
/// features, which tell how it picked.
pub fn read_truth(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    let path = path.as_ref();
    let read = |schema| targets_for(path, options, schema, Objective::Score);
    // A pipe can be read only once, before it is known to have holes.
    if !(options.scores.is_empty() || path.is_file() || path.is_dir()) {
        return read(Schema::Inferred);
    }
    let truth = read(Schema::Units)?;
    let has_holes = |scores: &Scores| {
        (0..truth.dataset.n_rows()).flat_map(|row| scores.row(row)).any(|it| it.is_nan())
    };
    if truth.dataset.scores().is_some_and(has_holes) { read(Schema::Inferred) } else { Ok(truth) }
}

fn targets_for(
    path: &Path,
    options: &ReadOptions,
    schema: Schema,
    objective: Objective,
) -> Result<Loaded> {
    let mut source = Source::open(path, options, schema)?;
    let main = &mut source.input.parts[0];
    // The id of a counted row names the row, not one case.
    if let (None, None, Ok(Some(index))) = (&main.id, &options.count_column, main.table.find("id"))
    {
        source.options.id = Some(main.id.insert(main.table.field(index).into()).name.clone());
    }
    if matches!(schema, Schema::Units) {
        source.feature_time = FeatureTime::default();
    }
    source.load_usable(schema, objective)
}

/// Reads a test table with the labels, features, percentages and dates of `training`.
///
/// Its group, weight and count columns are used if it has them.
pub fn read_test(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    training: &Loaded,
) -> Result<Loaded> {
    let features = training.dataset.features();
    let schema = Schema::Given(features.columns());
    let labels = training.dataset.labels().names().to_vec();
    let data = &training.dataset;
    let worst_score = data.scores().map(|scores| {
        let all = (0..data.n_rows()).flat_map(|row| scores.row(row)).copied();
        failure_score(all, scores.direction(), scores.cutoff())
    });
    // What reading found out about unlabeled options holds here too.
    let found = training.conventions.offers.as_ref().filter(|it| it.is_unlabeled);
    let options = ReadOptions {
        labels,
        unlabeled: found.is_some(),
        varying: found.map_or(&options.varying, |it| &it.varying).clone(),
        label_column: found
            .and(training.conventions.label_column.clone())
            .or(options.label_column.clone()),
        fold_column: None,
        content: Content::Test,
        worst_score,
        ..options.clone()
    };
    let mut source = Source::open(path.as_ref(), &options, schema)?;
    source.training = Some((training.conventions.clone(), features.varying_columns().to_vec()));
    let parts = &source.input.parts;
    let exists =
        |name: &mut String| parts.iter().any(|part| !matches!(part.table.find(name), Ok(None)));
    source.options.group.take_if(|name| !exists(name));
    source.options.weight_column.take_if(|name| !exists(name));
    source.options.count_column.take_if(|name| !exists(name));
    source.feature_time.notices.retain(|notice| matches!(notice, Notice::File { .. }));
    source.load_usable(schema, Objective::Score)
}

/// An input that is open but not yet read.
pub(crate) struct Source {
    pub input: Input,
    target: Box<dyn Target>,
    pub options: ReadOptions,
    /// The conventions and varying features of the training table, if this is not it.
    pub training: Option<(Conventions, Vec<Column>)>,
    feature_time: FeatureTime,
}

type Visitor<'a> = dyn FnMut(usize, &Row) -> Result<()> + 'a;

/// What is read beside the cases and the target.
struct Extras {
    offers: Option<OfferReader>,
    label_table: Option<LabelTable>,
    molecules: Option<LabelMolecules>,
    feature_time: FeatureTime,
    unnamed: UnnamedColumns,
}

impl Source {
    pub fn open(path: &Path, options: &ReadOptions, schema: Schema) -> Result<Self> {
        if aslib::is_scenario(path) {
            let Scenario { input, target, options, feature_time } = aslib::open(path, options)?;
            return Ok(Self { input, target, options, training: None, feature_time });
        }
        let hints = schema.hints(options);
        Self::of_table(Table::open(path, options, &hints)?, options, &hints)
    }

    pub fn of_table(mut table: Table, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let mut options = options.clone();
        let (is_training, names_varying) =
            (options.content != Content::Test, !options.varying.is_empty());
        unlabeled::settle(&mut table, &mut options, is_training)?;
        target::declare_labels(&table, &mut options)?;
        // A test table may be a whole one, or a log that did not keep its chances.
        options
            .propensity
            .take_if(|name| !is_training && table.matching(name).is_ok_and(|it| it.is_empty()));
        let target = target::open(&table, &options)?;
        let mut input = Input::new(table, &options, hints)?;
        // The first rows showed which columns vary, and no other may be lost.
        if options.unlabeled && !names_varying {
            input.require_constant_features();
        }
        let feature_time = FeatureTime::default();
        Ok(Self { input, target, options, training: None, feature_time })
    }

    fn open_offers(&self) -> Result<Option<OfferReader>> {
        let Some(columns) = offer_columns(&self.options) else { return Ok(None) };
        let declared = Labels::new(&self.options.labels).ok();
        let expected = Expected {
            labels: self.target.labels().or(declared.as_ref()),
            label_patterns: &self.options.label_patterns(),
            columns: self.training.as_ref().map(|(_, varying)| &varying[..]),
            bare: self.training.as_ref().and_then(|it| Some(&it.0.offers.as_ref()?.bare[..])),
            taken: self.target.columns().into_iter().map(|column| column.0).collect(),
        };
        let mut reader = OfferReader::open(self.input.main(), &self.options, &columns, expected)?;
        self.training.iter().for_each(|(conventions, _)| reader.follow(conventions));
        Ok(Some(reader))
    }

    /// Refuses a table that has nothing for the `objective`, which without scores is the order.
    pub fn load_usable(self, schema: Schema, objective: Objective) -> Result<Loaded> {
        let file = self.input.main().name().to_owned();
        let (loaded, _) = self.load(schema)?;
        let data = &loaded.dataset;
        let objective = if data.scores().is_some() { objective } else { Objective::Order };
        if !(0..data.n_rows()).any(|row| data.is_usable_for(row, objective)) {
            let need = match objective {
                Objective::Score => "a score",
                _ => "puts one label above another",
            };
            let cause = format!("no usable row: none has a positive weight and {need}");
            return Err(Error::new(cause).in_file(file));
        }
        Ok(loaded)
    }

    /// Reads everything, and tells whether the ranks were [odd](target::Outcome::has_odd_ranks).
    pub fn load(self, schema: Schema) -> Result<(Loaded, bool)> {
        self.load_showing(schema, &mut |_, _| Ok(()))
    }

    /// The same, where `visit` sees each row of the main table with its case.
    pub fn load_showing(self, schema: Schema, visit: &mut Visitor) -> Result<(Loaded, bool)> {
        let offers = self.open_offers().map_err(|error| self.input.place(error))?;
        let Self { mut input, target, mut options, training, feature_time, .. } = self;
        let is_in_input = |pattern: &str| {
            input
                .parts
                .iter()
                .any(|part| part.table.matching(pattern).is_ok_and(|it| !it.is_empty()))
        };
        let label_file = options.label_features.clone();
        let read = |path: PathBuf| {
            LabelTable::read(
                LabelRows::open(&path, &options)?,
                &mut options,
                Schema::Inferred,
                is_in_input,
            )
        };
        let label_table =
            label_file.filter(|_| matches!(schema, Schema::Inferred)).map(read).transpose()?;
        if let Schema::Given(_) = schema {
            input.require_constant_features();
        }
        if options.skip_missing_id && input.parts[0].id.is_none() {
            refuse!(["`skip_missing_id` needs `id`"]);
        }
        let mut taken = target.columns();
        taken.extend(offers.iter().flat_map(OfferReader::columns));
        let mut plan =
            Plan::new(&input, &taken, schema, &options).map_err(|error| input.place(error))?;
        training.iter().try_for_each(|(conventions, _)| plan.follow(&input, conventions))?;
        let unnamed = UnnamedColumns::new(input.main(), &options, taken.iter().map(|it| it.0))?;
        let molecules = match schema {
            Schema::Inferred => LabelMolecules::open(input.main(), &options, &plan.readers)?,
            _ => None,
        };
        let mut cases = Cases::new(input, std::mem::take(&mut plan.readers))
            .skipping_missing_ids(options.skip_missing_id);
        assemble(
            &mut cases,
            plan,
            target,
            schema,
            options,
            Extras { offers, label_table, molecules, feature_time, unnamed },
            visit,
        )
        .map_err(|error| cases.input.place(error))
    }
}

fn assemble(
    cases: &mut Cases,
    mut plan: Plan,
    mut target: Box<dyn Target>,
    schema: Schema,
    options: ReadOptions,
    Extras { mut offers, label_table, mut molecules, feature_time, mut unnamed }: Extras,
    visit: &mut Visitor,
) -> Result<(Loaded, bool)> {
    cases.read(usize::MAX, |case, row| {
        target.read(case, row)?;
        unnamed.read(&*target, row)?;
        molecules.iter_mut().try_for_each(|molecules| molecules.read(row))?;
        offers.iter_mut().try_for_each(|offers| offers.read(case, row))?;
        visit(case, row)
    })?;
    if cases.lines.is_empty() && cases.has_skipped() {
        refuse!("no usable row: none has an id");
    }
    if cases.lines.is_empty() {
        refuse!("no usable row: there is a header, but no data below it");
    }
    unnamed.check()?;
    let score_columns = target.score_columns(&options);
    let mut outcome = target.finish(&cases.lines)?;
    cases.require_working_memory()?;
    let mut notices = cases.notices();
    let Roles { weights, counts, mut groups, folds, by, feature_seconds } = Roles::of(cases)?;
    let mut group_column = cases.frame.readers.iter().position(|reader| reader.role == Role::Group);
    if let Some((index, implied, n_groups)) =
        implied_group(cases).filter(|_| !matches!(schema, Schema::Given(_)))
    {
        let reader = &cases.frame.readers[index];
        plan.columns[reader.part][reader.field.index].role = Role::Group;
        notices.push(Notice::ImpliedGroup { column: reader.name.clone(), n_groups });
        (groups, group_column) = (Some(implied), Some(index));
    }
    unlabeled::check_is_wide(
        cases.ids(),
        groups.as_deref(),
        &outcome.labels,
        &outcome.observations,
        &options,
    )?;
    let group_names = group_column
        .zip(groups.as_ref())
        .map(|(index, groups)| group_names(&cases.frame, index, groups))
        .unwrap_or_default();
    let group = group_column
        .map(|index| cases.frame.readers[index].name.clone())
        .or_else(|| options.id.clone().filter(|id| !id.contains(',') && cases.ids_repeat()));
    let objection = |frame: &Frame, index: usize| {
        let is_answer = |form: &target::AnswerForm| {
            form.fits(
                &outcome.labels,
                &frame.readers[index].name,
                &frame.tally(index, outcome.labels.count() + 26),
            )
        };
        let answer = outcome.answers.as_ref().is_some_and(is_answer).then_some(Reason::OtherAnswer);
        answer.or_else(|| is_like_id(frame, index).then_some(Reason::LikeId))
    };
    let names = LabelNames::new(&outcome.labels, &options.label_patterns());
    let molecules = molecules.map(|it| it.finish(&names, cases, &mut plan)).transpose()?.flatten();
    let kept = keep_features(cases, &mut plan, schema, objection, &mut notices)?;
    // With offers, an absent label is an unavailable one, and with options one that was not shown.
    let is_explained = offers.is_some() || !options.options.is_empty();
    let unranked = options.unranked.or(is_explained.then_some(Unranked::Unknown));
    let on_rows =
        outcome.take_notices(&cases.lines, cases.draws(counts.as_deref()).as_deref(), unranked)?;
    let counts_rows = cases.input.main().counts_rows();
    notices.extend(on_rows.into_iter().map(|notice| notice.counting_rows(counts_rows)));
    notices.extend(feature_time.notices);

    let fixed_costs = target::read_costs_file(&outcome.labels, outcome.parts.as_ref(), &options)?;
    let (fixed_costs, part_costs) = fixed_costs.map(|it| (it.of_labels, it.of_parts)).unzip();
    let mut conventions =
        Conventions { scores: score_columns, group, ..conventions(cases, &kept, &options) };

    let mut features = cases.frame.take(&kept)?;
    if let Some(offers) = &mut offers {
        offers.review()?;
        if let Some(it) = &mut conventions.offers {
            (it.restricted, it.bare) =
                (offers.restricted(&outcome.labels), offers.bare(&outcome.labels));
        }
        notices.extend(offers.notices().map(|notice| notice.counting_rows(counts_rows)));
        conventions.styles.extend(offers.styles().filter(|style| style.1 != Style::default()));
        features = features.with_offers(offers.take(
            cases.lines.len(),
            &outcome.labels,
            outcome.scores.as_ref(),
        )?)?;
    }
    let mut dataset = Dataset::new(outcome.labels, features, outcome.observations).map_err(
        |error| match error {
            labelrank::Error::Row { row, cause, .. } => cases.at_case(row, Error::new(cause)),
            error => error.into(),
        },
    )?;
    let (mut described, mut columns) =
        (Vec::from_iter(outcome.parts.into_iter().chain(molecules)), plan.columns.concat());
    // A reagent's molecule need stand on only one of its rows.
    if let Some(all) = side_by_side(&described)?
        && let Some(combinations) = Combinations::of(dataset.labels(), &all)
    {
        described = vec![combinations.completed()?];
    }
    if let Some(table) = label_table {
        described.push(table.describe(
            &LabelNames::new(dataset.labels(), &options.label_patterns()),
            described.first(),
        )?);
        columns.extend(table.columns);
        notices.extend(table.notices);
    }
    if let Some(described) = side_by_side(&described)? {
        dataset = dataset.with_label_features(described)?;
    }
    if let Some(weights) = weights {
        dataset = dataset.with_weights(weights)?;
    }
    if let Some(counts) = counts {
        dataset = dataset.with_counts(counts)?;
    }
    if let Some(groups) = groups {
        dataset = dataset.with_groups(groups)?;
    }
    if let Some(scores) = outcome.scores {
        dataset = dataset.with_scores(scores)?;
    }
    if let Some(chances) = outcome.propensities {
        dataset = dataset.with_propensities(chances)?;
    }
    let n_labels = dataset.labels().count();
    let costs = outcome.costs.map(|costs| Costs::new(n_labels, costs));
    if let Some(costs) = costs.or(fixed_costs.map(Costs::fixed)) {
        dataset = dataset.with_costs(costs?)?;
    }
    if let Some(seconds) = feature_seconds {
        dataset = dataset.with_feature_seconds(seconds)?;
    }
    if let Some(ids) = cases.take_ids() {
        if let Some(seconds) = &feature_time.seconds {
            dataset = dataset
                .with_feature_seconds(seconds.of(&ids)?)?
                .with_presolved(seconds.presolved(&ids))?;
        }
        dataset = dataset.with_ids(ids)?.keep_ids(false);
    }
    Ok((
        Loaded {
            dataset,
            folds,
            by,
            group_names,
            columns,
            conventions,
            notices,
            part_costs: part_costs.unwrap_or_default(),
        },
        outcome.has_odd_ranks,
    ))
}

/// `None` unless the options say which labels each case has.
fn offer_columns(options: &ReadOptions) -> Option<OfferColumns> {
    let (varying, available) = (options.varying.clone(), options.available.clone());
    let lists_labels =
        options.choice.is_some() && options.label_column.is_some() || options.unlabeled;
    (lists_labels || !varying.is_empty() || !available.is_empty()).then_some(OfferColumns {
        varying,
        available,
        is_unlabeled: options.unlabeled,
        ..OfferColumns::default()
    })
}

fn conventions(cases: &Cases, features: &[usize], options: &ReadOptions) -> Conventions {
    let ReadOptions { id, label_column, na, .. } = options.clone();
    let offers = offer_columns(options);
    let has_label_features = offers.is_some() || options.label_features.is_some();
    let label_patterns = if has_label_features { options.label_patterns() } else { Vec::new() };
    let decimal = cases.input.parts.iter().rev().find_map(|part| part.table.decimal());
    let readers = features.iter().map(|&index| &cases.frame.readers[index]);
    let texts = readers.clone().filter(|reader| reader.kind() == Some(ColumnKind::Text));
    let text = texts.map(|reader| reader.name.clone()).collect();
    let styles = readers.filter(|reader| reader.style() != Style::default());
    let styles = styles.map(|reader| (reader.name.clone(), reader.style())).collect();
    Conventions {
        id,
        label_column,
        na,
        decimal,
        styles,
        scores: None,
        offers,
        text,
        label_patterns,
        group: None,
        weight_column: options.weight_column.clone(),
        feature_seconds: options.feature_seconds.clone(),
        feature_steps: options.feature_steps.clone(),
        layout: Conventions::layout_of(options),
        header_pairs: cases.input.main().header_pairs().to_vec(),
        skip_missing_id: options.skip_missing_id,
        has_seconds: Some(true),
    }
}
