//! `create.sql`: the vault's tables with their keys, and its views. It is safe to run again.

use vaultwright_model::{Id, Slot};
use vaultwright_plan::{Parent, Role, Satellite, Table};

use crate::define::Keys;
use crate::script::Text;
use crate::writer::Writer;

impl<'a> Writer<'a> {
    pub fn create_script(&self) -> String {
        let plan = self.plan;
        let mut text = Text::script(self, "creates the vault. Running it again changes nothing.");
        text.plain(self.dialect.prepare_for(plan.settings.algorithm).into_iter().collect());
        text.plain(
            self.create_schemas(
                [&plan.log]
                    .into_iter()
                    .chain(plan.loaded_tables().chain(plan.mart_objects()).map(|it| it.1)),
            ),
        );
        self.define_log(&mut text);
        text.block(&self.first_version());
        self.for_this_version(&mut text, |text| self.definitions(text, |_| true));
        text.finish()
    }

    pub fn define_log(&self, text: &mut Text<'_, 'a>) {
        let plan = self.plan;
        text.heading("The log");
        let keys = Keys { indexes: vec![vec!["load_no".into()]], ..Keys::default() };
        text.plain(self.define(&plan.log, &keys));
        text.plain(self.define(&plan.lock, &Keys::default()));
    }

    /// All that belongs to the entities and source tables which `takes` accepts.
    pub fn definitions(&self, text: &mut Text<'_, 'a>, takes: impl Fn(Id) -> bool) {
        let plan = self.plan;
        let loaded = Role::from(Slot::LoadDate);
        for (index, hub) in plan.hubs.iter().enumerate().filter(|(_, hub)| takes(hub.id)) {
            self.define_parent(text, Parent::Hub(index));
            // A query can deliver a key in the very load in which a link named it.
            let identity = vec!["dv_key".into(), "dv_delivered".into(), loaded];
            let keys = Keys { identity, ..Keys::default() };
            hub.early_keys.iter().for_each(|table| text.plain(self.define(table, &keys)));
            hub.erased.iter().for_each(|table| text.plain(self.define(table, &Keys::default())));
        }
        for (index, _) in plan.links.iter().enumerate().filter(|(_, link)| takes(link.id)) {
            self.define_parent(text, Parent::Link(index));
        }
        for satellite in plan.satellites.iter().filter(|satellite| takes(satellite.id)) {
            self.define_satellite(text, satellite);
        }
        for (index, stage) in plan.stages.iter().enumerate().filter(|(_, stage)| takes(stage.owner))
        {
            let rejects = stage.rejects.iter().map(|table| {
                (
                    table,
                    Keys {
                        indexes: vec![vec![Slot::RejectDigest.into()], vec![loaded]],
                        ..Keys::default()
                    },
                )
            });
            let identified = |table, identity| (table, Keys { identity, ..Keys::default() });
            let batches = stage
                .batches
                .iter()
                .map(|table| identified(table, vec!["dv_batch".into(), loaded]));
            let lookups = plan.lookups.iter().filter(|lookup| lookup.stage == index);
            let lookups =
                lookups.map(|lookup| identified(&lookup.table, vec!["dv_id".into(), loaded]));
            for (table, keys) in rejects.chain(batches).chain(lookups) {
                text.heading(&table.object.name);
                text.plain(self.define(table, &keys));
            }
        }
        self.define_marts(text, takes);
    }

    fn define_parent(&self, text: &mut Text<'_, 'a>, parent: Parent) {
        let table = self.plan.table(parent);
        let mut keys = Keys { identity: vec![Role::Key], ..Keys::default() };
        keys.unique = self.has_sequence_keys().then_some(Slot::LookupKey.into());
        if let Parent::Link(link) = parent {
            for (index, end) in self.plan.links[link].ends.iter().enumerate() {
                keys.indexes.push(vec![Role::End(index)]);
                keys.foreign.push((Role::End(index), self.plan.table(end.target)));
            }
        }
        let is_read_by_load = self.plan.settings.empty_rows || self.feeds_a_mart(table);
        keys.indexes.extend(is_read_by_load.then(|| vec![Slot::LoadDate.into()]));
        text.heading(&table.object.name);
        text.plain(self.define(table, &keys));
        text.plain(vec![self.zero_row(table, |_| None)]);
    }

    fn define_satellite(&self, text: &mut Text<'_, 'a>, satellite: &'a Satellite) {
        let shape = self.shape(satellite);
        let identity_of = |table: &Table, subject: Vec<Role>| {
            let order = table
                .columns
                .iter()
                .map(|it| it.role)
                .filter(|role| matches!(role, Role::Order(_)));
            subject.into_iter().chain(order).chain([Slot::LoadDate.into()]).collect::<Vec<Role>>()
        };
        let unit: Vec<Role> = shape.unit_columns().into_iter().map(|(role, _)| role).collect();
        let driver = satellite.driving_key.map(|_| vec![Role::from(Slot::DrivingKey)]);
        let mut keys = Keys { identity: identity_of(shape.table, unit.clone()), ..Keys::default() };
        keys.identity.extend(shape.has_sets().then_some(Role::from(Slot::Member)));
        keys.foreign.push((Role::Key, self.plan.table(satellite.parent)));
        keys.indexes.extend(driver.clone());
        let is_read_by_load = shape.has(Slot::EndDate) || self.feeds_a_mart(shape.table);
        keys.indexes.extend(is_read_by_load.then(|| vec![Slot::LoadDate.into()]));
        text.heading(&shape.table.object.name);
        text.plain(self.define(shape.table, &keys));
        text.plain(vec![self.zero_row(shape.table, |role| shape.zero_value(role))]);
        if let Some(seen) = &satellite.seen {
            let keys =
                Keys { identity: identity_of(seen, driver.unwrap_or(unit)), ..Keys::default() };
            text.plain(self.define(seen, &keys));
        }
        let keys = Keys { indexes: vec![vec![Role::Key]], ..Keys::default() };
        satellite.repeats.iter().for_each(|table| text.plain(self.define(table, &keys)));
        text.plain(self.create_view(&satellite.history, &shape.history_view()));
        text.plain(self.create_view(&satellite.current, &shape.current_view()));
    }
}
