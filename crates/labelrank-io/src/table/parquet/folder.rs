//! A folder of Parquet parts as one table. Subfolders named `key=value` add a column.

use std::fs::File;
use std::path::{Path, PathBuf};

use labelrank::limits::MAX_ROWS;
use walkdir::{DirEntry, WalkDir};

use super::open_counted;
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::table::row::{Row, RowSource};
use crate::table::source::Source;
use crate::table::{Declared, Hints};
use crate::wording::quoted;

/// What Hive calls a missing value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

struct Part {
    path: PathBuf,
    /// The values in its path.
    values: Vec<String>,
    /// Where it has each of the table's columns, counting those values last.
    places: Vec<usize>,
}

/// In the order of their names, with numbers by value. Names that start with `_` or `.` are no data.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['_', '.'])
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown) {
        let path = entry.map_err(std::io::Error::from)?.into_path();
        let is_part = |ending: &str| ["parquet", "parq", "pq"].contains(&&*ending.to_lowercase());
        if path.is_file() && path.extension().is_none_or(|it| is_part(&it.to_string_lossy())) {
            files.push(path);
        }
    }
    let by_value = |path: &PathBuf| {
        let runs = path
            .as_os_str()
            .as_encoded_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        Vec::from_iter(
            runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())),
        )
    };
    files.sort_by_cached_key(by_value);
    Ok(files)
}

pub fn open(folder: &Path, hints: &Hints) -> Result<Source> {
    let (mut parts, mut files, mut n_rows) = (Vec::<Part>::new(), Vec::<(String, u64)>::new(), 0);
    let mut first: Option<(Source, Vec<String>, Vec<Declared>)> = None;
    for path in files_in(folder)? {
        let mut add = || -> Result<_> {
            let (mut source, count) = open_counted(File::open(&path)?, hints)?;
            let (own, mut kinds) = source.declared.take().unwrap_or_default();
            let mut names = Vec::from_iter(own.cells().map(str::to_owned));
            let (mut values, inner) =
                (Vec::new(), path.strip_prefix(folder).ok().and_then(Path::parent));
            for (key, value) in
                inner.into_iter().flatten().filter_map(|it| it.to_str()?.split_once('='))
            {
                if !names.iter().any(|name| name == key) {
                    names.push(key.to_owned());
                    values.push(
                        percent_encoding::percent_decode_str(value)
                            .decode_utf8_lossy()
                            .replace(NO_VALUE, ""),
                    );
                }
            }
            kinds.resize(names.len(), Declared::Nothing);
            // Writers leave an empty part's types to chance.
            if count == 0 {
                return Ok(None);
            }
            let (_, all_names, all_kinds) =
                first.get_or_insert_with(|| (source, names.clone(), kinds.clone()));
            let places = agree(
                (&names, &kinds),
                (all_names, all_kinds),
                files.first().map_or("", |it| &it.0),
            )?;
            Ok(Some((values, places, count)))
        };
        if let Some((values, places, count)) =
            add().map_err(|error| error.in_file(path.display()))?
        {
            files.push((path.display().to_string(), n_rows));
            parts.push(Part { path, values, places });
            n_rows = count.saturating_add(n_rows);
        }
    }
    let Some((source, all_names, kinds)) = first else {
        refuse!(
            "the folder has no Parquet file with rows, and is no ASlib scenario, which has algorithm_runs.arff"
        );
    };
    if !hints.streams {
        limits::check("rows", usize::try_from(n_rows).unwrap_or(usize::MAX), MAX_ROWS)?;
    }
    let mut names = Row::default();
    all_names.iter().for_each(|name| names.push(name));
    let rows = Folder {
        parts: parts.into_iter(),
        current: None,
        hints: hints.clone(),
        own: Row::default(),
        n_read: 0,
    };
    Ok(Source { rows: Box::new(rows), declared: Some((names, kinds)), files, ..source })
}

/// Where a part has each column of the `first`, if they agree. One that holds only nulls has no kind.
fn agree(
    (names, kinds): (&[String], &[Declared]),
    (all, all_kinds): (&[String], &mut [Declared]),
    first: &str,
) -> Result<Vec<usize>> {
    if let Some(extra) = names.iter().find(|name| !all.contains(name)) {
        refuse!(
            "the column {} is not in {first}, but all parts of a folder need the same",
            quoted(extra)
        );
    }
    let place = |(at, name): (usize, &String)| {
        let Some(own) = Some(at)
            .filter(|&at| names.get(at) == Some(name))
            .or_else(|| names.iter().position(|it| it == name))
        else {
            refuse!("there is no column {}, which {first} has", quoted(name));
        };
        match (&all_kinds[at], &kinds[own]) {
            (Declared::Empty, own) => all_kinds[at] = own.clone(),
            (usual, own) if usual == own || *own == Declared::Empty => {}
            _ => {
                return Err(Error::new(format!("the column has another type than in {first}"))
                    .in_column(name));
            }
        }
        Ok(own)
    };
    all.iter().enumerate().map(place).collect()
}

struct Folder {
    parts: std::vec::IntoIter<Part>,
    current: Option<(Part, Box<dyn RowSource>)>,
    hints: Hints,
    own: Row,
    n_read: u64,
}

impl RowSource for Folder {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            if let Some((part, rows)) = &mut self.current
                && rows
                    .read(&mut self.own)
                    .map_err(|error| error.counting_rows().in_file(part.path.display()))?
            {
                self.n_read += 1;
                row.start(self.n_read);
                part.values.iter().for_each(|value| self.own.push(value));
                part.places.iter().for_each(|&at| row.push_cell_of(&self.own, at));
                return Ok(true);
            }
            let Some(part) = self.parts.next() else { return Ok(false) };
            let open = || open_counted(File::open(&part.path)?, &self.hints);
            let rows = open().map_err(|error| error.in_file(part.path.display()))?.0.rows;
            self.current = Some((part, rows));
        }
    }
}
