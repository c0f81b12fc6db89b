use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shorthand::{bare_name_form, is_default, is_true, or_bare_name, yes};
use crate::{DataType, Name};

/// One part of a business key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "KeyPart", transform = or_bare_name)]
pub struct KeyPart {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub data_type: DataType,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
}

impl KeyPart {
    pub fn named(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            was: None,
            data_type: DataType::TEXT,
            description: Name::default(),
        }
    }
}

bare_name_form!(KeyPart);

/// A descriptive column of a satellite, a transactional link or a reference table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Attribute", transform = or_bare_name)]
pub struct Attribute {
    pub name: Name,
    /// The source column, where it is not called `name`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    /// Where it is not the source column's type.
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub data_type: Option<DataType>,
    /// When false, the attribute is stored, but a change of it alone makes no new version.
    #[serde(default = "yes", skip_serializing_if = "is_true")]
    pub in_hashdiff: bool,
    /// The reference table whose codes it holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refers_to: Option<Name>,
    /// It holds personal data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub personal: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
}

impl Attribute {
    pub fn named(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            column: None,
            was: None,
            data_type: None,
            in_hashdiff: true,
            refers_to: None,
            personal: false,
            description: Name::default(),
        }
    }

    pub fn source_column(&self) -> &Name {
        self.column.as_ref().unwrap_or(&self.name)
    }

    pub fn set_source_column(&mut self, column: Name) {
        self.column = (column != self.name).then_some(column);
    }
}

bare_name_form!(Attribute);
