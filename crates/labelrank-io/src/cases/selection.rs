//! Choosing the features to keep, once all cases are read.

use super::{Cases, Plan, Schema};
use crate::features::{Verdict, review};
use crate::wording::{counted, listed, quoted};
use crate::{Result, Role};

/// Reviews the features, records the verdicts in `plan`, and returns those to keep.
pub fn keep_features(
    cases: &mut Cases,
    plan: &mut Plan,
    schema: Schema,
    notices: &mut Vec<String>,
) -> Result<Vec<usize>> {
    const MAX_WARNINGS: usize = 10;
    let readers = cases.frame.readers.iter().enumerate();
    let features: Vec<usize> =
        readers.filter(|(_, reader)| reader.role == Role::Feature).map(|(at, _)| at).collect();
    if let Schema::Given(_) = schema {
        return Ok(features);
    }
    let (mut kept, mut warnings) = (Vec::new(), Vec::new());
    for index in features {
        let reader = &cases.frame.readers[index];
        let (part, column) = (reader.part, reader.field.index);
        let summary = &mut plan.columns[part][column];
        match review(&mut cases.frame, index).map_err(|error| error.in_file(&summary.file))? {
            Verdict::Keep { kind, n_missing, n_levels, warning } => {
                (summary.kind, summary.n_missing, summary.n_levels) =
                    (Some(kind), Some(n_missing), n_levels);
                warnings
                    .extend(warning.map(|text| format!("column {} {text}", quoted(&summary.name))));
                kept.push(index);
            }
            Verdict::LeaveOut(reason) => {
                summary.leave_out(reason);
                plan.surprises.push((part, column));
            }
        }
    }
    let mut left_out = indexmap::IndexMap::<_, Vec<&str>>::new();
    for &(part, column) in &plan.surprises {
        let summary = &plan.columns[part][column];
        left_out
            .entry(summary.reason.as_deref().unwrap_or_default())
            .or_default()
            .push(&summary.name);
    }
    notices.extend(left_out.into_iter().map(|(reason, names)| match names[..] {
        [name] => format!("left out column {}, since it {reason}", quoted(name)),
        _ => format!("left out columns {}, since each {reason}", listed(names)),
    }));
    if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
        warnings.truncate(MAX_WARNINGS);
        warnings.push(format!("left out the notices on {}", counted(more, "more column")));
    }
    notices.extend(warnings);
    Ok(kept)
}
