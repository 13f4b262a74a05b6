//! The fields of [`ReadOptions`] as flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use labelrank_io::{Loaded, ReadOptions};

use super::Names;
use crate::terminal;

/// The flags that say how to read a table, as they were given.
pub struct TableArgs(ArgMatches);

/// A parser of these flags alone, which takes one name at a time for a list.
fn parser() -> Command {
    ReadOptions::augment_args(Command::new("table").no_binary_name(true))
}

impl TableArgs {
    pub fn options(&self) -> Result<ReadOptions> {
        self.options_of(|_| true)
    }

    /// The options, as if only the flags that are `wanted` had been given.
    ///
    /// clap cannot split a list whose names may be in quotes, so the flags are parsed once more,
    /// with `--ranks a,b` spelled `--ranks=a --ranks=b`.
    pub(super) fn options_of(&self, wanted: impl Fn(&Arg) -> bool) -> Result<ReadOptions> {
        let words = self.given().into_iter().filter(wanted).flat_map(|flag| self.words(&flag));
        Ok(ReadOptions::from_arg_matches(&parser().try_get_matches_from(words)?)?)
    }

    /// The flags that are on the command line.
    pub(super) fn given(&self) -> Vec<Arg> {
        let source = |flag: &Arg| self.0.value_source(flag.get_id().as_str());
        let is_given = |flag: &&Arg| source(flag) == Some(ValueSource::CommandLine);
        parser().get_arguments().filter(is_given).cloned().collect()
    }

    /// Refuses a flag on the command line that is neither one of these, nor among those that `mode` `takes`.
    pub fn refuse_others(&self, mode: &str, takes: &str) -> Result<()> {
        let own = Vec::from_iter(parser().get_arguments().map(|it| it.get_id().clone()));
        // A struct of flags is a group, and has its capital.
        let flags = self
            .0
            .ids()
            .filter(|id| !own.contains(id) && id.as_str().starts_with(char::is_lowercase));
        let is_stray = |id: &&str| {
            self.0.value_source(id) == Some(ValueSource::CommandLine)
                && takes.split(' ').all(|it| it != *id)
        };
        match flags.map(|id| id.as_str()).find(is_stray) {
            Some(id) => {
                anyhow::bail!("{} has no effect with {mode}; leave it out", super::flag(id))
            }
            None => Ok(()),
        }
    }

    fn words(&self, flag: &Arg) -> Vec<OsString> {
        let (id, name) = (flag.get_id().as_str(), super::flag(flag.get_id().as_str()));
        let with = |value: OsString| OsString::from_iter([format!("{name}=").into(), value]);
        match flag.get_action() {
            ArgAction::SetTrue => vec![name.into()],
            ArgAction::Append => {
                let lists = self.0.get_many::<Names>(id).into_iter().flatten();
                lists.flat_map(|list| &list.0).map(|item| with(item.into())).collect()
            }
            _ => self.0.get_raw(id).into_iter().flatten().map(|value| with(value.into())).collect(),
        }
    }

    /// Reads a table to learn from, and shows its notices.
    pub fn read(&self, path: &Path) -> Result<Loaded> {
        let loaded = labelrank_io::read(path, &self.options()?)?;
        terminal::notices(&loaded.notices);
        Ok(loaded)
    }

    /// The files that are read beside the table.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let path = |flag: Arg| self.0.try_get_one::<PathBuf>(flag.get_id().as_str()).ok()?;
        self.given().into_iter().filter_map(path).map(PathBuf::as_path)
    }
}

impl Args for TableArgs {
    fn augment_args(command: Command) -> Command {
        // Without a place of its own, a flag follows the command's earlier ones in the help.
        command.args(parser().get_arguments().map(|flag| match flag.clone().display_order(None) {
            list if matches!(list.get_action(), ArgAction::Append) => {
                list.value_parser(value_parser!(Names))
            }
            flag => flag,
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for TableArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}
