use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shorthand::{is_default, one_or_many};
use crate::{DataType, Id, Name, Waivers};

/// A system that delivers tables. Its name holds no dot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    /// Its name before a rename.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    /// The database of its staged tables, where that is not the vault's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub database: Option<Name>,
    /// The schema of its staged tables. Defaults to its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema: Option<Name>,
    /// The zone of its `timestamp` columns, such as `Europe/Oslo`. Defaults to UTC.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_zone: Option<Name>,
    /// What hubs with a tenant id store for its rows. Defaults to `default`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tenant: Option<Name>,
    /// For each of its tables that states none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub record_source_column: Option<Name>,
    /// For each of its tables that states none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub batch_column: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tables: Vec<Arc<Table>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Table {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    /// Its name before a rename.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    /// The staged table's name. Defaults to this table's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub staged_as: Option<Name>,
    /// For the business vault: a SELECT on the vault that takes the place of a staged table.
    #[serde(default, skip_serializing_if = "is_default")]
    pub query: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub feed: Feed,
    /// The source's own order of changes. Only for a delta feed.
    #[serde(default, skip_serializing_if = "is_default", with = "one_or_many")]
    #[schemars(with = "Vec<Name>", transform = crate::shorthand::or_bare_name)]
    pub ordered_by: Vec<Name>,
    /// Marks a row as a delete. Only for a delta feed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deleted_when: Option<Condition>,
    /// The column that carries the record source, in place of `SOURCE.TABLE`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub record_source_column: Option<Name>,
    /// Where staging keeps earlier batches: the column that tells them apart, and orders them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub batch_column: Option<Name>,
    /// The column that says when a row was extracted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extract_column: Option<Name>,
    /// Only the rows that meet all of these are loaded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filter: Vec<Condition>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<Column>,
    /// Columns worked out from the staged ones, and from computed ones before them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub computed: Vec<Computed>,
    /// Describes the source and guides suggestions; the staged table gets no constraint.
    #[serde(default, skip_serializing_if = "is_default")]
    pub primary_key: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique_keys: Vec<Vec<Name>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub foreign_keys: Vec<ForeignKey>,
    /// In a flat table: the things that many of its rows repeat, such as a customer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeats: Vec<Repeat>,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

impl Table {
    /// The names of its staged columns, then of its computed ones.
    pub fn column_names(&self) -> impl Iterator<Item = &Name> {
        let staged = self.columns.iter().map(|column| &column.name);
        staged.chain(self.computed.iter().map(|column| &column.name))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Feed {
    /// Some keys each time.
    #[default]
    Delta,
    /// Every key each time, so a key that is absent was deleted.
    Full,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub name: Name,
    #[serde(rename = "type", default)]
    pub data_type: DataType,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    /// The source numbers it by itself, so its values mean nothing in another system.
    #[serde(default, skip_serializing_if = "is_default")]
    pub identity: bool,
    /// The source never leaves it NULL. It guides suggestions; the staged table gets no constraint.
    #[serde(default, skip_serializing_if = "is_default")]
    pub not_null: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
}

impl Column {
    pub fn new(name: impl Into<Name>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Computed {
    pub name: Name,
    /// A formula, such as `to_date(trim(day), 'DD.MM.YYYY')`.
    #[serde(rename = "as")]
    pub formula: Name,
    /// Where it is not the formula's own: a length for text, or the size of a number.
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub data_type: Option<DataType>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
}

/// A test of one column. Every test that is stated must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    pub column: Name,
    /// The value is this one, or one of these.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(
        serialize_with = "one_or_many::serialize",
        deserialize_with = "one_or_many::deserialize"
    )]
    #[schemars(schema_with = "one_or_many::schema")]
    pub equals: Vec<Name>,
    /// The value is none of these. NULL passes.
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(
        serialize_with = "one_or_many::serialize",
        deserialize_with = "one_or_many::deserialize"
    )]
    #[schemars(schema_with = "one_or_many::schema")]
    pub not_equals: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_null: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForeignKey {
    pub columns: Vec<Name>,
    /// `SOURCE.TABLE`.
    pub references: Name,
    /// Its columns there. Defaults to that table's primary key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Vec<Name>,
}

/// Rows that agree on `key` also agree on `columns`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    pub key: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub columns: Vec<Name>,
}

/// Where things are in one installation, such as `test` or `prod`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    pub name: Name,
    /// The vault's schema there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema: Option<Name>,
    /// The business vault's schema there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub business_schema: Option<Name>,
    /// The schema of dimensions and facts there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mart_schema: Option<Name>,
    /// By source name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: IndexMap<Name, Location>,
}

/// Overrides where a source's staged tables are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Location {
    #[serde(default, skip_serializing_if = "is_default")]
    pub database: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema: Option<Name>,
    /// By table name, the staged table's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub staged_as: IndexMap<Name, Name>,
}
