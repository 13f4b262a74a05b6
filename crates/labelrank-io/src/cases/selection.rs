//! Choosing the features to keep, once all cases are read.

use super::{Cases, Plan, Schema};
use crate::error::Result;
use crate::features::{Frame, Verdict, review};
use crate::notice::{Notice, Reason};
use crate::summary::Role;

/// Reviews the features, records the verdicts in `plan`, and returns those to keep. `objection` may
/// rule out one that the user did not ask for.
pub fn keep_features(
    cases: &mut Cases,
    plan: &mut Plan,
    schema: Schema,
    objection: impl Fn(&Frame, usize) -> Option<Reason>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<usize>> {
    const MAX_WARNINGS: usize = 10;
    let readers = cases.frame.readers.iter().enumerate();
    let features: Vec<usize> =
        readers.filter(|(_, reader)| reader.role == Role::Feature).map(|(at, _)| at).collect();
    let describes_case = |&index: &usize| {
        let reader = &cases.frame.readers[index];
        !reader.varies() && (reader.is_asked || objection(&cases.frame, index).is_none())
    };
    match schema {
        Schema::Given(_) => return Ok(features),
        Schema::Units => return Ok(features.into_iter().filter(describes_case).collect()),
        Schema::Inferred => {}
    }
    let (mut kept, mut warnings, mut varying) = (Vec::new(), Vec::new(), Vec::new());
    for index in features {
        let reader = &cases.frame.readers[index];
        let (part, column) = (reader.part, reader.field.index);
        let summary = &mut plan.columns[part][column];
        if matches!(summary.role, Role::Group | Role::LabelFeature) {
            continue;
        }
        let verdict = match (!reader.is_asked && !reader.varies())
            .then(|| objection(&cases.frame, index))
            .flatten()
        {
            Some(reason) => Verdict::LeaveOut(reason),
            None => {
                review(&mut cases.frame, index).map_err(|error| error.in_file(&summary.file))?
            }
        };
        match verdict {
            Verdict::Keep { kind, n_missing, n_levels, warning } => {
                (summary.kind, summary.n_missing, summary.n_levels) =
                    (Some(kind), Some(n_missing), n_levels);
                let doubtful = |doubt| Notice::Doubtful { column: summary.name.clone(), doubt };
                warnings.extend(warning.map(doubtful));
                kept.push(index);
            }
            Verdict::Varies(difference) => {
                summary.leave_out(&Reason::VariesWithinId);
                varying.push(difference);
            }
            Verdict::LeaveOut(reason) => {
                summary.leave_out(&reason);
                plan.surprises.push((summary.name.clone(), reason));
            }
        }
    }
    let mut left_out = indexmap::IndexMap::<_, Vec<String>>::new();
    for (column, reason) in plan.surprises.drain(..) {
        left_out.entry(reason).or_default().push(column);
    }
    notices
        .extend(left_out.into_iter().map(|(reason, columns)| Notice::LeftOut { columns, reason }));
    if !varying.is_empty() {
        notices.push(Notice::Varying(varying).counting_rows(cases.input.main().counts_rows()));
    }
    if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
        warnings.truncate(MAX_WARNINGS);
        warnings.push(Notice::MoreDoubtful { n_columns: more });
    }
    notices.extend(warnings);
    Ok(kept)
}
