//! A satellite's history and present.

use vaultwright_model::{DataType, Slot};
use vaultwright_plan::Role;

use crate::query::{Query, Select, Steps};
use crate::satellite::{ACTIVE, KEY, Shape};

impl Shape<'_, '_> {
    pub fn history_view(&self) -> Query {
        if self.tracks_records() {
            return self.sightings().into();
        }
        let mut steps = Steps::default();
        let mut points = self.stored_points();
        if !self.has_sets() {
            points = points
                .columns(self.contents().map(|(_, column, name)| (name, self.at(column.role))));
            points = points
                .columns(self.satellite.can_end.then(|| (ACTIVE.into(), self.at(Slot::IsActive))));
        }
        let versions = self.versions(&mut steps, points);
        let mut select = Select::from(versions.aliased("v"));
        if self.has_sets() {
            select = select.join(&self.from(), &self.is_at_point());
        }
        let carried: rustc_hash::FxHashMap<Role, String> =
            self.contents().map(|(_, it, name)| (it.role, name)).collect();
        steps.finish(self.writer.row(select, &self.satellite.history, |column| {
            Some(match column.role {
                Role::Key => format!("v.{KEY}"),
                Role::System(Slot::Version) => "v.dv_version".into(),
                Role::System(Slot::ValidFrom) => format!("v.{}", self.start()),
                Role::System(Slot::ValidTo) => "v.dv_next".into(),
                Role::System(_) if !self.satellite.can_end => {
                    self.writer.dialect.boolean(true).into()
                }
                role if self.has_sets() => self.at(role),
                Role::System(_) => format!("v.{ACTIVE}"),
                role => format!("v.{}", carried[&role]),
            })
        }))
    }

    /// A key that is tracked has one version, from when it was first seen.
    fn sightings(&self) -> Select {
        let (key, loaded) = (self.at(Role::Key), self.at(Slot::LoadDate));
        let keys = Select::from(self.from()).filters(self.is_real()).group_by(vec![key.clone()]);
        self.writer.row(keys, &self.satellite.history, |column| match column.role {
            Role::Key => Some(key.clone()),
            Role::System(Slot::Version) => Some(self.writer.dialect.cast("1", DataType::Integer)),
            Role::System(Slot::IsActive) => Some(self.writer.dialect.boolean(true).into()),
            Role::System(Slot::ValidFrom) => Some(format!("MIN({loaded})")),
            Role::System(Slot::LastSeen) => Some(format!("MAX({loaded})")),
            _ => None,
        })
    }

    pub fn current_view(&self) -> Query {
        let (writer, history) = (self.writer, &self.satellite.history);
        let last = Select::from(writer.aliased(history, "h"))
            .filter(format!("{} IS NULL", writer.at("h", history, Slot::ValidTo)))
            .filter(writer.is_true(&writer.at("h", history, Slot::IsActive)));
        writer
            .row(last, &self.satellite.current, |column| Some(writer.value("h", column).sql))
            .into()
    }
}
