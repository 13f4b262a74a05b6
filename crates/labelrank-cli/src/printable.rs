//! Control characters escaped, so that a cell cannot drive the terminal.

pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    shown
}

/// Escapes a stream a line at a time, since a write may end within a character.
#[derive(Default)]
pub struct PrintableLines {
    unfinished: Vec<u8>,
}

impl PrintableLines {
    /// The lines that these bytes finish.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut shown = String::new();
        for &byte in bytes {
            match byte {
                b'\n' => shown.extend([&self.rest(), "\n"]),
                _ => self.unfinished.push(byte),
            }
        }
        shown
    }

    /// What has come since the last line ended.
    pub fn rest(&mut self) -> String {
        printable(&String::from_utf8_lossy(&std::mem::take(&mut self.unfinished)))
    }
}

#[cfg(test)]
mod tests {
    use super::PrintableLines;

    #[test]
    fn a_stream_is_escaped_wherever_its_writes_end() {
        for size in 1..6 {
            let mut lines = PrintableLines::default();
            let writes = "\u{e9}\x1b[2J\n\u{9b}\0\nb\x07".as_bytes().chunks(size);
            let shown: String = writes.map(|bytes| lines.push(bytes)).collect();
            assert_eq!(shown + &lines.rest(), "\u{e9}\\u{1b}[2J\n\\u{9b}\\u{0}\nb\\u{7}");
        }
    }
}
