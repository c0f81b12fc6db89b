//! How values become the text that is hashed. Every recipe comes down to [`Rules`].

mod platforms;
mod rules;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use rules::*;

use crate::shorthand::{self, Shorthand};
use crate::{Name, Target};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Recipe {
    /// One digest for one value on every platform; different values never share an input.
    #[default]
    Portable,
    AutomateDv,
    Datavault4dbt,
    Custom(Rules),
}

impl Recipe {
    pub const NAMED: [(&str, Self); 3] = [
        ("portable", Self::Portable),
        ("automate_dv", Self::AutomateDv),
        ("datavault4dbt", Self::Datavault4dbt),
    ];

    pub fn title(&self) -> &'static str {
        match self {
            Self::Portable => "Portable",
            Self::AutomateDv => "AutomateDV",
            Self::Datavault4dbt => "datavault4dbt",
            Self::Custom(_) => "Custom",
        }
    }

    /// The named recipe that has these rules, or else a custom one.
    pub fn with_rules(rules: Rules, target: Target) -> Self {
        let mut named = Self::NAMED.into_iter().map(|(_, recipe)| recipe);
        named.find(|recipe| recipe.rules(target) == rules).unwrap_or(Self::Custom(rules))
    }
}

impl Shorthand for Recipe {
    const EXPECTED: &'static str = "a recipe's name, or a mapping of rules";

    fn short<E: Error>(word: Name) -> Result<Self, E> {
        let found = Self::NAMED.into_iter().find(|(name, _)| *name == word);
        found.map(|(_, recipe)| recipe).ok_or_else(|| {
            let names = Self::NAMED.map(|(name, _)| name).join(", ");
            E::custom(format!("`{word}` is not a recipe; use {names}, or a mapping of rules"))
        })
    }

    fn long<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Rules::deserialize(from).map(Self::Custom)
    }
}

impl<'de> Deserialize<'de> for Recipe {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        shorthand::read(from)
    }
}

impl Serialize for Recipe {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Custom(rules) => rules.serialize(to),
            _ => Self::NAMED.iter().find(|named| named.1 == *self).map(|it| it.0).serialize(to),
        }
    }
}

impl JsonSchema for Recipe {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Recipe".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let names = Self::NAMED.map(|(name, _)| name);
        json_schema!({ "anyOf": [{ "enum": names }, generator.subschema_for::<Rules>()] })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    #[default]
    Sha256,
    Sha1,
    Md5,
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::Sha256, Self::Sha1, Self::Md5];

    pub fn title(self) -> &'static str {
        match self {
            Self::Sha256 => "SHA-256",
            Self::Sha1 => "SHA-1",
            Self::Md5 => "MD5",
        }
    }

    /// The size of a digest.
    pub fn bytes(self) -> usize {
        match self {
            Self::Sha256 => 32,
            Self::Sha1 => 20,
            Self::Md5 => 16,
        }
    }
}

/// How the vault stores a digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DigestForm {
    #[default]
    Bytes,
    /// Upper-case hexadecimal text.
    Hex,
}
