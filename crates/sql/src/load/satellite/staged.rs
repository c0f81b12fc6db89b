//! A staged row as a satellite sees it: its point, its contents, and what can be wrong with it.

use vaultwright_model::Slot;
use vaultwright_plan::{Key, Role, Stored};

use super::{DELETED, SatelliteLoad};
use crate::digest::Named;
use crate::load::FIRST_READ;
use crate::load::batch::{Fault, free_of, origin_column};
use crate::load::layout::point;
use crate::query::{Rel, Select, all_of, not_exists};
use crate::retry::RETRIED_FOR;
use crate::satellite::{KEY, MEMBER};

impl SatelliteLoad<'_, '_> {
    pub(super) fn staged(&self) -> Select {
        let table = if self.writer.has_sequence_keys() {
            self.batch.numbered_table()
        } else {
            self.batch.work_table()
        };
        let name = self.writer.dialect.literal(&self.shape.table.object.name);
        // What cannot end a key has no use for a delete.
        Select::from(format!("{table} b"))
            .filters(self.writer.is_retry.then(|| format!("b.{RETRIED_FOR} = {name}")))
            .filters(self.batch.is_live().filter(|_| !self.satellite.can_end))
    }

    /// The parent's key as the satellite stores it.
    pub(super) fn parent_key(&self) -> String {
        let wanted = (self.satellite.key, self.satellite.parent);
        match self.batch.layout.numbers.iter().find(|(number, _)| *number == wanted) {
            Some((_, name)) => format!("b.{name}"),
            None => self.batch.key(self.satellite.key),
        }
    }

    fn named<'s>(&self, stored: impl Iterator<Item = &'s Stored>) -> Vec<Named> {
        stored.map(|stored| (stored.name.clone(), self.batch.stored(stored))).collect()
    }

    pub(super) fn staged_member(&self) -> String {
        self.shape.digest(&self.named(self.satellite.child_key.iter()))
    }

    pub(super) fn staged_hashdiff(&self) -> String {
        self.shape.digest(&self.named(self.satellite.hashed()))
    }

    pub(super) fn if_live(&self, value: String) -> String {
        if self.has_deletes() {
            format!("CASE WHEN b.{DELETED} = 0 THEN {value} END")
        } else {
            value
        }
    }

    /// The expressions for [`SatelliteLoad::point`] on a staged row.
    pub(super) fn staged_point(&self) -> Vec<(String, String)> {
        let key =
            self.satellite.driving_key.map_or_else(|| self.parent_key(), |key| self.batch.key(key));
        let member = self.shape.has_members().then(|| self.staged_member());
        let order = self.satellite.order.iter().map(|column| self.batch.value(*column).sql);
        self.point().into_iter().zip([key].into_iter().chain(member).chain(order)).collect()
    }

    /// Conditions: the staged row is at the point that `alias` names.
    pub(super) fn is_at(&self, alias: &str, names: &[String]) -> Vec<String> {
        let point = self.staged_point().into_iter().filter(|(name, _)| names.contains(name));
        point.map(|(name, value)| format!("{alias}.{name} = {value}")).collect()
    }

    /// The faults that leave a row with no point.
    pub(super) fn placing_faults(&self) -> Vec<Fault> {
        let batch = self.batch;
        let key = point(self.satellite).0;
        let mut faults = batch.key_faults(key);
        faults.push(match &batch.stage.keys[key] {
            // A child key alone drives nothing: line 1 of no order is no one thing.
            Key::Composite { ends, child: Some(_) } if self.is_driven() => {
                let missing: Vec<String> =
                    ends.iter().map(|end| batch.missing_key(*end).0).collect();
                (format!("({})", all_of(&missing)), "missing_key")
            }
            _ => batch.missing_key(key),
        });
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
    pub(super) fn content_faults(&self) -> Vec<Fault> {
        let partner =
            self.batch.key_faults(self.satellite.key).into_iter().filter(|_| self.is_driven());
        partner.chain(self.batch.content_faults(self.satellite.stored())).collect()
    }

    /// The staged rows that have a point, whether or not they can be loaded.
    pub(super) fn placed(&self) -> Select {
        self.staged().filters(free_of(&self.placing_faults()))
    }

    /// The columns that say where and when a row is from, where that differs by row.
    pub(super) fn origins(&self) -> Vec<(String, String)> {
        let names = self.shape.table.columns.iter().filter_map(|column| origin_column(column.role));
        names.filter_map(|name| Some((name.into(), self.batch.origin(name)?))).collect()
    }

    /// The rows that can be loaded, under the names that the steps use. A delete keeps no contents
    /// but a member's child key.
    pub(super) fn loadable(&self, conflicts: Option<&Rel>) -> Select {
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
        rows.columns(deleted)
            .columns(self.origins())
            .filters(agreed)
            .filters(self.is_new_sighting())
            .filters(self.passes_sieve())
    }

    /// A condition, for record tracking: a batch that is read again has not shown the key before.
    fn is_new_sighting(&self) -> Option<String> {
        (self.shape.tracks_records() && self.batch.reads_again()).then(|| {
            let seen = [
                format!("{} = {}", self.shape.at(Role::Key), self.parent_key()),
                format!("{} >= b.{FIRST_READ}", self.shape.at(Slot::LoadDate)),
            ];
            not_exists(&self.shape.from(), &seen)
        })
    }
}
