//! Works out from the first lines how rows are laid out.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use vaultwright_model::{Model, Name};

use crate::split::{Splitter, Syntax, is_footer, is_rule};
use crate::{Choice, Options, ReadError, guess};

const SEPARATORS: [(u8, &str); 4] =
    [(b'\t', "tabs"), (b';', "semicolons"), (b'|', "bars"), (b',', "commas")];
const SAMPLED_RECORDS: usize = 200;
pub const MAX_COLUMNS: usize = 5000;

/// How some rows were read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// No two are the same. A column that has no name is `column_N`.
    pub names: Vec<Name>,
    pub header_line: Option<usize>,
    /// The first line that may hold a row.
    pub first_line: usize,
    /// Of a workbook: the sheet that was read, and all that hold something.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    /// Each name in the header that stands for a renamed column, and that column.
    pub renamed: Vec<(Name, Name)>,
    /// Each name that the header repeats, with the later column, which got another name.
    pub(crate) repeated: Vec<(Name, usize)>,
    pub(crate) missing_as_null: bool,
    pub(crate) syntax: Syntax,
    /// Rows end with a separator that the header lacks.
    pub(crate) trailing_separator: bool,
}

struct Record {
    line: usize,
    next_line: usize,
    cells: Vec<String>,
}

impl Record {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    fn matches(&self, expected: &[String]) -> usize {
        self.cells.iter().filter(|cell| expected.contains(&loose_name(cell))).count()
    }
}

/// A name without what people vary: letter case, spaces and punctuation.
pub fn loose_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(crate) fn unnamed(column: usize) -> Name {
    format!("column_{}", column + 1).into()
}

impl Layout {
    pub(crate) fn detect(
        text: &str,
        options: &Options,
        expected: &[Name],
    ) -> Result<Self, ReadError> {
        let as_written = |name: &Name| {
            loose_name(options.renamed.iter().find(|it| it.1 == *name).map_or(name, |it| &it.0))
        };
        let expected: Vec<String> = expected.iter().map(as_written).collect();
        let expected: Vec<String> = expected.into_iter().filter(|name| !name.is_empty()).collect();
        let mut syntax = choose_syntax(text, options, &expected)?;
        let records = sample(text, &syntax);
        let stated = options.header_line.filter(|&line| line > 0);
        let first = match stated {
            Some(line) => records.iter().position(|record| record.line >= line),
            None => find_start(&records, &expected),
        };
        let Some((start, below)) = first.and_then(|first| records[first..].split_first()) else {
            Splitter::new(text, &syntax, 1, true).check_all()?;
            return Err(ReadError::new("there are no rows and no header"));
        };
        if start.cells.len() > MAX_COLUMNS {
            let cause = format!("rows may have {MAX_COLUMNS} columns at most");
            return Err(ReadError::on_line(start.line, cause));
        }
        let is_ruled = below.first().is_some_and(|next| is_rule(&next.cells.concat()));
        let has_header = options.header_line.map_or_else(
            || {
                is_ruled
                    || start.matches(&expected) * 2 >= start.filled()
                    || !start.cells.iter().any(|cell| guess::looks_like_data(cell))
            },
            |line| line > 0,
        );
        if let Syntax::Separated { spaced, .. } = &mut syntax {
            let rest = &start.cells[1..];
            *spaced = !rest.is_empty()
                && rest.iter().all(|cell| cell.starts_with(' '))
                && are_mostly_spaced(below)
                && !start.cells[0].starts_with(' ');
        }
        let width = start.cells.len();
        let ends_empty = |row: &Record| row.cells.len() == width + 1 && row.cells[width].is_empty();
        let written = start.cells.iter().map(|cell| if has_header { cell.as_str() } else { "" });
        let mut header: Vec<&str> = written.map(|cell| cell.trim().trim_matches('"')).collect();
        let renamed = rename(&mut header, &options.renamed);
        let (names, repeated) = names(header.into_iter());
        Ok(Self {
            names,
            renamed,
            repeated,
            missing_as_null: options.missing_as_null,
            sheet: None,
            sheets: Vec::new(),
            header_line: has_header.then_some(start.line),
            first_line: match (has_header, is_ruled) {
                (false, _) => start.line,
                (true, false) => start.next_line,
                (true, true) => below[0].next_line,
            },
            syntax,
            trailing_separator: below.len() > 1 && below.iter().all(ends_empty),
        })
    }

    pub fn separator(&self) -> Option<char> {
        match self.syntax {
            Syntax::Separated { separator, .. } => Some(separator.into()),
            _ => None,
        }
    }

    /// In words, for the user to check.
    pub fn describe(&self) -> String {
        let cells = match self.syntax {
            _ if self.sheet.is_some() => format!("Sheet {}", self.sheet.as_deref().unwrap_or("")),
            _ if self.names.len() == 1 => "One column".into(),
            Syntax::Separated { separator, .. } => {
                let known = SEPARATORS.iter().find(|known| known.0 == separator);
                let other = format!("`{}`", char::from(separator));
                format!("Separated by {}", known.map_or(other.as_str(), |known| known.1))
            }
            _ => "Aligned columns, read without the spaces around values".into(),
        };
        match self.header_line {
            Some(line) => format!("{cells}; header on line {line}"),
            None => format!("{cells}; no header, rows from line {}", self.first_line),
        }
    }
}

impl Splitter<'_> {
    fn check_all(mut self) -> Result<(), ReadError> {
        while self.next_record(&mut Vec::new())? {}
        Ok(())
    }
}

/// Not all need be: some writers leave the space out before a quote.
fn are_mostly_spaced(rows: &[Record]) -> bool {
    let cells = || rows.iter().flat_map(|row| &row.cells[1..]).filter(|cell| !cell.is_empty());
    cells().filter(|cell| cell.starts_with(' ')).count() * 2 >= cells().count()
}

/// Gives renamed columns their present names, and lists what it changed.
fn rename<'a>(header: &mut [&'a str], renamed: &'a [(Name, Name)]) -> Vec<(Name, Name)> {
    let written: Vec<Name> = (header.iter().enumerate())
        .map(|(at, &cell)| if cell.is_empty() { unnamed(at) } else { cell.into() })
        .collect();
    let follow = |(then, now): &'a (Name, Name)| {
        let at = (written.iter().position(|name| name == then))
            .or_else(|| written.iter().position(|name| loose_name(name) == loose_name(then)))?;
        header[at] = now;
        Some((written[at].clone(), now.clone()))
    };
    renamed.iter().filter_map(follow).collect()
}

fn names<'a>(header: impl Iterator<Item = &'a str>) -> (Vec<Name>, Vec<(Name, usize)>) {
    let (mut names, mut repeated, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for (column, written) in header.enumerate() {
        let wanted = if written.is_empty() { unnamed(column) } else { written.into() };
        let name = Model::unused_among(&wanted, |name| taken.contains(name));
        if name != wanted {
            repeated.push((wanted, column));
        }
        taken.insert(name.clone());
        names.push(name);
    }
    (names, repeated)
}

/// The first records that hold something, up to the first fault.
fn sample(text: &str, syntax: &Syntax) -> Vec<Record> {
    let mut splitter = Splitter::new(text, syntax, 1, true);
    let (mut records, mut spans) = (Vec::new(), Vec::new());
    let mut line = splitter.line;
    while records.len() < SAMPLED_RECORDS && splitter.next_record(&mut spans) == Ok(true) {
        let cells = spans.iter().map(|&span| splitter.cell(span).unwrap_or_default().to_owned());
        let cells = cells.take(MAX_COLUMNS + 1).collect();
        let record = Record { line, next_line: splitter.line, cells };
        let is_note =
            matches!(&record.cells[..], [only] if is_footer(only) || only.starts_with("```"));
        if record.filled() > 0 && !is_note && !(line == 1 && stated_separator(text).is_some()) {
            records.push(record);
        }
        line = splitter.line;
    }
    records
}

/// Excel's `sep=;` line.
fn stated_separator(text: &str) -> Option<u8> {
    match text.strip_prefix("sep=")?.as_bytes() {
        [separator, b'\r' | b'\n', ..] => Some(*separator),
        _ => None,
    }
}

fn choose_syntax(text: &str, options: &Options, expected: &[String]) -> Result<Syntax, ReadError> {
    let separated = |separator| Syntax::Separated { separator, spaced: false };
    if let Some(separator) = options.separator {
        return match u8::try_from(separator) {
            Ok(byte) if byte.is_ascii() && !b"\"\r\n".contains(&byte) => Ok(separated(byte)),
            _ => Err(ReadError::new(format!("{separator:?} cannot separate cells"))),
        };
    }
    if text.bytes().take(4).any(|byte| byte == 0) {
        let cause = "this is not text, or it is in another encoding, such as UTF-16";
        return Err(ReadError::new(cause).settled_by(Choice::Encoding));
    }
    if let Some(separator) = stated_separator(text) {
        return Ok(separated(separator));
    }
    // The separator that gives the expected names, else a header as wide as the most rows.
    let fit = |syntax: &Syntax| {
        let records = sample(text, syntax);
        let first = find_start(&records, expected)?;
        let (start, width) = (&records[first], records[first].cells.len());
        let alike = records[first..].iter().filter(|row| row.cells.len() == width).count();
        let is_table = width > 1 && (first == 0 || alike * 2 > records.len() - first);
        let is_printed = !matches!(syntax, Syntax::Separated { .. });
        let has_names = !start.cells.iter().any(|cell| guess::looks_like_data(cell));
        Some((start.matches(expected), is_printed, is_table, has_names, alike))
    };
    let candidates = printed_syntax(text).into_iter().chain(SEPARATORS.map(|it| separated(it.0)));
    Ok(candidates.min_by_key(|syntax| Reverse(fit(syntax))).unwrap_or(separated(b',')))
}

/// A table that a database client printed has a rule below its header.
fn printed_syntax(text: &str) -> Option<Syntax> {
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(|it| !it.is_empty()).take(8).collect();
    let pair = lines.windows(2).find(|pair| is_rule(pair[1]) && !is_rule(pair[0]))?;
    let (header, rule) = (pair[0], pair[1]);
    if header.contains('|') {
        return Some(Syntax::Barred);
    }
    let starts = rule.match_indices(" -").map(|(space, _)| space + 1);
    let has_separator = header.contains([',', ';', '\t']);
    let fits = header.trim_end().chars().count() <= rule.len();
    let is_title = lines.iter().any(|line| line.contains([',', ';', '\t'])) && !rule.contains(" -");
    (!has_separator && fits && !is_title)
        .then(|| Syntax::Aligned([0].into_iter().chain(starts).collect()))
}

/// The header, or else the first row: the first record that is no title.
fn find_start(records: &[Record], expected: &[String]) -> Option<usize> {
    let matches = |at: &usize| records[*at].matches(expected);
    let named = (0..records.len()).min_by_key(|at| Reverse(matches(at)))?;
    if matches(&named) * 2 > expected.len() {
        return Some(named);
    }
    let mut filled: Vec<usize> = records.iter().map(Record::filled).collect();
    filled.sort_unstable();
    let usual = filled[filled.len() * 3 / 4];
    (0..records.len()).find(|&at| {
        let record = &records[at];
        // Notes above a table end with an empty line, and are narrower than what follows it.
        let gap = records[at..].windows(2).take(12).find(|two| two[0].next_line < two[1].line);
        let is_note = gap.is_some_and(|two| {
            let widest = records[at..].iter().take_while(|it| it.line < two[1].line);
            widest.map(Record::filled).max() < Some(two[1].filled())
        });
        record.filled() * 2 > usual && !is_note
    })
}
