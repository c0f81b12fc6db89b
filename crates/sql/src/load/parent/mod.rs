//! Loads a hub, reference table or link: the keys that it does not have yet.

mod early_keys;
mod payloads;

use vaultwright_model::Slot;
use vaultwright_plan::{Column, Feed, Key, Parent, Part, Role, Table};

use super::batch::{Batch, Fault, free_of, origin_column, origin_order};
use super::layout::{key_part_columns, stored_parts};
use crate::query::{Order, Over, Rel, Select, Steps, ascending, exists, matching};
use crate::script::{Block, Statement};
use crate::writer::Writer;

pub const KEY: &str = "dv_key";

pub struct ParentLoad<'w, 'a> {
    pub writer: &'w Writer<'a>,
    pub parent: Parent,
    pub table: &'a Table,
    /// Those that this step reads, best first.
    pub feeds: Vec<&'a Feed>,
    /// Names its work tables. A table that a query feeds too is loaded by more than one step.
    pub slug: String,
}

impl<'a> ParentLoad<'_, 'a> {
    pub fn block(&self) -> Block<'a> {
        let mut block = Block::default();
        let conflicts = self.payload_conflicts(&mut block);
        let mut rejects: Vec<&Table> = Vec::new();
        let mut candidates = Vec::new();
        for (rank, feed) in self.feeds.iter().enumerate() {
            let batch = self.writer.batch(feed.stage);
            let (rows, faults) = self.rows_and_faults(feed, conflicts.as_ref());
            let table = batch.set_aside(&mut block, self.table, rows.clone(), &faults);
            rejects.extend(
                table.filter(|table| !rejects.iter().any(|known| known.object == table.object)),
            );
            candidates.push(self.candidates(rows.filters(free_of(&faults)), batch, feed, rank));
        }
        let mut steps = Steps::default();
        let candidates = steps.add("candidates", candidates);
        let mut new = self.best(&mut steps, &candidates);
        if let Some(table) = self.early_keys() {
            let name = self.writer.work_name(&format!("dv_new_{}", self.slug));
            new = block.work(
                "Find the keys that are new.",
                name,
                std::mem::take(&mut steps).finish_with_last(),
                &[],
            );
            self.note_early_keys(&mut block, table, &new);
        }
        let rows = self.insert(&mut steps, new);
        block.add(
            "Add each new key once.",
            Statement::Load { table: self.table, query: steps.finish(rows), rejects },
        );
        block
    }

    /// The name under which a column's value travels through the steps.
    pub fn carried(&self, column: &Column) -> String {
        match (column.role, origin_column(column.role)) {
            (Role::End(index), _) => format!("dv_end_{}", index + 1),
            (_, Some(name)) => name.into(),
            _ => {
                let position =
                    self.table.columns.iter().position(|other| other.role == column.role);
                Writer::work_column(
                    self.writer.dialect,
                    &column.name,
                    position.unwrap_or_default() + 1,
                )
            }
        }
    }

    fn is_stored(&self, key: &str) -> String {
        let identity = self.writer.at("t", self.table, self.writer.identity_role());
        exists(&self.writer.aliased(self.table, "t"), &[format!("{identity} = {key}")])
    }

    fn rows_and_faults(&self, feed: &Feed, conflicts: Option<&Rel>) -> (Select, Vec<Fault>) {
        let batch = self.writer.batch(feed.stage);
        let mut rows = Select::from(batch.from());
        let mut faults = batch.key_faults(feed.key);
        if !feed.payload.is_empty() {
            rows = rows.filters(batch.is_live());
            faults.push(batch.missing_key(feed.key));
            faults.extend(batch.content_faults(feed.payload.iter()));
        }
        if let Some(conflicts) = conflicts {
            rows = rows.left_join(
                &conflicts.aliased("c"),
                &[format!("c.{KEY} = {}", batch.key(feed.key))],
            );
            faults.push((format!("c.{KEY} IS NOT NULL"), "conflict"));
        }
        (rows, faults)
    }

    pub fn candidates(
        &self,
        rows: Select,
        batch: Batch<'_, '_>,
        feed: &Feed,
        rank: usize,
    ) -> Select {
        let key = batch.key(feed.key);
        let mut select = rows
            .column(KEY, &key)
            .filters(batch.may_be_new(self.parent, feed.key))
            .filter(format!("NOT {}", self.is_stored(&key)));
        let mut child_is_zero = None;
        if let Key::Composite { ends, child } = &batch.stage.keys[feed.key] {
            select = select.columns(
                ends.iter()
                    .enumerate()
                    .map(|(index, end)| (format!("dv_end_{}", index + 1), batch.key(*end))),
            );
            child_is_zero =
                child.and_then(|child| self.writer.digests.is_zero(&batch.key_values(child)));
        }
        for (column, data_type, part) in stored_parts(batch.stage, feed.key, self.table) {
            let value = batch.stored_part(part, data_type).sql;
            select = match (part, &child_is_zero) {
                (Part::Constant(_), Some(is_zero)) => select.column(
                    self.carried(column),
                    format!("CASE WHEN NOT ({is_zero}) THEN {value} END"),
                ),
                _ => select.column(self.carried(column), value),
            };
        }
        for column in self.table.columns.iter() {
            let value = match (column.role, origin_column(column.role)) {
                (_, Some(name)) => batch.origin(name).unwrap_or_else(|| batch.default_origin(name)),
                (Role::Attribute(index), _) if !feed.payload.is_empty() => {
                    batch.stored(&feed.payload[index]).sql
                }
                _ => continue,
            };
            select = select.column(self.carried(column), value);
        }
        if self.feeds.len() > 1 {
            select = select.column("dv_feed", (rank + 1).to_string());
        }
        if self.early_keys().is_some() {
            select = select.column("dv_is_own", u8::from(feed.is_own).to_string());
        }
        select
    }

    fn texts(&self) -> Vec<String> {
        let texts = key_part_columns(self.table).filter(|(_, data_type)| data_type.is_text());
        texts.map(|(column, _)| self.carried(column)).collect()
    }

    /// The orders that put first a key's best spelling, and its best origin. `value` gives what a
    /// travelling column holds.
    pub fn preference(&self, value: impl Fn(&str) -> String) -> (Vec<Order>, Vec<Order>) {
        let dialect = self.writer.dialect;
        let spelling = ascending(self.texts().iter().map(|name| dialect.bytewise(&value(name))));
        let varies = |name: &&str| {
            self.feeds.iter().any(|feed| self.writer.batch(feed.stage).origin(name).is_some())
        };
        let origins = self.table.columns.iter().filter_map(|column| origin_column(column.role));
        let origins = origins.filter(varies).rev();
        (spelling, ascending(origins.map(|name| origin_order(dialect, name, &value(name)))))
    }

    /// One row for each key: the best feed's, with the spelling that comes first in byte order.
    fn best(&self, steps: &mut Steps, candidates: &Rel) -> Rel {
        let (key, texts) = ([KEY.to_owned()], self.texts());
        let (spelling, origin) = self.preference(str::to_owned);
        if self.feeds.len() == 1 {
            return steps.add("new_keys", candidates.first(&key, [spelling, origin].concat()));
        }
        let best = steps
            .add("new_keys", candidates.first(&key, [ascending(["dv_feed"]), origin].concat()));
        if texts.is_empty() {
            return best;
        }
        let spelled = steps.add("spellings", candidates.first(&key, spelling));
        let respelled = best.select("b").join(&spelled.aliased("s"), &matching("s", "b", &key));
        steps.add(
            "spelled",
            texts.iter().fold(respelled, |select, name| select.column(name, format!("s.{name}"))),
        )
    }

    fn insert(&self, steps: &mut Steps, mut new: Rel) -> Select {
        let writer = self.writer;
        let mut key = format!("b.{KEY}");
        let mut ends = Vec::new();
        if writer.has_sequence_keys() {
            new = steps.add(
                "numbered",
                new.window(&[], ascending([KEY]), vec![("dv_number", Over::Position)]),
            );
            key = format!(
                "(SELECT MAX({}) FROM {}) + b.dv_number",
                writer.column(self.table, Role::Key),
                writer.name(self.table)
            );
        }
        let mut select = Select::from(new.aliased("b"));
        if let (Parent::Link(link), true) = (self.parent, writer.has_sequence_keys()) {
            for (index, end) in writer.plan.links[link].ends.iter().enumerate() {
                let (table, alias) = (writer.plan.table(end.target), format!("e{}", index + 1));
                let on = format!(
                    "{} = b.dv_end_{}",
                    writer.at(&alias, table, Slot::LookupKey),
                    index + 1
                );
                // An outer join, so that a missing end fails the load and does not drop the row.
                select = select.left_join(&writer.aliased(table, &alias), &[on]);
                ends.push(writer.at(&alias, table, Role::Key));
            }
        }
        writer.row(select, self.table, |column| match column.role {
            Role::Key => Some(key.clone()),
            Role::System(Slot::LookupKey) => Some(format!("b.{KEY}")),
            Role::End(index) if !ends.is_empty() => Some(ends[index].clone()),
            Role::System(Slot::LoadDate | Slot::LoadId) => None,
            _ => Some(self.carried(column))
                .filter(|name| new.columns.contains(name))
                .map(|name| format!("b.{name}")),
        })
    }
}
