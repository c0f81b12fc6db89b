//! `migrate.sas` and `drop.sas`. Nothing can be rolled back, so the lock's table shows that a
//! migration has started, which keeps the programs of both versions out until it has finished.

use vaultwright_plan::Table;

use super::alter::COLUMNS;
use super::program::{Program, written_name};
use super::statement::UNLESS_FAILED;
use super::tree::{DataSet, Kind};
use super::words::{NAME_LENGTH, member};
use super::{Written, back_out, framed};
use crate::Script;
use crate::migrate::{Migration, Structure};

pub fn programs<'a>(
    migration: &Migration<'_, 'a>,
    structure: &Structure<'a>,
) -> Written<Vec<Script>> {
    let (old, new) = (migration.old, migration.new);
    let mut before = Program::new(old);
    let columns = COLUMNS.1.map(|name| (name.into(), Kind::text(NAME_LENGTH as u32))).into();
    before.define(COLUMNS.0, DataSet { name: COLUMNS.0.into(), columns }.into());
    migration.notes().for_each(|note| before.comment(&note));
    before.block(&old.version_guard())?;
    before.block(&structure.guards)?;
    before.block(&migration.mark(old, &migration.stage("started")))?;
    before.comment("==== Views, tables and columns ====");
    before.changes(migration.drop_stale_views(structure).iter().chain(&structure.statements));

    let mut after = Program::new(new);
    for kept in &migration.difference.tables {
        // The columns that are left behind can still be read.
        let shifted = &structure.shifted[&kept.old.object].columns;
        let left =
            shifted.iter().filter(|it| kept.new.columns.iter().all(|new| new.name != it.name));
        let columns = kept.new.columns.iter().chain(left).cloned().collect();
        let table = Table { columns, ..kept.new.clone() };
        after.define(&written_name(&table.object), after.shaped(member(&table.object), &table));
    }
    after.line(UNLESS_FAILED);
    let redefined = migration.redefined(structure);
    after.definitions(|id| redefined.contains(&id))?;
    structure.views.audits.iter().try_for_each(|audit| after.audit_view(audit))?;
    for (title, block) in migration.row_changes(structure) {
        after.comment(&format!("==== {title} ===="));
        after.block(&block)?;
    }
    let steps = before.take() + &after.take();
    let text = framed(old, &migration.purpose(), &steps, Some(&back_out(old)?));
    let mut scripts = vec![Script { name: "migrate.sas".into(), text }];

    let drops = migration.drops(structure);
    if !drops.is_empty() {
        let mut program = Program::new(new);
        program.block(&new.version_guard())?;
        program.changes(drops.iter());
        let purpose = "DESTROYS the tables and columns that migrate.sas left behind.";
        let text = framed(new, purpose, &program.take(), Some(&back_out(new)?));
        scripts.push(Script { name: "drop.sas".into(), text });
    }
    Ok(scripts)
}

impl Program<'_, '_> {
    fn changes<'s>(&mut self, steps: impl Iterator<Item = &'s String>) {
        steps.for_each(|step| self.line(&format!("{UNLESS_FAILED}\n{step};")));
    }
}
