//! PrefLib's ordinal formats: soc, soi, toc and toi. Each line counts its voters.

use std::collections::BTreeMap;

use labelrank::limits::MAX_LABELS;

use super::Declared;
use super::lines::Lines;
use super::row::{Row, RowSource, ranking_of};
use super::source::Source;
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::options::RANKING;
use crate::wording::quoted;

#[derive(Default)]
struct Metadata {
    kind: String,
    n_alternatives: usize,
    n_voters: Option<u64>,
    names: BTreeMap<usize, String>,
}

struct Orders {
    lines: Lines,
    /// The line that ended the metadata, until it is read.
    first: Option<String>,
    metadata: Metadata,
    /// Each alternative as it stands in a ranking.
    spellings: Vec<String>,
    n_counted: u64,
}

/// Whether the text starts with PrefLib's metadata.
pub fn is_preflib(mut start: Lines) -> Result<bool> {
    let mut line = String::new();
    while start.read(&mut line)? && (line.starts_with('#') || line.trim().is_empty()) {
        if line.trim_start_matches(['#', ' ']).starts_with("NUMBER ALTERNATIVES:") {
            return Ok(true);
        }
    }
    Ok(false)
}

fn whole<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.trim()
        .parse()
        .map_err(|_| Error::new(format!("{} is not a whole number", quoted(text.trim()))))
}

impl Metadata {
    fn read(&mut self, entry: &str) -> Result<()> {
        let Some((key, value)) = entry.split_once(':') else { return Ok(()) };
        let (key, value) = (key.trim(), value.trim());
        match (key, key.strip_prefix("ALTERNATIVE NAME")) {
            ("DATA TYPE", _) if ["soc", "soi", "toc", "toi"].contains(&value) => {
                self.kind = value.into()
            }
            ("DATA TYPE", _) => {
                refuse!("PrefLib's type {} is not read; soc, soi, toc and toi are", quoted(value))
            }
            ("NUMBER ALTERNATIVES", _) => self.n_alternatives = whole(value)?,
            ("NUMBER VOTERS", _) => self.n_voters = Some(whole(value)?),
            (_, Some(number)) if self.names.insert(whole(number)?, value.into()).is_some() => {
                refuse!("the alternative{number} is named twice")
            }
            _ => {}
        }
        Ok(limits::check("labels", self.n_alternatives.max(self.names.len()), MAX_LABELS)?)
    }
}

pub fn open(mut lines: Lines) -> Result<Source> {
    let (mut line, mut metadata, mut first) = (String::new(), Metadata::default(), None);
    while first.is_none() && lines.read(&mut line)? {
        match line.strip_prefix('#') {
            Some(entry) => metadata.read(entry).map_err(|error| error.at_line(lines.number()))?,
            None => first = Some(line.clone()).filter(|line| !line.trim().is_empty()),
        }
    }
    let numbers = 1..=metadata.n_alternatives;
    if let Some(number) = metadata.names.keys().find(|number| !numbers.contains(number)) {
        refuse!(
            "the alternative {number} is named, but the numbers go from 1 to {}",
            numbers.end()
        );
    }
    let is_unnamed =
        |number: &usize| !metadata.names.is_empty() && !metadata.names.contains_key(number);
    if let Some(number) = numbers.clone().find(is_unnamed) {
        refuse!(
            "the line ALTERNATIVE NAME {number} is missing, though other alternatives have one"
        );
    }
    let name = |number| {
        metadata
            .names
            .get(&number)
            .filter(|it| !it.is_empty())
            .cloned()
            .unwrap_or_else(|| number.to_string())
    };
    let labels = Vec::from_iter(numbers.map(name));
    labelrank::Labels::new(&labels)?;
    let spellings = labels.iter().map(|name| ranking_of([name.as_str()])).collect();
    let mut names = Row::default();
    names.start(1);
    names.push(RANKING);
    let orders = Orders { lines, first, metadata, spellings, n_counted: 0 };
    Ok(Source {
        counts_rows: false,
        has_counts: true,
        ..Source::records(orders, names, vec![Declared::Ranking(labels)])
    })
}

impl Orders {
    fn parse(&mut self, line: &str, row: &mut Row) -> Result<()> {
        let Some((count, order)) = line.split_once(':') else {
            refuse!("{} is no count and order, such as 13: 1, {{4, 3}}, 2", quoted(line));
        };
        let count: u32 = whole(count)?;
        let (mut ranking, mut is_open, mut has_tie, mut n_listed) =
            (String::new(), false, false, 0);
        for item in order.split(',').map(str::trim).filter(|_| !order.trim().is_empty()) {
            let (opens, closes) = (item.starts_with('{'), item.ends_with('}'));
            if opens && is_open || closes && !(is_open || opens) {
                refuse!("the braces do not match in {}", quoted(order.trim()));
            }
            let number: usize = whole(&item[usize::from(opens)..item.len() - usize::from(closes)])?;
            let Some(name) = number.checked_sub(1).and_then(|at| self.spellings.get(at)) else {
                refuse!(
                    "there is no alternative {number}; the numbers go from 1 to {}",
                    self.spellings.len()
                );
            };
            let link = if is_open { "=" } else { ">" };
            ranking.extend([if n_listed > 0 { link } else { "" }, name]);
            (has_tie, is_open, n_listed) =
                (has_tie || is_open, (is_open || opens) && !closes, n_listed + 1);
            limits::check("labels", n_listed, MAX_LABELS)?;
        }
        let kind = &self.metadata.kind;
        match () {
            () if is_open => refuse!("a brace opens and never closes in {}", quoted(order.trim())),
            () if has_tie && kind.starts_with('s') => {
                refuse!("the order has a tie, which a {kind} file cannot have")
            }
            () if n_listed < self.spellings.len() && kind.ends_with('c') => {
                refuse!("the order lacks alternatives, which a {kind} file cannot do")
            }
            () => row.push_list(&ranking),
        }
        (row.weight, self.n_counted) = (Some(count.into()), self.n_counted + u64::from(count));
        Ok(())
    }
}

impl RowSource for Orders {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let mut line = self.first.take().unwrap_or_default();
        while line.trim().is_empty() {
            if !self.lines.read(&mut line)? {
                if let Some(stated) = self.metadata.n_voters.filter(|&it| it != self.n_counted) {
                    refuse!(
                        "the counts sum to {}, but NUMBER VOTERS is {stated}; is the file cut off?",
                        self.n_counted
                    );
                }
                return Ok(false);
            }
        }
        row.start(self.lines.number());
        self.parse(&line, row).map(|()| true).map_err(|error| error.at_line(row.line))
    }
}
