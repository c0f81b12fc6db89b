use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use vaultwright_model::Name;

use crate::batch::Span;
use crate::split::{Splitter, Syntax, is_footer, line_breaks};
use crate::{Batch, Choice, Layout, Options, ReadError};

/// Small enough for a batch to stay in the processor's cache.
const BATCH_BYTES: usize = 256 << 10;
const MAX_ROW_BYTES: usize = 16 << 20;

/// Reads text of any length, a batch at a time.
pub struct Reader<R> {
    source: Source<R>,
    layout: Layout,
    totals_are_rows: Option<bool>,
}

/// Decoded text that has not yet become rows.
struct Source<R> {
    input: DecodeReaderBytes<R, Vec<u8>>,
    pending: Vec<u8>,
    /// The line on which `pending` starts.
    line: usize,
    is_drained: bool,
}

/// A whole file as text. `encoding` is as in [`Options`].
pub fn decode(bytes: &[u8], encoding: Option<&str>) -> Result<String, ReadError> {
    let mut source = Source::new(bytes, encoding)?;
    source.read(usize::MAX)?;
    source.whole_lines().map(str::to_owned)
}

impl<R: Read> Source<R> {
    fn new(input: R, encoding: Option<&str>) -> Result<Self, ReadError> {
        let encoding = encoding.map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                ReadError::new(format!("`{label}` is not an encoding")).settled_by(Choice::Encoding)
            })
        });
        let input = DecodeReaderBytesBuilder::new()
            .encoding(encoding.transpose()?.filter(|&encoding| encoding != encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input);
        Ok(Self { input, pending: Vec::new(), line: 1, is_drained: false })
    }

    fn fill(&mut self) -> Result<(), ReadError> {
        if self.pending.len() > MAX_ROW_BYTES {
            let cause = format!(
                "a row may be {} MB at most; is a closing quote missing?",
                MAX_ROW_BYTES >> 20
            );
            return Err(ReadError::on_line(self.line, cause));
        }
        let wanted = BATCH_BYTES.max(self.pending.len());
        self.pending.reserve(wanted);
        self.read(wanted)
    }

    fn read(&mut self, wanted: usize) -> Result<(), ReadError> {
        let read = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending);
        self.is_drained = read.map_err(|error| ReadError::new(error.to_string()))? < wanted;
        Ok(())
    }

    fn whole_lines(&self) -> Result<&str, ReadError> {
        // A last CR may yet be followed by its LF.
        let settled = self.pending.strip_suffix(b"\r").unwrap_or(&self.pending);
        let end = match self.is_drained {
            true => self.pending.len(),
            false => memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |at| at + 1),
        };
        simdutf8::compat::from_utf8(&self.pending[..end]).map_err(|error| {
            let line = self.line + line_breaks(&self.pending[..error.valid_up_to()]);
            let cause = "this is not UTF-8; the file has another encoding, such as windows-1252";
            ReadError::on_line(line, cause).settled_by(Choice::Encoding)
        })
    }
}

impl<R: Read> Reader<R> {
    /// `expected` are the names that the header should hold, if they are known.
    pub fn open(input: R, options: &Options, expected: &[Name]) -> Result<Self, ReadError> {
        let mut source = Source::new(input, options.encoding.as_deref())?;
        while !source.is_drained && source.whole_lines()?.is_empty() {
            source.fill()?;
        }
        let layout = Layout::detect(source.whole_lines()?, options, expected)?;
        Ok(Self { source, layout, totals_are_rows: options.totals_are_rows })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The rows of the whole records that are pending.
    fn split(&mut self) -> Result<Batch, ReadError> {
        let Self { source, layout, totals_are_rows } = self;
        let text = source.whole_lines()?;
        let mut splitter = Splitter::new(text, &layout.syntax, source.line, source.is_drained);
        let width = layout.names.len();
        let mut batch = Batch { columns: vec![Vec::new(); width], ..Batch::default() };
        let mut cells = Vec::with_capacity(width + 1);
        loop {
            let line = splitter.line;
            if !splitter.next_record(&mut cells)? {
                break;
            }
            if line < layout.first_line || holds_no_row(&splitter, &cells, layout) {
                continue;
            }
            if layout.trailing_separator && cells.get(width..) == Some(&[Span::NULL]) {
                cells.pop();
            }
            if cells.len() != width {
                return Err(ragged(line, cells.len(), layout));
            }
            if layout.syntax == Syntax::Barred && is_wrapped(text, &cells) {
                let cause = "psql wrapped a value over lines here; export with \\copy … csv header";
                return Err(ReadError::on_line(line, cause));
            }
            if *totals_are_rows != Some(true) && is_total(&splitter, &cells) {
                if totals_are_rows.is_none() {
                    let cause = "this may be a spreadsheet's total, and no row of the table";
                    return Err(ReadError::on_line(line, cause).settled_by(Choice::Totals));
                }
                continue;
            }
            batch.columns.iter_mut().zip(&cells).for_each(|(column, &cell)| column.push(cell));
            batch.lines.push(line);
        }
        batch.text = [text, &splitter.unescaped].concat();
        let (used, line) = (splitter.position, splitter.line);
        source.pending.drain(..used);
        source.line = line;
        Ok(batch)
    }

    fn next_batch(&mut self) -> Result<Option<Batch>, ReadError> {
        loop {
            let batch = self.split()?;
            if self.source.is_drained {
                return Ok(Some(batch).filter(|batch| !batch.is_empty()));
            }
            self.source.fill()?;
            if !batch.is_empty() {
                return Ok(Some(batch));
            }
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Batch, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_batch();
        if next.is_err() {
            (self.source.pending, self.source.is_drained) = (Vec::new(), true);
        }
        next.transpose()
    }
}

/// An empty line, a line of separators, or a client's row count. A row of spelled-out NULLs counts.
fn holds_no_row(splitter: &Splitter, cells: &[Span], layout: &Layout) -> bool {
    match cells {
        [only] if *only != Span::NULL => splitter.cell(*only).is_some_and(|line| {
            is_footer(line) || (layout.names.len() > 1 && line.trim().is_empty())
        }),
        _ => cells.iter().all(|&cell| cell == Span::NULL) && !splitter.record().contains("NULL"),
    }
}

/// A word such as `Total`, and then nothing but numbers.
fn is_total(splitter: &Splitter, cells: &[Span]) -> bool {
    const WORDS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];
    let is_word = |first: &str| WORDS.iter().any(|word| word.eq_ignore_ascii_case(first));
    let mut rest = cells[1..].iter().filter_map(|&cell| splitter.cell(cell)).peekable();
    splitter.cell(cells[0]).is_some_and(|first| is_word(first.trim_end_matches(':')))
        && rest.peek().is_some()
        && rest.all(|cell| cell.is_empty() || crate::guess::is_number(cell))
}

/// psql ends each line of a value that goes on with a `+` right before the bar.
fn is_wrapped(text: &str, cells: &[Span]) -> bool {
    cells.iter().any(|cell| {
        cell.of(text).is_some_and(|value| {
            value.ends_with(" +")
                || value.ends_with('+') && text[cell.end as usize..].starts_with('|')
        })
    })
}

fn ragged(line: usize, found: usize, layout: &Layout) -> ReadError {
    let width = layout.names.len();
    let model = if layout.header_line.is_some() { "the header" } else { "the first row" };
    let cells = if found == 1 { "cell" } else { "cells" };
    let counts = format!("the row has {found} {cells} and {model} has {width}");
    match layout.names.get(found) {
        Some(first_missing) => ReadError::on_line(line, counts).in_column(first_missing),
        None => ReadError::on_line(line, format!("{counts}; a separator in a value needs quotes"))
            .in_column(&(width + 1).to_string()),
    }
}
