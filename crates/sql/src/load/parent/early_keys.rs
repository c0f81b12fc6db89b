//! The keys that a link names before their hub's own feed has delivered them.

use vaultwright_plan::{Parent, Role, Table};

use super::{KEY, ParentLoad};
use crate::load::free_of;
use crate::query::{Rel, Select, Steps, exists, not_exists};
use crate::script::{Block, Statement};

impl<'a> ParentLoad<'_, 'a> {
    pub(super) fn early_keys(&self) -> Option<&'a Table> {
        let Parent::Hub(hub) = self.parent else { return None };
        self.writer.plan.hubs[hub].early_keys.as_ref()
    }

    pub(super) fn note_early_keys(&self, block: &mut Block<'a>, table: &'a Table, new: &Rel) {
        let writer = self.writer;
        let at = |alias, name: &'static str| writer.at(alias, table, name);
        let row = |select, key: String, delivered| {
            writer.row(select, table, |column| match column.role {
                Role::Own("dv_key") => Some(key.clone()),
                Role::Own("dv_delivered") => Some(writer.dialect.boolean(delivered).into()),
                _ => None,
            })
        };
        let mut rows = vec![row(
            Select::from(new.aliased("b")).filter("b.dv_is_own = 0"),
            format!("b.{KEY}"),
            false,
        )];
        let own = self.feeds.iter().filter(|feed| feed.is_own).map(|feed| {
            let batch = writer.batch(feed.stage);
            let keys = Select::from(batch.from()).column(KEY, batch.key(feed.key));
            keys.filters(free_of(&batch.key_faults(feed.key)))
        });
        let (own, mut steps): (Vec<Select>, _) = (own.collect(), Steps::default());
        if !own.is_empty() {
            // One subquery for all feeds: the warehouses take none that is correlated beside an OR.
            let own = steps.add("own_keys", own);
            let noted = [
                format!("{} = {}", at("d", "dv_key"), at("e", "dv_key")),
                writer.is_true(&at("d", "dv_delivered")),
            ];
            let arrived = Select::from(writer.aliased(table, "e"))
                .filter(not_exists(&writer.aliased(table, "d"), &noted))
                .filter(exists(&own.aliased("b"), &[format!("b.{KEY} = {}", at("e", "dv_key"))]));
            rows.push(row(arrived, at("e", "dv_key"), true));
        }
        let comment =
            "Remember the keys that only a link has named, until the hub's own feed delivers them.";
        block.add(
            comment,
            Statement::Load { table, query: steps.finish(rows), rejects: Vec::new() },
        );
    }
}
