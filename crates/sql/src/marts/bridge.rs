//! Every way along a path of links, for each period in which all of it held.

use vaultwright_model::{DataType, Slot};
use vaultwright_plan::{Column, Effectivity, Hop, Role, Shown, Table};

use super::timeline::{AT, Grain, UNTIL};
use super::{MartWriter, each_once};
use crate::query::{Query, Rel, Select, Steps, all_of, any_of, flag};
use crate::satellite::{ACTIVE, KEY, Shape};
use crate::writer::Writer;

/// The key that a path has got to.
const REACHED: &str = "dv_reached";

impl<'a> Shape<'_, 'a> {
    /// Its flag, to be taken as [`ACTIVE`], unless it can never end a key.
    pub fn activity(&self) -> Vec<(String, &'a Column)> {
        self.table.column(Slot::IsActive).map(|flag| (ACTIVE.into(), flag)).into_iter().collect()
    }
}

impl<'a> Writer<'a> {
    pub fn shapes(&self, effectivity: &Effectivity) -> Vec<Shape<'_, 'a>> {
        effectivity.satellites.iter().map(|it| self.shape(&self.plan.satellites[*it])).collect()
    }

    /// A condition on the rows of effectivity satellites that are joined as `PREFIX1`, `PREFIX2`, ...
    /// `is_unknown` are further conditions for a link row that none of them has.
    pub fn holds(
        &self,
        effectivity: &Effectivity,
        prefix: &str,
        mut is_unknown: Vec<String>,
    ) -> String {
        let mut ways = Vec::new();
        for (shape, number) in self.shapes(effectivity).iter().zip(1..) {
            is_unknown.push(format!("{prefix}{number}.{KEY} IS NULL"));
            ways.push(match shape.satellite.can_end {
                true => self.is_true(&format!("{prefix}{number}.{ACTIVE}")),
                false => format!("{prefix}{number}.{KEY} IS NOT NULL"),
            });
        }
        ways.extend((!effectivity.is_complete).then(|| format!("({})", all_of(&is_unknown))));
        any_of(&ways)
    }

    /// The periods in which each of the link's rows held.
    fn held(
        &self,
        steps: &mut Steps,
        effectivity: &Effectivity,
        link: &Table,
        among: Option<&Rel>,
    ) -> Rel {
        let timeline =
            |shape: &Shape<'_, 'a>| shape.timeline(steps, Grain::Moment, &shape.activity(), among);
        let timelines: Vec<Rel> = self.shapes(effectivity).iter().map(timeline).collect();
        let keys =
            self.rows_among(link, Role::Key, among).column(KEY, self.at("t", link, Role::Key));
        let holds = flag(&self.holds(effectivity, "s", vec![format!("p.{UNTIL} IS NULL")]));
        let states =
            self.merged(steps, keys, &timelines, false).keep("p", &[KEY.into(), AT.into()]);
        let states = steps.add("states", states.column("dv_holds", holds));
        let changes = self.where_it_changes(steps, &states, "dv_holds");
        let periods = self.with_ends(steps, &changes);
        steps.add("held", periods.select("v").filter("v.dv_holds = 1"))
    }
}

impl MartWriter<'_, '_> {
    pub(super) fn bridge(&self, path: &[Hop], among: Option<&Rel>) -> Query {
        let (writer, hub, mut steps) = (self.writer, self.base(), Steps::default());
        let key = writer.at("t", hub, Role::Key);
        let start = (writer.rows_among(hub, Role::Key, among))
            .columns([KEY, REACHED].map(|name| (name.into(), key.clone())))
            .column(AT, writer.beginning_of_time())
            .column(UNTIL, writer.dialect.cast("NULL", DataType::Timestamp))
            .filter(writer.is_not_zero(key));
        let mut ways = steps.add("way_0", start);
        for (index, hop) in path.iter().enumerate() {
            let link = &writer.plan.links[hop.link].table;
            let at = |role| writer.at("l", link, role);
            // The zero key stands for every missing end, so a way through it would join strangers.
            let onward = |rows: Select| {
                rows.join(
                    &writer.aliased(link, "l"),
                    &[format!("{} = w.{REACHED}", at(Role::End(hop.from)))],
                )
                .filter(writer.is_not_zero(at(Role::End(hop.to))))
            };
            let shown = self.carried().filter_map(|(_, shown, name)| match shown {
                Shown::OnPath(of, role) if of == index => Some((name, at(role))),
                _ => None,
            });
            let mut rows =
                onward(ways.select("w")).column(REACHED, at(Role::End(hop.to))).columns(shown);
            if !hop.effectivity.satellites.is_empty() {
                let reached =
                    onward(Select::from(ways.aliased("w"))).distinct().column(KEY, at(Role::Key));
                let reached = among.map(|_| steps.add("on_the_way", reached));
                let held = writer.held(&mut steps, &hop.effectivity, link, reached.as_ref());
                let overlap = [
                    format!("e.{KEY} = {}", at(Role::Key)),
                    format!("(w.{UNTIL} IS NULL OR e.{AT} < w.{UNTIL})"),
                    format!("(e.{UNTIL} IS NULL OR w.{AT} < e.{UNTIL})"),
                ];
                rows = (rows.join(&held.aliased("e"), &overlap))
                    .column(AT, format!("CASE WHEN e.{AT} > w.{AT} THEN e.{AT} ELSE w.{AT} END"))
                    .column(UNTIL, format!("CASE WHEN w.{UNTIL} IS NULL OR e.{UNTIL} < w.{UNTIL} THEN e.{UNTIL} ELSE w.{UNTIL} END"));
            }
            ways = steps.add(&format!("way_{}", index + 1), rows);
        }
        let columns = self.carried().map(|(column, shown, name)| {
            let carried =
                format!("p.{}", if shown == Shown::Base(Role::Key) { KEY } else { &name });
            (
                writer.dialect.quote(&column.name),
                writer.period_value(column.role).unwrap_or(carried),
            )
        });
        steps.finish(Select::from(ways.aliased("p")).columns(columns))
    }

    /// The keys from which the path leads to a link row that this load added, ended or revived, or
    /// to one of the keys that are `touched`.
    pub(super) fn touched_starts(
        &self,
        steps: &mut Steps,
        path: &[Hop],
        mut touched: Vec<Select>,
    ) -> Vec<Select> {
        let writer = self.writer;
        for hop in path.iter().rev() {
            let (link, from) = (&writer.plan.links[hop.link].table, Role::End(hop.from));
            let of_effectivity = writer
                .shapes(&hop.effectivity)
                .into_iter()
                .map(|it| writer.loaded_keys(it.table, Role::Key));
            let leading = [(Role::End(hop.to), touched), (Role::Key, of_effectivity.collect())];
            touched = vec![writer.loaded_keys(link, from)];
            for (role, keys) in leading.into_iter().filter(|(_, keys)| !keys.is_empty()) {
                let keys = each_once(steps, "changed", keys);
                touched.push(
                    writer
                        .rows_among(link, role, Some(&keys))
                        .column(KEY, writer.at("t", link, from)),
                );
            }
        }
        touched
    }
}
