//! What the commands that write a page share.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use crate::files::Output;

/// Writes the `chart` if the path ends in `.svg`, and else the `page`. Both get a title for the
/// data, and the page also the command that reproduces it.
pub fn write(
    path: &Path,
    data: &Path,
    words: &[OsString],
    page: impl FnOnce(&str, Option<&str>) -> String,
    chart: impl FnOnce(&str) -> String,
) -> Result<()> {
    let (mut output, title) = (Output::create(path)?, title(data));
    let text = match labelrank_report::is_chart(path) {
        true => chart(&title),
        false => page(&title, command_line(words).as_deref()),
    };
    output.write_all(text.as_bytes())?;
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
