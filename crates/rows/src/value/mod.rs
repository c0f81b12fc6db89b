//! A value as somebody wrote it, to its portable text.

mod moment;
mod number;

use std::fmt::Write;

use vaultwright_model::DataType;

pub use moment::states_offset;

use crate::{Choice, Spelling};

/// Why a value cannot be read as its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Misfit {
    /// It can be read in two ways.
    Ambiguous(Choice),
    /// With the rest of a sentence about it.
    Because(&'static str),
    Unreadable,
}

impl Misfit {
    pub fn explain(self, value: &str, data_type: DataType) -> String {
        let value = crate::error::excerpt(value);
        match self {
            Self::Ambiguous(Choice::DateOrder) => {
                format!("{value} may have the day first or the month first")
            }
            Self::Ambiguous(Choice::Zone) => format!("{value} does not state its offset from UTC"),
            Self::Ambiguous(_) => {
                format!("in {value}, the mark may set off decimals or thousands")
            }
            Self::Because(reason) => format!("{value} does not fit {data_type}: {reason}"),
            Self::Unreadable => format!("{value} is not a value of type {data_type}"),
        }
    }
}

/// Outside text columns these are NULL even in quotes, since they can be nothing else.
pub fn is_null(trimmed: &str) -> bool {
    matches!(trimmed, "" | "NULL" | "null" | "\\N")
}

/// The portable text of a value of that type.
pub fn portable_text(value: &str, data_type: DataType) -> Result<String, Misfit> {
    let spelling = Spelling {
        decimal_mark: Some(crate::DecimalMark::Point),
        utc: true,
        ..Spelling::default()
    };
    let mut text = String::new();
    let value = if data_type.is_text() { value } else { value.trim() };
    write(value, data_type, spelling, &mut text).map(|()| text)
}

/// Appends the value's portable text. Floats and JSON have none, and get a likely one.
pub fn write(
    value: &str,
    data_type: DataType,
    spelling: Spelling,
    out: &mut String,
) -> Result<(), Misfit> {
    match data_type {
        DataType::Text(limit) => check_length(value, limit).map(|()| out.push_str(value)),
        DataType::Json => {
            out.push_str(value);
            Ok(())
        }
        DataType::Integer => number::integer(value, spelling.decimal_mark, out),
        DataType::Decimal { precision, scale } => {
            number::decimal(value, spelling.decimal_mark, precision, scale, out)
        }
        DataType::Float => {
            let float = number::float(value, spelling.decimal_mark)?;
            write!(out, "{float}").map_err(|_| Misfit::Unreadable)
        }
        DataType::Boolean => boolean(value).map(|truth| out.push(if truth { '1' } else { '0' })),
        DataType::Date | DataType::Time | DataType::Timestamp | DataType::TimestampTz => {
            moment::write(value, data_type, spelling, out)
        }
        DataType::Uuid => uuid(value).map(|text| out.push_str(&text)),
        DataType::Binary => {
            let marked = ["\\x", "0x", "0X"].iter().find_map(|mark| value.strip_prefix(mark));
            hex(marked.unwrap_or(value)).map(|text| out.push_str(&text))
        }
    }
}

pub fn check_length(value: &str, limit: Option<u32>) -> Result<(), Misfit> {
    let limit = limit.map_or(usize::MAX, |limit| limit as usize);
    if value.len() > limit && value.chars().count() > limit {
        return Err(Misfit::Because("it is too long"));
    }
    Ok(())
}

/// What a value proves about the spelling of its column.
pub fn evidence(value: &str, data_type: DataType) -> Spelling {
    let is_number = data_type.is_exact_number() || data_type == DataType::Float;
    Spelling {
        date_order: data_type.is_point_in_time().then(|| moment::proven_order(value)).flatten(),
        decimal_mark: is_number.then(|| number::proven_mark(value)).flatten(),
        utc: false,
    }
}

fn boolean(value: &str) -> Result<bool, Misfit> {
    let among = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
    if among(["1", "true", "t", "yes", "y", "on"]) {
        Ok(true)
    } else if among(["0", "false", "f", "no", "n", "off"]) {
        Ok(false)
    } else {
        Err(Misfit::Unreadable)
    }
}

fn hex(digits: &str) -> Result<String, Misfit> {
    let is_hex = digits.len().is_multiple_of(2) && digits.bytes().all(|it| it.is_ascii_hexdigit());
    is_hex.then(|| digits.to_ascii_lowercase()).ok_or(Misfit::Unreadable)
}

fn uuid(value: &str) -> Result<String, Misfit> {
    let mut text = hex(&value.trim_matches(['{', '}']).replace('-', ""))?;
    if text.len() != 32 {
        return Err(Misfit::Unreadable);
    }
    [20, 16, 12, 8].into_iter().for_each(|at| text.insert(at, '-'));
    Ok(text)
}
