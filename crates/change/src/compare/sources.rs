//! Sources, their tables, and the vault's tables that belong to those: rejects, batches, look-ups.

use vaultwright_model::{Model, Named, Source, Table};
use vaultwright_plan::{ColumnIx, Role, StageIx};

use super::{Comparison, listed};
use crate::Impact::{Migration, Safe};
use crate::pairs::Pairs;
use crate::{KeptTable, Retype};

const NEXT_LOAD: &str = "it holds from the next load on";

impl Comparison<'_> {
    pub(super) fn sources(&mut self, old: &Model, new: &Model) {
        let sources = Pairs::of(&old.sources, &new.sources);
        for (old, new) in sources.kept() {
            self.source(old, new);
        }
        for (_, source) in sources.added() {
            self.about(format!("source {}", source.name), Some(source.id));
            self.say_new(Safe, "is new");
        }
        for (_, source) in sources.removed() {
            self.about(format!("source {}", source.name), None);
            self.say(Safe, "is removed");
        }
    }

    fn source(&mut self, old: &Source, new: &Source) {
        self.about(format!("source {}", new.name), Some(new.id));
        if old.name != new.name {
            self.say(
                Migration,
                format!("was called {}; stored rows keep their record source", old.name),
            );
        }
        let places = ["description", "database", "schema", "batch_column"].map(|it| (it, Safe, ""));
        let readings = [
            ("time_zone", Safe, "it holds from the next load on, and in marts for all of history"),
            ("tenant", Safe, NEXT_LOAD),
            ("record_source_column", Safe, NEXT_LOAD),
        ];
        let bare = |source: &Source| Source { tables: Vec::new(), ..source.clone() };
        self.fields(&bare(old), &bare(new), "", &[&places[..], &readings].concat());
        let tables = Pairs::of(&old.tables, &new.tables);
        for (before, after) in tables.kept() {
            self.about(format!("table {}", new.full_name(after)), Some(after.id));
            self.table(before, after);
        }
        for (_, table) in tables.added() {
            self.about(format!("table {}", new.full_name(table)), Some(table.id));
            self.say_new(Safe, "is new");
        }
        for (_, table) in tables.removed() {
            self.about(format!("table {}", old.full_name(table)), None);
            self.say(Safe, "is removed");
        }
    }

    fn table(&mut self, old: &Table, new: &Table) {
        let Some((from, to)) = self.old.stage_of(old.id).zip(self.new.stage_of(new.id)) else {
            return;
        };
        self.pair_stages(from, to);
        let if_used = |is_used: bool| if is_used { Migration } else { Safe };
        if old.name != new.name {
            let words = format!("was called {}; stored rows keep their record source", old.name);
            self.say(if_used(self.new.stages[to].is_used), words);
        }
        let notes = [
            "description",
            "staged_as",
            "primary_key",
            "unique_keys",
            "foreign_keys",
            "repeats",
            "waive",
        ];
        let readings =
            ["query", "feed", "deleted_when", "filter", "record_source_column", "extract_column"];
        self.fields(old, new, "", &notes.map(|it| (it, Safe, "")));
        self.fields(old, new, "", &readings.map(|it| (it, Safe, NEXT_LOAD)));
        self.fields(old, new, "", &["ordered_by", "batch_column"].map(|it| (it, Safe, "")));

        let staged = Pairs::of(&old.columns, &new.columns);
        let computed = Pairs::of(&old.computed, &new.computed);
        staged.places().for_each(|(old, new)| self.pair_columns(to, old, new));
        for (before, after) in computed.places() {
            self.pair_columns(to, old.columns.len() + before, new.columns.len() + after);
        }
        self.columns_of_table(&staged, &["type", "description", "identity", "not_null"]);
        let added = listed(staged.added().map(|it| it.1.name()));
        if !added.is_empty() && new.query.is_none() && self.new.stages[to].is_used {
            self.say(Safe, format!("must be staged with {added} from the next load on"));
        }
        self.columns_of_table(&computed, &["as", "type", "description"]);
    }

    fn columns_of_table<T: Named + serde::Serialize + PartialEq>(
        &mut self,
        pairs: &Pairs<'_, T>,
        fields: &[&str],
    ) {
        for (old, new) in pairs.kept().filter(|(old, new)| old != new) {
            if old.name() != new.name() {
                self.say(Safe, format!("renames the column {} to {}", old.name(), new.name()));
            }
            let fields: Vec<_> = fields.iter().map(|it| (*it, Safe, "")).collect();
            self.fields(old, new, &format!(" of {}", new.name()), &fields);
        }
        let names =
            |list: &mut dyn Iterator<Item = (usize, &T)>| listed(list.map(|it| it.1.name()));
        for (verb, names) in
            [("gains", names(&mut pairs.added())), ("loses", names(&mut pairs.removed()))]
        {
            if !names.is_empty() {
                self.say(Safe, format!("{verb} {names}"));
            }
        }
        if pairs.is_reordered() {
            self.say(Safe, "has its columns in another order");
        }
    }

    fn pair_stages(&mut self, old: StageIx, new: StageIx) {
        self.stages.insert(new, old);
        self.renamed.names.insert((old, None), self.new.stages[new].full_name.clone());
    }

    pub(super) fn pair_columns(&mut self, stage: StageIx, old: ColumnIx, new: ColumnIx) {
        self.columns.insert((stage, new), old);
        let name = self.new.stages[stage].columns[new].name.clone();
        self.renamed.names.insert((self.stages[&stage], Some(old)), name);
    }

    /// An implied table starts with its entity's key. Its attributes are paired with the entity's.
    pub(super) fn pair_implied_stages(&mut self) {
        let (old, new) = (self.old, self.new);
        for (to, stage) in new.stages.iter().enumerate().filter(|(_, it)| it.is_implied) {
            let Some(from) = self.origins.get(&stage.owner).and_then(|it| old.stage_of(*it)) else {
                continue;
            };
            self.pair_stages(from, to);
            let [before, after] = [&old.stages[from], stage].map(|stage| {
                (0..stage.keys.len())
                    .flat_map(|key| stage.key_columns(key))
                    .max()
                    .map_or(0, |last| last + 1)
            });
            (0..before.min(after)).for_each(|column| self.pair_columns(to, column, column));
        }
    }

    pub(super) fn tables_of_stages(&mut self) {
        let (old, new) = (self.old, self.new);
        for (to, stage) in new.stages.iter().enumerate() {
            let Some(&from) = self.stages.get(&to) else { continue };
            let before = &old.stages[from];
            self.about(
                format!("table {}", stage.full_name),
                Some(stage.owner).filter(|_| !stage.is_implied),
            );
            if stage.is_implied
                && (before.staged.object != stage.staged.object
                    || before.staged.columns != stage.staged.columns)
            {
                self.say(Safe, "is implied by the drawing and changes with it: stage it anew, as sources.sql has it");
            }
            if let Some((old, new)) = before.rejects.as_ref().zip(stage.rejects.as_ref()) {
                self.rejects(to, old, new);
            }
            let batch = stage.batch.and_then(|column| self.columns.get(&(to, column)).copied());
            let batches = before.batches.as_ref().zip(stage.batches.as_ref());
            let kept = batches
                .filter(|_| batch == before.batch)
                .map(|(old, new)| KeptTable::of(old, new, Some));
            match kept.filter(can_widen_keys) {
                Some(kept) => drop(self.keep(kept)),
                None if batches.is_some() => self
                    .say(Migration, "tells its batches apart in another way, so all count as new"),
                None => {}
            }
        }
        self.lookups();
    }

    fn rejects(
        &mut self,
        stage: StageIx,
        old: &vaultwright_plan::Table,
        new: &vaultwright_plan::Table,
    ) {
        let kept = KeptTable::of(old, new, |role| match role {
            Role::Source(column) => self.columns.get(&(stage, column)).copied().map(Role::Source),
            role => Some(role),
        });
        let of_source = |table: &vaultwright_plan::Table| {
            let columns = table.columns.iter().filter(|it| matches!(it.role, Role::Source(_)));
            columns.map(|it| (it.name.clone(), it.column_type)).collect::<Vec<_>>()
        };
        if of_source(old) != of_source(new) {
            self.say(Migration, format!("changes the columns of {}", new.object.name));
        }
        for column in kept.columns.iter().filter(|it| it.retype == Retype::Lossy) {
            let name = &column.new.name;
            self.say(
                Migration,
                format!(
                    "can be migrated only while no row that is set aside has a value in {name}"
                ),
            );
        }
        self.keep(kept);
    }

    fn lookups(&mut self) {
        let (old, new) = (self.old, self.new);
        for lookup in &new.lookups {
            let origin = |column: &ColumnIx| self.columns.get(&(lookup.stage, *column)).copied();
            let id: Option<Vec<ColumnIx>> = lookup.id.iter().map(origin).collect();
            let wanted = (self.stages.get(&lookup.stage).copied(), id, origin(&lookup.take));
            let before = old
                .lookups
                .iter()
                .find(|it| (Some(it.stage), Some(it.id.clone()), Some(it.take)) == wanted);
            let stage = &new.stages[lookup.stage];
            self.about(format!("table {}", stage.full_name), Some(stage.owner));
            let take = &stage.columns[lookup.take].name;
            match before.map(|before| KeptTable::of(&before.table, &lookup.table, Some)) {
                None => self.say(Migration, format!("is looked up for {take}, which is known only for the rows loaded from now on")),
                Some(kept) => {
                    if kept.columns.iter().any(|it| it.retype == Retype::Lossy) {
                        self.say(crate::Impact::Breaking, format!("narrows {take}, whose values a look-up remembers"));
                    }
                    self.keep(kept);
                }
            }
        }
    }
}

/// Not every platform can change the type of a column that is in a table's key, bar its length.
pub(super) fn can_widen_keys(kept: &KeptTable) -> bool {
    let keys = kept
        .columns
        .iter()
        .filter(|it| matches!(it.new.role, Role::Order(_) | Role::Own("dv_batch")));
    keys.into_iter().all(|it| match it.new.column_type {
        vaultwright_plan::ColumnType::Data(data_type) if data_type.is_text() => {
            matches!(it.retype, Retype::Same | Retype::Widen)
        }
        _ => it.retype == Retype::Same,
    })
}
