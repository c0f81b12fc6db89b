//! Sets aside the rows that a target cannot take, each once and with its reason.

use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use super::batch::{Batch, Fault};
use crate::query::{Rel, Select, Steps, any_of, exists};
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
            .column("dv_reason", dialect.bytewise(&format!("CASE{}\nEND", cases.concat())))
            .column("dv_digest", self.reject_digest())
            .columns(self.stage.batch.map(|it| ("dv_batch".into(), self.value(it).sql)))
            .filter(any_of(&conditions));
        let mut steps = Steps::default();
        let faulty = steps.add("faulty", faulty);
        self.guard_share(block, target, steps.clone(), &faulty);

        let once =
            steps.add("once", faulty.first(&["dv_digest".into(), "dv_reason".into()], Vec::new()));
        let name = dialect.literal(&target.object.name);
        let new = Select::from(once.aliased("b"))
            .filter(format!("NOT {}", self.is_waiting(table, target)));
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

    /// A condition: the faulty row `b` is in the reject table already.
    fn is_waiting(&self, rejects: &Table, target: &Table) -> String {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        let at = |slot: Slot| writer.at("r", rejects, slot);
        let known = [
            format!("{} = b.dv_digest", at(Slot::RejectDigest)),
            format!("{} = {}", at(Slot::RejectTarget), dialect.literal(&target.object.name)),
            format!("{} = b.dv_reason", at(Slot::RejectReason)),
            format!("{} = {}", at(Slot::RejectRetried), dialect.boolean(false)),
        ];
        exists(&writer.aliased(rejects, "r"), &known)
    }

    fn guard_share(&self, block: &mut Block<'a>, target: &Table, mut steps: Steps, faulty: &Rel) {
        let writer = self.writer;
        let Some(percent) = writer.plan.settings.max_reject_percent.filter(|_| !writer.is_retry)
        else {
            return;
        };
        let counted = |rows: Select, all: &str, old: &str| {
            rows.column("dv_faulty", all).column("dv_old", old)
        };
        let rows = Select::from(faulty.aliased("b"));
        let mut counts = vec![counted(rows.clone(), "COUNT(*)", "0")];
        // Staging keeps a row of no batch, so every load reads it. It counts against the first alone.
        if let Some(rejects) = self.stage.batch.and(self.stage.rejects.as_ref()) {
            let old = rows.filters(["b.dv_batch IS NULL".into(), self.is_waiting(rejects, target)]);
            counts.push(counted(old, "0", "COUNT(*)"));
        }
        let counts = steps.add("counts", counts);
        let sums = Select::from(counts.aliased("c"))
            .column("dv_count", "SUM(c.dv_faulty) - SUM(c.dv_old)")
            .column("dv_old", "SUM(c.dv_old)");
        let name = format!("{}_{}_{}", self.layout.number, block.0.len() + 1, writer.slug(target));
        let name = writer.passing_work("faulty", &name, "");
        let counts =
            block.work("Count the rows that cannot be loaded.", name, steps.finish(sums), &[]);
        let of = |column: &str| format!("(SELECT {column} FROM {})", counts.name);
        block.guard(
            "",
            format!(
                "100.0 * {} > {percent}.0 * ((SELECT COUNT(*) FROM {}) - {})",
                of("dv_count"),
                self.work_table(),
                of("dv_old")
            ),
            format!(
                "More than {percent}% of the rows of {} cannot be loaded into {}.",
                self.stage.full_name, target.object.name
            ),
        );
    }
}
