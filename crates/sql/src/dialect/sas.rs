//! SAS 9.4. What this writes is not run: `crate::sas` reads it back, and writes PROC SQL and DATA
//! steps for it. A function that gives text takes its length as the last argument.

use vaultwright_model::{Algorithm, DataType, DigestForm, Settings};

use super::{Definitions, Expressions, Parameter, Transactions, Value};

pub struct Sas;

const MONTHS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
/// From 1582 to 9999, in days since 1960.
const DAYS: (i64, i64) = (-138_061, 2_936_547);

fn formatted(number: &str, format: &str, length: u32) -> String {
    format!("formatted({number}, '{format}', {length})")
}

impl Expressions for Sas {
    fn reserved_words(&self) -> &'static str {
        ""
    }

    fn literal(&self, text: &str) -> String {
        let text = text.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
        format!("'{}'", text.replace('\'', "''"))
    }

    fn boolean(&self, value: bool) -> &'static str {
        if value { "1" } else { "0" }
    }

    /// With no fraction: in the year 9999, a double holds no microseconds.
    fn moment(&self, iso: &str, data_type: DataType) -> String {
        let month = MONTHS[iso[5..7].parse::<usize>().expect("a month is a number") - 1];
        let day = format!("{}{month}{}", &iso[8..10], &iso[..4]);
        match data_type {
            DataType::Date => format!("constant('{day}', 'd')"),
            _ => format!("constant('{day}:{}', 'dt')", &iso[11..19]),
        }
    }

    fn zero_bytes(&self, count: usize) -> String {
        self.literal(&"00".repeat(count))
    }

    fn type_name(&self, data_type: DataType) -> String {
        format!("\"{data_type}\"")
    }

    /// As SAS has it, since definitions are not read back.
    fn column_type(&self, data_type: DataType, _is_compared: bool) -> String {
        crate::sas::words::column_type(data_type)
    }

    fn hex_type(&self, digits: u32) -> String {
        format!("char({digits})")
    }

    fn bytewise(&self, sql: &str) -> String {
        sql.into()
    }

    fn would_round(&self, Value { sql, data_type }: &Value) -> Option<String> {
        let outside = |least: i64, past: i64| format!("{sql} < {least} OR {sql} >= {past}");
        let has_fraction = format!("{sql} <> floor({sql})");
        let condition = match *data_type {
            DataType::Integer => format!("{has_fraction} OR abs({sql}) >= {}", 1_u64 << 53),
            // A difference in a double's last bits is no further digit.
            DataType::Decimal { precision, scale } => format!(
                "abs({sql} - {}) > abs({sql}) * 0.0000000000000005 OR abs({sql}) >= 1{}",
                self.cast(sql, *data_type),
                "0".repeat(usize::from(precision - scale))
            ),
            DataType::Boolean => format!("{sql} <> 0 AND {sql} <> 1"),
            DataType::Date => format!("{has_fraction} OR {}", outside(DAYS.0, DAYS.1 + 1)),
            DataType::Time => outside(0, 86_400),
            DataType::Timestamp | DataType::TimestampTz => {
                outside(DAYS.0 * 86_400, (DAYS.1 + 1) * 86_400)
            }
            _ => return None,
        };
        Some(format!("({condition})"))
    }

    fn text_of(&self, Value { sql, data_type }: &Value) -> String {
        // The microseconds are worked out apart, so that no format decides how they are rounded.
        let seconds = format!("floor({sql} + 0.0000005)");
        let fraction = formatted(&format!("round(abs({sql} - {seconds}) * 1000000)"), "z6.", 6);
        match data_type {
            DataType::Text(_) | DataType::Json | DataType::Binary => sql.clone(),
            DataType::Uuid => self.lower(sql),
            DataType::Integer | DataType::Decimal { scale: 0, .. } => formatted(sql, "20.", 20),
            DataType::Decimal { scale, .. } => {
                self.trim_end(&self.trim_end(&formatted(sql, &format!("20.{scale}"), 20), "0"), ".")
            }
            DataType::Float => formatted(sql, "hex16.", 16),
            DataType::Boolean => formatted(sql, "1.", 1),
            DataType::Date => formatted(sql, "yymmdd10.", 10),
            DataType::Time => {
                format!("({} || '.' || {fraction})", formatted(&seconds, "e8601tm8.", 8))
            }
            DataType::Timestamp | DataType::TimestampTz => {
                format!(
                    "(translate({}, 'T', ' ') || '.' || {fraction})",
                    formatted(&seconds, "e8601dt19.", 19)
                )
            }
        }
    }

    fn matches(&self, text: &str, pattern: &str) -> String {
        format!("matches({text}, {}) = 1", self.literal(pattern))
    }

    fn join_sorted(&self, text: &str, separator: &str) -> String {
        format!("joined({text}, {})", self.literal(separator))
    }

    fn digest_form(&self, _settings: &Settings) -> DigestForm {
        DigestForm::Hex
    }

    /// In hex already.
    fn digest(&self, algorithm: Algorithm, text: &str) -> String {
        let method = algorithm.title().replace('-', "").to_lowercase();
        let digits = 2 * algorithm.bytes();
        match text.strip_prefix("joined(").and_then(|rest| rest.strip_suffix(')')) {
            Some(joined) => format!("digest_of_all({joined}, '{method}', {digits})"),
            None => format!("digest({text}, '{method}', {digits})"),
        }
    }

    fn hex(&self, bytes: &str) -> String {
        bytes.into()
    }

    fn checksum(&self, text: &str) -> String {
        format!("checksum({text})")
    }

    fn now(&self) -> String {
        "(datetime() - tzoneoff())".into()
    }

    /// SAS has no zoned type, so a `timestamptz` is staged in UTC.
    fn to_utc(&self, Value { sql, data_type }: &Value, zone: Option<&str>) -> String {
        let local =
            if *data_type == DataType::Date { format!("({sql} * 86400)") } else { sql.clone() };
        match zone.filter(|_| *data_type != DataType::TimestampTz) {
            Some(zone) => format!(
                "CASE WHEN {sql} IS NOT NULL THEN tzones2u({local}, {}) END",
                self.literal(zone)
            ),
            None => local,
        }
    }

    fn earliest_timestamp(&self) -> &'static str {
        "1582-01-01 00:00:00"
    }

    fn day_of(&self, timestamp: &str) -> String {
        format!("floor({timestamp} / 86400)")
    }

    fn add_ticks(&self, value: &Value, ticks: i32) -> String {
        let (sign, count) = (if ticks < 0 { '-' } else { '+' }, ticks.abs());
        match value.data_type {
            DataType::Date => format!("{} {sign} {count}", value.sql),
            _ => format!("{} {sign} 0.{count:06}", value.sql),
        }
    }

    fn date_if_real(&self, iso: &str, data_type: DataType) -> String {
        self.cast(iso, data_type)
    }
}

impl Definitions for Sas {
    /// `crate::sas` makes its own, which follow their columns.
    fn uses_indexes(&self) -> bool {
        false
    }
}

impl Transactions for Sas {
    fn has_steps(&self) -> bool {
        false
    }

    fn tables_per_transaction(&self) -> Option<usize> {
        Some(0)
    }

    fn work_table(&self, name: &str, query: &str, _is_shared: bool) -> String {
        format!("CREATE TABLE {name} AS\n{query}")
    }

    fn guard(&self, condition: &str, message: &str) -> String {
        format!("IF {condition} THEN FAIL {}", self.literal(message))
    }

    fn parameter(&self, parameter: Parameter) -> String {
        format!("parameter('vaultwright_{}', 1024)", parameter.name())
    }

    fn parse_utc(&self, text: &str) -> String {
        format!("passed_time({text})")
    }

    fn set_parameter(&self, parameter: Parameter, value: &str) -> String {
        format!("%let vaultwright_{} = {value}", parameter.name())
    }

    fn client_command(&self, script: &str) -> String {
        format!("sas -encoding utf-8 {script}")
    }
}
