//! Choosing the layout that the options describe.

use labelrank::{Direction, Labels, Unranked};

use super::best_worst::BestWorst;
use super::choice::{self, Chosen};
use super::ranks::RankChecks;
use super::shown::Shown;
use super::text::{Choices, RankingColumn};
use super::wide::Wide;
use super::{Long, Measure, Results, Target, propensity, propensity_column};
use crate::cases::with_other_roles;
use crate::cell::text;
use crate::error::{Result, refuse};
use crate::offers::labels_in_header;
use crate::offers::unlabeled::is_opt_out;
use crate::options::{RANKING, ReadOptions};
use crate::per_label::{LabelColumn, LabelNames, paired_columns, some_paired_columns};
use crate::ranking::Vocabulary;
use crate::table::{Declared, Field, Table};
use crate::wording::{listed, option, phrase, purpose, quoted};

pub fn open(table: &Table, options: &ReadOptions) -> Result<Box<dyn Target>> {
    check(options)?;
    let unranked = options.unranked.unwrap_or_default();
    let (patterns, flag) = if !options.ranks.is_empty() {
        (&options.ranks, "ranks")
    } else if !options.scores.is_empty() {
        (&options.scores, "scores")
    } else if let Some(name) = &options.choice {
        let (chosen, vocabulary) = (table.require(name, purpose("choice"))?, vocabulary(options)?);
        return Ok(match &options.label_column {
            Some(label) => {
                Box::new(Long::of_choices(LabelColumn::require(table, label)?, chosen, vocabulary))
            }
            None => Box::new(Chosen::new(chosen, vocabulary, options)?),
        });
    } else if !options.order.is_empty() {
        let fields = fields(table, &options.order, "order", options)?;
        return Ok(Box::new(Choices::new(fields, vocabulary(options)?, options)));
    } else if !options.options.is_empty() {
        let answer = |name: &Option<String>, flag| {
            name.as_ref().map(|it| table.require(it, purpose(flag))).transpose()
        };
        let answers = [answer(&options.best, "best")?, answer(&options.worst, "worst")?];
        let mut fields = fields(table, &options.options, "options", options)?;
        fields.retain(|field| answers.iter().flatten().all(|answer| answer.index != field.index));
        return Ok(Box::new(BestWorst::new(fields, answers, vocabulary(options)?, options)));
    } else {
        return ranking_column(table, options);
    };

    let direction = match options.lower_is_better || options.cutoff.is_some() {
        true => Direction::LowerIsBetter,
        false => Direction::HigherIsBetter,
    };
    let measure = |statuses| match flag {
        "ranks" => Measure::Ranks(RankChecks::new(options)),
        _ => Measure::Scores(Results::new(direction, options, statuses)),
    };
    let mut fields = fields(table, patterns, flag, options)?;
    let Some(label_column) = &options.label_column else {
        if fields.len() == 1 {
            refuse!([
                option(flag),
                " names one column; give a column for each label, or add `id` and `label_column` \
                 if the table has a row for each label"
            ]);
        }
        fields.retain(|it| flag != "ranks" || !it.name.ends_with("_DO"));
        let shown = if flag == "ranks" { Shown::find(table, &fields)? } else { None };
        let wide = Wide::new(fields, &options.labels, measure(Vec::new()), unranked)
            .map_err(|error| error.at_line(table.header.line).in_file(table.name()))?;
        let costs = cost_columns(table, wide.column_labels(), options)?;
        let names = LabelNames::new(wide.column_labels(), &options.scores);
        let (statuses, chances) = (
            status_columns(table, Some(&names), options)?,
            propensity::columns(table, &names, options)?,
        );
        return Ok(Box::new(
            wide.with_measure(measure(statuses))
                .with_costs(costs)
                .with_propensities(chances)
                .with_shown(shown),
        ));
    };
    if fields.len() > 1 {
        let names = listed(fields.iter().map(|field| &field.name));
        refuse!([
            "with `label_column`, ",
            option(flag),
            " takes one column, but it matches ",
            names
        ]);
    }
    let label = LabelColumn::require(table, label_column)?;
    let vocabulary = vocabulary(options)?;
    let measure = measure(status_columns(table, None, options)?);
    let long = Long::new(label, fields.remove(0), vocabulary, measure, unranked);
    Ok(Box::new(
        long.with_costs(cost_column(table, options)?)
            .with_propensities(propensity_column(table, options)?),
    ))
}

/// Where the cells of a wide table name the labels, takes their list from the codes or from the
/// varying columns, so that a label that nobody chose is one too.
pub fn declare_labels(table: &Table, options: &mut ReadOptions) -> Result<()> {
    let has_columns = !(options.ranks.is_empty() && options.scores.is_empty());
    if has_columns || options.label_column.is_some() || !options.labels.is_empty() {
        return Ok(());
    }
    let names = choice::codes(options)?.into_iter().map(|it| it.1).filter(|it| !it.is_empty());
    options.labels = indexmap::IndexSet::<_>::from_iter(names).into_iter().collect();
    if options.labels.is_empty() {
        options.labels = labels_in_header(table, options)?;
        let choice = options.choice.as_ref().filter(|_| options.unlabeled).map(|it| table.find(it));
        let answers = choice.transpose()?.flatten().into_iter().flat_map(|at| table.sample(at));
        let opt_out = answers
            .filter(|it| is_opt_out(it))
            .find(|it| options.labels.iter().all(|label| text::fold(label) != text::fold(it)));
        options.labels.extend(opt_out.filter(|_| !options.labels.is_empty()).map(str::to_owned));
    }
    Ok(())
}

/// The column of costs in a long table, if the options name one.
pub fn cost_column(table: &Table, options: &ReadOptions) -> Result<Option<Field>> {
    match &options.costs[..] {
        [] => Ok(None),
        [name] => table.require(name, purpose("costs")).map(Some),
        _ => refuse!(["in a long table, `costs` takes one column"]),
    }
}

/// The column of the status or, by a pattern in a wide table, that of each label which has one.
pub fn status_columns(
    table: &Table,
    names: Option<&LabelNames>,
    options: &ReadOptions,
) -> Result<Vec<Option<Field>>> {
    let Some(name) = &options.status else { return Ok(Vec::new()) };
    let Some(names) = names.filter(|_| name.contains('*')) else {
        return Ok(vec![Some(table.require(name, purpose("status"))?)]);
    };
    let taken = with_other_roles(table, options)?;
    some_paired_columns(table, names, std::slice::from_ref(name), "status", |at| {
        taken.contains(&at)
    })
}

/// Each label's column of costs in a wide table; none if the options name none.
fn cost_columns(table: &Table, labels: &Labels, options: &ReadOptions) -> Result<Vec<Field>> {
    if options.costs.is_empty() {
        return Ok(Vec::new());
    }
    let taken = with_other_roles(table, options)?;
    let names = LabelNames::new(labels, &options.scores);
    paired_columns(table, &names, &options.costs, "costs", |at| taken.contains(&at))
}

/// Checks the options that say more about scores than their order.
pub fn check_outcomes(options: &ReadOptions, has_scores: bool) -> Result<()> {
    let given = [
        ("cutoff", options.cutoff.is_some()),
        ("status", options.status.is_some()),
        ("failed", !options.failed.is_empty()),
        ("costs", !options.costs.is_empty()),
        ("propensity", options.propensity.is_some()),
        ("feature_seconds", options.feature_seconds.is_some()),
        ("costs_file", options.costs_file.is_some()),
    ];
    if let Some((flag, _)) = given.into_iter().find(|&(_, is_set)| is_set && !has_scores) {
        refuse!([option(flag), " needs `scores`"]);
    }
    if !options.costs.is_empty() && options.costs_file.is_some() {
        refuse!([
            "`costs` and `costs_file` each give the costs; give only one, and name a column of \
             the file in `costs_column`"
        ]);
    }
    if !options.ok.is_empty() && options.status.is_none() {
        refuse!(["`ok` needs `status`"]);
    }
    if options.costs_column.is_some() && options.costs_file.is_none() {
        refuse!(["`costs_column` needs `costs_file`"]);
    }
    if options.cutoff.is_some_and(|seconds| !(seconds > 0.0 && seconds.is_finite())) {
        refuse!(["`cutoff` must be a positive number of seconds"]);
    }
    Ok(())
}

fn vocabulary(options: &ReadOptions) -> Result<Vocabulary> {
    Ok(Vocabulary::new(&options.labels)?.open(options.admits_other_labels))
}

fn check(options: &ReadOptions) -> Result<()> {
    check_outcomes(options, !options.scores.is_empty())?;
    if !options.feature_steps.is_empty() {
        refuse!(["`feature_steps` applies to the folder of an ASlib scenario"]);
    }
    let layouts = [
        ("ranking", options.ranking.is_some()),
        ("ranks", !options.ranks.is_empty()),
        ("scores", !options.scores.is_empty()),
        ("order", !options.order.is_empty()),
        ("choice", options.choice.is_some()),
        ("options", !options.options.is_empty()),
    ];
    let given: Vec<&str> = layouts.iter().filter(|(_, set)| *set).map(|&(flag, _)| flag).collect();
    if let [first, second, ..] = given[..] {
        refuse!([option(first), " and ", option(second), " each name the target; give only one"]);
    }
    if (given == ["options"]) != (options.best.is_some() || options.worst.is_some()) {
        refuse!(["`options` goes together with `best`, `worst` or both"]);
    }
    if given != ["options"] && (options.answers.is_some() || options.skip_contradictions) {
        refuse!(["`answers` and `skip_contradictions` are for `options`, with `best` and `worst`"]);
    }
    if given == ["choice"] && options.unranked == Some(Unranked::Unknown) {
        refuse!([
            "with `choice`, a label that was not chosen lost; say which were on offer in `available`"
        ]);
    }
    if given == ["options"] && options.unranked == Some(Unranked::Last) {
        refuse!([
            "with `options`, a label that a case did not see is unobserved, and cannot be last"
        ]);
    }
    if options
        .separator
        .as_ref()
        .is_some_and(|it| it.is_empty() || !matches!(given[..], [] | ["ranking"]))
    {
        refuse!(["`separator` takes what stands between the labels in the cells of `ranking`"]);
    }
    if options.repeated.is_some() && !matches!(given[..], [] | ["ranking" | "order"]) {
        refuse!(["`repeated` is for `ranking` and `order`"]);
    }
    if options.lower_is_better && given != ["scores"] {
        refuse!(["`lower_is_better` applies to `scores`; among ranks, 1 is always best"]);
    }
    if options.label_column.is_some() && !matches!(given[..], ["ranks" | "scores" | "choice"]) {
        refuse!([
            "`label_column` needs the column of values too: `scores` COLUMN or `ranks` COLUMN, or \
             `choice` COLUMN"
        ]);
    }
    if !options.choice_codes.is_empty()
        && (options.choice.is_none() || options.label_column.is_some())
    {
        refuse!(["`choice_codes` is for `choice` in a wide table"]);
    }
    Ok(())
}

/// The columns that `patterns` name, each once. A pattern never takes one with another role.
fn fields(
    table: &Table,
    patterns: &[String],
    flag: &'static str,
    options: &ReadOptions,
) -> Result<Vec<Field>> {
    let mut taken = with_other_roles(table, options)?;
    for pattern in options
        .costs
        .iter()
        .chain(&options.available)
        .chain(&options.status)
        .chain(&options.propensity)
    {
        taken.extend(table.matching(pattern)?);
    }
    let mut fields = Vec::new();
    for pattern in patterns {
        let mut matches = table.matching(pattern)?;
        if matches.is_empty() {
            return Err(table.lacks(pattern, purpose(flag)));
        }
        if table.find(pattern)?.is_some_and(|at| taken.contains(&at)) {
            refuse!([
                option(flag),
                " names the column ",
                quoted(pattern),
                ", which is ignored, has another role or is named twice"
            ]);
        }
        if matches!(flag, "order" | "options") {
            sort_by_number(&mut matches, table.header.names());
        }
        fields.extend(matches.into_iter().filter(|&at| taken.insert(at)).map(|at| table.field(at)));
    }
    if fields.is_empty() {
        refuse!(["the columns of ", option(flag), " are ignored or have another role"]);
    }
    Ok(fields)
}

/// Puts `choice2` before `choice10`, if the names differ only in their numbers.
fn sort_by_number(columns: &mut [usize], names: &[String]) {
    let stem = |at: usize| names[at].replace(|c: char| c.is_ascii_digit(), "");
    if columns.windows(2).all(|pair| stem(pair[0]) == stem(pair[1])) {
        columns.sort_by_cached_key(|&at| {
            let runs = names[at].split(|c: char| !c.is_ascii_digit());
            runs.filter_map(|run| run.parse().ok()).collect::<Vec<u64>>()
        });
    }
}

fn ranking_column(table: &Table, options: &ReadOptions) -> Result<Box<dyn Target>> {
    let mut indices = 0..table.header.names().len();
    let declared = indices.find(|&index| matches!(table.declared(index), Declared::Ranking(_)));
    let field = match (&options.ranking, declared) {
        (Some(name), _) => table.require(name, purpose("ranking"))?,
        (None, Some(index)) => table.field(index),
        (None, None) => table.require(
            RANKING,
            phrase![
                "to learn from; name the target with `ranking`, `ranks`, `scores`, `order`, \
                 `choice` or `options`"
            ],
        )?,
    };
    let vocabulary = match table.declared(field.index) {
        Declared::Ranking(labels) if options.labels.is_empty() => Vocabulary::new(labels)
            .map_err(|error| error.in_column(&field.name).in_file(table.name())),
        _ => vocabulary(options),
    };
    Ok(Box::new(RankingColumn::new(field, vocabulary?, options)))
}
