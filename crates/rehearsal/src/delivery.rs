//! A batch of one table's rows, read as the hash lab reads it, and staged.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vaultwright_hash::Hasher;
use vaultwright_model::{DataType, Name};
use vaultwright_plan::{Origin, Plan, Stage, StageColumn, StageIx};
use vaultwright_rows::{Options, ReadError, Sheet, write};

use crate::Row;
use crate::engine::{literal, name_of, quoted};

/// Each step keeps a copy of the database, in a tab's memory.
const MOST_ROWS: usize = 200_000;

/// The staged columns, and their portable texts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    pub names: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Delivery {
    pub stage: StageIx,
    pub cells: Cells,
}

pub(crate) fn staged_columns(stage: &Stage) -> impl Iterator<Item = &StageColumn> {
    stage.columns.iter().take_while(|column| column.origin == Origin::Staged)
}

impl Delivery {
    pub fn read(
        plan: &Arc<Plan>,
        stage: StageIx,
        bytes: &[u8],
        options: &Options,
    ) -> Result<Self, ReadError> {
        let names: Vec<Name> =
            staged_columns(&plan.stages[stage]).map(|it| it.name.clone()).collect();
        let sheet = Sheet::read(bytes, options, &names)?;
        if sheet.len() > MOST_ROWS {
            return Err(ReadError::new(format!("a rehearsal takes {MOST_ROWS} rows a delivery")));
        }
        let mut typing =
            Hasher::new(plan.clone(), stage).typing(&sheet.layout, options.spelling)?;
        typing.learn(sheet.batches.iter());
        let mut rows = Vec::new();
        for batch in &sheet.batches {
            let typed = typing.apply(batch)?;
            let cell = |row, column| typed.get(row, column).map(str::to_owned);
            rows.extend(
                (0..typed.len()).map(|row| (0..names.len()).map(|at| cell(row, at)).collect()),
            );
        }
        Ok(Self {
            stage,
            cells: Cells { names: names.iter().map(Name::to_string).collect(), rows },
        })
    }

    /// Rows are numbered, so that one of nothing but NULL is no blank line.
    pub(crate) fn file(&self) -> String {
        let Cells { names, rows } = &self.cells;
        let numbered =
            |(number, row): (usize, &Row)| [&[Some(number.to_string())], &row[..]].concat();
        let rows = (1..).zip(rows).map(numbered).collect();
        csv(&Cells { names: [&["dv_row".to_owned()], &names[..]].concat(), rows }, write::cell)
    }

    /// The statement that stages [`Delivery::file`].
    pub(crate) fn insert(stage: &Stage, path: &str) -> String {
        let (mut values, mut columns) = (Vec::new(), vec!["'dv_row': 'varchar'".to_owned()]);
        for (at, column) in staged_columns(stage).enumerate() {
            let name = format!("c{}", at + 1);
            let value = match column.data_type {
                DataType::Binary => format!("unhex({name})"),
                DataType::TimestampTz => format!("{name} || '+00'"),
                _ => name.clone(),
            };
            values.push(format!("{value} AS {}", quoted(&column.name)));
            columns.push(format!("'{name}': 'varchar'"));
        }
        format!(
            "INSERT INTO {}\nSELECT {}\nFROM read_csv({}, auto_detect = false, header = true, \
             delim = ',', quote = '\"', escape = '\"', allow_quoted_nulls = false,\n  \
             columns = {{{}}});\n",
            name_of(&stage.staged),
            values.join(", "),
            literal(path),
            columns.join(", ")
        )
    }
}

/// `cell` is one of the writers in [`write`].
pub fn csv(cells: &Cells, cell: fn(&mut String, Option<&str>, char)) -> String {
    let header: Row = cells.names.iter().cloned().map(Some).collect();
    let mut text = String::new();
    for row in [&header].into_iter().chain(&cells.rows) {
        for value in row {
            cell(&mut text, value.as_deref(), ',');
            text.push(',');
        }
        text.pop();
        text.push('\n');
    }
    text
}
