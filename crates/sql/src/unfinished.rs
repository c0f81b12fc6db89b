//! A load that is not one transaction has a row in the log until it has finished. No other starts
//! while that row is there, and `abandon.sql` removes the load that it names.

use rustc_hash::FxHashMap;
use vaultwright_model::Slot;

use crate::load::Step;
use crate::query::exists;
use crate::script::{Block, Statement};
use crate::writer::Writer;

const UNFINISHED: &str = "'(unfinished)'";

impl<'a> Writer<'a> {
    fn is_unfinished(&self, alias: &str) -> String {
        format!("{} = {UNFINISHED}", self.at(alias, &self.plan.log, "target"))
    }

    /// If so, a load starts with [`Writer::require_finished`].
    pub fn can_be_unfinished(&self) -> bool {
        self.dialect.tables_per_transaction().is_some() || self.dialect.has_steps()
    }

    /// Fails while a load is unfinished.
    pub fn require_finished(&self) -> Block<'a> {
        let place = if self.dialect.has_steps() { "steps/" } else { "" };
        let mut block = Block::default();
        block.guard(
            "",
            exists(&self.aliased(&self.plan.log, "l"), &[self.is_unfinished("l")]),
            format!(
                "A load has started and not finished. If it is not running, run {place}abandon.sql."
            ),
        );
        block
    }

    /// As [`Writer::load_steps`], with what keeps an unfinished load from counting.
    pub fn whole_load(&self, takes: impl Fn(usize) -> bool) -> Vec<Step<'a>> {
        let (mut steps, table) = (self.load_steps(takes), &self.plan.log);
        self.load_together(&mut steps);
        if self.shares_work && self.dialect.readers_wait() {
            self.take_turns(&mut steps);
        }
        let may_be_cut = self.dialect.tables_per_transaction().is_some();
        if self.can_be_unfinished() {
            steps[0].block.0.splice(..0, self.require_finished().0);
        }
        if may_be_cut || self.shares_work {
            let query = self.log_row(UNFINISHED, "0", "0").into();
            let comment = "Until this row is removed, the load does not count.";
            steps[0].block.add(comment, Statement::Insert { table, query });
            let conditions = vec![self.is_unfinished("t")];
            let last = steps.last_mut().expect("a load has a finish");
            last.block.add("The load now counts.", Statement::Delete { table, conditions });
        }
        steps
    }

    /// Two steps that each add rows to one reject table, and then count them, would deadlock.
    fn take_turns(&self, steps: &mut [Step<'a>]) {
        let mut last_writer = FxHashMap::default();
        for (index, step) in steps.iter_mut().enumerate() {
            for (_, statement) in &step.block.0 {
                let Statement::Load { rejects, .. } = statement else { continue };
                let earlier = rejects.iter().filter_map(|it| last_writer.insert(&it.object, index));
                step.needs.extend(earlier.filter(|earlier| *earlier != index));
            }
            step.needs.sort_unstable();
            step.needs.dedup();
        }
    }

    pub fn abandon_block(&self) -> Block<'a> {
        let table = &self.plan.log;
        let run = (self.log_rows())
            .column("load_no", self.logged("load_no"))
            .column("load_dts", self.logged(Slot::LoadDate))
            .filter(self.is_unfinished("l"));
        let mut block = Block::default();
        block.work("Find the load that has not finished.", self.run().name, run.into(), &[]);
        self.remove_run(&mut block);
        self.unmark_retried(&mut block, false);
        let of_run = format!("{} = {}", self.at("t", table, "load_no"), self.of_run("load_no"));
        block.add("Remove it from the log.", Statement::Delete { table, conditions: vec![of_run] });
        block.0.extend(self.refill_marts(|_| true).0);
        block
    }
}
