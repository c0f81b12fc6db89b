//! From loadable rows to states, and from those to the satellite's own rows.

use vaultwright_model::Slot;
use vaultwright_plan::{Column, Role, Stored};

use super::{HASHDIFF, NEVER, SatelliteLoad};
use crate::dialect::Value;
use crate::load::batch::{APPLIED, origin_column, origin_order};
use crate::query::{Order, Rel, Select, Steps, ascending, matching, qualified};
use crate::satellite::{DRIVER, KEY, MEMBER, STATE};

impl SatelliteLoad<'_, '_> {
    /// A condition: the stored row `t` has the staged row's contents.
    pub(super) fn same_contents(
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
    pub(super) fn compares_columns(&self) -> bool {
        self.satellite.kind.has_attributes()
            && !self.shape.has_sets()
            && self.writer.dialect.compares_columns()
            && (self.writer.digests.is_exact() || !self.shape.has(Slot::Hashdiff))
    }

    /// The hashdiff of a row `b` of [`SatelliteLoad::loadable`].
    fn hashdiff(&self) -> String {
        let value = |(stored, _, name): (&Stored, &Column, String)| {
            (stored.name.clone(), Value::new(format!("b.{name}"), stored.data_type))
        };
        self.if_live(self.shape.digest(&self.shape.tracked().map(value).collect::<Vec<_>>()))
    }

    /// Keeps one of the rows that say the same. What they may still differ in decides which.
    pub(super) fn once(&self, steps: &mut Steps, rows: &Rel) -> Rel {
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
    pub(super) fn with_states(&self, steps: &mut Steps, rows: &Rel) -> Rel {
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
    pub(super) fn row(&self, select: Select, has: &[String], is_active: Option<&str>) -> Select {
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
    pub(super) fn origin_without_row(&self, name: &str) -> String {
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
}
