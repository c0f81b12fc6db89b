//! The staging step for chosen rows, so that they can be followed into the vault.

use vaultwright_model::Target;
use vaultwright_plan::{Plan, StageIx};

use crate::query::{Select, Steps};
use crate::writer::Writer;

/// A DuckDB query on `from`, which has the staged table's columns. For each row that passes the
/// filter it gives `dv_key_N` and `dv_column_N` for the stage's keys and columns that loads use,
/// `dv_deleted` (0 or 1), and as `dv_row` the digest under which it would be set aside.
pub fn keyed_rows(plan: &Plan, stage: StageIx, from: String) -> String {
    let writer = Writer::new(plan, Target::Duckdb);
    let (batch, mut steps) = (writer.batch(stage), Steps::default());
    let rows = batch.computed(&mut steps, batch.read(from, &batch.stage.staged));
    let rows = batch.keyed(&mut steps, rows);
    let keys = batch.layout.keys.iter().enumerate().filter(|(_, name)| name.is_some());
    let used = batch.stage.columns.iter().enumerate().filter(|(_, column)| column.is_used);
    let deleted = if batch.stage.deleted_when.is_some() { "b.dv_deleted" } else { "0" };
    let select = Select::from(rows.aliased("b"))
        .columns(keys.map(|(key, _)| (format!("dv_key_{key}"), batch.key(key))))
        .columns(used.map(|(at, _)| (format!("dv_column_{at}"), batch.value(at).sql)))
        .column("dv_deleted", deleted)
        .column("dv_row", batch.reject_digest());
    steps.finish(select).text(writer.dialect)
}
