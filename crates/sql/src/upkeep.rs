//! What is worked out again for the keys that a load, or backing one out, touched: stored end dates,
//! and a plain reference table's values. Also the empty rows for new keys.

use vaultwright_model::{DataType, Slot};
use vaultwright_plan::{Role, Table};

use crate::dialect::{Update, Value};
use crate::query::{Rel, Select, Steps, any_of, ascending, descending, exists, not_exists};
use crate::satellite::{KEY, LOADED, Shape};
use crate::script::{Block, Statement};

pub const SYSTEM: &str = "'SYSTEM'";

impl<'a> Shape<'_, 'a> {
    pub fn needs_upkeep(&self) -> bool {
        self.satellite.is_internal || self.has(Slot::EndDate)
    }

    /// The keys that have a row of this load.
    pub fn touched_keys(&self, block: &mut Block<'a>) -> Rel {
        let touched = Select::from(self.from())
            .distinct()
            .column(KEY, self.at(Role::Key))
            .filter(self.writer.is_of_run("t", self.table));
        let name = self.writer.work_name(&format!("dv_touched_{}", self.writer.slug(self.table)));
        block.work(
            "Find the keys that this load has rows for.",
            name,
            touched.into(),
            &[KEY.into()],
        )
    }

    /// The keys whose upkeep must be done again once this load's rows are gone. With no transaction
    /// an earlier attempt may have removed some of those rows, so there it is every key.
    pub fn keys_to_mend(&self, block: &mut Block<'a>) -> Rel {
        let (writer, parent) = (self.writer, self.writer.plan.table(self.satellite.parent));
        if writer.dialect.tables_per_transaction().is_none() {
            return self.touched_keys(block);
        }
        let keys = Select::from(writer.aliased(parent, "p"))
            .column(KEY, writer.at("p", parent, Role::Key));
        let name = writer.work_name(&format!("dv_touched_{}", writer.slug(self.table)));
        block.work("Take every key, so that this is safe to run again.", name, keys.into(), &[])
    }

    pub fn upkeep(&self, block: &mut Block<'a>, touched: &Rel) {
        match self.satellite.is_internal {
            true => self.refresh_reference(block, touched),
            false => self.set_periods(block, touched),
        }
    }

    fn far(&self, date: &str, time: &str) -> Option<String> {
        let data_type = self.stored_start().data_type;
        let iso = if data_type == DataType::Date { date.into() } else { format!("{date} {time}") };
        data_type.is_point_in_time().then(|| self.writer.dialect.moment(&iso, data_type))
    }

    fn far_start(&self) -> Option<String> {
        self.far("0001-01-01", "00:00:00")
            .filter(|_| self.writer.plan.settings.end_dating.far_start)
    }

    /// Where the zero key's row starts.
    pub fn first_start(&self) -> Option<String> {
        let date = || self.far(&crate::zero::ZERO_DATE[..10], "00:00:00");
        self.far_start().or_else(date)
    }

    pub fn open_end(&self) -> String {
        let far = self
            .far("9999-12-31", "23:59:59.999999")
            .filter(|_| self.writer.plan.settings.end_dating.far_end);
        far.unwrap_or_else(|| self.writer.dialect.cast("NULL", self.stored_start().data_type))
    }

    pub fn ends_a_tick_early(&self) -> bool {
        self.writer.plan.settings.end_dating.tick_before
            && self.stored_start().data_type.is_point_in_time()
    }

    fn end_before(&self, next: &str) -> String {
        match self.ends_a_tick_early() {
            true => {
                self.writer.dialect.add_ticks(&Value::new(next, self.stored_start().data_type), -1)
            }
            false => next.into(),
        }
    }

    /// A row that is no version, since a correction replaced it or it repeats the one before, gets
    /// an empty period.
    fn set_periods(&self, block: &mut Block<'a>, touched: &Rel) {
        let (writer, dialect) = (self.writer, self.writer.dialect);
        let is_touched =
            exists(&touched.aliased("k"), &[format!("k.{KEY} = {}", self.at(Role::Key))]);
        let mut steps = Steps::default();
        let points = self.stored_points().filter(&is_touched);
        let versions = self.versions(&mut steps, points.clone());
        let moment = self.stored_start().sql;
        let period = |select: Select, start: String, end: String, is_current: &str| {
            let is_current = writer.truth(is_current);
            let stored =
                [Slot::StartDate, Slot::EndDate, Slot::CurrentFlag].map(|slot| self.at(slot));
            let differs: Vec<String> = stored
                .iter()
                .zip([&start, &end, &is_current])
                .map(|(old, new)| dialect.differ(old, new))
                .collect();
            let select = select.distinct().column("dv_start", start).column("dv_end", end);
            select.column("dv_current", is_current).filter(any_of(&differs))
        };
        let start = self.far_start().map_or(moment.clone(), |far| {
            format!("CASE WHEN v.dv_version = 1 THEN {far} ELSE {moment} END")
        });
        let end = format!(
            "CASE WHEN v.dv_version IS NULL THEN {}\n  WHEN v.dv_next IS NULL THEN {}\n  ELSE {} END",
            self.end_before(&moment),
            self.open_end(),
            self.end_before("v.dv_next")
        );
        let rows = points.clone().left_join(&versions.aliased("v"), &self.is_at_point());
        let mut periods =
            vec![period(rows, start, end, "v.dv_version IS NOT NULL AND v.dv_next IS NULL")];

        if writer.plan.settings.empty_rows {
            let firsts = Select::from(versions.aliased("v")).keep("v", &[KEY.into(), self.start()]);
            let firsts = steps.add("starts", firsts);
            let first =
                steps.add("first_start", firsts.first(&[KEY.into()], ascending([self.start()])));
            let empty = Select {
                filters: vec![format!("{} IS NULL", self.at(Slot::IsActive)), is_touched],
                ..points.clone()
            };
            let empty = empty
                .left_join(&first.aliased("v"), &[format!("v.{KEY} = {}", self.at(Role::Key))]);
            let replaced =
                self.far_start().unwrap_or_else(|| self.end_before(&format!("v.{}", self.start())));
            let end =
                format!("CASE WHEN v.{KEY} IS NULL THEN {} ELSE {replaced} END", self.open_end());
            periods.push(period(
                empty,
                self.far_start().unwrap_or(moment),
                end,
                &format!("v.{KEY} IS NULL"),
            ));
        }
        let name = self.writer.work_name(&format!("dv_periods_{}", writer.slug(self.table)));
        let periods = block.work(
            "Work out the periods that changed.",
            name,
            steps.finish(periods),
            &[KEY.into()],
        );

        // An empty row has no member or order values.
        let same = |(name, column): (String, String)| match name == KEY || name == LOADED {
            true => format!("{column} = n.{name}"),
            false => dialect.same(&column, &format!("n.{name}")),
        };
        let set = [
            (Slot::StartDate, "n.dv_start"),
            (Slot::EndDate, "n.dv_end"),
            (Slot::CurrentFlag, "n.dv_current"),
        ];
        block.add(
            "Store them.",
            Statement::Update(Update {
                table: writer.name(self.table),
                set: set
                    .map(|(slot, value)| (writer.column(self.table, slot), value.into()))
                    .into(),
                source: Some(periods.name),
                on: points.columns.into_iter().map(same).collect(),
            }),
        );
    }

    /// A code that was deleted keeps its last values, for the old rows that refer to it.
    fn refresh_reference(&self, block: &mut Block<'a>, touched: &Rel) {
        let (writer, history) = (self.writer, &self.satellite.history);
        let reference = writer.plan.table(self.satellite.parent);
        let at = |role: Role| writer.at("h", history, role);
        let mut steps = Steps::default();
        let versions = Select::from(writer.aliased(history, "h"))
            .column(KEY, at(Role::Key))
            .column("dv_version", at(Slot::Version.into()))
            .columns(self.contents().map(|(_, column, name)| (name, at(column.role))))
            .filter(writer.is_true(&at(Slot::IsActive.into())));
        let versions = steps.add("active", versions);
        let last =
            steps.add("last_active", versions.first(&[KEY.into()], descending(["dv_version"])));
        let names: Vec<String> = self.contents().map(|(.., name)| name).collect();
        let values = touched
            .select("k")
            .keep("v", &names)
            .left_join(&last.aliased("v"), &[format!("v.{KEY} = k.{KEY}")]);
        let name = self.writer.work_name(&format!("dv_values_{}", writer.slug(self.table)));
        let values = block.work("Find their present values.", name, steps.finish(values), &[]);
        block.add(
            "Show them in the reference table.",
            Statement::Update(Update {
                table: writer.name(reference),
                set: self
                    .contents()
                    .map(|(_, it, name)| (writer.column(reference, it.role), format!("n.{name}")))
                    .collect(),
                source: Some(values.name),
                on: vec![format!("{} = n.{KEY}", writer.at("t", reference, Role::Key))],
            }),
        );
    }

    pub fn gets_empty_rows(&self) -> bool {
        self.writer.plan.settings.empty_rows
            && self.satellite.can_end
            && !self.satellite.is_internal
    }

    /// An empty row is neither active nor inactive, which is how the views know to leave it out.
    pub fn add_empty_rows(&self, block: &mut Block<'a>) {
        let writer = self.writer;
        let parent: &Table = writer.plan.table(self.satellite.parent);
        let key = writer.at("p", parent, Role::Key);
        let new = Select::from(writer.aliased(parent, "p"))
            .filter(writer.is_of_run("p", parent))
            .filter(not_exists(&self.from(), &[format!("{} = {key}", self.at(Role::Key))]));
        let rows = writer.row(new, self.table, |column| match column.role {
            Role::Key => Some(key.clone()),
            Role::System(Slot::RecordSource) => Some(SYSTEM.into()),
            Role::System(Slot::StartDate) => {
                self.far_start().or_else(|| (!self.is_ordered()).then(|| writer.of_run("load_dts")))
            }
            Role::System(Slot::EndDate) => Some(self.open_end()),
            Role::System(Slot::CurrentFlag) => Some(writer.dialect.boolean(true).into()),
            _ => None,
        });
        let statement =
            Statement::Load { table: self.table, query: rows.into(), rejects: Vec::new() };
        block.add("Give each new key that has no row here an empty one.", statement);
    }
}
