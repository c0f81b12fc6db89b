//! Without an order, a batch gives each unit one state, which is news if its newest row has another.

use vaultwright_model::Slot;
use vaultwright_plan::Role;

use super::{DELETED, GUARDED_KEYS, NEVER, SatelliteLoad};
use crate::dialect::Value;
use crate::load::latest::Latest;
use crate::query::{Query, Rel, Select, Steps, all_of, any_of, exists, flag, not_exists};
use crate::satellite::{ACTIVE, DRIVER, KEY, LOADED, STATE};
use crate::script::Block;

impl<'a> SatelliteLoad<'_, 'a> {
    pub(super) fn compare_with_newest(
        &self,
        block: &mut Block<'a>,
        mut steps: Steps,
        rows: Rel,
    ) -> (&'static str, Query) {
        let absent = self.absent(block);
        let (comment, news) = match () {
            () if self.shape.tracks_records() => {
                ("Note each key that was delivered.", self.once(&mut steps, &rows))
            }
            () if self.is_frozen() => {
                ("Add the keys that have no row yet.", self.unstored(&mut steps, &rows))
            }
            () if self.compares_columns() => {
                let comment =
                    "Add the rows that differ from their key's newest one. Only these are hashed.";
                let changed = match self.sieve() {
                    Some(_) => rows.clone(),
                    None => self.changed_columns(&mut steps, &rows),
                };
                (comment, self.with_states(&mut steps, &changed))
            }
            () => {
                let stated = self.with_states(&mut steps, &rows);
                (
                    "Add the states that differ from their key's newest one.",
                    self.changed_states(&mut steps, &stated),
                )
            }
        };
        let is_live = format!("b.{DELETED} = 0");
        let is_active = (self.has_deletes() && !self.is_driven()).then_some(is_live.as_str());
        let mut selects = vec![self.row(Select::from(news.aliased("b")), &news.columns, is_active)];
        let replaced = self.is_driven().then(|| self.replaced_partners(&mut steps, &rows));
        for ended in replaced.iter().chain(&absent) {
            selects.push(self.row(Select::from(ended.aliased("b")), &ended.columns, Some(NEVER)));
        }
        (comment, steps.finish(selects))
    }

    fn newest(&self, columns: Vec<(String, String)>) -> Latest<'_, 'a> {
        Latest {
            writer: self.writer,
            table: self.shape.table,
            by: self.shape.unit_columns(),
            columns,
        }
    }

    fn active_column(&self) -> Option<(String, String)> {
        self.shape.is_active().map(|is_active| (ACTIVE.into(), flag(&is_active)))
    }

    fn unstored(&self, steps: &mut Steps, rows: &Rel) -> Rel {
        let stored = [format!("{} = b.{KEY}", self.shape.at(Role::Key))];
        let new =
            steps.add("unstored", rows.select("b").filter(not_exists(&self.shape.from(), &stored)));
        self.with_states(steps, &new)
    }

    fn changed_columns(&self, steps: &mut Steps, rows: &Rel) -> Rel {
        let stored = self
            .shape
            .tracked()
            .map(|(_, column, name)| (name, self.writer.exact_value("t", column).sql));
        let newest = self.newest(stored.chain(self.active_column()).collect());
        let same = self.same_contents(
            |stored, name| Value::new(format!("b.{name}"), stored.data_type),
            |column, name| Value { sql: format!("s.{name}"), ..self.writer.value("s", column) },
        );
        let is_active = self.satellite.can_end.then(|| format!("s.{ACTIVE}"));
        let is_news =
            self.is_news(Some(format!("s.{LOADED} IS NULL")), is_active.as_deref(), &same);
        let changed = newest.join(steps, rows.select("b"), rows).filter(is_news);
        steps.add("changed", changed)
    }

    /// A condition on the row `b`, from what is known of its key's newest one: whether there is none,
    /// 1 if it is active, and whether it has the same contents.
    pub(super) fn is_news(
        &self,
        is_first: Option<String>,
        is_active: Option<&str>,
        same: &[String],
    ) -> String {
        let mut differs = Vec::from_iter(is_first);
        differs.extend(is_active.map(|it| format!("{it} = 0")));
        differs.push(format!("NOT ({})", all_of(same)));
        match is_active.filter(|_| self.has_deletes()) {
            Some(is_active) => any_of(&[
                format!("(b.{DELETED} = 1 AND {is_active} = 1)"),
                format!("(b.{DELETED} = 0 AND {})", any_of(&differs)),
            ]),
            None => any_of(&differs),
        }
    }

    fn changed_states(&self, steps: &mut Steps, rows: &Rel) -> Rel {
        let newest = self.newest(vec![(STATE.into(), self.shape.stored_state())]);
        let is_news = match self.is_driven() {
            true => format!("b.{KEY} IS NOT NULL AND s.{STATE} IS NULL"),
            false => self.writer.dialect.differ(&format!("s.{STATE}"), &format!("b.{STATE}")),
        };
        let changed = newest.join(steps, rows.select("b"), rows).filter(is_news);
        steps.add("changed", changed)
    }

    /// The units whose newest row is active, among those whose rows `t` meet the condition.
    fn active_among(&self, steps: &mut Steps, conditions: Vec<String>) -> Select {
        let driver = self.is_driven().then(|| (DRIVER.to_owned(), self.shape.at(Slot::DrivingKey)));
        let kept: Vec<String> =
            self.shape.unit().into_iter().chain(driver.iter().map(|it| it.0.clone())).collect();
        let newest = self
            .newest(driver.into_iter().chain(self.active_column()).collect())
            .among(steps, conditions);
        Select::from(newest.aliased("s")).keep("s", &kept).filter(format!("s.{ACTIVE} = 1"))
    }

    /// The active link rows whose driving key now has another partner, or none.
    fn replaced_partners(&self, steps: &mut Steps, rows: &Rel) -> Rel {
        let other_partner = [
            format!("b.{DRIVER} = {}", self.shape.at(Slot::DrivingKey)),
            self.writer.dialect.differ(&format!("b.{KEY}"), &self.shape.at(Role::Key)),
        ];
        let replaced = self.active_among(steps, vec![exists(&rows.aliased("b"), &other_partner)]);
        steps.add("replaced", replaced)
    }

    /// For a full feed, the active units that it lacks. One with no keyed row was not delivered.
    fn absent(&self, block: &mut Block<'a>) -> Option<Rel> {
        if !(self.batch.stage.is_full && self.satellite.can_end) || self.writer.is_retry {
            return None;
        }
        let role = if self.is_driven() { Slot::DrivingKey.into() } else { Role::Key };

        let same = format!("{} = {}", self.staged_point()[0].1, self.shape.at(role));
        let lacks_it = format!("NOT {}", self.placed().filter(same).exists());
        let mut conditions = self.shape.is_real();
        conditions.extend([self.is_delivered("", &[]), lacks_it]);
        conditions.extend(self.names_every_key(""));
        let mut steps = Steps::default();
        let absent = self.active_among(&mut steps, conditions);
        let absent = block.work(
            "Find the active keys that the full feed lacks.",
            self.work_name("absent"),
            steps.finish(absent),
            &[],
        );

        let current = &self.satellite.current;
        let active = Select::from(self.writer.aliased(current, "v")).column(
            "n",
            "COUNT(DISTINCT ".to_owned() + &self.writer.at("v", current, Role::Key) + ")",
        );
        let ended = format!("(SELECT COUNT(*) FROM {})", absent.name);
        // The first test spares most loads the count of all active keys.
        let is_cut_short = format!(
            "2 * {ended} > {GUARDED_KEYS}\n  AND {} BETWEEN {GUARDED_KEYS} AND 2 * {ended} - 1",
            active.nested()
        );
        self.guard_mass_delete(block, is_cut_short);
        Some(absent)
    }
}
