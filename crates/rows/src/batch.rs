/// Some rows of cells, each of which is text or NULL. All cells share one buffer.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(crate) text: String,
    pub(crate) columns: Vec<Vec<Span>>,
    pub(crate) lines: Vec<usize>,
}

/// Where a cell is in its batch's buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NULL: Self = Self { start: u32::MAX, end: u32::MAX };

    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn append(buffer: &mut String, value: &str) -> Self {
        buffer.push_str(value);
        Self::new(buffer.len() - value.len(), buffer.len())
    }

    #[inline]
    pub fn of(self, buffer: &str) -> Option<&str> {
        buffer.get(self.start as usize..self.end as usize)
    }
}

impl Batch {
    pub fn of_one_row<'c>(cells: impl IntoIterator<Item = Option<&'c str>>) -> Self {
        let mut batch = Self { lines: vec![1], ..Self::default() };
        cells.into_iter().for_each(|cell| batch.push_column([cell]));
        batch
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<&str> {
        self.columns[column][row].of(&self.text)
    }

    /// The line of the file on which the row starts.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = Option<&str>> {
        self.columns[column].iter().map(|span| span.of(&self.text))
    }

    /// Adds a column, with a value for each row.
    pub fn push_column(&mut self, values: impl IntoIterator<Item = Option<impl AsRef<str>>>) {
        let spans = values.into_iter().map(|value| {
            value.map_or(Span::NULL, |value| Span::append(&mut self.text, value.as_ref()))
        });
        self.columns.push(spans.collect());
    }
}
