use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shorthand::is_default;
use crate::{Attribute, Id, KeyPart, KeySource, Name, Waivers};

/// The list of a business concept's keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hub {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    /// Its name before a rename.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    /// Part of the business vault: fed by a table that has a `query`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub derived: bool,
    /// The business key's parts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<KeyPart>,
    /// Keeps keys such as `a0B` and `A0b` apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub case_sensitive: bool,
    /// Puts the `tenant` of each row's source before the key, so that tenants share no key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tenant: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Vec<HubFeed>,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}

/// A source table that delivers the keys of a hub or reference table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HubFeed {
    /// `SOURCE.TABLE`.
    pub table: Name,
    /// Where each key part comes from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<KeySource>,
}

/// A list of codes. With `attributes` it is a plain table of their present values; with
/// satellites it is a reference hub, and has history.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    #[serde(skip)]
    pub id: Id,
    pub name: Name,
    /// Its name before a rename.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Name,
    /// Part of the business vault: fed by a table that has a `query`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub derived: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<KeyPart>,
    /// Keeps codes such as `mW` and `MW` apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub case_sensitive: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Vec<HubFeed>,
    /// They come from the first table in `from`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub attributes: Vec<Attribute>,
    /// Warnings and hints that do not apply here: the rule's code, and why not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waive: Waivers,
}
