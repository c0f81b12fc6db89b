//! The names and columns of every table and view.

use std::sync::Arc;

use smol_str::format_smolstr;
use vaultwright_model::{
    self as model, Attribute, DataType, Delivers, ExtraColumn, HistoryMode, KeyMode, KeyPart, Kind,
    LinkKind, Name, SatelliteKind, Settings, Slot,
};

use super::Keyed;
use crate::{Column, ColumnIx, ColumnType, Object, Role, Stage, Stored, Table};

const TEXT: ColumnType = ColumnType::Data(DataType::TEXT);
const INTEGER: ColumnType = ColumnType::Data(DataType::Integer);
const BOOLEAN: ColumnType = ColumnType::Data(DataType::Boolean);
const TIMESTAMP: ColumnType = ColumnType::Data(DataType::Timestamp);

pub struct Tables<'m> {
    settings: &'m Settings,
    /// By slot, the names whose pattern has no `{name}`.
    fixed_names: Vec<Option<Name>>,
}

/// All that a satellite's tables depend on, besides the settings.
#[derive(PartialEq)]
pub struct SatelliteShape {
    pub written: Arc<model::Satellite>,
    /// The reference table whose values it holds, if it is no entity of its own.
    pub values_of: Option<Name>,
    pub key: Column,
    pub has_versions: bool,
    pub has_driving_key: bool,
    pub delivers: Option<Delivers>,
    /// Of the child key, then of the attributes.
    pub types: Vec<DataType>,
    pub order: Vec<(Name, DataType)>,
    pub can_end: bool,
    pub is_full: bool,
}

/// The same for a table of rows that were set aside.
#[derive(PartialEq)]
pub struct RejectsShape {
    pub source: Name,
    pub table: Arc<model::Table>,
    /// For each column.
    pub is_used: Vec<bool>,
}

fn column(name: Name, column_type: ColumnType, role: Role) -> Column {
    Column { name, column_type, role, description: Name::default() }
}

impl<'m> Tables<'m> {
    pub fn new(settings: &'m Settings) -> Self {
        let naming = &settings.naming;
        let fixed = |slot: &Slot| {
            (!naming.pattern(*slot).contains("{name}")).then(|| naming.name(*slot, ""))
        };
        Self { settings, fixed_names: Slot::ALL.iter().map(fixed).collect() }
    }

    pub fn source_column(
        index: ColumnIx,
        name: &Name,
        data_type: DataType,
        description: &Name,
    ) -> Column {
        let column = column(name.clone(), ColumnType::Data(data_type), Role::Source(index));
        Column { description: description.clone(), ..column }
    }

    fn name(&self, slot: Slot, owner: &str) -> Name {
        self.fixed_names[slot as usize]
            .clone()
            .unwrap_or_else(|| self.settings.naming.name(slot, owner))
    }

    fn table(&self, name: Name, derived: bool, description: &Name, columns: Vec<Column>) -> Table {
        let object =
            Object { database: None, schema: self.settings.naming.schema_name(derived), name };
        Table { object, description: description.clone(), columns: columns.into() }
    }

    fn system(&self, slot: Slot, owner: &str, column_type: ColumnType) -> Column {
        column(self.name(slot, owner), column_type, Role::System(slot))
    }

    fn own(&self, name: &'static str, column_type: ColumnType) -> Column {
        column(self.settings.naming.cased(Name::new_static(name)), column_type, Role::Own(name))
    }

    fn described(
        &self,
        name: &Name,
        data_type: DataType,
        role: Role,
        description: &Name,
    ) -> Column {
        let name = self.settings.naming.cased(name.clone());
        Column {
            name,
            column_type: ColumnType::Data(data_type),
            role,
            description: description.clone(),
        }
    }

    fn key(&self, name: &str, role: Role) -> Column {
        match self.settings.keys {
            KeyMode::Hash => column(self.name(Slot::HashKey, name), ColumnType::Digest, role),
            KeyMode::Sequence => column(self.name(Slot::SequenceKey, name), INTEGER, role),
        }
    }

    /// The type of a key as a load works it out from a row.
    fn identity(&self) -> ColumnType {
        if self.settings.keys == KeyMode::Hash { ColumnType::Digest } else { TEXT }
    }

    fn add_key_parts(&self, columns: &mut Vec<Column>, parts: &[KeyPart], role: fn(usize) -> Role) {
        let parts = parts.iter().enumerate();
        columns.extend(parts.map(|(index, it)| {
            self.described(&it.name, it.data_type, role(index), &it.description)
        }));
    }

    fn add_stored(
        &self,
        columns: &mut Vec<Column>,
        written: &[Attribute],
        types: impl Iterator<Item = DataType>,
        role: fn(usize) -> Role,
    ) {
        columns.extend(written.iter().zip(types).enumerate().map(
            |(index, (written, data_type))| {
                self.described(&written.name, data_type, role(index), &written.description)
            },
        ));
    }

    fn add_audit(&self, columns: &mut Vec<Column>, owner: &str) {
        columns.push(self.system(Slot::LoadDate, owner, TIMESTAMP));
        columns.push(self.system(Slot::RecordSource, owner, TEXT));
        columns.extend(self.settings.extra_columns.iter().map(|extra| match extra {
            ExtraColumn::AppliedDate => self.system(Slot::AppliedDate, owner, TIMESTAMP),
            ExtraColumn::ExtractDate => self.system(Slot::ExtractDate, owner, TIMESTAMP),
            ExtraColumn::LoadId => self.system(Slot::LoadId, owner, TEXT),
        }));
    }

    fn add_parent_tail(
        &self,
        columns: &mut Vec<Column>,
        owner: &str,
        written: &[Attribute],
        stored: &[Stored],
    ) {
        if self.settings.keys == KeyMode::Sequence {
            columns.push(self.system(Slot::LookupKey, owner, TEXT));
        }
        self.add_audit(columns, owner);
        self.add_stored(columns, written, stored.iter().map(|it| it.data_type), Role::Attribute);
    }

    pub fn hub(&self, hub: &Keyed<'_>, values: &[Stored]) -> Table {
        let mut columns = vec![self.key(hub.name, Role::Key)];
        columns.extend(hub.tenant.then(|| self.system(Slot::Tenant, hub.name, TEXT)));
        self.add_key_parts(&mut columns, hub.key, Role::KeyPart);
        self.add_parent_tail(&mut columns, hub.name, hub.attributes, values);
        let slot = if hub.kind == Kind::Hub { Slot::Hub } else { Slot::Reference };
        self.table(self.name(slot, hub.name), hub.derived, hub.description, columns)
    }

    pub fn link(&self, link: &model::Link, payload: &[Stored]) -> Table {
        let mut columns = vec![self.key(&link.name, Role::Key)];
        columns.extend(link.ends.iter().enumerate().map(|(index, end)| Column {
            description: end.description.clone(),
            ..self.key(&end.role_name(), Role::End(index))
        }));
        self.add_key_parts(&mut columns, &link.child_key, Role::ChildKey);
        self.add_parent_tail(&mut columns, &link.name, &link.attributes, payload);
        let slot = match link.kind {
            LinkKind::Standard => Slot::Link,
            LinkKind::Hierarchical => Slot::HierarchicalLink,
            LinkKind::SameAs => Slot::SameAsLink,
            LinkKind::Transactional => Slot::TransactionalLink,
        };
        self.table(self.name(slot, &link.name), link.derived, &link.description, columns)
    }

    /// Its table and its history and current views, and the table of what it has seen.
    pub fn satellite(&self, shape: &SatelliteShape) -> ([Table; 3], Option<Table>) {
        let SatelliteShape { written, key, types, .. } = shape;
        let system = |slot, column_type| self.system(slot, &written.name, column_type);
        let moment = shape.order.first().map_or(TIMESTAMP, |it| ColumnType::Data(it.1));
        let mut contents = Vec::with_capacity(types.len());
        let mut types = types.iter().copied();
        self.add_stored(&mut contents, &written.child_key, &mut types, Role::ChildKey);
        self.add_stored(&mut contents, &written.attributes, types, Role::Attribute);

        let mut columns = Vec::with_capacity(contents.len() + 8);
        columns.push(key.clone());
        self.add_audit(&mut columns, &written.name);
        let has_hashdiff = written.hashdiff && written.kind.has_attributes();
        columns.extend(has_hashdiff.then(|| system(Slot::Hashdiff, ColumnType::Digest)));
        columns.extend(shape.delivers.map(|_| system(Slot::Member, ColumnType::Digest)));
        let has_sets = shape.delivers == Some(Delivers::Sets);
        columns.extend(has_sets.then(|| system(Slot::SetDigest, ColumnType::Digest)));
        columns.extend(shape.has_driving_key.then(|| system(Slot::DrivingKey, self.identity())));
        columns.extend(shape.order.iter().enumerate().map(|(index, (name, data_type))| {
            column(self.name(Slot::Order, name), ColumnType::Data(*data_type), Role::Order(index))
        }));
        columns.extend(shape.can_end.then(|| system(Slot::IsActive, BOOLEAN)));
        if shape.has_versions
            && self.settings.history == HistoryMode::EndDated
            && shape.values_of.is_none()
        {
            columns.extend([
                system(Slot::StartDate, moment),
                system(Slot::EndDate, moment),
                system(Slot::CurrentFlag, BOOLEAN),
            ]);
        }
        columns.extend_from_slice(&contents);

        let mut shown = Vec::with_capacity(contents.len() + 6);
        shown.push(key.clone());
        shown.append(&mut contents);
        shown.extend([
            system(Slot::Version, INTEGER),
            system(Slot::IsActive, BOOLEAN),
            system(Slot::ValidFrom, moment),
            system(Slot::ValidTo, moment),
        ]);
        shown.extend(
            (written.kind == SatelliteKind::RecordTracking)
                .then(|| system(Slot::LastSeen, TIMESTAMP)),
        );

        let name = match &shape.values_of {
            Some(table) => self.name(Slot::Memory, table),
            None => self.name(Slot::Satellite, &written.name),
        };
        let history = self.table(
            self.name(Slot::HistoryView, &name),
            written.derived,
            &written.description,
            shown,
        );
        let mut current = history.clone();
        current.object.name = self.name(Slot::CurrentView, &name);
        let table = self.table(name, written.derived, &written.description, columns);
        let seen = (!shape.order.is_empty()).then(|| self.seen(&table, shape.is_full));
        ([table, history, current], seen)
    }

    /// A point's state is a digest or, with a driving key, the link's key; NULL is a delete.
    fn seen(&self, satellite: &Table, is_full: bool) -> Table {
        let has = |slot| satellite.column(slot).is_some();
        let (driven, sets) = (has(Slot::DrivingKey), has(Slot::SetDigest));
        let is_kept = |column: &&Column| match column.role {
            Role::Key => !driven,
            Role::System(Slot::Member) => !sets,
            role => {
                matches!(role, Role::Order(_) | Role::System(Slot::DrivingKey | Slot::LoadDate))
            }
        };
        let mut columns: Vec<Column> = satellite.columns.iter().filter(is_kept).cloned().collect();
        let state = if driven { satellite.columns[0].column_type } else { ColumnType::Digest };
        columns.extend((!is_full).then(|| self.own("dv_state", state)));
        let name = self.name(Slot::Memory, &format!("seen_{}", satellite.object.name));
        let object = Object { name, ..satellite.object.clone() };
        Table { object, description: Name::default(), columns: columns.into() }
    }

    /// `None` if a repeat has nothing of its own: no attribute outside the hashdiff, and no origin.
    pub fn repeats(
        &self,
        satellite: &Table,
        attributes: &[Stored],
        stage: &Stage,
    ) -> Option<Table> {
        let is_own = |column: &Column| match column.role {
            Role::Attribute(index) => !attributes[index].in_hashdiff,
            Role::System(Slot::RecordSource) => stage.record_source.is_some(),
            Role::System(Slot::AppliedDate | Slot::ExtractDate) => stage.extracted.is_some(),
            _ => false,
        };
        satellite.columns.iter().find(|it| is_own(it))?;
        let is_kept = |column: &&Column| {
            use Role::{ChildKey, Key, Order, System};
            is_own(column)
                || matches!(column.role, Key | ChildKey(_) | Order(_) | System(Slot::LoadDate))
        };
        let name = self.name(Slot::Memory, &format!("repeats_{}", satellite.object.name));
        Some(Table {
            object: Object { name, ..satellite.object.clone() },
            description: Name::default(),
            columns: satellite.columns.iter().filter(is_kept).cloned().collect(),
        })
    }

    pub fn rejects(&self, RejectsShape { source, table, is_used }: &RejectsShape) -> Table {
        let system = |slot, column_type| self.system(slot, "reject", column_type);
        let kept = table.columns.iter().enumerate().filter(|(index, _)| is_used[*index]);
        let mut columns: Vec<Column> = kept
            .map(|(index, it)| Self::source_column(index, &it.name, it.data_type, &Name::default()))
            .collect();
        let own = [
            system(Slot::RejectTarget, TEXT),
            system(Slot::RejectReason, TEXT),
            system(Slot::LoadDate, TIMESTAMP),
            system(Slot::RejectDigest, ColumnType::Digest),
            system(Slot::RejectRetried, BOOLEAN),
            self.own("dv_retry_no", INTEGER),
        ];
        // Staged tables often have a load date of their own, which must not clash with ours.
        let is_own = |name: &str| own.iter().any(|column| column.name.eq_ignore_ascii_case(name));
        for column in columns.iter_mut().filter(|column| is_own(&column.name)) {
            column.name = format_smolstr!("source_{}", column.name);
        }
        columns.extend(own);
        let name = self.name(Slot::Rejects, &fitted(format!("{source}_{}", table.name)));
        self.table(name, false, &Name::default(), columns)
    }

    fn memory(&self, name: &str, mut columns: Vec<Column>) -> Table {
        columns.push(self.system(Slot::LoadDate, "memory", TIMESTAMP));
        self.table(self.name(Slot::Memory, name), false, &Name::default(), columns)
    }

    pub fn batches(&self, stage: &Stage, column: ColumnIx) -> Table {
        let batch = self.own("dv_batch", ColumnType::Data(stage.columns[column].data_type));
        let contents = ["dv_rows", "dv_checksum", "dv_covers"].map(|name| self.own(name, INTEGER));
        let columns = [batch].into_iter().chain(contents).collect();
        self.memory(&format!("batches_{}_{}", stage.source, stage.name), columns)
    }

    pub fn lookup(&self, stage: &Stage, id: &[ColumnIx], take: ColumnIx) -> Table {
        let take = &stage.columns[take];
        let id: Vec<&str> = id.iter().map(|column| stage.columns[*column].name.as_str()).collect();
        let name = format!("{}_{}_{}_by_{}", stage.source, stage.name, take.name, id.join("_"));
        self.memory(
            &name,
            vec![self.own("dv_id", TEXT), self.own("dv_value", ColumnType::Data(take.data_type))],
        )
    }

    pub fn early_keys(&self, hub: &Table) -> Table {
        let columns = vec![self.own("dv_key", self.identity()), self.own("dv_delivered", BOOLEAN)];
        let mut table = self.memory(&format!("early_{}", hub.object.name), columns);
        table.object.schema = hub.object.schema.clone();
        table
    }

    /// A user adds a business key. Erasing it fills in the key's identity and the time.
    pub fn erased(&self, hub: &Table) -> Table {
        let is_part =
            |it: &&Column| matches!(it.role, Role::KeyPart(_) | Role::System(Slot::Tenant));
        let mut columns: Vec<Column> = hub.columns.iter().filter(is_part).cloned().collect();
        columns.extend([
            self.own("dv_erased_key", self.identity()),
            self.own("dv_erased_dts", TIMESTAMP),
        ]);
        let name = self.name(Slot::Memory, &format!("erased_{}", hub.object.name));
        let description = Name::new_static("The keys whose personal attributes are not kept");
        Table {
            object: Object { name, ..hub.object.clone() },
            description,
            columns: columns.into(),
        }
    }

    pub fn calendar(&self) -> Table {
        let day = self.system(Slot::SnapshotDate, "calendar", ColumnType::Data(DataType::Date));
        let columns = vec![self.own("dv_level", TEXT), day, self.own("dv_age", INTEGER)];
        self.table(self.name(Slot::Memory, "calendar"), false, &Name::default(), columns)
    }

    pub fn lock(&self) -> Table {
        self.table(
            self.name(Slot::Memory, "lock"),
            false,
            &Name::default(),
            vec![
                self.own("dv_turns", INTEGER),
                self.own("dv_model", TEXT),
                self.own("dv_settled", INTEGER),
            ],
        )
    }

    pub fn log(&self) -> Table {
        let columns = vec![
            self.own("load_no", INTEGER),
            self.system(Slot::LoadDate, "log", TIMESTAMP),
            self.system(Slot::LoadId, "log", TEXT),
            self.own("target", TEXT),
            self.own("rows_added", INTEGER),
            self.own("rows_set_aside", INTEGER),
            self.own("backed_out_dts", TIMESTAMP),
        ];
        let description = Name::new_static("What each load added to each table, and set aside");
        self.table(self.name(Slot::LoadLog, "log"), false, &description, columns)
    }
}

/// Users cannot rename a source's tables, so a name that PostgreSQL would cut ends in a checksum.
fn fitted(name: String) -> String {
    const LONGEST: usize = 63 - "reject_".len();
    if name.len() <= LONGEST {
        return name;
    }
    let sum = name.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let kept = name.char_indices().take_while(|(at, letter)| at + letter.len_utf8() <= LONGEST - 9);
    format!("{}_{sum:08x}", kept.map(|(_, letter)| letter).collect::<String>())
}
