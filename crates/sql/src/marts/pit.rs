//! For each key and snapshot date, the row of each satellite that held at the end of that day.
//!
//! The zero key has a row in every snapshot, so its rows tell which snapshots a level has.

use vaultwright_model::Slot;
use vaultwright_plan::{Level, Role, Shown, Table};

use super::timeline::{AT, Grain, UNTIL};
use super::{MartWriter, Scope};
use crate::query::{Query, Rel, Select, Steps, any_of, exists, flag, not_exists};
use crate::satellite::{KEY, LOADED};
use crate::script::{Block, Statement};

const DAY: &str = "dv_day";
/// The first day on which this load changes what a key's rows say.
const SINCE: &str = "dv_since";

/// A level's column in the list of due days: 2 if the day is new to it, 1 if it has it, else 0.
fn need(level: &Level) -> String {
    format!("dv_{}", level.period.word())
}

impl<'a> MartWriter<'_, 'a> {
    /// Conditions: `z` is the zero key's row for that day.
    fn marks(&self, table: &Table, day: &str) -> Vec<String> {
        let at = |role: Role| self.writer.at("z", table, role);
        vec![
            format!("{} = {}", at(Role::Key), self.writer.zero_key()),
            format!("{} = {day}", at(Slot::SnapshotDate.into())),
        ]
    }

    /// Each snapshot once, from the first level that has it.
    pub(super) fn all_levels(&self) -> Query {
        let (writer, levels) = (self.writer, self.mart.levels());
        let selects = levels.iter().enumerate().map(|(index, Level { table, .. })| {
            let day = writer.at("t", table, Slot::SnapshotDate);
            let is_elsewhere = levels[..index].iter().map(|it| {
                not_exists(&writer.aliased(&it.table, "z"), &self.marks(&it.table, &day))
            });
            let rows = Select::from(writer.aliased(table, "t")).filters(is_elsewhere);
            writer.row(rows, table, |column| Some(writer.value("t", column).sql))
        });
        selects.collect::<Vec<_>>().into()
    }

    fn due_days(&self, levels: &[Level], since: Option<&str>) -> Query {
        let (writer, mut steps) = (self.writer, Steps::default());
        let of_level = |level: &Level| {
            let (rows, day) = writer.kept_days(level, since);
            let is_new = format!(
                "1 + {}",
                flag(&format!("{} IS NULL", writer.at("z", &level.table, Role::Key)))
            );
            let needs = levels.iter().map(|it| {
                (need(it), if it.period == level.period { is_new.clone() } else { "0".into() })
            });
            rows.left_join(&writer.aliased(&level.table, "z"), &self.marks(&level.table, &day))
                .column(DAY, day)
                .columns(needs)
        };
        let kept = steps.add("kept", levels.iter().map(of_level).collect::<Vec<_>>());
        let days = Select::from(kept.aliased("c"))
            .keep("c", &[DAY.into()])
            .group_by(vec![format!("c.{DAY}")]);
        steps.finish(
            days.columns(levels.iter().map(|it| (need(it), format!("MAX(c.{})", need(it))))),
        )
    }

    /// The keys that this load has rows for and, if a snapshot is new, all others with no [`SINCE`].
    fn due_keys(&self, due: &Rel, is_new: &str) -> Query {
        let (writer, base, mut steps) = (self.writer, self.base(), Steps::default());
        let loaded = writer.dialect.day_of(&writer.at("t", base, Slot::LoadDate));
        let starts = self
            .mart
            .picks
            .iter()
            .map(|it| writer.shape(writer.plan.picked(*it)).clock(Grain::Day));
        let touched = self.touched_members().into_iter().zip(starts.chain([loaded]));
        let mut found: Vec<Select> =
            touched.map(|(rows, since)| rows.column(SINCE, since)).collect();
        let no_day = writer.null(self.mart.table.columns[1].column_type);
        let all =
            writer.rows_among(base, Role::Key, None).column(KEY, writer.at("t", base, Role::Key));
        found.push(all.column(SINCE, no_day).filter(exists(&due.aliased("d"), &[is_new.into()])));
        let found = steps.add("found", found);
        let keys = Select::from(found.aliased("f"))
            .keep("f", &[KEY.into()])
            .column(SINCE, format!("MIN(f.{SINCE})"));
        steps.finish(keys.group_by(vec![format!("f.{KEY}")]))
    }

    /// The rows of the days `d` that meet the condition, for the keys `k` or else for all.
    fn snapshots(
        &self,
        due: &Rel,
        keys: Option<&Rel>,
        condition: Option<String>,
    ) -> (Steps, Select) {
        let (writer, base, mut steps) = (self.writer, self.base(), Steps::default());
        let key = writer.at("t", base, Role::Key);
        let mut rows = writer
            .rows_among(base, Role::Key, keys)
            .clause(format!("CROSS JOIN {}", due.aliased("d")));
        let mut is_known = vec![format!(
            "{} <= d.{DAY}",
            writer.dialect.day_of(&writer.at("t", base, Slot::LoadDate))
        )];
        for (pick, number) in self.mart.picks.iter().zip(1..) {
            let timeline =
                writer.shape(writer.plan.picked(*pick)).timeline(&mut steps, Grain::Day, &[], keys);
            let on = [
                format!("s{number}.{KEY} = {key}"),
                format!("s{number}.{AT} <= d.{DAY}"),
                format!("(s{number}.{UNTIL} IS NULL OR d.{DAY} < s{number}.{UNTIL})"),
            ];
            rows = rows.left_join(
                &writer.with_ends(&mut steps, &timeline).aliased(&format!("s{number}")),
                &on,
            );
            is_known.push(format!("s{number}.{KEY} IS NOT NULL"));
        }
        let columns = self.mart.columns().map(|(column, shown)| {
            let value = match shown {
                Shown::Picked(pick, role) => {
                    let shape = writer.shape(writer.plan.picked(self.mart.picks[pick]));
                    let (name, zero) = match role {
                        Role::Key => (KEY.into(), Some(writer.zero_key())),
                        Role::Order(index) => (shape.order().remove(index), shape.zero_value(role)),
                        _ => (LOADED.into(), Some(writer.zero_date())),
                    };
                    format!(
                        "COALESCE(s{}.{name}, {})",
                        pick + 1,
                        zero.expect("a zero row has its order")
                    )
                }
                Shown::Own => format!("d.{DAY}"),
                _ => key.clone(),
            };
            (writer.dialect.quote(&column.name), value)
        });
        (steps, rows.columns(columns).filters(condition).filter(any_of(&is_known)))
    }

    fn prune(&self, block: &mut Block<'a>, level: &'a Level, due: &Rel) {
        let (writer, table) = (self.writer, &level.table);
        let day = |alias| writer.at(alias, table, Slot::SnapshotDate);
        let is_kept = [format!("d.{DAY} = {}", day("z")), format!("d.{} > 0", need(level))];
        let aged = (Select::from(writer.aliased(table, "z")).column(DAY, day("z")))
            .filter(self.marks(table, "").remove(0))
            .filter(not_exists(&due.aliased("d"), &is_kept));
        let name = self.work_name(&format!("aged_{}", level.period.word()));
        let aged =
            block.work(&format!("Prune {}.", table.object.name), name, aged.into(), &[DAY.into()]);
        let conditions = vec![exists(&aged.aliased("n"), &[format!("n.{DAY} = {}", day("t"))])];
        block.add("", Statement::Delete { table, conditions });
    }

    pub(super) fn refresh_pit(
        &self,
        levels: &'a [Level],
        since: Option<&str>,
        scope: Scope,
    ) -> Block<'a> {
        let (writer, mut block) = (self.writer, Block::default());
        for Level { table, .. } in levels.iter().filter(|_| scope == Scope::All) {
            block.add(
                format!("Empty {}.", table.object.name),
                Statement::Delete { table, conditions: Vec::new() },
            );
        }
        let comment =
            "List the snapshots that each level keeps: 1 if it has one already, 2 if not.";
        let due =
            block.work(comment, self.work_name("due"), self.due_days(levels, since), &[DAY.into()]);
        let is_new =
            any_of(&levels.iter().map(|it| format!("d.{} = 2", need(it))).collect::<Vec<_>>());
        let keys = (scope == Scope::OfLoad).then(|| {
            let comment = "Find the keys to work out, and from which day this load changed them.";
            block.work(
                comment,
                self.work_name("touched"),
                self.due_keys(&due, &is_new),
                &[KEY.into()],
            )
        });
        for (level, keys) in levels.iter().filter_map(|level| Some((level, keys.as_ref()?))) {
            let table = &level.table;
            if level.keep.is_some() {
                self.prune(&mut block, level, &due);
            }
            let is_stale = [
                writer.has_key_of_n(table),
                format!("n.{SINCE} <= {}", writer.at("t", table, Slot::SnapshotDate)),
            ];
            let conditions = vec![exists(&keys.aliased("n"), &is_stale)];
            block.add(
                "Remove the rows that this load outdates.",
                Statement::Delete { table, conditions },
            );
        }

        let is_stale = keys.as_ref().map(|_| format!("k.{SINCE} <= d.{DAY}"));
        let is_due = is_stale.as_ref().map(|is_stale| format!("({is_new} OR {is_stale})"));
        let (steps, rows) = self.snapshots(&due, keys.as_ref(), is_due);
        let comment = "Point each key at the rows that held, or else at the zero key's.";
        if let [Level { table, .. }] = levels {
            block.add(comment, Statement::Insert { table, query: steps.finish(rows) });
            return block;
        }
        let names: Vec<String> = rows.columns.iter().map(|(name, _)| name.clone()).collect();
        let takes = levels.iter().map(|level| {
            let need = need(level);
            let repairs = is_stale.iter().map(|is_stale| format!("(d.{need} = 1 AND {is_stale})"));
            let ways: Vec<String> = [format!("d.{need} = 2")].into_iter().chain(repairs).collect();
            (need, flag(&any_of(&ways)))
        });
        let rows =
            block.work(comment, self.work_name("rows"), steps.finish(rows.columns(takes)), &[]);
        self.fill_levels(&mut block, levels, &rows, &names);
        block
    }

    fn fill_levels(
        &self,
        block: &mut Block<'a>,
        levels: &'a [Level],
        rows: &Rel,
        names: &[String],
    ) {
        if self.writer.dialect.inserts_into_many() {
            let names = names.join(", ");
            let into = |level: &Level| {
                let table = self.writer.name(&level.table);
                format!(
                    "\nWHEN {} = 1 THEN\n  INTO {table} ({names})\n  VALUES ({names})",
                    need(level)
                )
            };
            let text = format!(
                "INSERT ALL{}\n{}",
                levels.iter().map(into).collect::<String>(),
                rows.select("r").text()
            );
            return block.add(
                "Fill all the levels in one pass.",
                Statement::LoadMany { text, tables: Vec::new() },
            );
        }
        for level in levels {
            let own = Select::from(rows.aliased("r"))
                .keep("r", names)
                .filter(format!("r.{} = 1", need(level)));
            block.add("", Statement::Insert { table: &level.table, query: own.into() });
        }
    }
}
