//! The jobs of the hash lab. The worker holds the delivery that is open, and the page asks for
//! the little of it that is in view.

use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize};
use vaultwright_hash::lab::{Comparison, Line, Profile, Sample, Summary, Trace, hasher_for};
use vaultwright_hash::{Explanation, Hasher};
use vaultwright_model::{Column, Model, Name, Repeat, file};
use vaultwright_rows::{Layout, Options, Reader, Sheet, check_size, is_workbook};
use web_sys::Blob;

use crate::context::BlobReader;
use crate::{Context, Failure, Job};

const PEEKED_ROWS: usize = 6;

/// The blob, how it was read, and the names that were expected.
type Reading = (u32, Options, Vec<Name>);

#[derive(Default)]
pub(crate) struct Held {
    /// The last sheet that was read, so that an edit of the model only hashes again.
    sheet: Option<(Reading, Rc<Sheet>)>,
    open: Option<Rc<Opened>>,
}

struct Opened {
    model: Model,
    trial_key: Vec<Name>,
    sample: Sample,
}

impl Context {
    fn opened(&self) -> Result<Rc<Opened>, Failure> {
        self.lab.borrow().open.clone().ok_or(Failure::Cancelled)
    }

    /// Reading is counted as the first half of a job.
    async fn sheet(&self, at: usize, options: &Options, names: &[Name]) -> Result<Sheet, Failure> {
        let (blob, position) = (&self.blobs[at], Cell::new(0.0));
        check_size(blob.size() as u64)?;
        let mut input = BufReader::new(BlobReader::new(blob, &position));
        if is_workbook(input.fill_buf().map_err(Failure::other)?) {
            return Ok(Sheet::read(&self.bytes(at)?, options, names)?);
        }
        let reader = Reader::open(input, options, names)?;
        let mut sheet = Sheet::new(reader.layout().clone());
        for batch in reader {
            sheet.push(batch?)?;
            self.progress(position.get() / blob.size() / 2.0).await?;
        }
        Ok(sheet)
    }

    async fn hashed(
        &self,
        hasher: Hasher,
        sheet: Rc<Sheet>,
        options: &Options,
    ) -> Result<Sample, Failure> {
        let mut sample = Sample::start(hasher, sheet, options.spelling)?;
        while let Some(share) = sample.advance()? {
            self.progress(0.5 + share / 2.0).await?;
        }
        Ok(sample)
    }

    /// The blob at that position, as a delivery of a table in the open model.
    async fn other(&self, at: usize, table: &str, options: &Options) -> Result<Sample, Failure> {
        let opened = self.opened()?;
        let hasher = hasher(&opened.model, table, &opened.trial_key)?;
        let sheet = self.sheet(at, options, &staged_names(&hasher)).await?;
        self.hashed(hasher, Rc::new(sheet), options).await
    }
}

fn hasher(model: &Model, table: &str, trial_key: &[Name]) -> Result<Hasher, Failure> {
    let missing = || Failure::other(format!("The model has no table {table}."));
    hasher_for(model, table, trial_key).ok_or_else(missing)
}

fn staged_names(hasher: &Hasher) -> Vec<Name> {
    hasher.staged_columns().into_iter().map(|column| column.name).collect()
}

/// Reads a blob of rows that belong to no table yet.
#[derive(Serialize, Deserialize)]
pub struct Peek {
    pub file_name: String,
    pub options: Options,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Glimpse {
    pub layout: Layout,
    pub rows: usize,
    /// With guessed types, and their first values.
    pub columns: Vec<(Column, Vec<Option<String>>)>,
    pub primary_key: Vec<Name>,
    pub repeats: Vec<Repeat>,
}

impl Job for Peek {
    type Answer = Glimpse;

    async fn run(self, context: &Context) -> Result<Glimpse, Failure> {
        let sheet = context.sheet(0, &self.options, &[]).await?;
        let with_values = |column: Column| {
            let cell = sheet.names().iter().position(|name| *name == column.name).unwrap_or(0);
            let cut = |text: &str| text.chars().take(100).collect();
            (column, sheet.column(cell).take(PEEKED_ROWS).map(|value| value.map(cut)).collect())
        };
        let columns = sheet.guess_columns().into_iter().map(with_values).collect();
        let (rows, layout) = (sheet.len(), sheet.layout.clone());
        let (primary_key, repeats) = vaultwright_import::keys_of_rows(&self.file_name, sheet);
        Ok(Glimpse { layout, rows, columns, primary_key, repeats })
    }
}

/// Reads and hashes a blob, and holds it for the jobs below.
#[derive(Serialize, Deserialize)]
pub struct Open {
    /// The model file's text.
    pub model: String,
    pub table: Name,
    pub trial_key: Vec<Name>,
    /// The same number stands for the same blob.
    pub content: u32,
    pub options: Options,
}

impl Job for Open {
    type Answer = Summary;

    async fn run(self, context: &Context) -> Result<Summary, Failure> {
        let model = file::read(&self.model).map_err(Failure::other)?;
        let hasher = hasher(&model, &self.table, &self.trial_key)?;
        let reading = (self.content, self.options.clone(), staged_names(&hasher));
        let held = context.lab.borrow().sheet.clone().filter(|held| held.0 == reading);
        let sheet = match held {
            Some((_, sheet)) => sheet,
            None => {
                context.lab.take();
                Rc::new(context.sheet(0, &self.options, &reading.2).await?)
            }
        };
        context.lab.borrow_mut().sheet = Some((reading, sheet.clone()));
        let sample = context.hashed(hasher, sheet, &self.options).await?;
        let summary = sample.summary();
        context.lab.borrow_mut().open =
            Some(Rc::new(Opened { model, trial_key: self.trial_key, sample }));
        Ok(summary)
    }
}

/// Lets go of the rows.
#[derive(Serialize, Deserialize)]
pub struct Forget;

impl Job for Forget {
    type Answer = ();

    async fn run(self, context: &Context) -> Result<(), Failure> {
        context.lab.take();
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Lines(pub Vec<usize>);

impl Job for Lines {
    type Answer = Vec<Line>;

    async fn run(self, context: &Context) -> Result<Vec<Line>, Failure> {
        Ok(context.opened()?.sample.lines(self.0))
    }
}

/// A digest's place in the grid.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub row: usize,
    pub output: usize,
}

/// Gives the steps of a digest, and the SQL that does the same.
#[derive(Serialize, Deserialize)]
pub struct Steps(pub Spot);

impl Job for Steps {
    type Answer = (Trace, Option<String>);

    async fn run(self, context: &Context) -> Result<Self::Answer, Failure> {
        let (sample, Spot { row, output }) = (&context.opened()?.sample, self.0);
        let trace = sample.trace(row, output).ok_or(Failure::Cancelled)?;
        let (Hasher { plan, stage, .. }, output) = (&sample.hasher, &sample.hasher.outputs[output]);
        Ok((trace, vaultwright_sql::digest_query(plan, *stage, &output.name, &output.method)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Explain {
    pub spot: Spot,
    pub theirs: String,
}

impl Job for Explain {
    type Answer = Explanation;

    async fn run(self, context: &Context) -> Result<Explanation, Failure> {
        let (opened, Spot { row, output }) = (context.opened()?, self.spot);
        let start = opened.sample.explain(row, output, &self.theirs).ok_or(Failure::Cancelled)?;
        let mut search = match start {
            Break(explanation) => return Ok(explanation),
            Continue(search) => search,
        };
        loop {
            match search.advance() {
                Break(explanation) => return Ok(explanation),
                Continue(share) => context.progress(share).await?,
            }
        }
    }
}

/// Tests the model against the open rows. The blobs are deliveries of these other tables.
#[derive(Serialize, Deserialize)]
pub struct Check(pub Vec<(Name, Options)>);

impl Job for Check {
    type Answer = Profile;

    async fn run(self, context: &Context) -> Result<Profile, Failure> {
        let (opened, mut others) = (context.opened()?, Vec::new());
        for (at, (table, options)) in self.0.iter().enumerate() {
            match context.other(at, table, options).await {
                Err(Failure::Cancelled) => return Err(Failure::Cancelled),
                // Rows that cannot be read say so under their own table.
                other => others.extend(other.ok()),
            }
        }
        Ok(opened.sample.profile(&others))
    }
}

/// Compares the open rows with the blob, an earlier delivery that is read with these options.
#[derive(Serialize, Deserialize)]
pub struct Compare(pub Options);

impl Job for Compare {
    type Answer = Option<Comparison>;

    async fn run(self, context: &Context) -> Result<Self::Answer, Failure> {
        let sample = &context.opened()?.sample;
        let earlier = context.other(0, &sample.hasher.stage().full_name, &self.0).await?;
        Ok(sample.compare(&earlier))
    }
}

/// Answers with a blob of the digests and rows.
#[derive(Serialize, Deserialize)]
pub struct Export {
    pub separator: char,
}

impl Job for Export {
    type Answer = ();

    async fn run(self, context: &Context) -> Result<(), Failure> {
        let sample = &context.opened()?.sample;
        // Without the byte-order mark, Excel reads a file in the system's old code page.
        let pieces = Array::of1(&"\u{feff}".into());
        for (done, piece) in sample.export(self.separator).enumerate() {
            pieces.push(&Uint8Array::from(piece.as_bytes()));
            context.progress(done as f64 / sample.sheet.batches.len().max(1) as f64).await?;
        }
        let blob = Blob::new_with_u8_array_sequence(&pieces);
        context.output.push(&*blob.map_err(|_| Failure::other("The result is too large."))?);
        Ok(())
    }
}
