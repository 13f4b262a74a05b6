//! What the commands that write a page share.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use crate::files::Output;

/// Writes what `render` makes of a title for the data, and of the command that reproduces it.
pub fn write(
    path: &Path,
    data: &Path,
    words: &[OsString],
    render: impl FnOnce(&str, Option<&str>) -> String,
) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(render(&title(data), command_line(words).as_deref()).as_bytes())?;
    output.commit()
}

fn title(data: &Path) -> String {
    let name = data.file_name().filter(|&name| name != "-");
    name.map_or_else(|| "Evaluation".to_owned(), |name| name.to_string_lossy().into_owned())
}

/// The command as a shell would take it, without the path to the program.
fn command_line(words: &[OsString]) -> Option<String> {
    let words = words.iter().skip(1).map(|word| word.to_str()).collect::<Option<Vec<&str>>>()?;
    shlex::try_join(["labelrank"].into_iter().chain(words)).ok()
}
