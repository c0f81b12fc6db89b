//! The file's short forms: a bare name for a mapping, one value for a list, defaults left out.

use std::{fmt, marker::PhantomData};

use schemars::{Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Name;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn yes() -> bool {
    true
}

pub fn is_true(value: &bool) -> bool {
    *value
}

/// A value that may be written as one bare word.
pub trait Shorthand: Sized {
    const EXPECTED: &'static str;
    fn short<E: Error>(word: Name) -> Result<Self, E>;
    fn long<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

pub fn read<'de, T: Shorthand, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_any(EitherForm(PhantomData))
}

struct EitherForm<T>(PhantomData<T>);

impl<'de, T: Shorthand> Visitor<'de> for EitherForm<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (put it in quotes if it is meant as text)", T::EXPECTED)
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<T, E> {
        T::short(word.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::long(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::long(SeqAccessDeserializer::new(list))
    }
}

/// Lets a struct with `#[serde(remote = "Self")]` and a `named` constructor be a bare name.
macro_rules! bare_name_form {
    ($type:ident) => {
        impl $crate::shorthand::Shorthand for $type {
            const EXPECTED: &'static str = "a name, or a mapping with a `name`";

            fn short<E: serde::de::Error>(name: $crate::Name) -> Result<Self, E> {
                Ok(Self::named(name))
            }

            fn long<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Self::deserialize(from)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::shorthand::read(from)
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                if *self == Self::named(self.name.clone()) {
                    to.serialize_str(&self.name)
                } else {
                    Self::serialize(self, to)
                }
            }
        }
    };
}
pub(crate) use bare_name_form;

pub fn or_bare_name(schema: &mut Schema) {
    *schema = json_schema!({ "anyOf": [{ "type": "string" }, schema] });
}

/// For `#[serde(with)]` on a `Vec<Name>` whose single item is written without brackets.
pub mod one_or_many {
    use super::*;

    impl Shorthand for Vec<Name> {
        const EXPECTED: &'static str = "a value or a list of values";

        fn short<E: Error>(word: Name) -> Result<Self, E> {
            Ok(vec![word])
        }

        fn long<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Self::deserialize(from)
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Name>, D::Error> {
        read(from)
    }

    pub fn serialize<S: Serializer>(words: &[Name], to: S) -> Result<S::Ok, S::Error> {
        match words {
            [word] => word.serialize(to),
            _ => words.serialize(to),
        }
    }

    pub fn schema(_: &mut SchemaGenerator) -> Schema {
        let word = json_schema!({ "type": ["string", "integer", "boolean"] });
        json_schema!({ "anyOf": [word, { "type": "array", "items": word }] })
    }
}
