//! Where one statement can insert into many tables: all the hubs and links that one stage alone
//! feeds, in one pass over it.

use vaultwright_plan::{Parent, Role, StageIx};

use super::Step;
use super::parent::{KEY, ParentLoad};
use crate::query::{Select, ascending, flag, window};
use crate::script::{Block, Statement};
use crate::writer::Writer;

impl<'a> Writer<'a> {
    /// The first of the steps that it joins does the work, and the others are left empty.
    pub fn load_together(&self, steps: &mut [Step<'a>]) {
        if !self.dialect.inserts_into_many() || self.has_sequence_keys() {
            return;
        }
        let mut by_stage = vec![Vec::new(); self.stages.len()];
        for parent in self.plan.parents() {
            let name = format!("load_{}", self.slug(self.plan.table(parent)));
            // A step with more to do, such as setting rows aside, keeps to itself.
            let step = steps.iter().position(|it| it.name == name && it.block.0.len() == 1);
            if let ([feed], Some(step)) = (self.plan.feeds(parent), step) {
                by_stage[feed.stage].push((parent, step));
            }
        }
        for (stage, found) in by_stage.iter().enumerate().filter(|(_, found)| found.len() > 1) {
            found.iter().for_each(|(_, step)| steps[*step].block = Block::default());
            let first = &mut steps[found[0].1];
            first.title = format!("Load the keys of {}", self.plan.stages[stage].full_name);
            let insert = self.insert_all(stage, found.iter().map(|(parent, _)| *parent));
            first.block.add("Add each new key once, to all these tables in one pass.", insert);
        }
    }

    fn insert_all(&self, stage: StageIx, parents: impl Iterator<Item = Parent>) -> Statement<'a> {
        let batch = self.batch(stage);
        let (mut rows, mut clauses) = (Select::from(batch.from()), String::new());
        let mut tables = Vec::new();
        for (index, parent) in parents.enumerate() {
            let (table, feed) = (self.plan.table(parent), &self.plan.feeds(parent)[0]);
            let load =
                ParentLoad { writer: self, parent, table, feeds: vec![feed], slug: String::new() };
            let (stored, key) = (format!("t{}", index + 1), batch.key(feed.key));
            let given = load.candidates(Select::default(), batch, feed, 0).columns;
            let value = |name: &str| given.iter().find(|it| it.0 == name).map(|it| it.1.clone());

            let (spelling, origin) =
                load.preference(|name| format!("({})", value(name).unwrap_or_default()));
            let order = [spelling, origin, ascending([&key])].concat();
            let stored_key = self.at(&stored, table, Role::Key);
            let is_best =
                format!("ROW_NUMBER() OVER ({}) = 1", window(std::slice::from_ref(&key), &order));
            rows = (rows
                .left_join(&self.aliased(table, &stored), &[format!("{stored_key} = {key}")]))
            .column(
                format!("{stored}_is_new"),
                flag(&format!("{stored_key} IS NULL\n  AND {is_best}")),
            );

            let row = self.row(Select::default(), table, |column| match column.role {
                Role::Key => value(KEY),
                _ => value(&load.carried(column)),
            });
            let (names, values): (Vec<String>, Vec<String>) = row.columns.into_iter().unzip();
            let aliases: Vec<String> =
                (1..=names.len()).map(|it| format!("{stored}_{it}")).collect();
            clauses += &format!(
                "\nWHEN {stored}_is_new = 1 THEN\n  INTO {} ({})\n  VALUES ({})",
                self.name(table),
                names.join(", "),
                aliases.join(", ")
            );
            rows = rows.columns(aliases.into_iter().zip(values));
            tables.push(table);
        }
        Statement::LoadMany { text: format!("INSERT ALL{clauses}\n{}", rows.text()), tables }
    }
}
