//! SQL Server 2019 and later, and Azure SQL.
//!
//! Its traps: `=` ignores spaces at the end of text, `+` and REPLACE cut at 8,000 bytes unless given
//! a MAX type, and two collations in one expression are an error. So all text has one collation.

mod procedures;
mod ssis;
mod statements;
mod words;

pub use procedures::procedure_scripts;
pub use statements::batch;

use vaultwright_model::{Algorithm, DataType, windows_zone};

use super::parts::{finest, is_unseen, rounds, white_space, with_fallback, without_last_zeros};
use super::{Expressions, Value};
use crate::query::wrapped;

/// Compares by code, and makes a conversion to varchar give UTF-8.
const COLLATE: &str = "COLLATE Latin1_General_100_BIN2_UTF8";
const OWN_COLLATE: &str = "COLLATE DATABASE_DEFAULT";
/// Leaves room for a load date in the 900 bytes of a clustered key.
const KEY_TEXT: u32 = 400;
const TO_THE_END: u32 = i32::MAX as u32;

pub struct SqlServer {
    /// Whether parameters can also come as a procedure's arguments.
    pub has_arguments: bool,
}

/// An expression that has a COLLATE may not get a second, but may be joined to one that has.
fn collated(sql: &str, collate: &str) -> String {
    match sql.contains(collate) {
        false => format!("{sql} {collate}"),
        true if sql.trim_end_matches(')').ends_with(collate) && sql.starts_with('(') => sql.into(),
        true if sql.ends_with(collate) => sql.into(),
        true => format!("({sql} + (N'' {collate}))"),
    }
}

fn hashbytes(algorithm: Algorithm, text: &str) -> String {
    let name = match algorithm {
        Algorithm::Sha256 => "SHA2_256",
        Algorithm::Sha1 => "SHA1",
        Algorithm::Md5 => "MD5",
    };
    format!("CAST(HASHBYTES('{name}', {text}) AS binary({}))", algorithm.bytes())
}

fn in_utc(zoned: &str) -> String {
    format!("CAST(SWITCHOFFSET({zoned}, '+00:00') AS datetime2(6))")
}

fn is_same(left: &str, right: &str) -> String {
    format!("CASE WHEN {left} = {right} OR ({left} IS NULL AND {right} IS NULL) THEN 1 ELSE 0 END")
}

impl Expressions for SqlServer {
    fn reserved_words(&self) -> &'static str {
        words::RESERVED
    }

    fn delimit(&self, name: &str) -> String {
        format!("[{}]", name.replace(']', "]]"))
    }

    fn literal(&self, text: &str) -> String {
        let letters: Vec<char> = text.chars().collect();
        // sqlcmd would read `$(` as a variable.
        let is_joined =
            |a: &char, b: &char| !is_unseen(*a) && !is_unseen(*b) && (*a, *b) != ('$', '(');
        let piece = |piece: &[char]| match piece {
            [only] if is_unseen(*only) => format!("NCHAR({})", u32::from(*only)),
            _ => format!("N'{}'", String::from_iter(piece).replace('\'', "''")),
        };
        let pieces: Vec<String> = letters.chunk_by(is_joined).map(piece).collect();
        match &pieces[..] {
            [] => "N''".into(),
            [only] => only.clone(),
            _ if text.len() <= 4000 => format!("({})", pieces.join(" + ")),
            _ => format!("(CAST(N'' AS nvarchar(max)) + {})", pieces.join(" + ")),
        }
    }

    fn boolean(&self, value: bool) -> &'static str {
        if value { "CAST(1 AS bit)" } else { "CAST(0 AS bit)" }
    }

    fn zero_bytes(&self, count: usize) -> String {
        format!("CAST(0x00 AS binary({count}))")
    }

    fn type_name(&self, data_type: DataType) -> String {
        match data_type {
            DataType::Text(Some(length @ ..=4000)) => format!("nvarchar({length})"),
            DataType::Text(_) | DataType::Json => "nvarchar(max)".into(),
            DataType::Integer => "bigint".into(),
            DataType::Boolean => "bit".into(),
            DataType::Time => "time(6)".into(),
            DataType::Timestamp => "datetime2(6)".into(),
            DataType::TimestampTz => "datetimeoffset(6)".into(),
            DataType::Uuid => "uniqueidentifier".into(),
            DataType::Binary => "varbinary(max)".into(),
            same_name => same_name.to_string(),
        }
    }

    fn staged_type(&self, data_type: DataType) -> String {
        self.type_name(finest(data_type)).replace("(6)", "(7)")
    }

    fn digest_type(&self, bytes: usize) -> String {
        format!("binary({bytes})")
    }

    fn column_type(&self, data_type: DataType, is_compared: bool) -> String {
        match data_type {
            DataType::Text(length) if is_compared => {
                format!("nvarchar({}) {COLLATE}", length.unwrap_or(KEY_TEXT).min(KEY_TEXT))
            }
            DataType::Binary if is_compared => format!("varbinary({KEY_TEXT})"),
            DataType::Text(_) | DataType::Json => self.bytewise(&self.type_name(data_type)),
            _ => self.type_name(data_type),
        }
    }

    fn bytewise(&self, sql: &str) -> String {
        collated(sql, COLLATE)
    }

    fn exact_text(&self, sql: &str) -> String {
        self.cast(sql, DataType::TEXT)
    }

    fn read_as(&self, sql: &str, data_type: DataType) -> String {
        match data_type {
            DataType::Text(_) | DataType::Json => self.bytewise(&self.cast(sql, DataType::TEXT)),
            _ => self.cast(sql, data_type),
        }
    }

    fn would_round(&self, column: &Value) -> Option<String> {
        let finest = match column.data_type {
            DataType::Time => "time(7)",
            DataType::Timestamp | DataType::TimestampTz => "datetimeoffset(7)",
            _ => return rounds(self, column),
        };
        // The old datetime type counts in 300ths of a second, which stay apart when rounded.
        let fraction = format!("DATEPART(nanosecond, CAST({} AS {finest}))", column.sql);
        Some(format!(
            "({fraction} % 1000 <> 0\n  AND {fraction} % 1000000 NOT IN (333300, 666700))"
        ))
    }

    fn text_of(&self, Value { sql, data_type }: &Value) -> String {
        match data_type {
            DataType::Text(_) | DataType::Json => sql.clone(),
            DataType::Integer | DataType::Decimal { scale: 0, .. } => {
                format!("CAST({sql} AS nvarchar(41))")
            }
            DataType::Decimal { .. } => {
                without_last_zeros(self, &format!("CAST({sql} AS nvarchar(41))"))
            }
            DataType::Float => self.float_text(sql),
            DataType::Boolean => {
                format!("CAST(CASE {sql} WHEN 1 THEN N'1' WHEN 0 THEN N'0' END AS nvarchar(2))")
            }
            DataType::Date => format!("CONVERT(nvarchar(10), {sql}, 23)"),
            DataType::Time => format!("CONVERT(nvarchar(15), {sql}, 121)"),
            DataType::Timestamp => format!("CONVERT(nvarchar(26), {sql}, 121)"),
            DataType::TimestampTz => format!("CONVERT(nvarchar(26), {}, 121)", in_utc(sql)),
            DataType::Uuid => format!("LOWER(CAST({sql} AS nvarchar(36)))"),
            DataType::Binary => format!("LOWER(CONVERT(nvarchar(max), {sql}, 2))"),
        }
    }

    fn float_text(&self, sql: &str) -> String {
        // Style 3 has all 17 digits; a cast keeps 6.
        format!("CONVERT(nvarchar(30), {sql}, 3)")
    }

    fn concat(&self, parts: &[String]) -> String {
        // This many numbers and dates could pass 8,000 bytes before the first text comes.
        let start = (parts.len() > 80).then(|| self.cast("N''", DataType::TEXT));
        wrapped(&start.into_iter().chain(parts.iter().cloned()).collect::<Vec<_>>(), " + ")
    }

    fn trim(&self, text: &str) -> String {
        format!("TRIM({text})")
    }

    fn trim_white_space(&self, text: &str) -> String {
        format!("TRIM({} FROM {text})", self.literal(&white_space()))
    }

    fn in_code_page(&self, text: &str) -> String {
        let text = text.strip_suffix(COLLATE).unwrap_or(text).trim_end();
        self.cast(&format!("CAST({text} {OWN_COLLATE} AS varchar(max))"), DataType::TEXT)
    }

    fn trim_end(&self, text: &str, characters: &str) -> String {
        // RTRIM takes characters only from 2022. The # shields the start from TRIM.
        format!("STUFF(TRIM({} FROM N'#' + {text}), 1, 1, N'')", self.literal(characters))
    }

    fn upper_ascii(&self, text: &str) -> String {
        format!("TRANSLATE({text}, N'abcdefghijklmnopqrstuvwxyz', N'ABCDEFGHIJKLMNOPQRSTUVWXYZ')")
    }

    fn upper(&self, text: &str) -> String {
        format!("UPPER({text})")
    }

    fn replace(&self, text: &str, old: &str, new: &str) -> String {
        format!("REPLACE({text}, {}, {})", self.literal(old), self.literal(new))
    }

    fn is_empty(&self, text: &str) -> String {
        format!("DATALENGTH({text}) = 0")
    }

    fn null_if_empty(&self, text: &str) -> String {
        // STUFF gives NULL where its start is past the end, and names the text only once.
        format!("STUFF({text}, 1, 0, N'')")
    }

    fn with_its_spaces(&self, text: &str) -> String {
        format!("{text} + N'|'")
    }

    fn pad(&self, text: &str, length: u32) -> String {
        format!("{text} + COALESCE(SPACE({length} - {}), N'')", self.length(text))
    }

    fn length(&self, text: &str) -> String {
        // In the units that nvarchar(n) counts, and with the spaces that LEN leaves out.
        format!("DATALENGTH({text}) / 2")
    }

    fn substring(&self, text: &str, start: u32, length: Option<u32>) -> String {
        format!("SUBSTRING({text}, {start}, {})", length.unwrap_or(TO_THE_END).min(TO_THE_END))
    }

    fn characters(&self, text: &str, start: u32, length: Option<u32>) -> String {
        // Only such a collation keeps a surrogate pair together.
        let text = format!("CAST({text} AS nvarchar(max)) COLLATE Latin1_General_100_CS_AS_SC");
        format!("{} {COLLATE}", self.substring(&text, start, length))
    }

    fn has_regex(&self) -> bool {
        false
    }

    fn matches(&self, text: &str, pattern: &str) -> String {
        format!("{} LIKE {}", self.bytewise(text), self.literal(pattern))
    }

    fn join_sorted(&self, text: &str, separator: &str) -> String {
        let (long, separator) = (self.cast(text, DataType::TEXT), self.literal(separator));
        format!("STRING_AGG({long}, {separator}) WITHIN GROUP (ORDER BY {text} ASC)")
    }

    fn or_else(&self, value: &str, fallback: &str) -> String {
        // COALESCE is a CASE, which would work the value out twice.
        with_fallback("ISNULL", value, fallback)
    }

    fn same(&self, left: &str, right: &str) -> String {
        format!("{} = 1", is_same(left, right))
    }

    fn differ(&self, left: &str, right: &str) -> String {
        format!("{} = 0", is_same(left, right))
    }

    fn digest(&self, algorithm: Algorithm, text: &str) -> String {
        let text = self.bytewise(&format!("({text})"));
        hashbytes(algorithm, &format!("CAST({text} AS varchar(max))"))
    }

    fn digest_of_utf16(&self, algorithm: Algorithm, text: &str) -> String {
        hashbytes(algorithm, &self.cast(text, DataType::TEXT))
    }

    fn digest_of_code_page(&self, algorithm: Algorithm, text: &str) -> String {
        let text = collated(&format!("({text})"), OWN_COLLATE);
        hashbytes(algorithm, &format!("CAST({text} AS varchar(max))"))
    }

    fn hex(&self, bytes: &str) -> String {
        format!("CONVERT(nvarchar(64), {bytes}, 2) {COLLATE}")
    }

    fn checksum(&self, text: &str) -> String {
        format!(
            "CAST(CAST(HASHBYTES('MD5', {}) AS binary(4)) AS bigint)",
            self.cast(text, DataType::TEXT)
        )
    }

    fn now(&self) -> String {
        self.cast("SYSUTCDATETIME()", DataType::Timestamp)
    }

    fn to_utc(&self, value: &Value, zone: Option<&str>) -> String {
        let local = self.cast(&value.sql, DataType::Timestamp);
        match (value.data_type, zone) {
            (DataType::TimestampTz, _) => in_utc(&value.sql),
            (_, Some(zone)) => {
                let zone = self.literal(windows_zone(zone).unwrap_or(zone));
                in_utc(&format!("{local} AT TIME ZONE {zone}"))
            }
            (_, None) => local,
        }
    }

    fn add_days(&self, date: &str, days: &str) -> String {
        format!("DATEADD(day, {days}, {date})")
    }

    fn add_ticks(&self, value: &Value, ticks: i32) -> String {
        let unit = if value.data_type == DataType::Date { "day" } else { "microsecond" };
        format!("DATEADD({unit}, {ticks}, {})", value.sql)
    }

    fn compares_columns(&self) -> bool {
        false
    }
}
