//! A link's rows that still hold, each with its measures, its time and its dimensions' rows.

use vaultwright_model::Slot;
use vaultwright_plan::{Fact, Pick, Role, Shown};

use super::timeline::{AT, Grain};
use super::{MartWriter, each_once};
use crate::dialect::Value;
use crate::query::{Query, Rel, Select, Steps, all_of, any_of};
use crate::satellite::{ACTIVE, KEY, Shape};

const TIME: &str = "dv_time";

/// The link's column that holds the key of that satellite's parent.
fn joined_by(pick: &Pick) -> Role {
    pick.end.map_or(Role::Key, Role::End)
}

impl<'w, 'a> MartWriter<'w, 'a> {
    fn in_link(&self, role: impl Into<Role>) -> String {
        self.writer.at("t", self.base(), role)
    }

    /// The link's own satellites that it reads.
    fn own_shapes(&self, fact: &Fact) -> Vec<Shape<'w, 'a>> {
        let own = self.mart.picks.iter().filter(|pick| pick.end.is_none());
        own.map(|pick| self.writer.shape(self.writer.plan.picked(*pick)))
            .chain(self.writer.shapes(&fact.effectivity))
            .collect()
    }

    /// Joins each satellite's newest row as `s1`, ..., and keeps the link rows that are not deleted.
    fn with_measures(&self, steps: &mut Steps, mut rows: Select, among: Option<&Rel>) -> Select {
        let writer = self.writer;
        let (mut is_active, mut is_unknown) = (Vec::new(), Vec::new());
        for (index, pick) in self.mart.picks.iter().enumerate() {
            let (shape, alias) =
                (writer.shape(writer.plan.picked(*pick)), format!("s{}", index + 1));
            let key = self.in_link(joined_by(pick));
            let parents = among.map(|keys| match pick.end {
                None => keys.clone(),
                Some(_) => steps.add(
                    "at_end",
                    writer.rows_among(self.base(), Role::Key, among).distinct().column(KEY, &key),
                ),
            });
            let taken = [self.taken_from(index), shape.activity()].concat();
            let newest = shape.newest(steps, &taken, parents.as_ref());
            rows = rows.left_join(&newest.aliased(&alias), &[format!("{alias}.{KEY} = {key}")]);
            if pick.end.is_none() && shape.satellite.records_deletes {
                is_active.push(writer.is_true(&format!("{alias}.{ACTIVE}")));
                is_unknown.push(format!("{alias}.{KEY} IS NULL"));
            }
        }
        is_active.push(format!("({})", all_of(&is_unknown)));
        rows.filters((!is_unknown.is_empty()).then(|| any_of(&is_active)))
    }

    fn still_holding(
        &self,
        steps: &mut Steps,
        mut rows: Select,
        fact: &Fact,
        among: Option<&Rel>,
    ) -> Select {
        let shapes = self.writer.shapes(&fact.effectivity);
        for (shape, number) in shapes.iter().zip(1..) {
            let newest = shape.newest(steps, &shape.activity(), among);
            let same = format!("e{number}.{KEY} = {}", self.in_link(Role::Key));
            rows = rows.left_join(&newest.aliased(&format!("e{number}")), &[same]);
        }
        rows.filters(
            (!shapes.is_empty()).then(|| self.writer.holds(&fact.effectivity, "e", Vec::new())),
        )
    }

    /// Adds its time: the attribute that the model names, else the earliest time that the link's
    /// satellites have for it, else when it was loaded.
    fn with_time(
        &self,
        steps: &mut Steps,
        mut rows: Select,
        fact: &Fact,
        among: Option<&Rel>,
    ) -> Select {
        let (writer, plan) = (self.writer, self.writer.plan);
        let mut times = Vec::new();
        if let Some((column, shown, name)) = fact.at.and_then(|at| self.carried().nth(at)) {
            let stage = match shown {
                Shown::Picked(pick, _) => Some(plan.picked(self.mart.picks[pick]).stage),
                _ => plan.feeds(self.mart.base).first().map(|feed| feed.stage),
            };
            let (_, sql) = rows.columns.iter().find(|it| it.0 == name).expect("it shows its time");
            let value = Value::new(sql, writer.value("t", column).data_type);
            times.push(
                writer.dialect.to_utc(&value, stage.and_then(|it| writer.zone_of(it, &value))),
            );
        }
        let dated =
            self.own_shapes(fact).into_iter().filter(Shape::is_ordered_by_time).map(|shape| {
                let timeline = shape.timeline(steps, Grain::Moment, &shape.activity(), among);
                let is_active =
                    shape.satellite.can_end.then(|| writer.is_true(&format!("v.{ACTIVE}")));
                Select::from(timeline.aliased("v"))
                    .keep("v", &[KEY.into(), AT.into()])
                    .filters(is_active)
            });
        let dated: Vec<Select> = dated.collect();
        if !dated.is_empty() {
            let dated = steps.add("dated", dated);
            let first = Select::from(dated.aliased("v"))
                .keep("v", &[KEY.into()])
                .column(AT, format!("MIN(v.{AT})"));
            let first = steps.add("first_known", first.group_by(vec![format!("v.{KEY}")]));
            rows = rows.left_join(
                &first.aliased("b"),
                &[format!("b.{KEY} = {}", self.in_link(Role::Key))],
            );
            times.push(format!("b.{AT}"));
        }
        times
            .extend(self.base().column(Slot::AppliedDate).map(|_| self.in_link(Slot::AppliedDate)));
        times.push(self.in_link(Slot::LoadDate));
        let time = if times.len() == 1 {
            times.remove(0)
        } else {
            format!("COALESCE({})", times.join(", "))
        };
        rows.column(TIME, time)
    }

    pub(super) fn fact(&self, fact: &Fact, among: Option<&Rel>) -> Query {
        let (writer, plan, mut steps) = (self.writer, self.writer.plan, Steps::default());
        let values = self.carried().filter_map(|(_, shown, name)| match shown {
            Shown::Base(role) => Some((name, self.in_link(role))),
            Shown::Picked(pick, _) => Some((name.clone(), format!("s{}.{name}", pick + 1))),
            _ => None,
        });
        let rows = writer.rows_among(self.base(), Role::Key, among).columns(values);
        let rows = rows.filter(writer.is_not_zero(self.in_link(Role::Key)));
        let rows = self.with_measures(&mut steps, rows, among);
        let rows = self.still_holding(&mut steps, rows, fact, among);
        let rows = self.with_time(&mut steps, rows, fact, among);
        let facts = steps.add("facts", rows);

        let (mut rows, mut end_key, mut joined) =
            (Select::from(facts.aliased("f")), String::new(), None);
        for (column, shown, name) in self.carried() {
            let value = match (shown, plan.copied_from(self.mart, shown)) {
                // These follow the key of their end.
                (Shown::AtEnd(end, _) | Shown::DimensionRow(end), Some((table, role))) => {
                    let alias = format!("d{}", end + 1);
                    let at = |role: Role| writer.at(&alias, table, role);
                    let mut on = vec![format!("{} = {end_key}", at(Role::Key))];
                    if shown == Shown::DimensionRow(end) {
                        let (from, to) = (at(Slot::ValidFrom.into()), at(Slot::ValidTo.into()));
                        on.extend([
                            format!(
                                "({from} <= f.{TIME} OR {from} = {})",
                                writer.beginning_of_time()
                            ),
                            format!("({to} IS NULL OR f.{TIME} < {to})"),
                        ]);
                    }
                    if joined.replace(end) != Some(end) {
                        rows = rows.left_join(&writer.aliased(table, &alias), &on);
                    }
                    at(role)
                }
                (Shown::Own, _) => format!("f.{TIME}"),
                _ => {
                    end_key = format!("f.{name}");
                    end_key.clone()
                }
            };
            rows = rows.columns([(writer.dialect.quote(&column.name), value)]);
        }
        steps.finish(rows)
    }

    /// The link rows that this load added or changed, and those whose ends it changed.
    pub(super) fn touched_facts(&self, steps: &mut Steps, fact: &Fact) -> Vec<Select> {
        let (writer, plan, link) = (self.writer, self.writer.plan, self.base());
        let own = self.own_shapes(fact).into_iter().map(|shape| shape.table).chain([link]);
        let mut touched: Vec<Select> =
            own.map(|table| writer.loaded_keys(table, Role::Key)).collect();
        let mut at_ends: Vec<Pick> =
            self.mart.picks.iter().copied().filter(|it| it.end.is_some()).collect();
        for (end, dimension) in plan.dated_dimensions(self.mart) {
            at_ends.extend(dimension.picks.iter().map(|pick| Pick { end: Some(end), ..*pick }));
        }
        at_ends.sort_by_key(|pick| (pick.end, pick.satellite));
        at_ends.dedup();
        for picks in at_ends.chunk_by(|one, other| one.end == other.end) {
            let changed =
                picks.iter().map(|pick| writer.loaded_keys(&plan.picked(*pick).table, Role::Key));
            let changed = each_once(steps, "changed", changed.collect());
            let rows = writer.rows_among(link, joined_by(&picks[0]), Some(&changed));
            touched.push(rows.column(KEY, self.in_link(Role::Key)));
        }
        touched
    }
}
