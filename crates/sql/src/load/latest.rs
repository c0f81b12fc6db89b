//! Finds the newest stored row for each of a batch's keys, at a cost that follows the batch.

use vaultwright_model::Slot;
use vaultwright_plan::{Role, Table};

use crate::query::{Rel, Select, Steps, bracketed, descending, exists, matching};
use crate::writer::Writer;

pub struct Latest<'w, 'a> {
    pub writer: &'w Writer<'a>,
    pub table: &'a Table,
    /// The table's columns that make a key, each with the batch's name for it.
    pub by: Vec<(Role, String)>,
    /// What to read from the row, which is aliased `t`.
    pub columns: Vec<(String, String)>,
}

impl Latest<'_, '_> {
    /// Joins the newest row, as `s`, to each row `b` of `batch`. `s.dv_loaded` is its load date.
    pub fn join(&self, steps: &mut Steps, select: Select, batch: &Rel) -> Select {
        let same_key: Vec<String> = self
            .by
            .iter()
            .map(|(role, name)| format!("{} = b.{name}", self.writer.at("t", self.table, *role)))
            .collect();
        if self.writer.dialect.probes_by_key() {
            let probe = self.read().filters(same_key).text();
            let probe = format!(
                "{probe}\nORDER BY {} DESC\nLIMIT 1",
                self.writer.at("t", self.table, Slot::LoadDate)
            );
            return select.clause(format!("LEFT JOIN LATERAL {} s ON TRUE", bracketed(&probe)));
        }
        let latest = self.among(steps, vec![exists(&batch.aliased("b"), &same_key)]);
        select.left_join(&latest.aliased("s"), &matching("s", "b", &self.names()))
    }

    /// The newest row of each key whose rows `t` meet the conditions.
    pub fn among(&self, steps: &mut Steps, conditions: Vec<String>) -> Rel {
        let key = self
            .by
            .iter()
            .map(|(role, name)| (name.clone(), self.writer.at("t", self.table, *role)));
        let stored = steps.add("stored", self.read().columns(key).filters(conditions));
        steps.add("newest", stored.first(&self.names(), descending(["dv_loaded"])))
    }

    fn names(&self) -> Vec<String> {
        self.by.iter().map(|(_, name)| name.clone()).collect()
    }

    fn read(&self) -> Select {
        Select::from(self.writer.aliased(self.table, "t"))
            .column("dv_loaded", self.writer.at("t", self.table, Slot::LoadDate))
            .columns(self.columns.iter().cloned())
    }
}
