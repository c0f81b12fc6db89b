//! Sets aside the rows that a target cannot take, each once and with its reason.

use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use super::batch::{Batch, Fault};
use crate::query::{Select, Steps, any_of, not_exists};
use crate::script::{Block, Statement};

impl<'a> Batch<'_, 'a> {
    /// `rows` reads the work table, with whatever the faults refer to. The first fault that holds
    /// gives the reason. Returns the table that the rows go to, if there can be any.
    pub fn set_aside(
        &self,
        block: &mut Block<'a>,
        target: &Table,
        rows: Select,
        faults: &[Fault],
    ) -> Option<&'a Table> {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        let table = self.stage.rejects.as_ref().filter(|_| !faults.is_empty())?;
        let kept: Vec<usize> = self.rejected_columns().collect();
        let values =
            kept.iter().map(|it| (self.layout.columns[*it].clone(), self.rejected(*it).sql));
        let cases: Vec<String> = faults
            .iter()
            .map(|(fault, reason)| format!("\n  WHEN {fault} THEN '{reason}'"))
            .collect();
        let conditions: Vec<String> = faults.iter().map(|(fault, _)| fault.clone()).collect();
        let faulty = (rows.columns(values))
            .column("dv_reason", format!("CASE{}\nEND", cases.concat()))
            .column("dv_digest", self.reject_digest())
            .filter(any_of(&conditions));
        let mut steps = Steps::default();
        let faulty = steps.add("faulty", faulty);
        self.guard_share(block, target, &steps, &faulty.name);

        let once =
            steps.add("once", faulty.first(&["dv_digest".into(), "dv_reason".into()], Vec::new()));
        let name = dialect.literal(&target.object.name);
        let at = |slot: Slot| writer.at("r", table, slot);
        let known = [
            format!("{} = b.dv_digest", at(Slot::RejectDigest)),
            format!("{} = {name}", at(Slot::RejectTarget)),
            format!("{} = b.dv_reason", at(Slot::RejectReason)),
            format!("{} = {}", at(Slot::RejectRetried), dialect.boolean(false)),
        ];
        let new =
            Select::from(once.aliased("b")).filter(not_exists(&writer.aliased(table, "r"), &known));
        let new = writer.row(new, table, |column| match column.role {
            Role::Source(index) => Some(self.value(index).sql),
            Role::System(Slot::RejectTarget) => Some(name.clone()),
            Role::System(Slot::RejectReason) => Some("b.dv_reason".into()),
            Role::System(Slot::RejectDigest) => Some("b.dv_digest".into()),
            Role::System(Slot::RejectRetried) => Some(dialect.boolean(false).into()),
            _ => None,
        });
        block.add(
            "Set aside the rows that cannot be loaded.",
            Statement::Insert { table, query: steps.finish(new) },
        );
        Some(table)
    }

    fn guard_share(&self, block: &mut Block<'a>, target: &Table, steps: &Steps, faulty: &str) {
        let Some(percent) = self.writer.plan.settings.max_reject_percent else { return };
        let count = Select::from(faulty).column("dv_count", "COUNT(*)");
        let name = self.writer.work_name(&format!(
            "dv_faulty_{}_{}_{}",
            self.layout.number,
            block.0.len() + 1,
            self.writer.slug(target)
        ));
        let faulty = block.work(
            "Count the rows that cannot be loaded.",
            name,
            steps.clone().finish(count),
            &[],
        );
        block.guard(
            "",
            format!(
                "100.0 * (SELECT dv_count FROM {}) > {percent}.0 * (SELECT COUNT(*) FROM {})",
                faulty.name,
                self.work_table()
            ),
            format!(
                "More than {percent}% of the rows of {} cannot be loaded into {}.",
                self.stage.full_name, target.object.name
            ),
        );
    }
}
