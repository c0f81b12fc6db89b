//! Brings the stored rows in line with the new model, so that the next load finds no false change.

use vaultwright_change::{KeptSatellite, KeptTable};
use vaultwright_model::Slot;
use vaultwright_plan::{Column, ColumnType, Role, Table};

use super::Migration;
use super::structure::{Move, Structure};
use crate::dialect::Update;
use crate::query::{Rel, Select};
use crate::satellite::{KEY, Shape};
use crate::script::{Block, Statement};

fn source_columns(rejects: &Table) -> impl Iterator<Item = &Column> {
    rejects.columns.iter().filter(|it| matches!(it.role, Role::Source(_)))
}

impl<'a> Migration<'_, 'a> {
    /// In step with the kept satellites.
    fn note_states(&self, block: &mut Block<'a>, structure: &Structure<'a>) -> Vec<Option<Rel>> {
        let note = |kept: &KeptSatellite| {
            let before = self.old.shape(&self.old.plan.satellites[kept.old]);
            let stored = Shape { table: &structure.shifted[&before.table.object], ..before };
            let shape = self.new.shape(&self.new.plan.satellites[kept.new]);
            kept.new_states.then(|| shape.note_states(block, stored, None)).flatten()
        };
        self.difference.satellites.iter().map(note).collect()
    }

    pub(super) fn rows(&self, structure: &Structure<'a>) -> Vec<(String, Block<'a>)> {
        let mut moves = Block::default();
        let noted = self.note_states(&mut moves, structure);
        structure.moves.iter().for_each(|it| self.move_values(&mut moves, it));
        let mut blocks = vec![("Stored values".to_owned(), moves)];
        let title = |table: &Table| format!("The rows of {}", table.object.name);
        for (kept, noted) in self.difference.satellites.iter().zip(noted) {
            let table = &self.new.plan.satellites[kept.new].table;
            blocks.push((title(table), self.satellite(kept, noted.as_ref())));
        }
        let rejects =
            self.difference.tables.iter().filter(|it| it.new.column(Slot::RejectDigest).is_some());
        let renamed: Vec<&KeptTable> = self
            .difference
            .tables
            .iter()
            .filter(|it| it.old.object.name != it.new.object.name)
            .collect();
        blocks.extend(rejects.map(|kept| (title(&kept.new), self.rejects(kept, &renamed))));
        blocks
    }

    fn move_values(&self, block: &mut Block<'a>, Move { table, from, to }: &Move<'a>) {
        let (writer, dialect) = (self.new, self.new.dialect);
        let ColumnType::Data(data_type) = to.column_type else { return };
        let value = writer.value("t", from);
        let has_value = format!("{} IS NOT NULL", value.sql);
        // No copy stays behind, where an erasure would miss it.
        let set = vec![
            (dialect.quote(&to.name), writer.stored_as(value, data_type).sql),
            (dialect.quote(&from.name), writer.null(from.column_type)),
        ];
        block.add(
            format!("Move {} of {} to its new type, {data_type}.", to.name, table.object.name),
            Statement::Update(Update {
                table: writer.name(table),
                set,
                source: None,
                on: vec![has_value],
            }),
        );
    }

    fn satellite(&self, kept: &KeptSatellite, noted: Option<&Rel>) -> Block<'a> {
        let writer = self.new;
        let before = self.old.shape(&self.old.plan.satellites[kept.old]);
        let shape = writer.shape(&writer.plan.satellites[kept.new]);
        let gains = |slot: Slot| shape.has(slot) && !before.has(slot);
        let mut block = Block::default();
        if gains(Slot::IsActive) {
            let active = vec![(Slot::IsActive.into(), writer.dialect.boolean(true).into())];
            block.add(
                "No delete was recorded so far.",
                writer.set(shape.table, active, None, Vec::new()),
            );
        }
        let dates_anew = shape.has(Slot::EndDate)
            && (gains(Slot::EndDate)
                || self.old.plan.settings.end_dating != writer.plan.settings.end_dating);
        if dates_anew || gains(Slot::Hashdiff) {
            let values = shape
                .table
                .columns
                .iter()
                .filter_map(|it| Some((it.role, shape.zero_value(it.role)?)));
            let is_zero = format!("{} = {}", shape.at(Role::Key), writer.zero_key());
            block.add(
                "Complete the zero key's row.",
                writer.set(shape.table, values.collect(), None, vec![is_zero]),
            );
        }
        if kept.new_states {
            shape.restate(&mut block, None, noted);
        }
        if kept.new_members {
            shape.rehash_members(&mut block);
        }
        // With an order, rows whose states are now equal are one version.
        if dates_anew || (kept.new_states && shape.is_ordered() && shape.has(Slot::EndDate)) {
            let keys = (Select::from(shape.from()).distinct().column(KEY, shape.at(Role::Key)))
                .filter(format!("{} <> {}", shape.at(Role::Key), writer.zero_key()));
            let keys = block.work(
                "Take all its keys.",
                shape.work_name("keys"),
                keys.into(),
                &[KEY.into()],
            );
            shape.upkeep(&mut block, &keys);
        }
        block
    }

    /// A load knows a row that it set aside before by its digest and its target's name.
    fn rejects(&self, kept: &KeptTable, renamed: &[&KeptTable]) -> Block<'a> {
        let (writer, dialect, table) = (self.new, self.new.dialect, &kept.new);
        let mut block = Block::default();
        let [before, after] =
            [&kept.old, table].map(|it| source_columns(it).map(|it| it.role).collect::<Vec<_>>());
        if !kept.keeps_digest(&before, &after) {
            let values: Vec<_> =
                source_columns(table).map(|it| writer.exact_value("t", it)).collect();
            let digest = if values.is_empty() {
                writer.digests.zero()
            } else {
                writer.digests.exact(&values)
            };
            let digest = vec![(Slot::RejectDigest.into(), digest)];
            block.add("Work out their digests again.", writer.set(table, digest, None, Vec::new()));
        }
        let old = self.old.plan;
        let stage = old.stages.iter().position(|it| it.rejects.as_ref() == Some(&kept.old));
        let fed =
            old.parents().filter(|it| old.feeds(*it).iter().any(|feed| Some(feed.stage) == stage));
        let satellites =
            old.satellites.iter().filter(|it| Some(it.stage) == stage).map(|it| &it.table);
        let targets: Vec<&Table> = fed.map(|parent| old.table(parent)).chain(satellites).collect();
        let renamed =
            renamed.iter().filter(|it| targets.iter().any(|target| target.object == it.old.object));
        let (names, cases): (Vec<String>, Vec<String>) = renamed
            .map(|it| {
                let [old, new] = [&it.old, &it.new].map(|it| dialect.literal(&it.object.name));
                (old.clone(), format!("\n  WHEN {old} THEN {new}"))
            })
            .unzip();
        if !names.is_empty() {
            let target = writer.at("t", table, Slot::RejectTarget);
            let name =
                vec![(Slot::RejectTarget.into(), format!("CASE {target}{}\nEND", cases.concat()))];
            let is_renamed = format!("{target} IN ({})", names.join(", "));
            block.add(
                "Follow their targets' new names.",
                writer.set(table, name, None, vec![is_renamed]),
            );
        }
        block
    }
}
