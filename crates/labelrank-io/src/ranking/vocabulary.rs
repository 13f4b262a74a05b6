//! The labels: declared beforehand, or gathered as rows name them.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use labelrank::Labels;
use labelrank::limits::{MAX_LABEL_BYTES, MAX_LABELS};

use super::doubts;
use crate::cell::text;
use crate::error::{Error, Result, refuse};
use crate::notice::Notice;
use crate::wording::{listed, quoted};

type Names = IndexSet<String, RandomState>;

/// Names by number. Until [`finish`](Self::finish), undeclared labels count as they came.
pub struct Vocabulary {
    names: Names,
    counts: Vec<usize>,
    /// For declared labels: each one by its folded name, unless another shares that.
    declared: Option<HashMap<String, Option<usize>>>,
    /// Whether other labels may follow those that are declared.
    is_open: bool,
}

/// The labels in their final order.
pub struct Finished {
    pub labels: Labels,
    /// The final index of each label, by the number it had while reading.
    pub renumbered: Vec<usize>,
    pub notices: Vec<Notice>,
}

impl Vocabulary {
    /// Takes just the `declared` labels, or any if there are none.
    pub fn new(declared: &[String]) -> Result<Self> {
        let mut folded = HashMap::default();
        for (label, name) in declared.iter().enumerate() {
            folded.entry(text::fold(name)).and_modify(|slot| *slot = None).or_insert(Some(label));
        }
        if !declared.is_empty() {
            Labels::new(declared)?;
        }
        Ok(Self {
            names: declared.iter().cloned().collect(),
            counts: vec![0; declared.len()],
            declared: (!declared.is_empty()).then_some(folded),
            is_open: false,
        })
    }

    /// Sets whether labels beside the declared ones are taken too, and come after them.
    pub fn open(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }

    pub fn is_declared(&self) -> bool {
        self.declared.is_some()
    }

    pub fn declares(&self, name: &str) -> bool {
        self.is_declared() && self.exactly(name).is_some()
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The label with exactly this name.
    #[inline]
    pub fn exactly(&self, name: &str) -> Option<usize> {
        self.names.get_index_of(name)
    }

    /// Counts one mention of a label, and returns its number.
    #[inline]
    pub fn mention(&mut self, name: &str) -> Result<usize> {
        let label = match self.exactly(name) {
            Some(label) => label,
            None => self.admit(&text::normalize(name))?,
        };
        self.counts[label] += 1;
        Ok(label)
    }

    fn admit(&mut self, name: &str) -> Result<usize> {
        if let Some(label) = self.exactly(name) {
            return Ok(label);
        }
        if let Some(folded) = &self.declared {
            let key = text::fold(text::whole_number(name).unwrap_or(name));
            match folded.get(&key) {
                Some(&Some(label)) => return Ok(label),
                None if self.is_open => {}
                _ => refuse!("unknown label {} (known: {})", quoted(name), listed(&self.names)),
            }
        }
        check_length(name)?;
        if self.names.len() == MAX_LABELS {
            refuse!(
                "too many labels: {} is past the limit of {MAX_LABELS}; is this free text?",
                quoted(name)
            );
        }
        self.counts.push(0);
        Ok(self.names.insert_full(name.to_owned()).0)
    }

    /// `are_answers` if people gave the names as their choices. `line_of` finds a label's first line.
    pub fn finish(
        self,
        are_answers: bool,
        line_of: impl Fn(usize) -> Option<u64>,
    ) -> Result<Finished> {
        let mut names = self.names.clone();
        let mut notices = Vec::new();
        if !self.is_declared() {
            names = label_order(&self.names).into_iter().map(|at| self.names[at].clone()).collect();
            let mentions = Vec::from_iter(
                self.names.iter().map(String::as_str).zip(self.counts.iter().copied()),
            );
            notices = doubts::check(&mentions, are_answers).map_err(|(name, cause)| {
                Error::new(cause).at_line(self.exactly(name).and_then(&line_of).unwrap_or(0))
            })?;
        }
        let renumbered = self.names.iter().filter_map(|name| names.get_index_of(name)).collect();
        Ok(Finished { labels: Labels::new(names)?, renumbered, notices })
    }
}

/// The places of undeclared labels, in label order: by value if all are numbers, else by name.
pub fn label_order<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<usize> {
    let names: Vec<&String> = names.into_iter().collect();
    let value = |name: &&String| name.parse().ok().filter(|value: &f64| value.is_finite());
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|&at| names[at]);
    if let Some(values) = names.iter().map(value).collect::<Option<Vec<f64>>>() {
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    }
    order
}

/// The labels that the user means by `names`, matched as a table's cells match declared labels.
pub fn find_labels(labels: &Labels, names: &[String]) -> Result<Vec<usize>> {
    let mut vocabulary = Vocabulary::new(labels.names())?;
    names.iter().map(|name| vocabulary.mention(name)).collect()
}

/// [`Labels::new`] would refuse the name too, but only after the whole input and with no place.
fn check_length(name: &str) -> Result<()> {
    if name.len() > MAX_LABEL_BYTES {
        let name = quoted(name);
        refuse!(
            "the label {name} is past the limit of {MAX_LABEL_BYTES} bytes; is this free text?"
        );
    }
    Ok(())
}
