//! SQL Server 2019 and later, and Azure SQL.
//!
//! Its traps: `=` ignores spaces at the end of text, `+` and REPLACE cut at 8,000 bytes unless given
//! a MAX type, and two collations in one expression are an error. So all text has one collation.

mod procedures;
mod ssis;
mod words;

pub use procedures::procedure_scripts;

use vaultwright_model::{Algorithm, DataType, windows_zone};
use vaultwright_plan::{Object, Table};

use super::parts::{
    assignments, finest, is_unseen, merge, paragraph, rounds, white_space, with_fallback,
    without_last_zeros,
};
use super::{
    Definition, Definitions, Expressions, KeyKind, Parameter, Transaction, Transactions, Update,
    Value,
};
use crate::query::{Query, all_of, bracketed, hanging, wrapped};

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

/// For places that take a literal but no expression. sqlcmd would read `$(` as a variable.
fn bare_literal(text: &str) -> String {
    format!("N'{}'", text.replace(['\n', '\r'], " ").replace("$(", "$ (").replace('\'', "''"))
}

/// A batch as a literal, for statements that must be alone in theirs.
pub fn batch(text: &str) -> String {
    // In a literal, a backslash would join its line to the next.
    format!("N'{}'", text.replace('\'', "''").replace("\\\n", "\\ \n"))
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

impl Definitions for SqlServer {
    fn preamble(&self, _schemas: &[&str]) -> Vec<String> {
        let strict = "SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, CONCAT_NULL_YIELDS_NULL ON";
        ["SET NOCOUNT, XACT_ABORT ON", strict].map(String::from).into()
    }

    fn create_schema(&self, database: Option<&str>, schema: &str) -> String {
        let create = batch(&format!("CREATE SCHEMA {}", self.quote(schema)));
        let here = format!("IF SCHEMA_ID({}) IS NULL EXEC ({create})", bare_literal(schema));
        match database {
            Some(name) => format!("EXEC {}.sys.sp_executesql {}", self.quote(name), batch(&here)),
            None => here,
        }
    }

    fn key(&self, kind: KeyKind, columns: &str) -> Option<String> {
        Some(match kind {
            KeyKind::Primary => format!("PRIMARY KEY CLUSTERED ({columns})"),
            KeyKind::Identity => format!("UNIQUE CLUSTERED ({columns})"),
            KeyKind::Unique => format!("UNIQUE NONCLUSTERED ({columns})"),
        })
    }

    fn may_be_null(&self) -> &'static str {
        // The default is a setting of the connection.
        " NULL"
    }

    fn create_table(&self, Definition { table, body, .. }: &Definition<'_>) -> String {
        let name = self.object(&table.object);
        format!("IF OBJECT_ID({}) IS NULL\nCREATE TABLE {name} {body}", bare_literal(&name))
    }

    fn create_index(&self, name: &str, table: &str, columns: &str) -> String {
        format!(
            "IF INDEXPROPERTY(OBJECT_ID({}), N'{name}', 'IndexID') IS NULL\n\
             CREATE NONCLUSTERED INDEX {name} ON {table} ({columns})",
            bare_literal(table)
        )
    }

    fn create_view(&self, view: &Table, query: &str) -> String {
        let create = format!("CREATE OR ALTER VIEW {} AS\n{query}", self.object(&view.object));
        format!("EXEC ({})", batch(&create))
    }

    fn describe(
        &self,
        kind: &str,
        of: &Object,
        column: Option<&str>,
        text: &str,
    ) -> Option<String> {
        let (schema, name) = (bare_literal(&of.schema), bare_literal(&of.name));
        let column =
            column.map_or("NULL, NULL".into(), |it| format!("N'COLUMN', {}", bare_literal(it)));
        let place = format!("N'SCHEMA', {schema}, N'{kind}', {name}, {column}");
        // A property holds 7,500 bytes.
        let text = bare_literal(&text.chars().take(1800).collect::<String>());
        Some(format!(
            "IF NOT EXISTS (SELECT 1 FROM sys.fn_listextendedproperty(N'MS_Description', {place}))\n  \
             EXEC sys.sp_addextendedproperty N'MS_Description', {text}, {place}\nELSE\n  \
             EXEC sys.sp_updateextendedproperty N'MS_Description', {text}, {place}"
        ))
    }
}

impl Transactions for SqlServer {
    fn readers_wait(&self) -> bool {
        true
    }

    fn transaction(&self, transaction: &Transaction) -> String {
        let (start, end) = (["BEGIN TRANSACTION".into()], ["COMMIT TRANSACTION".into()]);
        format!(
            "\nBEGIN TRY\n{}{}{}\nEND TRY\nBEGIN CATCH\n  IF XACT_STATE() <> 0 ROLLBACK TRANSACTION;\n  \
             THROW;\nEND CATCH;\n",
            paragraph(start.iter().chain(&transaction.lock)),
            transaction.body,
            paragraph(transaction.drops().chain(end))
        )
    }

    fn work_name(&self, name: &str, _log: &Object) -> String {
        format!("#{name}")
    }

    fn work_table(&self, name: &str, query: &str, _is_shared: bool) -> String {
        format!("SELECT * INTO {name}\nFROM (\n{query}) AS result")
    }

    fn store(&self, name: &str, query: &Query, _is_shared: bool) -> String {
        let (with, result) = (query.with_clause(self), bracketed(&query.result.text(self)));
        format!("{with}SELECT * INTO {name}\nFROM {result} AS result")
    }

    fn insert(&self, table: &str, query: &Query) -> String {
        let (with, columns) = (query.with_clause(self), query.result.columns().join(", "));
        format!("{with}INSERT INTO {table} ({columns})\n{}", query.result.text(self))
    }

    fn row_count(&self) -> Option<&'static str> {
        Some("ROWCOUNT_BIG()")
    }

    fn update(&self, update: &Update) -> String {
        let (table, on) = (&update.table, all_of(&update.on));
        match &update.source {
            Some(source) => merge(update, source),
            None => format!("UPDATE t\n{}\nFROM {table} AS t\nWHERE {on}", assignments(update)),
        }
    }

    fn delete(&self, table: &str, condition: &str) -> String {
        format!("DELETE t FROM {table} AS t\nWHERE {condition}")
    }

    fn guard(&self, condition: &str, message: &str) -> String {
        // THROW takes 2,048 characters, and reads % as a format mark.
        let message: String = message.chars().take(1000).collect();
        let message = bare_literal(&message.replace('%', "%%"));
        format!("IF {}\n  THROW 50000, {message}, 1", hanging(condition))
    }

    fn parameter(&self, parameter: Parameter) -> String {
        let set =
            format!("CAST(SESSION_CONTEXT(N'vaultwright_{}') AS nvarchar(4000))", parameter.name());
        match self.has_arguments {
            true => format!("NULLIF(COALESCE({}, {set}), N'')", procedures::argument(parameter)),
            false => format!("NULLIF({set}, N'')"),
        }
    }

    fn parse_utc(&self, text: &str) -> String {
        in_utc(&self.cast(text, DataType::TimestampTz))
    }

    fn set_parameter(&self, parameter: Parameter, value: &str) -> String {
        let value = bare_literal(value);
        format!("EXEC sys.sp_set_session_context N'vaultwright_{}', {value}", parameter.name())
    }

    fn client_command(&self, script: &str) -> String {
        format!("sqlcmd -b -I -x -S SERVER -d DATABASE -i {script}")
    }

    fn needs_byte_order_mark(&self) -> bool {
        true
    }
}
