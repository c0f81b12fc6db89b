//! With an order, a row that repeats its key's state is not stored, until a late row makes a change
//! of it. It is then put together from a stored row with that state, and what it had of its own.

use vaultwright_model::Slot;
use vaultwright_plan::{Column, Role, Table};

use super::{HASHDIFF, SatelliteLoad};
use crate::load::batch::{SOURCE, origin_column};
use crate::query::{Rel, Select, Steps, ascending, descending, exists, matching, not_exists};
use crate::satellite::{KEY, LOADED, MEMBER, STATE};
use crate::script::{Block, Statement};

impl<'a> SatelliteLoad<'_, 'a> {
    /// Once the satellite has this load's rows. `news` has the points that were not known before.
    pub(super) fn remember_repeats(&self, block: &mut Block<'a>, rows: &Rel, news: Option<&Rel>) {
        let Some(table) = &self.satellite.repeats else { return };
        let point = self.point();
        let place = self.shape.point_columns().into_iter().filter(|(_, name)| point.contains(name));
        let place: Vec<(Role, String)> = place.collect();
        let is_there =
            place.iter().map(|(role, name)| format!("{} = b.{name}", self.shape.at(*role)));
        let repeats = Select::from(rows.aliased("b"))
            .filter(format!("b.{STATE} IS NOT NULL"))
            .filters(news.map(|news| exists(&news.aliased("n"), &matching("n", "b", &point))))
            .filter(not_exists(&self.shape.from(), &is_there.collect::<Vec<_>>()));
        let contents = self.shape.contents().map(|(_, column, name)| (column.role, name));
        let names: Vec<(Role, String)> = place.into_iter().chain(contents).collect();
        let repeats = self.writer.row(repeats, table, |column| {
            let name = names.iter().find(|it| it.0 == column.role).map(|it| it.1.as_str());
            let origin = || {
                origin_column(column.role).filter(|it| rows.columns.iter().any(|name| name == it))
            };
            name.or_else(origin).map(|name| format!("b.{name}"))
        });
        block.add(
            "Remember what each repeat has outside the hashdiff.",
            Statement::Load { table, query: repeats.into(), rejects: Vec::new() },
        );
    }

    /// For a repeat that is now a change: the stored rows that had its state first.
    pub(super) fn copies(&self, steps: &mut Steps, changes: &Rel) -> Rel {
        let shape = self.shape;
        let same_unit = shape
            .unit_columns()
            .into_iter()
            .map(|(role, name)| format!("{} = b.{name}", shape.at(role)));
        let on: Vec<String> =
            same_unit.chain([format!("{} = b.{STATE}", shape.stored_state())]).collect();
        let mut stored = (changes.select("b").join(&shape.from(), &on))
            .columns(shape.contents().map(|(_, column, name)| (name, shape.at(column.role))))
            .column(SOURCE, shape.at(Slot::RecordSource))
            .column(LOADED, shape.at(Slot::LoadDate));
        let mut group = self.point();
        if shape.has_sets() {
            stored = stored.column(MEMBER, shape.at(Slot::Member));
            stored = stored.columns(
                shape.has(Slot::Hashdiff).then(|| (HASHDIFF.into(), shape.at(Slot::Hashdiff))),
            );
            group.push(MEMBER.into());
        }
        let stored_at: Vec<String> = (1..=self.satellite.order.len())
            .map(|number| format!("dv_stored_at_{number}"))
            .collect();
        let stored = stored.columns(
            stored_at
                .iter()
                .enumerate()
                .map(|(index, name)| (name.clone(), shape.at(Role::Order(index)))),
        );
        let stored = steps.add("same_state", stored);
        let copies = steps.add(
            "copies",
            stored.first(&group, ascending(stored_at.iter().chain(&[LOADED.into()]))),
        );
        match &self.satellite.repeats {
            Some(table) => self.with_own_values(steps, &copies, &group, table),
            None => copies,
        }
    }

    /// Gives the copies what their repeats were delivered with outside the hashdiff.
    fn with_own_values(
        &self,
        steps: &mut Steps,
        copies: &Rel,
        group: &[String],
        table: &'a Table,
    ) -> Rel {
        let (writer, shape) = (self.writer, self.shape);
        let at = |role: Role| writer.at("t", table, role);
        let own: Vec<(&Column, String)> = (shape.contents().skip(self.satellite.child_key.len()))
            .filter_map(|(_, column, name)| Some((table.column(column.role)?, name)))
            .collect();
        let origins =
            table.columns.iter().filter_map(|it| Some((origin_column(it.role)?, at(it.role))));
        let origins: Vec<(&str, String)> = origins.collect();
        let order = shape.order().into_iter().enumerate();
        let point = [(KEY.to_owned(), at(Role::Key))].into_iter();
        let point: Vec<_> =
            point.chain(order.map(|(index, name)| (name, at(Role::Order(index))))).collect();
        let is_revived: Vec<String> =
            point.iter().map(|(name, it)| format!("b.{name} = {it}")).collect();
        // The table names its child key as the satellite does.
        let member = self.satellite.delivers.map(|_| (MEMBER.into(), shape.member_of_stored()));
        let delivered = Select::from(writer.aliased(table, "t"))
            .columns(point.into_iter().chain(member))
            .column(LOADED, at(Slot::LoadDate.into()))
            .columns(own.iter().map(|(column, name)| (name.clone(), at(column.role))))
            .columns(origins.iter().map(|(name, value)| (name.to_string(), value.clone())))
            .filter(exists(&copies.aliased("b"), &is_revived));
        let delivered = steps.add("repeats", delivered);
        let last = steps.add("last_repeats", delivered.first(group, descending([LOADED])));
        let both = copies.select("b").left_join(&last.aliased("r"), &matching("r", "b", group));
        let revived = own.iter().fold(both, |select, (_, name)| {
            select
                .column(name, format!("CASE WHEN r.{KEY} IS NULL THEN b.{name} ELSE r.{name} END"))
        });
        let revived = origins.iter().fold(revived, |select, (name, _)| {
            let otherwise =
                if *name == SOURCE { format!("b.{name}") } else { self.origin_without_row(name) };
            select.column(*name, format!("COALESCE(r.{name}, {otherwise})"))
        });
        steps.add("revived", revived)
    }
}
