use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::Name;

/// Declares each rule once, with its value in the portable recipe.
macro_rules! rules {
    ($($(#[doc = $doc:literal])* $field:ident: $type:ty = $portable:expr,)*) => {
        /// A recipe spelled out. What is not stated is as in the portable recipe.
        #[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Rules {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        impl Rules {
            pub const PORTABLE: Self = Self { $($field: $portable,)* };
        }

        impl Serialize for Rules {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let (mut map, portable) = (to.serialize_map(None)?, Self::PORTABLE);
                $(if self.$field != portable.$field {
                    map.serialize_entry(stringify!($field), &self.$field)?;
                })*
                map.end()
            }
        }
    };
}

rules! {
    /// Stands between values.
    delimiter: Name = Name::new_static("||"),
    /// Stands for NULL.
    null_marker: Name = Name::new_static("^^"),
    escaping: Escaping = Escaping::Tilde,
    key_blanks: Blanks = Blanks::Trim,
    /// For hubs that are not case-sensitive.
    key_case: Case = Case::UpperAscii,
    key_empty_is_null: bool = true,
    hashdiff_blanks: Blanks = Blanks::Keep,
    hashdiff_case: Case = Case::Keep,
    hashdiff_empty_is_null: bool = false,
    /// Of a hashdiff's columns. A key's parts keep the model's order.
    column_order: ColumnOrder = ColumnOrder::Model,
    /// From a hashdiff, so that a new, empty last column changes no digest.
    drop_trailing_nulls: bool = true,
    /// The delimiter also follows the last value.
    closing_delimiter: bool = false,
    encoding: Encoding = Encoding::Utf8,
    link_keys: LinkKeys = LinkKeys::BusinessKeys,
    decimals: Decimals = Decimals::Plain,
    booleans: Booleans = Booleans::Digits,
    dates: Dates = Dates::Iso,
    times: Times = Times::Microseconds,
    /// A `T`, not a space, stands between a timestamp's date and time.
    t_in_timestamps: bool = false,
    /// Stands before the hex digits of a binary value.
    binary_prefix: Name = Name::new_static(""),
    /// A key of several parts that all read as the NULL marker is the zero key.
    markers_make_zero_key: bool = false,
    /// A hashdiff of NULLs alone is all zeros.
    nulls_make_zero_hashdiff: bool = false,
}

impl Default for Rules {
    fn default() -> Self {
        Self::PORTABLE
    }
}

macro_rules! choices {
    ($($(#[doc = $doc:literal])* $name:ident $variants:tt)*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name $variants
    )*};
}

choices! {
    /// Keeps a value from being taken for a delimiter or the NULL marker.
    Escaping {
        /// `~`, `|` and `^` become `~0`, `~1` and `~2`; empty text is `~`.
        Tilde,
        None,
        /// A backslash goes before each backslash and delimiter.
        Backslash,
        /// Quotes and replacement words, as that package writes them on the platform.
        Datavault4dbt,
    }
    /// What becomes of spaces (U+0020) around text.
    Blanks {
        Keep,
        Trim,
        TrimEnd,
        /// Also trims tabs, line breaks and all other white space, as BigQuery does.
        TrimWhiteSpace,
        /// Fills a `text(n)` to its length, as a CHAR column does.
        Pad,
    }
    Case {
        Keep,
        /// Only `a` to `z`, which every platform does alike.
        UpperAscii,
        /// By the platform's own function.
        Upper,
        /// By the platform's own function.
        Lower,
    }
    ColumnOrder {
        Model,
        /// By name, ignoring case.
        Name,
    }
    Encoding {
        Utf8,
        /// Little-endian, as SQL Server's NVARCHAR.
        Utf16,
        /// The database's, as SQL Server's VARCHAR. A preview assumes Windows-1252.
        CodePage,
    }
    /// What a link's key joins.
    LinkKeys {
        BusinessKeys,
        /// The ends' digests, in upper-case hex.
        Digests,
        LowerCaseDigests,
    }
    Decimals {
        /// `10.5`
        Plain,
        /// With the type's scale: `10.50`. A float is as the platform prints it.
        Scaled,
    }
    Booleans {
        /// `1` and `0`
        Digits,
        /// `true` and `false`
        Words,
        /// `Y` and `N`
        Letters,
    }
    /// Also the date within a timestamp.
    Dates {
        /// `2024-01-31`
        Iso,
        /// `20240131`
        Compact,
        /// `31.01.2024`
        Dotted,
        /// `31/01/2024`
        DayFirst,
        /// `01/31/2024`
        MonthFirst,
    }
    /// Also the time within a timestamp.
    Times {
        /// `13:05:00.500000`
        Microseconds,
        /// `13:05:00.500`
        Milliseconds,
        /// `13:05:00`
        Seconds,
        /// As SQL Server's DATETIME2: `13:05:00.5000000`.
        SevenDigits,
        /// As PostgreSQL prints it in UTC: `13:05:00.5`, and `+00` if it has a zone.
        Postgres,
        /// A timestamp to milliseconds, and a time to seconds.
        Snowflake,
        /// With 0, 3 or 6 fraction digits: `13:05:00.500`, and `+00` if it has a zone.
        Bigquery,
        /// As PostgreSQL, with no `+00`.
        Databricks,
    }
}
