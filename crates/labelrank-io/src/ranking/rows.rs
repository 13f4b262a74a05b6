//! Rankings kept as tokens until all labels are known.

use labelrank::{Observations, Relation, Unranked};

use super::grammar::{self, Link};
use super::{Parsed, Vocabulary, doubts, letters, list};
use crate::cell::text;
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::memory::{Meter, reserve};

use crate::options::ReadOptions;
use crate::wording::{LIST_REMEDY, phrase, quoted};

/// A label's number and its [`Link`], in two bytes.
#[derive(Clone, Copy)]
struct Token(u16);

const _: () = assert!(labelrank::limits::MAX_LABELS <= 1 << 14);

impl Token {
    fn new(link: Link, label: usize) -> Self {
        Self((label as u16) << 2 | link as u16)
    }

    fn label(self) -> usize {
        usize::from(self.0 >> 2)
    }

    fn link(self) -> Link {
        [Link::Start, Link::Below, Link::Level][usize::from(self.0 & 3)]
    }
}

pub struct RankingRows {
    vocabulary: Vocabulary,
    tokens: Vec<Token>,
    /// Each row's line, and where its tokens end.
    rows: Vec<(u64, usize)>,
    /// For each label, the last chain that named it.
    last_chain: Vec<usize>,
    n_chains: usize,
    /// Whether any row was written as a list.
    pub has_lists: bool,
    separator: Option<String>,
    /// What the user calls a missing cell, which is no label in a list either.
    na: Vec<String>,
    keeps_first: bool,
    /// Whether a mention that was passed over stood below the label before it.
    skipped_step: bool,
}

impl RankingRows {
    pub fn new(vocabulary: Vocabulary) -> Self {
        Self {
            vocabulary,
            tokens: Vec::new(),
            rows: Vec::new(),
            last_chain: vec![0; labelrank::limits::MAX_LABELS],
            n_chains: 0,
            has_lists: false,
            separator: None,
            na: Vec::new(),
            keeps_first: false,
            skipped_step: false,
        }
    }

    pub fn reading(self, options: &ReadOptions) -> Self {
        Self {
            separator: options.separator.clone(),
            na: options.na.clone(),
            keeps_first: options.repeated.is_some(),
            ..self
        }
    }

    /// Adds to the current row that each of these labels beats the next.
    pub fn push_chain(&mut self, names: &[&str]) -> Result<()> {
        let link = |at| if at == 0 { Link::Start } else { Link::Below };
        names.iter().enumerate().try_for_each(|(at, name)| self.push(link(at), name))
    }

    /// Adds labels that tie to the current row.
    pub fn push_tie(&mut self, names: &[&str]) -> Result<()> {
        let link = |at| if at == 0 { Link::Start } else { Link::Level };
        names.iter().enumerate().try_for_each(|(at, name)| self.push(link(at), name))
    }

    /// Adds a row from a cell such as `a>b=c`.
    pub fn push_text(&mut self, cell: &str, is_missing: bool, line: u64) -> Result<()> {
        if !self.skips(cell, is_missing) {
            self.parse(text::unescape_formula(cell)).map_err(|error| error.at_line(line))?;
        }
        self.end_row(line)
    }

    /// Adds the next choice to the current row, and tells whether the cell holds one.
    pub fn push_choice(&mut self, cell: &str, is_missing: bool) -> Result<bool> {
        if self.skips(cell, is_missing) {
            return Ok(false);
        }
        let name = text::unescape_formula(cell);
        // One column may have `3` where another, with a missing cell, has `3.0`.
        let whole = text::whole_number(name).filter(|_| self.vocabulary.exactly(name).is_none());
        self.push_next(whole.unwrap_or(name))
    }

    /// The same for a label's own name.
    pub fn push_next(&mut self, name: &str) -> Result<bool> {
        let link = if self.current().is_empty() { Link::Start } else { Link::Below };
        self.push(link, name).map(|()| true)
    }

    pub fn end_row(&mut self, line: u64) -> Result<()> {
        reserve!(self.rows, 1);
        self.rows.push((line, self.tokens.len()));
        limits::check_table(self.rows.len(), self.vocabulary.names().len())
            .map_err(|error| Error::from(error).at_line(line))
    }

    /// `NA` is a missing cell unless it was declared as a label.
    fn skips(&self, cell: &str, is_missing: bool) -> bool {
        is_missing && !self.is_declared(cell)
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.vocabulary.declares(name)
    }

    fn current(&self) -> &[Token] {
        &self.tokens[self.rows.last().map_or(0, |&(_, end)| end)..]
    }

    fn parse(&mut self, ranking: &str) -> Result<()> {
        if let Some(items) = list::json_items(ranking).filter(|_| !self.is_declared(ranking)) {
            self.has_lists = true;
            return list::each_item(&items, |link, name| {
                self.push(if self.current().is_empty() { Link::Start } else { link }, name)
            });
        }
        if let Some(separator) = self.separator.clone() {
            self.has_lists = true;
            return list::each_listed(ranking, &separator, |name| {
                let is_skipped = self.skips(name, self.na.iter().any(|code| code == name));
                if is_skipped { Ok(()) } else { self.push_next(name).map(drop) }
            });
        }
        let has_comma = grammar::each_name(ranking, |link, name| match self.is_letter_run(name) {
            true => name.char_indices().try_for_each(|(at, letter)| {
                let link = if at == 0 { link } else { Link::Level };
                self.push(link, &name[at..at + letter.len_utf8()])
            }),
            false => self.push(link, name),
        })?;
        // XARFF writes unrelated labels between bars; beside a comma, one is likely a mistake.
        if has_comma {
            if chains(self.current()).all(|chain| chain.len() == 1) {
                refuse!([
                    quoted(ranking),
                    " states no preference: write an order as a>b>c, since a comma only \
                     separates chains, and put a label that holds a comma in double quotes",
                    LIST_REMEDY
                ]);
            }
            if chains(self.current()).any(|chain| chain.len() == 1)
                && !self.vocabulary.is_declared()
            {
                refuse!([
                    quoted(ranking),
                    " has a label alone beside a comma; if the comma is part of a name, put that name in double quotes, and if not, declare the labels with `labels`"
                ]);
            }
        }
        Ok(())
    }

    /// Whether the name is no declared label, but each of its letters is one.
    fn is_letter_run(&self, name: &str) -> bool {
        let is_label = |name: &str| self.vocabulary.exactly(name).is_some();
        self.vocabulary.is_declared()
            && !is_label(name)
            && name.chars().all(|c| c.is_alphabetic() && is_label(c.encode_utf8(&mut [0; 4])))
    }

    fn push(&mut self, mut link: Link, name: &str) -> Result<()> {
        let label = self.vocabulary.mention(name)?;
        self.n_chains += usize::from(link == Link::Start);
        if std::mem::replace(&mut self.last_chain[label], self.n_chains) == self.n_chains {
            self.skipped_step |= link == Link::Below;
            if self.keeps_first {
                return Ok(());
            }
            let error =
                Error::new(format!("the label {} appears twice in one ranking", quoted(name)));
            return Err(
                error.with_remedy(phrase!["; to keep its first mention, add `repeated=first`"])
            );
        }
        if std::mem::take(&mut self.skipped_step) && link == Link::Level {
            link = Link::Below;
        }
        reserve!(self.tokens, 1);
        self.tokens.push(Token::new(link, label));
        Ok(())
    }

    pub fn finish(self, unranked: Unranked) -> Result<Parsed> {
        let starts = std::iter::once(0).chain(self.rows.iter().map(|&(_, end)| end));
        let rows = self.rows.iter().zip(starts);
        let rows = rows.map(|(&(line, end), start)| (line, &self.tokens[start..end]));
        if !self.vocabulary.is_declared() {
            check_letter_runs(&self.vocabulary, rows.clone())?;
            check_is_ordered(self.vocabulary.names().len(), rows.clone(), unranked)?;
        }

        if self.tokens.iter().all(|token| token.link() == Link::Start)
            && !self.vocabulary.is_declared()
        {
            let names = Vec::from_iter(self.vocabulary.names().iter().cloned());
            if rows.clone().any(|(_, tokens)| tokens.len() > 1) || doubts::are_lists(&names) {
                refuse!([
                    "no cell gives an order of its labels",
                    LIST_REMEDY,
                    ", and if not, declare the labels with `labels`"
                ]);
            }
        }
        let line_of =
            |label| Some(rows.clone().find(|row| row.1.iter().any(|it| it.label() == label))?.0);
        let known = self.vocabulary.finish(true, line_of)?;
        let mut observations = Observations::new(known.labels.count())?;
        let mut ranks = vec![0.0; known.labels.count()];
        let mut meter = Meter::default();
        for (line, tokens) in rows {
            let label = |token: &Token| known.renumbered[token.label()];
            let pushed = if chains(tokens).nth(1).is_none() {
                ranks.fill(0.0);
                let mut rank = 0.0;
                for token in tokens {
                    rank += f64::from(token.link() != Link::Level);
                    ranks[label(token)] = rank;
                }
                observations.push_ranks(&ranks, unranked)
            } else {
                // A loose row keeps bits for each pair of labels.
                meter.count(2, ranks.len() * (ranks.len() / 4 + 16))?;
                observations.push_relations(&relations(tokens, label), unranked)
            };
            pushed.map_err(|error| Error::new(error.message(&known.labels)).at_line(line))?;
        }

        Ok(Parsed {
            labels: known.labels,
            observations,
            notices: known.notices,
            are_lists: self.has_lists,
        })
    }
}

fn chains(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| next.link() != Link::Start)
}

fn relations(tokens: &[Token], label: impl Fn(&Token) -> usize) -> Vec<Relation> {
    let relation = |(at, token): (usize, &Token)| match token.link() {
        Link::Start => Relation::Ties(label(token), label(token)),
        Link::Below => Relation::Beats(label(&tokens[at - 1]), label(token)),
        Link::Level => Relation::Ties(label(&tokens[at - 1]), label(token)),
    };
    tokens.iter().enumerate().map(relation).collect()
}

fn check_letter_runs<'a>(
    vocabulary: &Vocabulary,
    mut rows: impl Iterator<Item = (u64, &'a [Token])> + Clone,
) -> Result<()> {
    let names: Vec<&str> = vocabulary.names().iter().map(String::as_str).collect();
    let labels = rows.clone().flat_map(|(_, tokens)| chains(tokens));
    let labels = labels.map(|chain| chain.iter().map(|token| token.label()));
    let Some(run) = letters::likely_run(&names, labels) else { return Ok(()) };
    let first = rows.find(|(_, tokens)| tokens.iter().any(|token| names[token.label()] == run));
    let cause = phrase![
        quoted(run),
        " may be one label or a tie of one-letter labels; declare the labels, as in `labels` ",
        letters::suggested_labels(&names)
    ];
    Err(Error::new(cause).at_line(first.map_or(1, |(line, _)| line)))
}

/// Free text has hardly any operators. Refusing it early spares a table of rows times phrases.
fn check_is_ordered<'a>(
    n_names: usize,
    rows: impl Iterator<Item = (u64, &'a [Token])>,
    unranked: Unranked,
) -> Result<()> {
    const MANY_NAMES: usize = 100;
    if unranked == Unranked::Last && n_names >= 2 {
        return Ok(());
    }
    let (mut n_filled, mut n_ordered, mut has_short_row) = (0, 0, false);
    for (_, tokens) in rows {
        n_filled += usize::from(!tokens.is_empty());
        has_short_row |= (1..n_names).contains(&tokens.len());
        n_ordered += usize::from(tokens.iter().any(|token| token.link() == Link::Below));
    }
    let remedy =
        phrase!["if each row names only its best labels, add `unranked=last`", LIST_REMEDY];
    match (n_filled, n_names, n_ordered) {
        (0, ..) => refuse!("no usable row: every ranking is empty; fill them in, as a>b does"),
        (_, 1, _) => refuse!("no usable row: all name the same label, but a ranking needs two"),
        (.., 0) if !has_short_row => {
            refuse!(["no usable row: none puts one label above another, as a>b does", LIST_REMEDY])
        }
        (.., 0) => {
            refuse!(["no usable row: none puts one label above another, as a>b does; ", remedy])
        }
        _ if n_names >= MANY_NAMES && 100 * n_ordered < n_filled => refuse!([
            format!("this looks like free text: {n_names} labels, and an order such as a>b "),
            format!("in only {n_ordered} of {n_filled} rows; "),
            remedy
        ]),
        _ => Ok(()),
    }
}
