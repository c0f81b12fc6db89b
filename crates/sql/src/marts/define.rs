//! The marts' tables and views.

use vaultwright_model::{Id, Slot};
use vaultwright_plan::{Mart, MartShape, Role, Shown, Table};

use crate::define::Keys;
use crate::script::Text;
use crate::writer::Writer;

fn keys(mart: &Mart) -> Keys<'static> {
    let (identity, indexed): (Vec<Role>, Vec<Role>) = match &mart.shape {
        MartShape::Pit { .. } => {
            (vec![Role::Key, Slot::SnapshotDate.into()], vec![Slot::SnapshotDate.into()])
        }
        MartShape::Dimension { has_history: true } => {
            (vec![Role::Key, Slot::ValidFrom.into()], vec![Slot::DimensionKey.into()])
        }
        // A long path's keys together are more than an index can hold.
        MartShape::Bridge(_) => {
            let last =
                mart.columns().filter(|(_, shown)| matches!(shown, Shown::OnPath(..))).last();
            (
                Vec::new(),
                [Role::Key].into_iter().chain(last.map(|(column, _)| column.role)).collect(),
            )
        }
        _ => (vec![Role::Key], Vec::new()),
    };
    Keys {
        identity,
        indexes: indexed.into_iter().map(|role| vec![role]).collect(),
        ..Keys::default()
    }
}

impl<'a> Writer<'a> {
    /// Whether a stored mart asks it for the rows of one load.
    pub fn feeds_a_mart(&self, table: &Table) -> bool {
        let read = self.read_by_marts.get_or_init(|| {
            self.stored_marts()
                .flat_map(|mart| self.plan.read_by(mart))
                .map(|it| it.object.clone())
                .collect()
        });
        read.contains(&table.object)
    }

    pub fn define_marts(&self, text: &mut Text<'_, 'a>, takes: impl Fn(Id) -> bool) {
        if let Some((_, calendar)) = self.plan.owned_calendar().filter(|(id, _)| takes(*id)) {
            text.heading(&calendar.object.name);
            text.plain(self.define(calendar, &Keys::default()));
        }
        for mart in self.plan.marts.iter().filter(|mart| takes(mart.id)) {
            text.heading(&mart.table.object.name);
            mart.stored_tables().for_each(|table| text.plain(self.define(table, &keys(mart))));
            if let Some(view) = mart.view() {
                text.plain(self.create_view(view, &self.mart(mart).query(None)));
            }
        }
    }
}
