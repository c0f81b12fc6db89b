//! Rows as written, to the portable text of a table's columns.

use vaultwright_model::{Column, DataType};

use crate::batch::Span;
use crate::layout::loose_name;
use crate::value::{self, Misfit};
use crate::{Batch, Choice, DecimalMark, Layout, ReadError, Spelling};

/// Which cell fills each of a table's columns, and how it is spelled.
#[derive(Clone, Debug)]
pub struct Typing {
    fields: Vec<Field>,
    separator: Option<char>,
    has_learned: bool,
}

#[derive(Clone, Debug)]
struct Field {
    column: Column,
    cell: Option<usize>,
    spelling: Spelling,
    /// For `1.234` where nothing proves a mark. `1,234` stays ambiguous.
    fallback: Option<DecimalMark>,
}

/// What the values so far prove of one option.
#[derive(Clone, Copy)]
enum Proof<T> {
    Nothing,
    Only(T),
    Both,
}

impl<T: Copy + PartialEq> Proof<T> {
    fn add(&mut self, proven: Option<T>) {
        *self = match (*self, proven) {
            (Self::Nothing, Some(new)) => Self::Only(new),
            (Self::Only(old), Some(new)) if old != new => Self::Both,
            (same, _) => same,
        };
    }

    fn or(self, otherwise: Option<T>) -> Option<T> {
        match self {
            Self::Nothing => otherwise,
            Self::Only(proven) => Some(proven),
            Self::Both => None,
        }
    }
}

impl Typing {
    /// Matches by name, or by position if there is no header. A column that is not `needed` may be
    /// missing, and is then NULL.
    pub fn new(
        layout: &Layout,
        columns: &[Column],
        needed: impl Fn(usize) -> bool,
        spelling: Spelling,
    ) -> Result<Self, ReadError> {
        let cells = match layout.header_line {
            Some(_) => match_names(layout, columns)?,
            None if layout.names.len() == columns.len() => (0..columns.len()).map(Some).collect(),
            None if columns.iter().all(|column| layout.names.contains(&column.name)) => {
                match_names(layout, columns)?
            }
            None => {
                let (found, wanted) = (layout.names.len(), columns.len());
                let cause = format!(
                    "the rows have no header, and {found} cells for the table's {wanted} columns"
                );
                return Err(ReadError::on_line(layout.first_line, cause).settled_by(Choice::Header));
            }
        };
        let missing = (0..columns.len()).filter(|&at| cells[at].is_none() && needed(at));
        let missing: Vec<&str> = missing.map(|at| columns[at].name.as_str()).collect();
        let none_found = cells.iter().all(Option::is_none);
        if !missing.is_empty() && (none_found || !layout.missing_as_null) {
            let cause =
                format!("the header lacks {}; it has {}", list(&missing), list(&layout.names));
            let error = ReadError { line: layout.header_line, ..ReadError::new(cause) };
            return Err(error.settled_by(if none_found {
                Choice::Header
            } else {
                Choice::Missing
            }));
        }
        let fields = columns.iter().zip(cells);
        let fields = fields.map(|(column, cell)| Field {
            column: column.clone(),
            cell,
            spelling,
            fallback: None,
        });
        Ok(Self { fields: fields.collect(), separator: layout.separator(), has_learned: false })
    }

    /// The cell of the rows that fills the table's column.
    pub fn cell(&self, column: usize) -> Option<usize> {
        self.fields[column].cell
    }

    pub fn spelling(&self, column: usize) -> Spelling {
        self.fields[column].spelling
    }

    /// Whether the other rows may settle what `error` found ambiguous: see [`Typing::learn`].
    pub fn may_learn(&self, error: &ReadError) -> bool {
        !self.has_learned && matches!(error.choice, Some(Choice::DateOrder | Choice::DecimalMark))
    }

    /// Settles spellings from all the rows: `31/01/2024` tells how to read `03/04/2024`. A column
    /// that proves nothing follows the others.
    pub fn learn(&mut self, batches: impl Iterator<Item = impl std::borrow::Borrow<Batch>>) {
        let mut proofs = vec![(Proof::Nothing, Proof::Nothing); self.fields.len()];
        let (mut file_order, mut file_mark) = (Proof::Nothing, Proof::Nothing);
        for batch in batches {
            for (field, (order, mark)) in self.fields.iter().zip(&mut proofs) {
                let data_type = field.column.data_type;
                let Some(cell) = field.cell.filter(|_| !data_type.is_text()) else { continue };
                for written in batch.borrow().column(cell).flatten() {
                    let proven = value::evidence(written.trim(), data_type);
                    order.add(proven.date_order);
                    file_order.add(proven.date_order);
                    mark.add(proven.decimal_mark);
                    file_mark.add(proven.decimal_mark);
                }
            }
        }
        // Semicolons separate cells where the decimal mark is a comma, so they leave it open.
        let usual = (self.separator != Some(';')).then_some(DecimalMark::Point);
        for (field, (order, mark)) in self.fields.iter_mut().zip(proofs) {
            let spelling = &mut field.spelling;
            spelling.date_order = spelling.date_order.or(order.or(file_order.or(None)));
            spelling.decimal_mark = spelling.decimal_mark.or(mark.or(file_mark.or(None)));
            let is_open = matches!((mark, file_mark), (Proof::Nothing, Proof::Nothing));
            if is_open && field.column.data_type != DataType::Integer {
                field.fallback = usual;
            }
        }
        self.has_learned = true;
    }

    /// The batch with the table's columns, each value as its portable text.
    pub fn apply(&self, written: &Batch) -> Result<Batch, ReadError> {
        let mut text = String::with_capacity(written.text.len() * 3 / 2);
        text.push_str(&written.text);
        let columns = self.fields.iter().map(|field| field.read(written, &mut text));
        let columns: Vec<Result<_, _>> = columns.collect();
        let faults = columns.iter().filter_map(|column| column.as_ref().err());
        if let Some(first) = faults.min_by_key(|fault| fault.line) {
            return Err(first.clone());
        }
        let columns = columns.into_iter().flatten().collect();
        Ok(Batch { text, columns, lines: written.lines.clone() })
    }
}

impl Field {
    fn read(&self, written: &Batch, out: &mut String) -> Result<Vec<Span>, ReadError> {
        let Some(cell) = self.cell else { return Ok(vec![Span::NULL; written.len()]) };
        let mut spans = written.columns[cell].clone();
        let data_type = self.column.data_type;
        if matches!(data_type, DataType::Text(None) | DataType::Json) {
            return Ok(spans);
        }
        for (row, span) in spans.iter_mut().enumerate() {
            let Some(value) = span.of(&written.text) else { continue };
            let read = match data_type {
                DataType::Text(limit) => value::check_length(value, limit).map(|()| *span),
                _ => self.convert(value.trim(), out),
            };
            *span = read.map_err(|misfit| ReadError {
                choice: if let Misfit::Ambiguous(choice) = misfit { Some(choice) } else { None },
                ..ReadError::on_line(written.line(row), misfit.explain(value, data_type))
                    .in_column(&self.column.name)
            })?;
        }
        Ok(spans)
    }

    fn convert(&self, value: &str, out: &mut String) -> Result<Span, Misfit> {
        if value::is_null(value) {
            return Ok(Span::NULL);
        }
        let mut spelling = self.spelling;
        if self.fallback.is_some() && !value.contains(',') {
            spelling.decimal_mark = spelling.decimal_mark.or(self.fallback);
        }
        let start = out.len();
        value::write(value, self.column.data_type, spelling, out)?;
        Ok(Span::new(start, out.len()))
    }
}

fn match_names(layout: &Layout, columns: &[Column]) -> Result<Vec<Option<usize>>, ReadError> {
    let names = &layout.names;
    let loose: Vec<String> = names.iter().map(|name| loose_name(name)).collect();
    let is_claimed = |at: usize| columns.iter().any(|column| column.name == names[at]);
    let find = |column: &Column| {
        let wanted = loose_name(&column.name);
        let exact = names.iter().position(|name| *name == column.name);
        let mut alike = (0..names.len()).filter(|&at| loose[at] == wanted && !is_claimed(at));
        let repeat = layout.repeated.iter().find(|(name, _)| loose_name(name) == wanted);
        let is_repeated = repeat.is_some_and(|(_, at)| !is_claimed(*at));
        let found = exact.or_else(|| alike.next());
        if is_repeated || (exact.is_none() && alike.next().is_some()) {
            let error = ReadError::new("the header names it twice").in_column(&column.name);
            return Err(ReadError { line: layout.header_line, ..error });
        }
        Ok(found)
    };
    columns.iter().map(find).collect()
}

fn list(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = names.iter().take(SHOWN).map(|name| crate::error::excerpt(name.as_ref()));
    shown.chain((names.len() > SHOWN).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}
