//! Text to records. Unlike in general CSV readers, a cell's quotes matter: they tell text from NULL.

use memchr::{memchr, memchr2, memchr3};
use serde::{Deserialize, Serialize};

use crate::ReadError;
use crate::batch::Span;

/// How a line divides into cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Syntax {
    /// With `spaced`, a space follows each separator.
    Separated { separator: u8, spaced: bool },
    /// Padded cells between bars, as psql prints them.
    Barred,
    /// Padded cells that start at these characters, as SQL Server's tools print them.
    Aligned(Vec<usize>),
}

pub struct Splitter<'a> {
    text: &'a str,
    syntax: &'a Syntax,
    /// Whether the input ends with `text`. If not, `text` ends with a line break.
    is_last: bool,
    last_start: usize,
    /// Where the next record starts.
    pub position: usize,
    /// The line on which it starts.
    pub line: usize,
    /// Cells whose doubled quotes were undone. Spans count it as following `text`.
    pub unescaped: String,
}

enum Quoted {
    /// The cell, and the position after its closing quote.
    Cell(Span, usize),
    /// The quote is part of the value.
    Literal,
    Unfinished,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, syntax: &'a Syntax, line: usize, is_last: bool) -> Self {
        Self { text, syntax, is_last, last_start: 0, position: 0, line, unescaped: String::new() }
    }

    pub fn cell(&self, span: Span) -> Option<&str> {
        let past = (span.start as usize).checked_sub(self.text.len());
        let unescaped = |start| self.unescaped.get(start..span.end as usize - self.text.len());
        span.of(self.text).or_else(|| unescaped(past?))
    }

    /// The text of the record that was read last.
    pub fn record(&self) -> &str {
        &self.text[self.last_start..self.position]
    }

    /// Fills `cells` with the next record. False if no whole record is left.
    pub fn next_record(&mut self, cells: &mut Vec<Span>) -> Result<bool, ReadError> {
        cells.clear();
        if self.position == self.text.len() {
            return Ok(false);
        }
        let first_line = self.line;
        let end = match self.syntax {
            Syntax::Separated { separator, spaced } => {
                self.separated(*separator, *spaced, cells)?
            }
            Syntax::Barred => Some(self.padded(cells, |line| {
                line.match_indices('|').map(|(bar, _)| (bar, bar + 1)).collect()
            })),
            Syntax::Aligned(starts) => Some(self.padded(cells, |line| {
                let byte = |start| line.char_indices().nth(start).map_or(line.len(), |at| at.0);
                starts[1..].iter().map(|&start| (byte(start), byte(start))).collect()
            })),
        };
        let Some(end) = end else {
            self.line = first_line;
            return Ok(false);
        };
        let line_break = if self.text.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 };
        self.last_start = self.position;
        self.position = self.text.len().min(end + line_break);
        self.line += 1;
        Ok(true)
    }

    #[inline]
    fn bare(&self, start: usize, end: usize) -> Span {
        match &self.text.as_bytes()[start..end] {
            b"" | b"NULL" => Span::NULL,
            _ => Span::new(start, end),
        }
    }

    /// Where the record ends, unless more text is needed to tell.
    fn separated(
        &mut self,
        separator: u8,
        spaced: bool,
        cells: &mut Vec<Span>,
    ) -> Result<Option<usize>, ReadError> {
        let bytes = self.text.as_bytes();
        let mut start = self.position;
        loop {
            let quoted = match bytes.get(start) {
                Some(b'"') => self.quoted(start, separator)?,
                _ => Quoted::Literal,
            };
            let (cell, end) = match quoted {
                Quoted::Cell(cell, end) => (cell, end),
                Quoted::Unfinished => return Ok(None),
                Quoted::Literal => {
                    let length = memchr3(separator, b'\n', b'\r', &bytes[start..]);
                    let end = length.map_or(bytes.len(), |length| start + length);
                    (self.bare(start, end), end)
                }
            };
            cells.push(cell);
            if bytes.get(end) != Some(&separator) {
                return Ok(Some(end));
            }
            start = end + 1 + usize::from(spaced && bytes.get(end + 1) == Some(&b' '));
        }
    }

    fn quoted(&mut self, open: usize, separator: u8) -> Result<Quoted, ReadError> {
        let bytes = self.text.as_bytes();
        // Query grids copy tab-separated cells without escaping, so a stray quote is data there.
        let broken = |cause: &str| match separator {
            b'\t' => Ok(Quoted::Literal),
            _ => Err(ReadError::on_line(self.line, cause)),
        };
        let (mut close, mut doubled) = (open + 1, false);
        loop {
            match memchr(b'"', &bytes[close..]) {
                Some(length) => close += length,
                None if self.is_last => return broken("a quote opens here and never closes"),
                None => return Ok(Quoted::Unfinished),
            }
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, doubled) = (close + 2, true);
        }
        let end = close + 1 + bytes[close + 1..].iter().take_while(|&&byte| byte == b' ').count();
        if bytes.get(end).is_some_and(|next| ![separator, b'\n', b'\r'].contains(next)) {
            return broken("text follows a closing quote; inside quotes, write a quote as \"\"");
        }
        let inside = &self.text[open + 1..close];
        self.line += line_breaks(inside.as_bytes());
        if !doubled {
            return Ok(Quoted::Cell(Span::new(open + 1, close), end));
        }
        let start = bytes.len() + self.unescaped.len();
        self.unescaped.push_str(&inside.replace("\"\"", "\""));
        Ok(Quoted::Cell(Span::new(start, bytes.len() + self.unescaped.len()), end))
    }

    /// `gaps` gives the byte ranges between a line's cells.
    fn padded(&self, cells: &mut Vec<Span>, gaps: impl Fn(&str) -> Vec<(usize, usize)>) -> usize {
        let rest = &self.text[self.position..];
        let line = &rest[..memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        let gaps = if is_footer(line) { Vec::new() } else { gaps(line) };
        let mut start = 0;
        for (end, next) in gaps.into_iter().chain([(line.len(), 0)]) {
            let value = line[start..end].trim_start_matches(' ');
            let first = self.position + end - value.len();
            cells.push(self.bare(first, first + value.trim_end_matches(' ').len()));
            start = next;
        }
        self.position + line.len()
    }
}

pub fn line_breaks(bytes: &[u8]) -> usize {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
    breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}

/// A line such as `----+----`.
pub fn is_rule(line: &str) -> bool {
    line.contains("--") && line.chars().all(|mark| "-+|: ".contains(mark))
}

/// What database clients print below a result, such as `(3 rows)`.
pub fn is_footer(line: &str) -> bool {
    let line = line.trim();
    let counted = line.trim_start_matches('(').split_once(' ').is_some_and(|(count, rest)| {
        let endings = ["row)", "rows)", "row affected)", "rows affected)", "row(s) affected)"];
        count.parse::<u64>().is_ok() && (endings.contains(&rest) || rest.contains(" in set ("))
    });
    let border = line.starts_with("+-") && is_rule(line);
    counted || border || line == "```" || line.starts_with("Completion time: ")
}
