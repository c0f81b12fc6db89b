//! A transactional link's payload never changes.

use vaultwright_plan::{Column, Role};

use super::{KEY, ParentLoad};
use crate::load::free_of;
use crate::query::{Rel, Select, Steps, exists};
use crate::script::Block;

impl<'a> ParentLoad<'_, 'a> {
    /// The keys whose payloads differ, in the batch or from the stored one.
    pub(super) fn payload_conflicts(&self, block: &mut Block<'a>) -> Option<Rel> {
        let writer = self.writer;
        self.feeds.first().filter(|feed| !feed.payload.is_empty())?;
        let payload: Vec<&Column> =
            self.table.columns.iter().filter(|it| matches!(it.role, Role::Attribute(_))).collect();
        let mut steps = Steps::default();
        let delivered = self.feeds.iter().map(|feed| {
            let batch = writer.batch(feed.stage);
            let (rows, faults) = self.rows_and_faults(feed, None);
            let values: Vec<_> = feed.payload.iter().map(|stored| batch.stored(stored)).collect();
            rows.column(KEY, batch.key(feed.key))
                .column("dv_state", writer.digests.exact(&values))
                .filters(free_of(&faults))
        });
        let delivered = steps.add("payloads", delivered.collect::<Vec<_>>());
        let values: Vec<_> = payload.iter().map(|column| writer.exact_value("t", column)).collect();
        let identity = writer.at("t", self.table, writer.identity_role());
        let stored = Select::from(writer.aliased(self.table, "t"))
            .column(KEY, &identity)
            .column("dv_state", writer.digests.exact(&values))
            .filter(exists(&delivered.aliased("b"), &[format!("b.{KEY} = {identity}")]));
        let all = steps.add("with_stored", vec![delivered.select("b"), stored]);
        let key = [KEY.to_owned()];
        let differing =
            Select::from(all.aliased("b")).keep("b", &key).group_by(vec![format!("b.{KEY}")]);
        let query = steps.finish(differing.having("COUNT(DISTINCT b.dv_state) > 1"));
        let name = self.writer.work_name(&format!("dv_conflicts_{}", self.slug));
        Some(block.work(
            "An event never changes: find the keys that have two payloads.",
            name,
            query,
            &key,
        ))
    }
}
