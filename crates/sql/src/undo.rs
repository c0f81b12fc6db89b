//! `undo.sql`: backs out the latest load that changed anything.

use vaultwright_model::Slot;

use crate::dialect::Update;
use crate::query::{Select, Steps};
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
        let changed =
            format!("{} + {} > 0", self.logged("rows_added"), self.logged("rows_set_aside"));
        let latest = self
            .log_rows()
            .column("load_no", format!("MAX({})", self.logged("load_no")))
            .filter(changed);
        let latest = steps.add("latest", latest);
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
        block.add(
            "Mark it in the log, with the loads after it, which changed nothing.",
            Statement::Update(Update {
                table: self.name(log),
                set: vec![(self.column(log, "backed_out_dts"), self.dialect.now())],
                source: None,
                on: vec![format!("{} >= {}", self.at("t", log, "load_no"), self.of_run("load_no"))],
            }),
        );
        block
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
        let tables: Vec<_> = plan.loaded_tables().collect();
        for (index, (_, table)) in tables.into_iter().rev().enumerate() {
            let comment = if index == 0 {
                "Remove its rows, each before those that it refers to."
            } else {
                ""
            };
            block.add(
                comment,
                Statement::Delete { table, conditions: vec![self.is_of_run("t", table)] },
            );
        }
        touched.iter().for_each(|(shape, keys)| shape.upkeep(block, keys));
    }
}
