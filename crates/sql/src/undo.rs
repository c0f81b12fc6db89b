//! `undo.sql`: backs out the latest load that changed anything.

use rustc_hash::FxHashSet;
use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use crate::dialect::Update;
use crate::query::{Rel, Select, Steps, any_of};
use crate::script::{Block, Statement, Text};
use crate::writer::Writer;

impl<'a> Writer<'a> {
    pub fn undo_script(&self) -> String {
        let mut text = Text::script(
            self,
            "backs out the latest load that changed anything. Run again, it does nothing.",
        );
        text.begin(true);
        text.block(&self.require_finished());
        text.block(&self.undo_block());
        text.commit();
        text.finish()
    }

    pub fn undo_block(&self) -> Block<'a> {
        let log = &self.plan.log;
        let mut block = Block::default();
        let mut steps = Steps::default();
        let latest = self.latest_change(&mut steps);
        let run = Select::from(latest.aliased("n"))
            .join(&self.aliased(log, "l"), &[format!("{} = n.load_no", self.logged("load_no"))])
            .distinct()
            .column("load_no", self.logged("load_no"))
            .column("load_dts", self.logged(Slot::LoadDate))
            .filter(format!("{} IS NULL", self.logged("backed_out_dts")));
        block.work(
            "Find the load, unless it was backed out already.",
            self.run().name,
            steps.finish(run),
            &[],
        );
        self.guard_settled(&mut block);
        self.remove_run(&mut block);
        self.unmark_retried(&mut block, true);
        block.add(
            "Mark it in the log, with the loads after it, which changed nothing.",
            Statement::Update(Update {
                table: self.name(log),
                set: vec![(self.column(log, "backed_out_dts"), self.dialect.now())],
                source: None,
                on: vec![format!("{} >= {}", self.at("t", log, "load_no"), self.of_run("load_no"))],
            }),
        );
        block.0.extend(self.refill_marts(|_| true).0);
        block
    }

    fn tracking_tables(&self) -> impl Iterator<Item = &'a Table> {
        let satellites = self.plan.satellites.iter();
        satellites.filter(|it| self.shape(it).tracks_records()).map(|it| &it.table)
    }

    /// The number of the latest load that changed anything. One that only saw keys again, as a
    /// rerun does, changed nothing.
    fn latest_change(&self, steps: &mut Steps) -> Rel {
        let (number, backed_out) = (self.logged("load_no"), self.logged("backed_out_dts"));
        let mut changed =
            format!("{} + {} > 0", self.logged("rows_added"), self.logged("rows_set_aside"));
        let tracking: Vec<String> =
            self.tracking_tables().map(|it| self.dialect.literal(&it.object.name)).collect();
        if !tracking.is_empty() {
            let is_other = format!("{} NOT IN ({})", self.logged("target"), tracking.join(", "));
            let rejects = format!("{} > 0", self.logged("rows_set_aside"));
            changed += &format!(
                " AND {}",
                any_of(&[is_other, rejects, format!("{backed_out} IS NOT NULL")])
            );
        }
        let last = format!("COALESCE(MAX({number}), 0)");
        let latest = steps.add("latest", self.log_rows().column("load_no", last).filter(changed));
        if tracking.is_empty() {
            return latest;
        }
        let since = (self.log_rows().distinct().column("load_no", &number))
            .column("load_dts", self.logged(Slot::LoadDate))
            .filters([
                format!("{number} >= (SELECT load_no FROM {})", latest.name),
                format!("{backed_out} IS NULL"),
            ]);
        let since = steps.add("since", since);
        let first_sightings = self.tracking_tables().map(|table| {
            let same = format!("s.load_dts = {}", self.at("t", table, Slot::LoadDate));
            (Select::from(self.aliased(table, "t")).join(&since.aliased("s"), &[same]))
                .column("load_no", "MIN(s.load_no)")
                .group_by(vec![self.at("t", table, Role::Key)])
        });
        let changes =
            steps.add("changes", first_sightings.chain([latest.select("n")]).collect::<Vec<_>>());
        steps.add(
            "latest_change",
            Select::from(changes.aliased("n")).column("load_no", "MAX(n.load_no)"),
        )
    }

    /// Takes the rows of the load that [`Writer::run`] names out of every table but the log.
    pub fn remove_run(&self, block: &mut Block<'a>) {
        let plan = self.plan;
        let shapes = plan
            .satellites
            .iter()
            .map(|satellite| self.shape(satellite))
            .filter(|shape| shape.needs_upkeep());
        let touched: Vec<_> = shapes.map(|shape| (shape, shape.keys_to_mend(block))).collect();
        let tracking: FxHashSet<_> = self.tracking_tables().map(|it| &it.object).collect();
        let tables: Vec<_> = plan.loaded_tables().collect();
        for (index, (_, table)) in tables.into_iter().rev().enumerate() {
            // The loads after it changed nothing, but may have seen its keys again.
            let since = if tracking.contains(&table.object) { ">=" } else { "=" };
            let condition = format!(
                "{} {since} {}",
                self.at("t", table, Slot::LoadDate),
                self.of_run("load_dts")
            );
            let comment = if index == 0 {
                "Remove its rows, each before those that it refers to."
            } else {
                ""
            };
            block.add(comment, Statement::Delete { table, conditions: vec![condition] });
        }
        touched.iter().for_each(|(shape, keys)| shape.upkeep(block, keys));
    }
}
