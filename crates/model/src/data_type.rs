use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// The type of a column, the same on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum DataType {
    /// With the most characters it may hold, if it has a limit.
    Text(Option<u32>),
    /// 64 bits.
    Integer,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Float,
    Boolean,
    Date,
    Time,
    Timestamp,
    TimestampTz,
    Uuid,
    Binary,
    Json,
}

impl DataType {
    pub const TEXT: Self = Self::Text(None);
    /// The most digits that every platform's decimal holds.
    pub const MAX_PRECISION: u8 = 38;
    /// For numbers whose size nobody stated.
    pub const WIDE_DECIMAL: Self = Self::Decimal { precision: Self::MAX_PRECISION, scale: 9 };

    /// The types that are written as one word.
    pub const PLAIN: [(&str, Self); 11] = [
        ("text", Self::TEXT),
        ("integer", Self::Integer),
        ("float", Self::Float),
        ("boolean", Self::Boolean),
        ("date", Self::Date),
        ("time", Self::Time),
        ("timestamp", Self::Timestamp),
        ("timestamptz", Self::TimestampTz),
        ("uuid", Self::Uuid),
        ("binary", Self::Binary),
        ("json", Self::Json),
    ];

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text(_))
    }

    pub fn is_exact_number(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal { .. })
    }

    pub fn is_point_in_time(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::TimestampTz)
    }

    /// Whether a value has the same text on every platform.
    pub fn is_portable(self) -> bool {
        !matches!(self, Self::Float | Self::Json)
    }

    /// Whether a value of `source` keeps its text, and so its digest, when stored as `self`.
    pub fn can_store(self, source: Self) -> bool {
        self == source || self.is_text() || (self.is_exact_number() && source.is_exact_number())
    }

    /// Whether some value of `source` is too long or too precise for `self`.
    pub fn is_narrower_than(self, source: Self) -> bool {
        match (self, source) {
            (Self::Text(Some(limit)), _) => source.longest_text().is_none_or(|most| most > limit),
            (Self::Integer, Self::Decimal { precision, scale }) => scale > 0 || precision > 18,
            (Self::Decimal { precision, scale }, Self::Integer) => precision - scale < 19,
            (Self::Decimal { precision, scale }, Self::Decimal { precision: p, scale: s }) => {
                scale < s || precision - scale < p - s
            }
            _ => false,
        }
    }

    fn longest_text(self) -> Option<u32> {
        match self {
            Self::Text(limit) => limit,
            Self::Integer => Some(20),
            Self::Decimal { precision, .. } => Some(u32::from(precision) + 3),
            Self::Float => Some(24),
            Self::Boolean => Some(1),
            Self::Date => Some(10),
            Self::Time => Some(15),
            Self::Timestamp | Self::TimestampTz => Some(26),
            Self::Uuid => Some(36),
            Self::Binary | Self::Json => None,
        }
    }
}

impl Default for DataType {
    fn default() -> Self {
        Self::TEXT
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(Some(length)) => write!(f, "text({length})"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            _ => Self::PLAIN
                .iter()
                .filter(|(_, plain)| plain == self)
                .try_for_each(|(word, _)| f.write_str(word)),
        }
    }
}

impl FromStr for DataType {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let plain = Self::PLAIN.iter().find(|(word, _)| word.eq_ignore_ascii_case(written.trim()));
        if let Some((_, data_type)) = plain {
            return Ok(*data_type);
        }
        let text = written.replace(' ', "").to_ascii_lowercase();
        let inside = |word: &str| text.strip_prefix(word)?.strip_prefix('(')?.strip_suffix(')');
        if let Some(length) = inside("text") {
            return match length.parse() {
                Ok(length) if length > 0 => Ok(Self::Text(Some(length))),
                _ => Err(format!("`{written}` needs a length of 1 or more")),
            };
        }
        if let Some(digits) = inside("decimal") {
            let (precision, scale) = digits.split_once(',').unwrap_or((digits, "0"));
            return match (precision.parse(), scale.parse()) {
                (Ok(precision @ 1..=Self::MAX_PRECISION), Ok(scale)) if scale <= precision => {
                    Ok(Self::Decimal { precision, scale })
                }
                _ => Err(format!(
                    "`{written}` needs a precision of 1 to 38, and a scale no larger than that"
                )),
            };
        }
        if text.starts_with("decimal(") {
            return Err(format!(
                "`{written}` is cut off: inside braces, write a decimal in quotes, as in \"decimal(12,2)\""
            ));
        }
        let words = Self::PLAIN.map(|(word, _)| word).join(", ");
        Err(format!("`{written}` is not a type; use text(n), decimal(p,s), {words}"))
    }
}

impl TryFrom<String> for DataType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<DataType> for String {
    fn from(data_type: DataType) -> Self {
        data_type.to_string()
    }
}

impl JsonSchema for DataType {
    fn schema_name() -> Cow<'static, str> {
        "DataType".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [
            { "enum": Self::PLAIN.map(|(word, _)| word) },
            { "type": "string", "pattern": r"^(text\(\d+\)|decimal\(\d+(, ?\d+)?\))$" },
        ] })
    }
}
