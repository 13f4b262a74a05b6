//! The cases' weights, counts, groups and folds.

use foldhash::{HashMap, HashSet};
use labelrank::Grouping;

use super::Cases;
use crate::error::{Error, Result};
use crate::features::Frame;
use crate::summary::Role;
use crate::wording::quoted;

/// A value for each case, from each of these columns that the input has.
pub struct Roles {
    pub weights: Option<Vec<f64>>,
    pub counts: Option<Vec<f64>>,
    pub groups: Option<Vec<u32>>,
    pub folds: Option<Vec<u32>>,
    pub by: Option<Grouping>,
    pub feature_seconds: Option<Vec<f64>>,
}

impl Roles {
    pub fn of(cases: &Cases) -> Result<Self> {
        let [weights, counts] = weights_and_counts(cases)?;
        let (group, fold) = (role_column(cases, Role::Group)?, role_column(cases, Role::Fold)?);
        if let (Some(group), Some(fold)) = (group, fold) {
            check_groups_lie_in_folds(cases, group, fold)?;
        }
        let by = cases.frame.readers.iter().position(|reader| reader.role == Role::By);
        Ok(Self {
            weights,
            counts,
            feature_seconds: feature_seconds(cases)?,
            groups: group.map(|index| numbered_by_name(cases, index)),
            folds: fold.map(|index| numbered_by_name(cases, index)),
            by: by.map(|index| grouping(cases, index)).transpose()?,
        })
    }
}

pub fn feature_seconds(cases: &Cases) -> Result<Option<Vec<f64>>> {
    let Some(index) = role_column(cases, Role::FeatureTime)? else { return Ok(None) };
    match cases.frame.column(index).position(|seconds| seconds < 0.0) {
        Some(case) => Err(cases.at_case(
            case,
            Error::new("the time is negative").in_column(&cases.frame.readers[index].name),
        )),
        None => Ok(Some(cases.frame.column(index).collect())),
    }
}

pub fn weights_and_counts(cases: &Cases) -> Result<[Option<Vec<f64>>; 2]> {
    let numbers = |role: Role, has_own: bool| {
        let numbers = role_column(cases, role)?.map(|index| cases.frame.column(index).collect());
        if has_own { cases.weights.times(numbers, cases.lines.len()) } else { Ok(numbers) }
    };
    let has_counts = cases.input.main().has_counts();
    Ok([numbers(Role::Weight, !has_counts)?, numbers(Role::Count, has_counts)?])
}

/// A case without a value is in no group.
fn grouping(cases: &Cases, index: usize) -> Result<Grouping> {
    let (reader, numbers) = (&cases.frame.readers[index], level_numbers(cases, index));
    let number = |level: f64| (!level.is_nan()).then(|| numbers[level as usize] as usize);
    let of_rows = Vec::from_iter(cases.frame.column(index).map(number));
    let ids = || cases.ids().iter().zip(&of_rows).filter(|_| cases.input.by.is_some());
    let grouped = HashSet::from_iter(ids().filter(|it| it.1.is_some()).map(|it| it.0));
    if let Some(case) = ids().position(|(id, group)| group.is_none() && grouped.contains(id)) {
        let error = Error::new("the cell is empty, but not in other rows of this id; fill it in");
        return Err(cases.at_case(case, error.in_column(&reader.name)));
    }
    let mut names = vec![String::new(); numbers.len()];
    reader.level_names().zip(&numbers).for_each(|(name, &at)| names[at as usize] = name.to_owned());
    Ok(Grouping::new(names, of_rows))
}

fn check_groups_lie_in_folds(cases: &Cases, group: usize, fold: usize) -> Result<()> {
    let mut first_of = HashMap::default();
    let levels = cases.frame.column(group).zip(cases.frame.column(fold));
    for (case, (level, here)) in levels.enumerate() {
        let (first, there) = *first_of.entry(level as usize).or_insert((case, here));
        if there != here {
            let name = cases.frame.readers[group].level_names().nth(level as usize);
            let error = Error::new(format!(
                "the group {} is in another fold on line {}, but a group must lie in one fold",
                quoted(name.unwrap_or_default()),
                cases.lines[first]
            ));
            return Err(cases.at_case(case, error.in_column(&cases.frame.readers[fold].name)));
        }
    }
    Ok(())
}

/// The frame's column with this role, if any, which must have a value for every case.
fn role_column(cases: &Cases, role: Role) -> Result<Option<usize>> {
    let readers = &cases.frame.readers;
    let Some(index) = readers.iter().position(|reader| reader.role == role) else {
        return Ok(None);
    };
    let Some(case) = cases.frame.column(index).position(f64::is_nan) else {
        return Ok(Some(index));
    };
    let reader = &readers[index];
    let place = match reader.part {
        0 => String::new(),
        part => format!(" in {}", cases.input.parts[part].table.name()),
    };
    let error = Error::new(format!("this case has no {role}{place}, but every case needs one"));
    Err(cases.at_case(case, error.in_column(&reader.name)))
}

/// A category's cells, as the [numbers of their levels](level_numbers).
fn numbered_by_name(cases: &Cases, index: usize) -> Vec<u32> {
    let numbers = level_numbers(cases, index);
    cases.frame.column(index).map(|level| numbers[level as usize]).collect()
}

/// Each level's place in the order of their names, numbers by value.
fn level_numbers(cases: &Cases, index: usize) -> Vec<u32> {
    let names = cases.frame.readers[index].level_names();
    let mut sorted: Vec<(f64, &str, usize)> = names
        .enumerate()
        .map(|(level, name)| (name.parse().unwrap_or(f64::MAX), name, level))
        .collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    let mut numbers = vec![0; sorted.len()];
    sorted.iter().zip(0..).for_each(|(&(.., level), number)| numbers[level] = number);
    numbers
}

/// A column's cells in these cases, as names. A missing one is empty.
pub fn cell_names(frame: &Frame, index: usize, cases: impl Iterator<Item = usize>) -> Vec<String> {
    let (levels, cells) =
        (Vec::from_iter(frame.readers[index].level_names()), Vec::from_iter(frame.column(index)));
    let name = |cell: f64| match levels.get(cell as usize) {
        _ if cell.is_nan() => String::new(),
        Some(level) => (*level).to_owned(),
        None => cell.to_string(),
    };
    cases.map(|case| name(cells[case])).collect()
}

/// The name of each group, where this column gave the cases their `groups`.
pub fn group_names(frame: &Frame, index: usize, groups: &[u32]) -> Vec<String> {
    let mut members = vec![0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    groups.iter().enumerate().for_each(|(case, &group)| members[group as usize] = case);
    cell_names(frame, index, members.into_iter())
}
