//! Types for columns of which only a sample is known. A guess must also hold what comes later, so
//! text has no length, numbers have room on both sides, and identifiers stay text.

use vaultwright_model::{Column, DataType};

use crate::layout::unnamed;
use crate::value::{self, Misfit};
use crate::{Sheet, Spelling};

/// Last words of names whose digits identify something.
const KEY_WORDS: [&str; 24] = [
    "id", "ids", "key", "no", "nr", "nbr", "num", "number", "code", "cd", "ref", "sku", "zip",
    "postcode", "phone", "fax", "ean", "upc", "gtin", "isbn", "ssn", "pk", "fk", "bk",
];
const FINE_DECIMAL: DataType = DataType::Decimal { precision: DataType::MAX_PRECISION, scale: 18 };
/// A longer run of digits is a card or serial number sooner than an amount.
const LONGEST_AMOUNT: usize = 12;

pub fn columns(sheet: &Sheet) -> Vec<Column> {
    let holds_something = |&(at, name): &(usize, _)| {
        name != &unnamed(at) || sheet.column(at).any(|cell| cell.is_some_and(|it| !it.is_empty()))
    };
    let kept = sheet.names().iter().enumerate().filter(holds_something).enumerate();
    kept.map(|(place, (at, name))| {
        let values = || sheet.column(at).flatten().map(str::trim).filter(|it| !value::is_null(it));
        // A table's first column is its key more often than not, whatever it is called.
        let is_key = (place == 0 || names_a_key(name))
            && values().all(|value| value.bytes().all(|byte| byte.is_ascii_digit()));
        let fits = |data_type: &DataType| values().all(|value| suggests(value, *data_type));
        let candidates = [
            DataType::WIDE_DECIMAL,
            FINE_DECIMAL,
            DataType::Boolean,
            DataType::Date,
            DataType::Time,
            DataType::Timestamp,
            DataType::TimestampTz,
        ];
        let has_type = !is_key && values().next().is_some();
        let found = candidates.into_iter().filter(|_| has_type).find(fits);
        let is_dotted_key = names_a_key(name) && found.is_some_and(DataType::is_exact_number);
        Column::new(name.clone(), found.filter(|_| !is_dotted_key).unwrap_or(DataType::TEXT))
    })
    .collect()
}

/// Such as `customer_no`, `OrderID` or `custkey`.
pub fn names_a_key(name: &str) -> bool {
    let last = name.trim_end_matches('.').rsplit(|it: char| !it.is_alphanumeric()).next();
    let last = last.unwrap_or_default();
    let hump = last
        .as_bytes()
        .windows(2)
        .rposition(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase());
    let word = last[hump.map_or(0, |at| at + 1)..].to_lowercase();
    KEY_WORDS.contains(&word.as_str())
        || name.ends_with('#')
        || ["key", "code", "number", "nummer"].iter().any(|ending| word.ends_with(ending))
        || (word.ends_with("id") && !word.ends_with("paid"))
}

/// Whether the value is plainly of that type. Reading a column of a stated type accepts more.
fn suggests(value: &str, data_type: DataType) -> bool {
    let is_plain = match data_type {
        DataType::Decimal { .. } => {
            let digits = value.strip_prefix('-').unwrap_or(value).as_bytes();
            let has_leading_zero = matches!(digits, [b'0', b'0'..=b'9', ..]);
            let run = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let is_code = run == digits.len() && run > LONGEST_AMOUNT;
            // `+47 22`, `(030)`, `12E3` and `10.100.100.100` are likelier codes than numbers.
            let has_code_marks = value.contains(['+', '(', 'E', 'e']) && !value.contains('.');
            let is_address = value.matches('.').count() > 2;
            let is_phone = value.contains(' ') && !value.contains([',', '.']);
            !(has_leading_zero || is_code || has_code_marks || is_address || is_phone)
        }
        DataType::Boolean => ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(value)),
        DataType::Date => !value.contains(':') && value.contains(|it: char| !it.is_ascii_digit()),
        DataType::Timestamp => !value::states_offset(value) && value.contains(['-', '/', '.', ' ']),
        DataType::TimestampTz => value::states_offset(value),
        _ => true,
    };
    is_plain
        && matches!(
            value::write(value, data_type, Spelling::default(), &mut String::new()),
            Ok(()) | Err(Misfit::Ambiguous(_))
        )
}

pub fn is_number(cell: &str) -> bool {
    suggests(cell.trim(), FINE_DECIMAL)
}

/// Whether a cell is a number or a date, which a column's name rarely is.
pub fn looks_like_data(cell: &str) -> bool {
    let cell = cell.trim();
    let types = [FINE_DECIMAL, DataType::Date, DataType::Timestamp, DataType::TimestampTz];
    !cell.is_empty()
        && (cell.bytes().all(|byte| byte.is_ascii_digit())
            || types.into_iter().any(|data_type| suggests(cell, data_type)))
}
