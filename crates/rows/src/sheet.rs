use vaultwright_model::{Column, Name};

use crate::{Batch, Layout, Options, ReadError, Reader, guess, workbook};

/// The most that is read into memory at once.
pub const MAX_BYTES: usize = 512 << 20;
pub const MAX_ROWS: usize = 5_000_000;
const MAX_CELLS: usize = 100_000_000;

/// All the rows of a paste or a file, as they were written.
#[derive(Clone, Debug)]
pub struct Sheet {
    pub layout: Layout,
    pub batches: Vec<Batch>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub batch: &'a Batch,
    pub index: usize,
}

impl<'a> Row<'a> {
    /// `None` is NULL.
    #[inline]
    pub fn get(self, column: usize) -> Option<&'a str> {
        self.batch.get(self.index, column)
    }

    pub fn line(self) -> usize {
        self.batch.line(self.index)
    }
}

impl Batch {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| Row { batch: self, index })
    }
}

/// Refuses a file that is too large to hold, before any of it is read.
pub fn check_size(bytes: u64) -> Result<(), ReadError> {
    if bytes > MAX_BYTES as u64 {
        Err(too_large(&format!("{} MB", MAX_BYTES >> 20)))
    } else {
        Ok(())
    }
}

fn too_large(limit: &str) -> ReadError {
    ReadError::new(format!(
        "rows may come to {limit} at most; `vaultwright hash` reads text files of any size"
    ))
}

impl Sheet {
    /// Reads text or a workbook. `expected` are the names that the header should hold, if known.
    pub fn read(bytes: &[u8], options: &Options, expected: &[Name]) -> Result<Self, ReadError> {
        check_size(bytes.len() as u64)?;
        if workbook::is_workbook(bytes) {
            return workbook::read_one(bytes, options, expected);
        }
        Self::gather(Reader::open(bytes, options, expected)?)
    }

    pub(crate) fn gather(mut reader: Reader<impl std::io::Read>) -> Result<Self, ReadError> {
        let mut sheet = Self::new(reader.layout().clone());
        reader.try_for_each(|batch| sheet.push(batch?))?;
        Ok(sheet)
    }

    pub fn new(layout: Layout) -> Self {
        Self { layout, batches: Vec::new() }
    }

    pub fn push(&mut self, batch: Batch) -> Result<(), ReadError> {
        let most = MAX_ROWS.min(MAX_CELLS / self.layout.names.len());
        self.batches.push(batch);
        if self.len() > most {
            Err(too_large(&format!("{most} lines of this width")))
        } else {
            Ok(())
        }
    }

    pub fn names(&self) -> &[Name] {
        &self.layout.names
    }

    pub fn len(&self) -> usize {
        self.batches.iter().map(Batch::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.batches.iter().flat_map(Batch::rows)
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = Option<&str>> {
        self.batches.iter().flat_map(move |batch| batch.column(column))
    }

    /// Columns for a table that holds these rows, and whatever their source sends later. A column
    /// with neither a name nor a value is left out.
    pub fn guess_columns(&self) -> Vec<Column> {
        guess::columns(self)
    }
}
