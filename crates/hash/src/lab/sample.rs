use std::ops::ControlFlow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use vaultwright_model::{DataType, Name};
use vaultwright_rows::{DateOrder, DecimalMark, Layout, ReadError, Sheet, Spelling, Typing, write};

use crate::{Digests, Explanation, Gap, Hasher, Search, Subject, Values};

/// One delivery and its digests. Typed values are made again when asked for, to save memory.
pub struct Sample {
    pub hasher: Hasher,
    pub sheet: Rc<Sheet>,
    pub(super) typing: Typing,
    /// For each batch so far, for each output.
    pub(super) digests: Vec<Vec<Digests>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub rows: usize,
    pub layout: Layout,
    /// More on how the rows were read.
    pub notes: Vec<String>,
    /// The staged and computed columns.
    pub columns: Vec<(Name, DataType)>,
    pub outputs: Vec<Name>,
    /// The key's columns, if the table feeds nothing yet.
    pub trial_key: Option<Vec<Name>>,
}

/// A row as the grid shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub row: usize,
    pub line: usize,
    pub digests: Vec<Result<String, Gap>>,
    /// Portable texts, cut where they are long.
    pub values: Vec<Option<String>>,
}

const LONGEST_SHOWN: usize = 200;

impl Sample {
    /// Call [`Sample::advance`] until it is done.
    pub fn start(hasher: Hasher, sheet: Rc<Sheet>, spelling: Spelling) -> Result<Self, ReadError> {
        let typing = hasher.typing(&sheet.layout, spelling)?;
        Ok(Self { hasher, sheet, typing, digests: Vec::new() })
    }

    /// Hashes one more batch, and gives the share that is done. `None` when none was left.
    pub fn advance(&mut self) -> Result<Option<f64>, ReadError> {
        let Some(batch) = self.sheet.batches.get(self.digests.len()) else { return Ok(None) };
        match self.hasher.values(&self.typing, batch) {
            Ok(values) => self.digests.push(self.hasher.digests(&values)),
            Err(error) if self.typing.may_learn(&error) => {
                self.typing.learn(self.sheet.batches.iter());
                self.digests.clear();
            }
            Err(error) => return Err(error),
        }
        Ok(Some(self.digests.len() as f64 / self.sheet.batches.len() as f64))
    }

    pub(super) fn values(&self, batch: usize) -> Values {
        let values = self.hasher.values(&self.typing, &self.sheet.batches[batch]);
        values.expect("every batch was read when it was hashed")
    }

    /// The row's batch, and its position there.
    pub(super) fn locate(&self, mut row: usize) -> Option<(usize, usize)> {
        for (at, batch) in self.sheet.batches.iter().enumerate() {
            match row.checked_sub(batch.len()) {
                Some(later) => row = later,
                None => return Some((at, row)),
            }
        }
        None
    }

    pub fn summary(&self) -> Summary {
        let (stage, outputs) = (self.hasher.stage(), &self.hasher.outputs);
        let key = outputs.iter().find(|output| matches!(output.subject, Subject::Key(_)));
        let key_names = key.iter().flat_map(|key| key.method.values()).map(|it| it.name.clone());
        Summary {
            rows: self.sheet.len(),
            layout: self.sheet.layout.clone(),
            notes: self.notes(),
            columns: stage.columns.iter().map(|it| (it.name.clone(), it.data_type)).collect(),
            outputs: outputs.iter().map(|output| output.name.clone()).collect(),
            trial_key: self.hasher.is_trial.then(|| key_names.collect()),
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut typing = self.typing.clone();
        typing.learn(self.sheet.batches.iter().take(1));
        let columns = self.hasher.staged_columns();
        let named = |test: &dyn Fn(usize, DataType) -> bool| {
            let found = columns.iter().enumerate().filter(|(at, it)| test(*at, it.data_type));
            found.map(|(_, column)| column.name.as_str()).collect::<Vec<_>>()
        };
        let dates = |order| {
            named(&|at, of| of.is_point_in_time() && typing.spelling(at).date_order == Some(order))
        };
        let commas = named(&|at, of| {
            matches!(of, DataType::Decimal { .. } | DataType::Float)
                && typing.spelling(at).decimal_mark == Some(DecimalMark::Comma)
        });
        let is_spare = |cell: &usize| (0..columns.len()).all(|at| typing.cell(at) != Some(*cell));
        let spare = (0..self.sheet.names().len()).filter(is_spare);
        let renamed = self.sheet.layout.renamed.iter();
        let renamed: Vec<_> = renamed.map(|(then, now)| format!("{then} to {now}")).collect();
        let lists = [
            ("Renamed", renamed.iter().map(String::as_str).collect()),
            ("Day first", dates(DateOrder::DayFirst)),
            ("Month first", dates(DateOrder::MonthFirst)),
            ("Decimal comma", commas),
            ("Not in the rows, so NULL", named(&|at, _| typing.cell(at).is_none())),
            ("Not in the table, so left out", spare.map(|at| &*self.sheet.names()[at]).collect()),
        ];
        let filled = lists.into_iter().filter(|(_, names)| !names.is_empty());
        filled.map(|(title, names)| format!("{title}: {}", names.join(", "))).collect()
    }

    pub fn lines(&self, rows: impl IntoIterator<Item = usize>) -> Vec<Line> {
        let mut typed: Option<(usize, Values)> = None;
        let mut line = |row| {
            let (batch, index) = self.locate(row)?;
            let kept = typed.take().filter(|typed| typed.0 == batch);
            let values = &typed.insert(kept.unwrap_or_else(|| (batch, self.values(batch)))).1.batch;
            let cut = |text: &str| text.chars().take(LONGEST_SHOWN).collect();
            Some(Line {
                row,
                line: values.line(index),
                digests: self.digests[batch]
                    .iter()
                    .map(|it| Ok(it.get(index)?.to_string()))
                    .collect(),
                values: (0..values.width()).map(|at| values.get(index, at).map(cut)).collect(),
            })
        };
        rows.into_iter().map_while(&mut line).collect()
    }

    /// The digests and the cells as they were written, in pieces, safe to open in a spreadsheet.
    pub fn export(&self, separator: char) -> impl Iterator<Item = String> {
        let add_cells = move |text: &mut String, cells: &mut dyn Iterator<Item = Option<&str>>| {
            for cell in cells {
                write::spreadsheet_cell(text, cell, separator);
                text.push(separator);
            }
            text.pop();
            text.push_str("\r\n");
        };
        let mut header = String::new();
        let names = self.hasher.outputs.iter().map(|output| &output.name).chain(self.sheet.names());
        add_cells(&mut header, &mut names.map(|name| Some(name.as_str())));
        let pieces = self.sheet.batches.iter().zip(&self.digests).map(move |(batch, digests)| {
            let mut text = String::new();
            for row in batch.rows() {
                for digests in digests {
                    digests.get(row.index).iter().for_each(|digest| digest.write_hex(&mut text));
                    text.push(separator);
                }
                add_cells(&mut text, &mut (0..batch.width()).map(|at| row.get(at)));
            }
            text
        });
        [header].into_iter().chain(pieces)
    }

    /// Starts a search for the recipe behind `theirs`, unless it can be told at once.
    pub fn explain(
        &self,
        row: usize,
        output: usize,
        theirs: &str,
    ) -> Option<ControlFlow<Explanation, Search<'_>>> {
        let ((batch, index), output) = (self.locate(row)?, self.hasher.outputs.get(output)?);
        Some(Search::start(&self.hasher, output.subject, (self.values(batch), index), theirs))
    }
}
