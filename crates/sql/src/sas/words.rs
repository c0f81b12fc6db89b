//! Names, literals, types and comments as SAS writes them. The model's text reaches a program through
//! here alone, and only within single quotes or a comment, where no macro is resolved.

use vaultwright_model::{DataType, Settings};
use vaultwright_plan::{Column, ColumnType, Object, Role};

use super::tree::{Kind, Presence};
use crate::script::one_line;

pub const NAME_LENGTH: usize = 32;
/// The bytes of a column whose text has no stated length.
pub const TEXT_BYTES: u32 = 1024;

pub fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
}

/// The name, or its start and a fingerprint if it is too long.
pub fn shortened(name: &str) -> String {
    match name.len() <= NAME_LENGTH {
        true => name.into(),
        false => with_fingerprint(name, NAME_LENGTH),
    }
}

pub fn with_fingerprint(name: &str, length: usize) -> String {
    format!("{}_{:08x}", start_of(name, length - 9), crate::writer::fingerprint(name))
}

fn start_of(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

pub fn member(object: &Object) -> String {
    format!("{}.{}", object.schema, member_name(&object.name))
}

/// The names of users' own tables are plain, but ours are made from any name in the model.
pub fn member_name(name: &str) -> String {
    shortened(&name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

/// How the names of the views that a view stands on start.
pub fn view_stem(view: &Object) -> String {
    with_fingerprint(&format!("dv_{}", member_name(&view.name)), NAME_LENGTH - 3)
}

/// What follows a column's name in a definition, bar its label.
pub fn definition(kind: Kind, format: Option<String>) -> String {
    let format = format.map(|format| format!(" format={format}")).unwrap_or_default();
    kind.length.map_or("num".into(), |length| format!("char({length})")) + &format
}

/// A column's name in a DATA step.
pub fn variable(name: &str) -> String {
    let name = shortened(name);
    let is_keyword = ["descending", "notsorted", "groupformat", "not", "in", "and", "or", "of"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(&name));
    if is_plain(&name) && !is_keyword { name } else { format!("'{}'n", name.replace('\'', "''")) }
}

/// A column's name in PROC SQL with DQUOTE=ANSI.
pub fn column(name: &str) -> String {
    let is_reserved = ["case", "user"].iter().any(|word| word.eq_ignore_ascii_case(name));
    if is_reserved { format!("\"{name}\"") } else { variable(name) }
}

pub fn literal(text: &str) -> String {
    match text {
        "" => "' '".into(),
        _ if text.contains(char::is_control) => {
            format!("'{}'x", text.bytes().map(|byte| format!("{byte:02X}")).collect::<String>())
        }
        _ => format!("'{}'", text.replace('\'', "''")),
    }
}

pub fn missing(kind: Kind) -> &'static str {
    if kind.length.is_some() { "' '" } else { "." }
}

pub fn comment(text: &str) -> String {
    format!("/* {} */", one_line(text).replace("*/", "* /").replace("/*", "/ *"))
}

/// A label holds 256 bytes.
pub fn label(text: &str) -> String {
    let text = one_line(text);
    literal(start_of(&text, 256))
}

/// `name $ 20` or `name 8`, for a LENGTH statement.
pub fn declared(name: &str, kind: Kind) -> String {
    kind.length.map_or_else(|| format!("{name} 8"), |length| format!("{name} $ {length}"))
}

pub fn kind_of_type(data_type: DataType) -> Kind {
    match data_type {
        DataType::Text(Some(characters)) => Kind::text(characters.saturating_mul(4)),
        DataType::Text(None) | DataType::Json | DataType::Binary => Kind::text(TEXT_BYTES),
        DataType::Uuid => Kind::text(36),
        _ => Kind::NUMBER,
    }
}

pub fn kind_of(column: &Column, settings: &Settings) -> Kind {
    let kind = match column.column_type {
        ColumnType::Data(data_type) => kind_of_type(data_type),
        ColumnType::Digest => Kind::text(2 * settings.algorithm.bytes() as u32),
    };
    if is_required(column) { kind.with(Presence::Always) } else { kind }
}

pub fn is_required(column: &Column) -> bool {
    use vaultwright_model::Slot::{LoadDate, LookupKey};
    matches!(column.role, Role::Key | Role::End(_) | Role::System(LoadDate | LookupKey))
}

pub fn format_of(column: &Column) -> Option<String> {
    let ColumnType::Data(data_type) = column.column_type else { return None };
    format_of_type(data_type)
}

pub fn column_type(data_type: DataType) -> String {
    definition(kind_of_type(data_type), format_of_type(data_type))
}

fn format_of_type(data_type: DataType) -> Option<String> {
    Some(match data_type {
        DataType::Integer => "17.".into(),
        DataType::Decimal { precision, scale } => format!("{}.{scale}", precision + 3),
        DataType::Date => "yymmdd10.".into(),
        DataType::Time => "e8601tm15.6".into(),
        DataType::Timestamp | DataType::TimestampTz => "e8601dt26.6".into(),
        _ => return None,
    })
}
