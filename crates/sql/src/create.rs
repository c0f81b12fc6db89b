//! `sources.sql` and `create.sql`: definitions that are safe to run again.

use vaultwright_model::{DataType, Id, Slot};
use vaultwright_plan::{Column, ColumnType, Object, Parent, Role, Satellite, Table};

use crate::dialect::{Definition, KeyKind};
use crate::query::{Query, Select, bracketed, not_exists};
use crate::satellite::Shape;
use crate::script::Text;
use crate::upkeep::SYSTEM;
use crate::writer::Writer;

/// The load date of the zero-key rows, before every load.
pub const ZERO_DATE: &str = "1900-01-01 00:00:00";

/// How a table's rows are told apart and found.
#[derive(Default)]
pub struct Keys<'a> {
    /// A primary key, or a unique one where some of these can be NULL.
    pub identity: Vec<Role>,
    pub unique: Option<Role>,
    pub foreign: Vec<(Role, &'a Table)>,
    pub indexes: Vec<Vec<Role>>,
    /// It has no keys, and takes whatever is delivered.
    pub is_staged: bool,
}

pub fn is_required(column: &Column) -> bool {
    use Slot::*;
    matches!(
        column.role,
        Role::Key
            | Role::End(_)
            | Role::System(
                LoadDate
                    | RecordSource
                    | LookupKey
                    | RejectTarget
                    | RejectReason
                    | RejectDigest
                    | SnapshotDate
                    | ValidFrom
                    | DimensionKey
            )
            | Role::Own("load_no" | "target" | "dv_id" | "dv_key" | "dv_batch")
    )
}

/// Short, and the same in every release, since it is part of an index's name.
pub fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// `columns` are quoted.
pub fn index_name(table: &Table, columns: &str) -> String {
    let slug = crate::writer::Slugs::default().claim(&table.object.name);
    format!("ix_{slug}_{:08x}", fingerprint(&format!("{} {columns}", table.object.name)))
}

impl Shape<'_, '_> {
    /// What the zero key's row holds in a column that only satellites have.
    pub fn zero_value(&self, role: Role) -> Option<String> {
        match role {
            Role::System(Slot::Hashdiff) => Some(self.writer.digests.zero()),
            Role::System(Slot::IsActive | Slot::CurrentFlag) => {
                Some(self.writer.dialect.boolean(true).into())
            }
            Role::System(Slot::StartDate) => self.first_start(),
            Role::System(Slot::EndDate) => Some(self.open_end()),
            // So that a PIT's pointer at this row is an equality like any other.
            Role::Order(_) => Some(
                self.writer.zero_of(self.writer.value("t", self.table.column(role)?).data_type),
            ),
            _ => None,
        }
    }
}

impl<'a> Writer<'a> {
    pub fn sources_script(&self) -> String {
        let mut text = Text::script(self, "creates the staged tables that are missing.");
        let tables = self
            .plan
            .stages
            .iter()
            .filter(|it| it.query.is_none() && !it.staged.columns.is_empty());
        let tables: Vec<&Table> = tables.map(|stage| &stage.staged).collect();
        text.plain(self.create_schemas(tables.iter().copied()));
        // No comments here: a table that is already there belongs to someone else.
        let keys = Keys { is_staged: true, ..Keys::default() };
        text.notes(["Their types are finer than the model's, so that no value is cut or rounded as it is staged.".into()]);
        tables.iter().for_each(|table| text.plain(vec![self.create_table(table, &keys)]));
        text.finish()
    }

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
            let keys = Keys { identity: vec!["dv_key".into(), loaded], ..Keys::default() };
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

    pub fn create_schemas<'t>(&self, tables: impl Iterator<Item = &'t Table>) -> Vec<String> {
        let mut statements = Vec::new();
        for Object { database, schema, .. } in tables.map(|table| &table.object) {
            let statement = self.dialect.create_schema(database.as_deref(), schema);
            if !statements.contains(&statement) {
                statements.push(statement);
            }
        }
        statements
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

    fn column_list(&self, table: &Table, roles: &[Role]) -> String {
        roles.iter().map(|role| self.column(table, *role)).collect::<Vec<_>>().join(", ")
    }

    pub fn column_type(&self, column: &Column) -> String {
        let data_type = match column.column_type {
            ColumnType::Data(data_type) => data_type,
            ColumnType::Digest if self.has_hex_digests() => {
                return self.dialect.hex_type(2 * self.plan.settings.algorithm.bytes() as u32);
            }
            ColumnType::Digest => return self.digests.column_type(),
        };
        let is_compared = matches!(
            column.role,
            Role::Order(_)
                | Role::Own("dv_id" | "dv_key" | "dv_batch" | "dv_erased_key")
                | Role::System(
                    Slot::LookupKey | Slot::DrivingKey | Slot::StartDate | Slot::EndDate
                )
        );
        self.dialect.column_type(data_type, is_compared)
    }

    fn create_table(&self, table: &Table, keys: &Keys<'_>) -> String {
        let dialect = self.dialect;
        let definition = |column: &Column| {
            let required = if is_required(column) { " NOT NULL" } else { dialect.may_be_null() };
            let (name, described) =
                (dialect.quote(&column.name), dialect.described(&column.description));
            let column_type = match column.column_type {
                ColumnType::Data(data_type) if keys.is_staged => dialect.staged_type(data_type),
                _ => self.column_type(column),
            };
            format!("{name} {column_type}{required}{described}")
        };
        let mut lines: Vec<String> = table.columns.iter().map(definition).collect();
        if !keys.identity.is_empty() {
            let is_primary =
                keys.identity.iter().all(|role| table.column(*role).is_some_and(is_required));
            let kind = if is_primary { KeyKind::Primary } else { KeyKind::Identity };
            lines.extend(dialect.key(kind, &self.column_list(table, &keys.identity)));
        }
        lines.extend(
            keys.unique.and_then(|it| dialect.key(KeyKind::Unique, &self.column(table, it))),
        );
        // With hash keys all tables load at once, so a row may arrive before its parent.
        if self.has_sequence_keys() && self.dialect.uses_indexes() {
            lines.extend(keys.foreign.iter().map(|(role, parent)| {
                let (column, key) = (self.column(table, *role), self.column(parent, Role::Key));
                format!("FOREIGN KEY ({column}) REFERENCES {} ({key})", self.name(parent))
            }));
        }
        let found_by = keys.unique.or(keys.identity.first().copied());
        let found_by = found_by.filter(|role| *role != "dv_batch".into());
        let grows_by = keys.identity.iter().find(|role| **role == Slot::LoadDate.into());
        dialect.create_table(&Definition {
            table,
            body: bracketed(&lines.join(",\n")),
            found_by: found_by.map(|role| self.column(table, role)),
            grows_by: grows_by.map(|role| self.column(table, *role)),
        })
    }

    pub fn define(&self, table: &Table, keys: &Keys<'_>) -> Vec<String> {
        let index = |roles: &Vec<Role>| {
            let columns = self.column_list(table, roles);
            let name = index_name(table, &columns);
            self.dialect.create_index(&name, &self.name(table), &columns)
        };
        let indexes = keys.indexes.iter().filter(|_| self.dialect.uses_indexes()).map(index);
        [self.create_table(table, keys)]
            .into_iter()
            .chain(indexes)
            .chain(self.comments("TABLE", table))
            .collect()
    }

    pub fn create_view(&self, view: &Table, query: &Query) -> Vec<String> {
        let create = self.dialect.create_view(view, &query.text(self.dialect));
        [create].into_iter().chain(self.comments("VIEW", view)).collect()
    }

    fn comments(&self, kind: &str, table: &Table) -> Vec<String> {
        let columns = table.columns.iter().map(|it| (Some(it.name.as_str()), &it.description));
        let all = [(None, &table.description)].into_iter().chain(columns);
        all.filter(|(_, text)| !text.is_empty())
            .filter_map(|(column, text)| self.dialect.describe(kind, &table.object, column, text))
            .collect()
    }

    pub fn zero_date(&self) -> String {
        self.zero_of(DataType::Timestamp)
    }

    fn zero_of(&self, data_type: DataType) -> String {
        let dialect = self.dialect;
        match data_type {
            DataType::Date => dialect.moment(&ZERO_DATE[..10], data_type),
            DataType::Timestamp | DataType::TimestampTz => dialect.moment(ZERO_DATE, data_type),
            DataType::Time => dialect.cast(&dialect.literal(&ZERO_DATE[11..]), data_type),
            DataType::Uuid => {
                dialect.cast(&dialect.literal("00000000-0000-0000-0000-000000000000"), data_type)
            }
            DataType::Binary => dialect.zero_bytes(1),
            DataType::Boolean => dialect.boolean(false).into(),
            DataType::Text(_) => dialect.literal("0"),
            _ => dialect.cast("0", data_type),
        }
    }

    fn zero_row(&self, table: &Table, fill: impl Fn(Role) -> Option<String>) -> String {
        self.dialect.insert(&self.name(table), &self.zero_select(table, fill).into())
    }

    /// The zero key's row, unless the table has it.
    pub fn zero_select(&self, table: &Table, fill: impl Fn(Role) -> Option<String>) -> Select {
        let date = self.zero_date();
        let value = |column: &Column| match column.role {
            Role::Key | Role::End(_) => Some(self.zero_key()),
            Role::System(Slot::LookupKey) => Some(self.digests.zero_identity()),
            Role::System(Slot::LoadDate | Slot::AppliedDate) => Some(date.clone()),
            Role::System(Slot::RecordSource) => Some(SYSTEM.into()),
            role => fill(role),
        };
        let values = table
            .columns
            .iter()
            .filter_map(|column| Some((self.dialect.quote(&column.name), value(column)?)));
        let is_zero = format!("{} = {}", self.at("t", table, Role::Key), self.zero_key());
        self.constants().columns(values).filter(not_exists(&self.aliased(table, "t"), &[is_zero]))
    }
}
