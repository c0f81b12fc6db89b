use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Name;
use crate::shorthand::{self, Shorthand, is_default, or_bare_name};

/// Where one part of a key comes from, in a source table.
#[derive(Clone, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(with = "Written")]
pub enum KeySource {
    Column(Name),
    /// A constant, such as a collision code.
    Value(Name),
    /// Several columns, trimmed and joined into this one part.
    Concat {
        columns: Vec<Name>,
        separator: Name,
    },
    /// Several columns, each of which gives a key of its own.
    Pivot(Vec<Name>),
    Lookup(Lookup),
}

/// Finds a business key through the source's own id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lookup {
    /// `SOURCE.TABLE`, which holds both.
    pub table: Name,
    /// This table's column, and that table's.
    pub on: IndexMap<Name, Name>,
    pub take: Name,
}

impl KeySource {
    pub const DEFAULT_SEPARATOR: Name = Name::new_static("-");

    /// The columns that it reads in its own table.
    pub fn columns(&self) -> Vec<&Name> {
        match self {
            Self::Column(column) => vec![column],
            Self::Value(_) => Vec::new(),
            Self::Concat { columns, .. } | Self::Pivot(columns) => columns.iter().collect(),
            Self::Lookup(lookup) => lookup.on.keys().collect(),
        }
    }
}

/// A column's name, or one of `value`, `concat`, `pivot` and `lookup`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "KeySource", transform = or_bare_name)]
struct Written {
    /// A constant, such as a collision code.
    #[serde(default, skip_serializing_if = "is_default")]
    value: Option<Name>,
    /// Columns that are joined into this one part.
    #[serde(default, skip_serializing_if = "is_default")]
    concat: Option<Vec<Name>>,
    /// What `concat` puts between them: `-` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    separator: Option<Name>,
    /// Columns that each give a key of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pivot: Option<Vec<Name>>,
    /// The `SOURCE.TABLE` in which the business key is looked up.
    #[serde(default, skip_serializing_if = "is_default")]
    lookup: Option<Name>,
    /// This table's columns, and the ones they equal in the `lookup` table.
    #[serde(rename = "match", default, skip_serializing_if = "is_default")]
    on: Option<IndexMap<Name, Name>>,
    /// The column of the `lookup` table that holds the business key.
    #[serde(default, skip_serializing_if = "is_default")]
    take: Option<Name>,
}

impl Shorthand for KeySource {
    const EXPECTED: &'static str =
        "a column's name, or a mapping with `value`, `concat`, `pivot` or `lookup`";

    fn short<E: Error>(column: Name) -> Result<Self, E> {
        Ok(Self::Column(column))
    }

    fn long<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Written { value, concat, separator, pivot, lookup, on, take } =
            Written::deserialize(from)?;
        match (value, (concat, separator), pivot, (lookup, on, take)) {
            (Some(value), (None, None), None, (None, None, None)) => Ok(Self::Value(value)),
            (None, (Some(columns), separator), None, (None, None, None)) => Ok(Self::Concat {
                columns,
                separator: separator.unwrap_or(Self::DEFAULT_SEPARATOR),
            }),
            (None, (None, None), Some(columns), (None, None, None)) => Ok(Self::Pivot(columns)),
            (None, (None, None), None, (Some(table), Some(on), Some(take))) => {
                Ok(Self::Lookup(Lookup { table, on, take }))
            }
            _ => Err(D::Error::custom(
                "a key part takes just one of `value`, `concat` (with `separator`), `pivot`, \
                 and `lookup` (with `match` and `take`)",
            )),
        }
    }
}

impl<'de> Deserialize<'de> for KeySource {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        shorthand::read(from)
    }
}

impl Serialize for KeySource {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let blank = Written::default();
        match self.clone() {
            Self::Column(column) => return column.serialize(to),
            Self::Value(value) => Written { value: Some(value), ..blank },
            Self::Concat { columns, separator } => Written {
                concat: Some(columns),
                separator: (separator != Self::DEFAULT_SEPARATOR).then_some(separator),
                ..blank
            },
            Self::Pivot(columns) => Written { pivot: Some(columns), ..blank },
            Self::Lookup(Lookup { table, on, take }) => {
                Written { lookup: Some(table), on: Some(on), take: Some(take), ..blank }
            }
        }
        .serialize(to)
    }
}
