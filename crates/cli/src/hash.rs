use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vaultwright_hash::{Gap, Hasher};
use vaultwright_plan::Plan;
use vaultwright_rows::{
    Batch, Choice, DateOrder, DecimalMark, Layout, Options, ReadError, Reader, Sheet, Spelling,
    is_workbook, write,
};

use crate::failure::Failure;
use crate::files::{self, ModelFile};

/// Print the hash keys and hashdiffs of a table's rows, as CSV
#[derive(clap::Args)]
pub struct Arguments {
    /// The model file, NAME.vault.yaml
    model: PathBuf,
    /// The table that the rows belong to
    #[arg(long, value_name = "SOURCE.TABLE")]
    table: String,
    /// Separated text of any size, or an xlsx workbook
    rows: PathBuf,
    /// Such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Between cells [default: found among tab, comma, semicolon and bar]
    #[arg(long, value_name = "CHARACTER")]
    separator: Option<char>,
    /// The line that names the columns; 0 if none does
    #[arg(long, value_name = "LINE")]
    header: Option<usize>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// What to do with a row such as "Total,,1234"
    #[arg(long)]
    totals: Option<Totals>,
    /// Read a column that the header lacks as NULL
    #[arg(long)]
    missing_as_null: bool,
    /// How to read 03/04/2024
    #[arg(long)]
    dates: Option<Dates>,
    /// The decimal mark
    #[arg(long)]
    decimal: Option<Decimal>,
    /// Read a timestamptz that states no offset as UTC
    #[arg(long)]
    utc: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Dates {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Totals {
    Skip,
    Keep,
}

type Batches = Box<dyn Iterator<Item = Result<Batch, ReadError>>>;

impl Arguments {
    fn options(&self) -> Options {
        Options {
            encoding: self.encoding.clone(),
            separator: self.separator,
            header_line: self.header,
            sheet: self.sheet.clone(),
            totals_are_rows: self.totals.map(|totals| totals == Totals::Keep),
            missing_as_null: self.missing_as_null,
            renamed: Vec::new(),
            spelling: Spelling {
                date_order: self.dates.map(|dates| match dates {
                    Dates::DayFirst => DateOrder::DayFirst,
                    Dates::MonthFirst => DateOrder::MonthFirst,
                }),
                decimal_mark: self.decimal.map(|mark| match mark {
                    Decimal::Point => DecimalMark::Point,
                    Decimal::Comma => DecimalMark::Comma,
                }),
                utc: self.utc,
            },
        }
    }

    fn open(&self, hasher: &Hasher) -> Result<(Layout, Batches), Failure> {
        let failed = |error| Failure::in_file(&self.rows, error);
        let unreadable = |error| unreadable(&self.rows, &error);
        let names: Vec<_> = hasher.staged_columns().into_iter().map(|it| it.name).collect();
        let mut file = BufReader::new(File::open(&self.rows).map_err(failed)?);
        if is_workbook(file.fill_buf().map_err(failed)?) {
            let bytes = files::read(&self.rows)?;
            let sheet = Sheet::read(&bytes, &self.options(), &names).map_err(unreadable)?;
            return Ok((sheet.layout, Box::new(sheet.batches.into_iter().map(Ok))));
        }
        let reader = Reader::open(file, &self.options(), &names).map_err(unreadable)?;
        Ok((reader.layout().clone(), Box::new(reader)))
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let hasher = hasher(arguments)?;
    let unreadable = |error| unreadable(&arguments.rows, &error);
    let (layout, batches) = arguments.open(&hasher)?;
    let mut typing = hasher.typing(&layout, arguments.options().spelling).map_err(unreadable)?;
    let mut text = String::new();
    for output in &hasher.outputs {
        write::cell(&mut text, Some(&output.name), ',');
        text.push(',');
    }
    end_line(&mut text);
    let mut gaps = BTreeMap::<(Gap, &str), usize>::new();
    for batch in batches {
        let batch = batch.map_err(unreadable)?;
        let mut values = hasher.values(&typing, &batch);
        if values.as_ref().is_err_and(|error| typing.may_learn(error)) {
            // A pipe cannot be read twice.
            match arguments.rows.is_file() {
                true => typing.learn(arguments.open(&hasher)?.1.flatten()),
                false => typing.learn([&batch].into_iter()),
            }
            values = hasher.values(&typing, &batch);
        }
        let digests = hasher.digests(&values.map_err(unreadable)?);
        for row in 0..batch.len() {
            for (output, digests) in hasher.outputs.iter().zip(&digests) {
                match digests.get(row) {
                    Ok(digest) => digest.write_hex(&mut text),
                    Err(gap) => {
                        *gaps.entry((gap, &output.name)).or_default() += 1;
                        // An empty line would not count as a row.
                        text.push_str(if hasher.outputs.len() == 1 { "\"\"" } else { "" });
                    }
                }
                text.push(',');
            }
            end_line(&mut text);
        }
        files::print(&text)?;
        text.clear();
    }
    files::print(&text)?;
    for ((gap, name), rows) in gaps {
        eprintln!("note: {name} is left empty in {rows} of the rows: {}", gap.reason());
    }
    for output in &hasher.outputs {
        if let Some(value) = output.method.unportable() {
            let (name, column, data_type) = (&output.name, &value.name, value.data_type);
            eprintln!(
                "note: {name} may differ on the platform, which spells {column} ({data_type}) in its own way"
            );
        }
    }
    Ok(())
}

fn end_line(text: &mut String) {
    text.pop();
    text.push('\n');
}

fn hasher(arguments: &Arguments) -> Result<Hasher, Failure> {
    let file = ModelFile::open(&arguments.model)?;
    let plan = Plan::of(&file.model);
    let table = &arguments.table;
    let Some(stage) = plan.stage_named(table) else {
        let names: Vec<&str> = plan.stages.iter().take(20).map(|it| &*it.full_name).collect();
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(Failure::in_file(
            &file.path,
            format!("there is no table {table}; it has {known}"),
        ));
    };
    if !plan.problems.is_empty() {
        let path = file.path.display();
        eprintln!(
            "error: {path} has errors, so digests could be missing; `vaultwright check` shows them"
        );
        return Err(Failure::Findings);
    }
    let hasher = Hasher::new(Arc::new(plan), stage);
    if hasher.outputs.is_empty() {
        return Err(Failure::in_file(
            &file.path,
            format!("{table} feeds no hub, link or satellite"),
        ));
    }
    Ok(hasher)
}

fn unreadable(path: &Path, error: &ReadError) -> Failure {
    let advice = error.choice.map(|choice| match choice {
        Choice::Encoding => "; state it with --encoding",
        Choice::Header => "; give the header's line with --header, or --header 0 for none",
        Choice::Sheet => "; choose with --sheet",
        Choice::Missing => "; to read what it lacks as NULL, add --missing-as-null",
        Choice::Totals => "; choose with --totals skip or --totals keep",
        Choice::DateOrder => "; choose with --dates day-first or --dates month-first",
        Choice::DecimalMark => "; choose with --decimal point or --decimal comma",
        Choice::Zone => "; add the offset, or pass --utc",
    });
    Failure::in_file(path, format!("{error}{}", advice.unwrap_or_default()))
}
