//! Loads a satellite. Every kind starts alike: rows that cannot be placed, or that disagree, are set
//! aside. Without an order, the rest is then compared with each unit's newest row (`newest`); with
//! one, it is merged into the unit's timeline (`timeline`).

mod newest;
mod snapshots;
mod timeline;

use vaultwright_model::{SatelliteKind, Slot};
use vaultwright_plan::{Column, Origin, Role, Satellite, Stored, Table};

use super::batch::{APPLIED, Batch, Fault, SOURCE, free_of, origin_column, origin_order};
use super::layout::{StageLayout, point};
use crate::dialect::{Parameter, Value};
use crate::digest::Named;
use crate::query::{
    Order, Query, Rel, Select, Steps, any_of, ascending, exists, flag, matching, not_exists,
    qualified,
};
use crate::satellite::{DRIVER, KEY, MEMBER, STATE, Shape};
use crate::script::{Block, Statement};
use crate::writer::Writer;

const HASHDIFF: &str = "dv_hashdiff";
const DELETED: &str = "dv_deleted";

/// A full feed with at least this many active keys may not end more than half of them unasked.
const GUARDED_KEYS: u32 = 100;

pub struct SatelliteLoad<'w, 'a> {
    writer: &'w Writer<'a>,
    satellite: &'a Satellite,
    shape: Shape<'w, 'a>,
    batch: Batch<'w, 'a>,
}

impl<'w, 'a> SatelliteLoad<'w, 'a> {
    pub fn new(writer: &'w Writer<'a>, satellite: &'a Satellite) -> Self {
        Self {
            writer,
            satellite,
            shape: writer.shape(satellite),
            batch: writer.batch(satellite.stage),
        }
    }

    pub fn block(&self) -> Block<'a> {
        let mut block = Block::default();
        let conflicts = self.conflicts().map(|query| {
            let name = self.work_name("conflicts");
            block.work("Find the keys whose rows disagree.", name, query, &self.subject())
        });
        let rejects = self.set_aside(&mut block, conflicts.as_ref());
        let mut steps = Steps::default();
        let rows = steps.add("loadable", self.loadable(conflicts.as_ref()));
        let (comment, query) = match self.shape.is_ordered() {
            true => self.merge_into_timeline(&mut block, steps, rows),
            false => self.compare_with_newest(&mut block, steps, rows),
        };
        block.add(
            comment,
            Statement::Load {
                table: self.shape.table,
                query,
                rejects: rejects.into_iter().collect(),
            },
        );
        block
    }

    fn work_name(&self, kind: &str) -> String {
        self.writer.work_name(&format!("dv_{kind}_{}", self.writer.slug(self.shape.table)))
    }

    fn is_driven(&self) -> bool {
        self.satellite.driving_key.is_some()
    }

    fn is_frozen(&self) -> bool {
        self.satellite.kind == SatelliteKind::NonHistorised
    }

    /// Whether a row can say that its unit is gone.
    fn has_deletes(&self) -> bool {
        self.satellite.can_end && self.batch.stage.deleted_when.is_some()
    }

    fn staged(&self) -> Select {
        let table = if self.writer.has_sequence_keys() {
            self.batch.numbered_table()
        } else {
            self.batch.work_table()
        };
        // What cannot end a key has no use for a delete.
        Select::from(format!("{table} b"))
            .filters(self.batch.is_live().filter(|_| !self.satellite.can_end))
    }

    /// The parent's key as the satellite stores it.
    fn parent_key(&self) -> String {
        let wanted = (self.satellite.key, self.satellite.parent);
        match self.batch.layout.numbers.iter().find(|(number, _)| *number == wanted) {
            Some((_, name)) => format!("b.{name}"),
            None => self.batch.key(self.satellite.key),
        }
    }

    fn named<'s>(&self, stored: impl Iterator<Item = &'s Stored>) -> Vec<Named> {
        stored.map(|stored| (stored.name.clone(), self.batch.stored(stored))).collect()
    }

    fn staged_member(&self) -> String {
        self.shape.digest(&self.named(self.satellite.child_key.iter()))
    }

    fn staged_hashdiff(&self) -> String {
        self.shape.digest(&self.named(self.satellite.hashed()))
    }

    fn if_live(&self, value: String) -> String {
        if self.has_deletes() {
            format!("CASE WHEN b.{DELETED} = 0 THEN {value} END")
        } else {
            value
        }
    }

    /// What has one state at a time: a unit or, with a driving key, that key.
    fn subject(&self) -> Vec<String> {
        if self.is_driven() { vec![DRIVER.into()] } else { self.shape.unit() }
    }

    /// A subject at a moment.
    fn point(&self) -> Vec<String> {
        [self.subject(), self.shape.order()].concat()
    }

    /// The expressions for [`SatelliteLoad::point`] on a staged row.
    fn staged_point(&self) -> Vec<(String, String)> {
        let key =
            self.satellite.driving_key.map_or_else(|| self.parent_key(), |key| self.batch.key(key));
        let member = self.shape.has_members().then(|| self.staged_member());
        let order = self.satellite.order.iter().map(|column| self.batch.value(*column).sql);
        self.point().into_iter().zip([key].into_iter().chain(member).chain(order)).collect()
    }

    /// Conditions: the staged row is at the point that `alias` names.
    fn is_at(&self, alias: &str, names: &[String]) -> Vec<String> {
        let point = self.staged_point().into_iter().filter(|(name, _)| names.contains(name));
        point.map(|(name, value)| format!("{alias}.{name} = {value}")).collect()
    }

    /// The faults that leave a row with no point.
    fn placing_faults(&self) -> Vec<Fault> {
        let batch = self.batch;
        let key = point(self.satellite).0;
        let mut faults = batch.key_faults(key);
        faults.push(batch.missing_key(key));
        let member = self
            .satellite
            .child_key
            .iter()
            .filter(|_| self.shape.has_members())
            .map(|it| it.column);
        faults.extend(batch.faults(self.satellite.order.iter().copied().chain(member)));
        let order = self
            .satellite
            .order
            .iter()
            .map(|column| format!("{} IS NULL", batch.value(*column).sql));
        faults.extend(order.map(|is_null| (is_null, "missing_order")));
        faults
    }

    /// The faults that leave a row's point with no known state.
    fn content_faults(&self) -> Vec<Fault> {
        let partner =
            self.batch.key_faults(self.satellite.key).into_iter().filter(|_| self.is_driven());
        partner.chain(self.batch.content_faults(self.satellite.stored())).collect()
    }

    /// The staged rows that have a point, whether or not they can be loaded.
    fn placed(&self) -> Select {
        self.staged().filters(free_of(&self.placing_faults()))
    }

    /// The points whose rows disagree. `None` where they cannot.
    fn conflicts(&self) -> Option<Query> {
        let state = match () {
            () if self.is_driven() => Some(self.batch.key(self.satellite.key)),
            () if self.satellite.kind.has_attributes() => Some(self.staged_hashdiff()),
            () => None,
        };
        let faults: Vec<String> =
            self.content_faults().into_iter().map(|(fault, _)| fault).collect();
        if self.shape.tracks_records()
            || (state.is_none() && !self.has_deletes() && faults.is_empty())
        {
            return None;
        }
        let wanted = point(self.satellite);
        let (_, count) = self.batch.layout.counts.iter().find(|(point, _)| *point == wanted)?;
        let mut rows = self.placed().columns(self.staged_point()).filter(format!("b.{count} > 1"));
        let mut disagree = Vec::new();
        if let Some(state) = state {
            rows = rows.column(STATE, self.if_live(state));
            let members = if self.shape.has_sets() {
                format!("COUNT(DISTINCT b.{MEMBER})")
            } else {
                "1".into()
            };
            disagree.push(format!("COUNT(DISTINCT b.{STATE}) > {members}"));
        }
        if self.shape.has_sets() {
            rows = rows.column(MEMBER, self.if_live(self.staged_member()));
        }
        if self.has_deletes() {
            rows = rows.keep("b", &[DELETED.into()]);
            disagree.push(format!("MIN(b.{DELETED}) < MAX(b.{DELETED})"));
        }
        if !faults.is_empty() {
            rows = rows.column("dv_faulty", flag(&any_of(&faults)));
            disagree.push("MAX(b.dv_faulty) = 1".into());
        }
        let mut steps = Steps::default();
        let repeated = steps.add("repeated", rows);
        let point = self.point();
        let points =
            Select::from(repeated.aliased("b")).keep("b", &point).group_by(qualified("b", &point));
        Some(steps.finish(points.having(any_of(&disagree))))
    }

    /// A condition: the stored row `t` has the staged row's contents.
    fn same_contents(
        &self,
        staged: impl Fn(&Stored, &str) -> Value,
        stored: impl Fn(&Column, &str) -> Value,
    ) -> Vec<String> {
        let dialect = self.writer.dialect;
        let exact = |value: Value| {
            if value.data_type.is_portable() { value.sql } else { dialect.text_of(&value) }
        };
        let same = |(attribute, column, name): (&Stored, &Column, String)| {
            dialect.same(&exact(stored(column, &name)), &exact(staged(attribute, &name)))
        };
        self.shape.tracked().map(same).collect()
    }

    /// Whether rows are compared by their columns, so that only those that changed are hashed.
    fn compares_columns(&self) -> bool {
        self.satellite.kind.has_attributes()
            && !self.shape.has_sets()
            && self.writer.dialect.compares_columns()
            && (self.writer.digests.is_exact() || !self.shape.has(Slot::Hashdiff))
    }

    fn set_aside(&self, block: &mut Block<'a>, conflicts: Option<&Rel>) -> Option<&'a Table> {
        let mut rows = self.staged();
        let mut faults = [self.placing_faults(), self.content_faults()].concat();
        if let Some(conflicts) = conflicts {
            rows = rows.left_join(&conflicts.aliased("c"), &self.is_at("c", &conflicts.columns));
            faults.push((format!("c.{} IS NOT NULL", conflicts.columns[0]), "conflict"));
        }
        if self.is_frozen() {
            let same = match self.compares_columns() {
                true => self.same_contents(
                    |it, _| self.batch.stored(it),
                    |it, _| self.writer.exact_value("t", it),
                ),
                false => {
                    vec![format!("{} = {}", self.shape.stored_state(), self.staged_hashdiff())]
                }
            };
            let key = self.shape.at(Role::Key);
            rows = rows.left_join(&self.shape.from(), &[format!("{key} = {}", self.parent_key())]);
            faults.push((
                format!("({key} IS NOT NULL AND NOT ({}))", crate::query::all_of(&same)),
                "conflict",
            ));
        }
        self.batch.set_aside(block, self.shape.table, rows, &faults)
    }

    /// The columns that say where and when a row is from, where that differs by row.
    fn origins(&self) -> Vec<(String, String)> {
        let names = self.shape.table.columns.iter().filter_map(|column| origin_column(column.role));
        names.filter_map(|name| Some((name.into(), self.batch.origin(name)?))).collect()
    }

    /// The rows that can be loaded, under the names that the steps use. A delete keeps no contents
    /// but a member's child key.
    fn loadable(&self, conflicts: Option<&Rel>) -> Select {
        let mut rows =
            self.placed().filters(free_of(&self.content_faults())).columns(self.staged_point());
        if self.is_driven() {
            rows = rows.column(KEY, self.if_live(self.parent_key()));
        }
        if self.shape.has_sets() {
            rows = rows.column(MEMBER, self.if_live(self.staged_member()));
        }
        rows = rows.columns(self.shape.contents().map(|(stored, column, name)| {
            let value = self.batch.stored(stored).sql;
            let stays = self.shape.has_members() && matches!(column.role, Role::ChildKey(_));
            (name, if stays { value } else { self.if_live(value) })
        }));
        let deleted = self.has_deletes().then(|| (DELETED.into(), format!("b.{DELETED}")));
        let agreed =
            conflicts.map(|it| not_exists(&it.aliased("c"), &self.is_at("c", &it.columns)));
        rows.columns(deleted).columns(self.origins()).filters(agreed)
    }

    /// The hashdiff of a row `b` of [`SatelliteLoad::loadable`].
    fn hashdiff(&self) -> String {
        let value = |(stored, _, name): (&Stored, &Column, String)| {
            (stored.name.clone(), Value::new(format!("b.{name}"), stored.data_type))
        };
        self.if_live(self.shape.digest(&self.shape.tracked().map(value).collect::<Vec<_>>()))
    }

    /// Keeps one of the rows that say the same. What they may still differ in decides which.
    fn once(&self, steps: &mut Steps, rows: &Rel) -> Rel {
        let dialect = self.writer.dialect;
        let may_differ = |stored: &Stored| {
            !stored.in_hashdiff
                || (self.shape.has(Slot::Hashdiff) && !self.writer.digests.is_exact())
        };
        let values = self
            .shape
            .contents()
            .filter(|(stored, ..)| may_differ(stored))
            .map(|(stored, _, name)| Value::new(name, stored.data_type));
        let values: Vec<Value> = values.collect();
        let origins =
            self.origins().into_iter().rev().map(|(name, _)| origin_order(dialect, &name, &name));
        let order: Vec<Order> = ascending(
            origins.chain((!values.is_empty()).then(|| self.writer.digests.exact(&values))),
        );
        let member = self.shape.has_sets().then(|| MEMBER.into());
        steps.add(
            "once",
            rows.first(&self.point().into_iter().chain(member).collect::<Vec<_>>(), order),
        )
    }

    /// One row for each point or member, with its hashdiff and its point's state.
    fn with_states(&self, steps: &mut Steps, rows: &Rel) -> Rel {
        let rows = self.once(steps, rows);
        if !self.satellite.kind.has_attributes() {
            let state = if self.is_driven() {
                format!("b.{KEY}")
            } else {
                self.if_live(self.writer.digests.zero())
            };
            return steps.add("stated", rows.select("b").column(STATE, state));
        }
        if !self.shape.has_sets() {
            return steps.add("stated", rows.select("b").column(STATE, self.hashdiff()));
        }
        let members = steps.add("hashed", rows.select("b").column(HASHDIFF, self.hashdiff()));
        let point = self.point();
        let sets = Select::from(members.aliased("b"))
            .keep("b", &point)
            .column(STATE, self.writer.digests.of_set(&format!("b.{HASHDIFF}")))
            .filter(format!("b.{HASHDIFF} IS NOT NULL"))
            .group_by(qualified("b", &point));
        let sets = steps.add("sets", sets);
        let stated = members.select("b").left_join(&sets.aliased("s"), &matching("s", "b", &point));
        steps.add("stated", stated.column(STATE, format!("s.{STATE}")))
    }

    /// Gives `select` the satellite's columns, from those that its row `b` has. The row is active
    /// where `is_active` holds, or always.
    fn row(&self, select: Select, has: &[String], is_active: Option<&str>) -> Select {
        let (writer, shape) = (self.writer, self.shape);
        let from = |name: &str| has.iter().any(|it| it == name).then(|| format!("b.{name}"));
        let contents: rustc_hash::FxHashMap<Role, String> =
            shape.contents().map(|(_, it, name)| (it.role, name)).collect();
        let start = || match shape.is_ordered() {
            true => format!("b.{}", shape.start()),
            false => writer.of_run("load_dts"),
        };
        writer.row(select, shape.table, |column| match column.role {
            Role::Key => from(KEY),
            Role::ChildKey(_) | Role::Attribute(_) => from(&contents[&column.role]),
            Role::Order(index) => from(&shape.order()[index]),
            Role::System(Slot::Member) => from(MEMBER),
            Role::System(Slot::DrivingKey) => from(DRIVER),
            Role::System(Slot::SetDigest) => from(STATE),
            Role::System(Slot::Hashdiff) if shape.has_sets() => from(HASHDIFF),
            Role::System(Slot::Hashdiff) => from(STATE),
            Role::System(Slot::IsActive) => Some(match is_active {
                None => writer.dialect.boolean(true).into(),
                Some(NEVER) => writer.dialect.boolean(false).into(),
                Some(condition) => writer.truth(condition),
            }),
            Role::System(Slot::StartDate) => Some(start()),
            Role::System(Slot::EndDate) => Some(shape.open_end()),
            Role::System(Slot::CurrentFlag) => Some(writer.dialect.boolean(true).into()),
            role => origin_column(role)
                .map(|name| from(name).unwrap_or_else(|| self.origin_without_row(name))),
        })
    }

    /// Where or when a row `b` is from that no staged row stands behind.
    fn origin_without_row(&self, name: &str) -> String {
        let applied = self.batch.layout.applied.filter(|_| name == APPLIED);
        match self.satellite.order.iter().position(|column| Some(*column) == applied) {
            Some(index) => {
                let data_type = self.batch.value(self.satellite.order[index]).data_type;
                self.batch
                    .in_utc(&Value::new(format!("b.{}", self.shape.order()[index]), data_type))
            }
            None => self.batch.default_origin(name),
        }
    }

    /// A condition: the feed has a row, if only one in conflict, for the subject that `alias` names.
    fn is_delivered(&self, alias: &str, names: &[String]) -> String {
        let placed = self.placed().filters(self.is_at(alias, names));
        exists(&placed.from[0], &placed.filters)
    }

    /// A condition: no row of the snapshot has an id that lost its key. Such a row may be that of
    /// any key which seems absent, so that snapshot ends none.
    fn names_every_key(&self, alias: &str) -> Option<String> {
        let stage = self.batch.stage;
        let columns = stage.key_columns(point(self.satellite).0).into_iter();
        let lookups =
            columns.filter(|it| matches!(stage.columns[*it].origin, Origin::Lookup { .. }));
        let lost: Vec<String> =
            lookups.map(|it| format!("b.{} = 1", StageLayout::lost(it))).collect();
        let conditions = [vec![any_of(&lost)], self.is_at(alias, &self.shape.order())].concat();
        (!lost.is_empty()).then(|| not_exists(&self.staged().from[0], &conditions))
    }

    /// `is_cut_short` compares the keys that a full feed would end with those that were active.
    fn guard_mass_delete(&self, block: &mut Block<'a>, is_cut_short: String) {
        let dialect = self.writer.dialect;
        let allowed = format!(
            "lower(COALESCE({}, 'no')) IN ('yes', 'true', 'on', '1')",
            dialect.parameter(Parameter::AllowMassDelete)
        );
        block.guard(
            "A full feed that lacks most keys was probably cut short.",
            format!("NOT ({allowed})\n  AND {is_cut_short}"),
            format!(
                "{} looks cut short: it would end more than half of the keys in {}. If that is right, run this before the load: {};",
                self.batch.stage.full_name,
                self.shape.table.object.name,
                dialect.set_parameter(Parameter::AllowMassDelete, "yes")
            ),
        );
    }
}

/// The condition for rows that are never active.
const NEVER: &str = "1 = 0";
