//! Staging that keeps earlier batches. A load reads those that are new, and those that no longer
//! hold what they held when they were last read.

use vaultwright_model::{DataType, Slot};
use vaultwright_plan::{ColumnIx, Origin, Role, Table};

use super::batch::Batch;
use crate::query::{Rel, Select, Steps, any_of, descending};
use crate::script::{Block, Statement};
use crate::writer::fingerprint;

/// The date of the load that first read a row's batch. NULL if that is this load.
pub const FIRST_READ: &str = "dv_first_read";
/// What is remembered of a batch: its number of rows, their checksum, and which columns that covers.
const CONTENTS: [&str; 3] = ["dv_rows", "dv_checksum", "dv_covers"];

impl<'a> Batch<'_, 'a> {
    fn batches(&self) -> Option<(ColumnIx, &'a Table)> {
        self.stage.batch.zip(self.stage.batches.as_ref())
    }

    /// Whether rows may be ones that an earlier load has read. They then have [`FIRST_READ`].
    pub fn reads_again(&self) -> bool {
        self.stage.batch.is_some() || self.writer.is_retry
    }

    /// The rows of the batches that are due, and those of no batch.
    pub fn new_rows(&self, steps: &mut Steps) -> Rel {
        let rows = self.computed(steps, self.read_staged());
        let Some((column, loaded)) = self.batches() else { return rows };
        let differs = any_of(&[
            "m.dv_batch IS NULL".into(),
            // What is left of a set must not pass for all of it.
            format!("n.dv_rows {} m.dv_rows", if self.layout.has_sets { ">" } else { "<>" }),
            "(n.dv_rows = m.dv_rows AND n.dv_covers = m.dv_covers AND n.dv_checksum <> m.dv_checksum)".into(),
        ]);
        let first = Select::from(self.writer.aliased(loaded, "t"))
            .column("dv_batch", self.batch_of(loaded))
            .column(FIRST_READ, format!("MIN({})", self.writer.at("t", loaded, Slot::LoadDate)))
            .group_by(vec![self.batch_of(loaded)]);
        let first = steps.add("first_readings", first);
        let due = (self.now_and_then(steps, column, loaded).filter(differs))
            .left_join(&first.aliased("f"), &["f.dv_batch = n.dv_batch".into()])
            .keep("f", &[FIRST_READ.into()]);
        let due = steps.add("due", due);
        let batch = self.value(column).sql;
        let new = (rows.select("b").keep("d", &due.columns[1..]))
            .left_join(&due.aliased("d"), &[format!("d.dv_batch = {batch}")])
            .filter(any_of(&[format!("{batch} IS NULL"), "d.dv_batch IS NOT NULL".into()]));
        steps.add("new_rows", new)
    }

    /// The batches `n` that are not read again, since they have lost rows and so perhaps members.
    pub fn shrunk_batches(&self, steps: &mut Steps) -> Option<Select> {
        let (column, loaded) = self.batches().filter(|_| self.layout.has_sets)?;
        let both = self.now_and_then(steps, column, loaded).filter("n.dv_rows < m.dv_rows");
        Some(Select { columns: Vec::new(), ..both })
    }

    fn batch_of(&self, loaded: &Table) -> String {
        self.writer.at("t", loaded, "dv_batch")
    }

    /// Each staged batch as it is now, `n`, and as it was when it was last read, `m`.
    fn now_and_then(&self, steps: &mut Steps, column: ColumnIx, loaded: &Table) -> Select {
        let (writer, batch) = (self.writer, self.value(column).sql);
        // Before the filter, so that changing it does not bring old batches back.
        let rows = self.unfiltered(steps, self.read_staged());
        let (checksum, covers) = self.checksum();
        let now = Select::from(rows.aliased("b"))
            .column("dv_batch", &batch)
            .columns(CONTENTS.map(String::from).into_iter().zip([
                "COUNT(*)".into(),
                checksum,
                covers,
            ]))
            .filter(format!("{batch} IS NOT NULL"))
            .group_by(vec![batch]);
        let now = steps.add("staged_batches", now);
        let readings = Select::from(writer.aliased(loaded, "t"))
            .column("dv_batch", self.batch_of(loaded))
            .column("dv_loaded", writer.at("t", loaded, Slot::LoadDate))
            .columns(CONTENTS.map(|name| (name.into(), writer.at("t", loaded, name))));
        let readings = steps.add("readings", readings);
        let last = readings.first(&["dv_batch".into()], descending(["dv_loaded"]));
        let last = steps.add("last_readings", last);
        now.select("n").left_join(&last.aliased("m"), &["m.dv_batch = n.dv_batch".into()])
    }

    /// An aggregate over a batch's rows, and a number for the columns that it covers: under another
    /// version of the model it says nothing. It leaves out what could be erased.
    fn checksum(&self) -> (String, String) {
        let (stage, dialect) = (self.stage, self.writer.dialect);
        let covered = stage.columns.iter().enumerate().filter(|(index, column)| {
            let is_personal = stage.erasures.iter().any(|it| it.columns.contains(index));
            column.is_used && column.origin == Origin::Staged && !is_personal
        });
        let (mut names, mut parts) = (String::new(), vec![dialect.literal("|")]);
        for (index, column) in covered {
            names += &format!("{} {};", column.name, column.data_type);
            parts.extend([format!("COALESCE({}, '^^')", self.text(index)), dialect.literal("|")]);
        }
        let sum = format!("SUM({})", dialect.checksum(&dialect.concat(&parts)));
        let sum = dialect.cast(&sum, DataType::Integer);
        (sum, (fingerprint(&names) >> 1).to_string())
    }

    pub fn note_batches(&self, block: &mut Block<'a>) {
        let Some((column, table)) = self.batches().filter(|_| !self.writer.is_retry) else {
            return;
        };
        let batch = self.value(column).sql;
        let mut steps = Steps::default();
        let read = (Select::from(self.from()).distinct().column("dv_batch", &batch))
            .keep("b", &CONTENTS.map(String::from))
            .filter(format!("{batch} IS NOT NULL"));
        let read = steps.add("batches", read);
        let rows = self.writer.row(Select::from(read.aliased("b")), table, |column| {
            let Role::Own(name) = column.role else { return None };
            Some(format!("b.{name}"))
        });
        let comment = format!("Remember which batches of {} are loaded.", self.stage.full_name);
        block.add(
            comment,
            Statement::Load { table, query: steps.finish(rows), rejects: Vec::new() },
        );
    }
}
