//! The percent formats of Excel's binary files, which calamine does not tell.
//!
//! The records are those of Microsoft's specifications MS-XLS and MS-XLSB.

use std::io::{self, Cursor, Read};

use foldhash::HashSet;
use zip::ZipArchive;

use super::entry::is_percent;
use super::ods::Block;

/// The built-in formats `0%` and `0.00%`.
const BUILT_IN: [u16; 2] = [9, 10];
const MAX_STYLE_BYTES: u64 = 1 << 24;

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Whether a format multiplies by 100. Its characters have `width` bytes each.
fn spells_percent(text: &[u8], width: usize) -> bool {
    let char_of =
        |unit: &[u8]| if unit[1..].iter().all(|&it| it == 0) { char::from(unit[0]) } else { '?' };
    is_percent(&String::from_iter(text.chunks_exact(width).map(char_of)))
}

/// The cells that show a percentage.
pub fn xls_percentages(bytes: &[u8]) -> io::Result<Vec<Block>> {
    const BOF: u16 = 0x0809;
    let (mut file, mut book) = (cfb::CompoundFile::open(Cursor::new(bytes))?, Vec::new());
    let is_biff8 = file.is_stream("Workbook");
    file.open_stream(if is_biff8 { "Workbook" } else { "Book" })?
        .take(bytes.len() as u64)
        .read_to_end(&mut book)?;

    let (mut formats, mut styles) = (HashSet::from_iter(BUILT_IN), Vec::new());
    let (mut starts, mut sheet, mut cells, mut at) = (Vec::new(), None, Vec::new(), 0);
    while let Some((kind, length)) = word(&book, at).zip(word(&book, at + 2)) {
        let Some(record) = book.get(at + 4..at + 4 + usize::from(length)) else { break };
        let [first, second] = [0, 2].map(|at| word(record, at).unwrap_or(0));
        let mut add = |column: u32, style: Option<u16>| {
            let format = style.and_then(|it| styles.get(usize::from(it)));
            let shown = sheet.filter(|_| format.is_some_and(|it| formats.contains(it)));
            cells.extend(shown.map(|sheet| Block::cell(sheet, first.into(), column)));
        };
        match kind {
            // Number, RK and Formula; then MulRk, a run of cells.
            0x0203 | 0x027e | 0x0006 => add(second.into(), word(record, 4)),
            0x00bd => (0..record.len().saturating_sub(6) / 6)
                .for_each(|it| add(u32::from(second) + it as u32, word(record, 4 + 6 * it))),
            // Format, XF and BoundSheet8.
            0x041e => {
                let (start, is_wide) = if is_biff8 {
                    (5, record.get(4).is_some_and(|it| it & 1 == 1))
                } else {
                    (3, false)
                };
                match spells_percent(
                    record.get(start..).unwrap_or_default(),
                    1 + usize::from(is_wide),
                ) {
                    true => formats.insert(first),
                    false => formats.remove(&first),
                };
            }
            0x00e0 => styles.push(second),
            0x0085 => starts.push(usize::from(first) | usize::from(second) << 16),
            // A chart within a sheet starts likewise.
            BOF => sheet = starts.iter().position(|&start| start == at).or(sheet),
            _ => {}
        }
        at += 4 + record.len();
    }
    Ok(cells)
}

/// Whether any style of cells shows a percentage.
pub fn xlsb_has_percentages(bytes: &[u8]) -> bool {
    let mut styles = Vec::new();
    if let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes))
        && let Ok(part) = archive.by_name("xl/styles.bin")
    {
        // calamine has read the part, so it is whole.
        let _ = part.take(MAX_STYLE_BYTES).read_to_end(&mut styles);
    }
    styles_have_percentages(&styles).unwrap_or(false)
}

fn styles_have_percentages(mut bytes: &[u8]) -> Option<bool> {
    // Seven bits to a byte, whose highest says that another follows.
    let number = |bytes: &mut &[u8]| {
        let length = bytes.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
        Some(
            bytes
                .split_off(..length)?
                .iter()
                .rev()
                .fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f)),
        )
    };
    let (mut formats, mut are_of_cells) = (HashSet::from_iter(BUILT_IN), false);
    loop {
        let (kind, length) = (number(&mut bytes)?, number(&mut bytes)?);
        let record = bytes.split_off(..length)?;
        match kind {
            // BrtFmt, BrtXF, and the two ends of the styles of cells.
            44 if spells_percent(record.get(6..)?, 2) => _ = formats.insert(word(record, 0)?),
            47 if are_of_cells && formats.contains(&word(record, 2)?) => return Some(true),
            617 | 618 => are_of_cells = kind == 617,
            _ => {}
        }
    }
}

#[test]
fn an_xlsb_percentage_counts_only_in_a_style_of_cells() {
    let (style, of_cells) = ([47, 4, 0, 0, 9, 0], [0xe9, 4, 0]);
    assert_eq!(styles_have_percentages(&style), None);
    assert_eq!(styles_have_percentages(&[&of_cells[..], &style].concat()), Some(true));
}
