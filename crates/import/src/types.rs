//! Each platform's column types, as the model's.

use std::fmt;

use vaultwright_model::{DataType, Name};

use crate::platform::Platform;

/// A type as a definition writes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Written {
    /// Its words in lower case, without sizes. Empty if no type is stated.
    pub name: String,
    pub sizes: Vec<Name>,
    pub is_array: bool,
    /// Judged from an expression.
    pub is_computed: bool,
}

/// The model's type, and why it is not exact.
pub type Mapped = (DataType, Option<&'static str>);

const UNKNOWN: &str = "the type is not known";
/// Snowflake's limit, which it writes for text of no stated length.
const UNLIMITED_TEXT: u32 = 16_777_216;

impl Written {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_lowercase(), ..Self::default() }
    }

    /// From text such as `numeric(12, 2)`, `timestamp(3) with time zone` or `ARRAY<STRING>`.
    pub fn parse(text: &str) -> Self {
        let plain = text.split(['<', '[']).next().unwrap_or_default();
        let (before, inside) = plain.split_once('(').unwrap_or((plain, ")"));
        let (sizes, after) = inside.split_once(')').unwrap_or((inside, ""));
        let words: Vec<&str> = before.split_whitespace().chain(after.split_whitespace()).collect();
        Self {
            sizes: sizes
                .split(',')
                .filter_map(|size| size.split_whitespace().next())
                .map(Name::from)
                .collect(),
            is_array: text.trim_end().ends_with(']'),
            ..Self::named(&words.join(" "))
        }
    }

    pub fn is_serial(&self) -> bool {
        matches!(
            self.name.as_str(),
            "serial" | "bigserial" | "smallserial" | "serial2" | "serial4" | "serial8"
        )
    }

    pub fn map(&self, platform: Platform) -> Mapped {
        let (data_type, loss) = self.map_stated(platform);
        (data_type, if self.is_computed { Some("a computed column states no type") } else { loss })
    }

    fn map_stated(&self, platform: Platform) -> Mapped {
        use DataType::*;
        use Platform::*;
        let has = |word: &str| self.name.contains(word);
        let exact = |data_type| (data_type, None);
        let sized = |precision, scale| exact(Decimal { precision, scale });
        let first = self.name.split(' ').next().unwrap_or_default();
        if self.is_array {
            return (Json, Some("the model has no arrays"));
        }
        match first {
            "" => (DataType::TEXT, Some("no type is stated")),
            _ if has("for bit data") || has("raw") || has("binary large") || has("varbinary") => {
                exact(Binary)
            }
            "char" | "character" | "nchar" | "varchar" | "varchar2" | "nvarchar" | "nvarchar2"
            | "national" | "bpchar" | "string" | "graphic" | "vargraphic" | "varying"
            | "native" | "text" => {
                let is_fixed = matches!(self.name.as_str(), "char" | "character" | "nchar");
                let length = self.size(0).or((is_fixed && self.sizes.is_empty()).then_some(1));
                let length = length.and_then(|length| u32::try_from(length).ok());
                // SQLite does not hold values to a stated length.
                exact(Text(
                    length.filter(|length| {
                        (1..UNLIMITED_TEXT).contains(length) && platform != Sqlite
                    }),
                ))
            }
            "ntext" | "tinytext" | "mediumtext" | "longtext" | "clob" | "nclob" | "dbclob"
            | "name" | "enum" => exact(DataType::TEXT),
            "long" if platform == Databricks => exact(Integer),
            "long" => exact(DataType::TEXT),
            "sysname" => exact(Text(Some(128))),
            "bigint" if has("unsigned") => sized(20, 0),
            "ubigint" => sized(20, 0),
            "int" | "integer" | "bigint" | "smallint" | "tinyint" | "mediumint" | "byteint"
            | "int2" | "int4" | "int8" | "int64" | "year" | "unsigned" | "short" | "byte"
            | "oid" | "pls_integer" => exact(Integer),
            _ if self.is_serial() => exact(Integer),
            "numeric" | "decimal" | "dec" | "number" | "fixed" | "bignumeric" | "bigdecimal" => {
                self.decimal(platform)
            }
            "money" if platform == Postgres => sized(19, 2),
            "money" => sized(19, 4),
            "smallmoney" => sized(10, 4),
            "decfloat" => (Float, Some("the model has no decimal floating point")),
            "float" | "double" | "real" | "float4" | "float8" | "float64" | "binary_float"
            | "binary_double" => exact(Float),
            "bit" if has("varying") || self.size(0).is_some_and(|bits| bits > 1) => {
                (DataType::TEXT, Some("the model has no bit strings"))
            }
            "bit" | "bool" | "boolean" => exact(Boolean),
            // Oracle's DATE holds a time of day.
            "date" if platform == Oracle => exact(Timestamp),
            "date" => exact(Date),
            "timetz" | "time" if first == "timetz" || has("with time zone") => {
                (DataType::TEXT, Some("the model has no time of day with a zone"))
            }
            "time" => self.clock(Time),
            "timestamp" if platform == SqlServer => exact(Binary),
            "timestamp" if has("with ") || matches!(platform, BigQuery | Databricks) => {
                self.clock(TimestampTz)
            }
            "timestamptz" | "timestamp_tz" | "timestamp_ltz" | "datetimeoffset" => {
                self.clock(TimestampTz)
            }
            "timestamp" | "datetime" | "datetime2" | "smalldatetime" | "timestamp_ntz" => {
                self.clock(Timestamp)
            }
            "uuid" | "uniqueidentifier" => exact(Uuid),
            "binary" | "blob" | "tinyblob" | "mediumblob" | "longblob" | "bytea" | "bytes"
            | "image" | "rowversion" => exact(Binary),
            "json" | "jsonb" | "variant" | "object" | "super" => exact(Json),
            "array" | "struct" | "map" | "record" | "vector" | "hstore" => {
                (Json, Some("the model has no nested types"))
            }
            "xml" | "xmltype" | "set" | "interval" | "citext" | "inet" | "cidr" | "macaddr"
            | "tsvector" | "hierarchyid" | "geography" | "geometry" | "sdo_geometry" | "point"
            | "sql_variant" | "rowid" | "urowid" | "range" => {
                (DataType::TEXT, Some("the model has no such type"))
            }
            _ => (DataType::TEXT, Some(UNKNOWN)),
        }
    }

    fn size(&self, position: usize) -> Option<i32> {
        self.sizes.get(position)?.parse().ok()
    }

    fn clock(&self, data_type: DataType) -> Mapped {
        let has_seven_unless_stated = matches!(self.name.as_str(), "datetime2" | "datetimeoffset");
        let digits = self.size(0).unwrap_or(if has_seven_unless_stated { 7 } else { 6 });
        (data_type, (digits > 6).then_some("the model keeps six decimals of a second"))
    }

    fn decimal(&self, platform: Platform) -> Mapped {
        const MOST: i32 = DataType::MAX_PRECISION as i32;
        let is_number = self.name == "number";
        // Oracle's `NUMBER(*,0)`.
        let precision = self.size(0).or(self.size(1).map(|_| MOST));
        let (precision, scale) = match (precision, platform) {
            (Some(precision), _) => (precision, self.size(1).unwrap_or(0)),
            _ if self.name.starts_with("big") => (76, 38),
            (None, Platform::BigQuery) => (38, 9),
            (None, Platform::Snowflake) => (38, 0),
            (None, Platform::SqlServer) if !self.is_computed => (18, 0),
            (None, Platform::MySql | Platform::Databricks) => (10, 0),
            _ => return (DataType::WIDE_DECIMAL, Some("it states no size")),
        };
        // A negative scale rounds to tens or hundreds, and a scale may exceed the precision.
        let (precision, scale) =
            (precision.saturating_sub(scale.min(0)).max(scale).max(1), scale.max(0));
        if precision > MOST {
            let scale = if scale > 9 { 9 } else { scale as u8 };
            return (
                DataType::Decimal { precision: MOST as u8, scale },
                Some("the model holds 38 digits"),
            );
        }
        // NUMBER is the only way in which Oracle and Snowflake write an integer.
        if is_number && scale == 0 && precision <= 18 {
            return (DataType::Integer, None);
        }
        (DataType::Decimal { precision: precision as u8, scale: scale as u8 }, None)
    }

    /// Its type in the model, if it is one that some platform has built in.
    pub fn built_in(&self) -> Option<DataType> {
        let (data_type, loss) = self.map_stated(Platform::Unknown);
        (loss != Some(UNKNOWN)).then_some(data_type)
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if !self.sizes.is_empty() {
            write!(f, "({})", self.sizes.join(","))?;
        }
        f.write_str(if self.is_array { "[]" } else { "" })
    }
}
