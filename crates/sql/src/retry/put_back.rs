//! Puts waiting rows back in their staged table, for the next load.

use crate::load::Batch;
use crate::query::{Select, Steps, ascending, exists, flag};
use crate::script::{Block, Statement};

impl<'a> Batch<'_, 'a> {
    pub(super) fn put_back(&self) -> Block<'a> {
        let (writer, mut steps) = (self.writer, Steps::default());
        let rows = self.computed(&mut steps, self.waiting());
        let rows = self.keyed(&mut steps, rows);
        let still_newest = (self.satellites().filter(|it| !writer.shape(it).tracks_records()))
            .map(|satellite| format!("NOT {}", self.later_states(satellite).exists()));
        // Each target has a copy of the row, and only one of them may have been mended.
        let fresh = (rows.select("b").filters(still_newest))
            .column("dv_mended", self.present_digest())
            .column("dv_is_as_it_was", flag(&format!("b.dv_digest = {}", self.present_digest())));
        let mended_first = ascending(["dv_is_as_it_was", "dv_mended"]);
        let once = steps.add("fresh", fresh).first(&["dv_digest".into()], mended_first);
        let mut block = Block::default();
        let comment = "Take each waiting row once, unless a later load has changed what it says: it would undo that change.";
        let name = writer.work_name(&format!("dv_retry_{}", self.layout.slug));
        let rows = block.work(comment, name, steps.finish(once), &[]);

        let table = &self.stage.staged;
        let value = |it: usize| (writer.dialect.quote(&table.columns[it].name), self.value(it).sql);
        let query =
            Select::from(rows.aliased("b")).columns(self.rejected_columns().map(value)).into();
        block.add("", Statement::Insert { table, query });
        if let (Some(column), Some(table)) = (self.stage.batch, &self.stage.batches) {
            let same =
                format!("{} = {}", self.value(column).sql, writer.at("t", table, "dv_batch"));
            let (no_rows, is_theirs) =
                (("dv_rows".into(), "0".into()), exists(&rows.aliased("b"), &[same]));
            block.add(
                "Have the next load read their batches again.",
                writer.set(table, vec![no_rows], None, vec![is_theirs]),
            );
        }
        let next = writer.log_rows().column("n", format!("MAX({}) + 1", writer.logged("load_no")));
        self.mark(&mut block, &rows, Vec::new(), next.nested());
        block
    }
}
