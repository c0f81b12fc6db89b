//! Filters and delete marks, with their values in the spelling that they are compared in.

use smol_str::format_smolstr;
use vaultwright_model::{Condition, DataType, Name};

use super::{Builder, Place, Resolved, all};
use crate::{Fault, StageIx, Test};

impl Builder<'_> {
    pub(super) fn test(
        &mut self,
        stage: StageIx,
        condition: &Condition,
        place: Place<'_>,
    ) -> Resolved<Test> {
        let column = self.use_column(stage, &condition.column, place)?;
        if condition.equals.is_empty()
            && condition.not_equals.is_empty()
            && condition.is_null.is_none()
        {
            return Err(self.report(place, Fault::EmptyCondition));
        }
        let data_type = self.type_of(stage, column);
        let mut spell = |values: &[Name]| {
            all(values.iter().map(|value| {
                compared_spelling(value, data_type).ok_or_else(|| {
                    let (column, value) = (condition.column.clone(), value.clone());
                    self.report(place, Fault::BadValue { column, data_type, value })
                })
            }))
        };
        let (equals, not_equals) = (spell(&condition.equals), spell(&condition.not_equals));
        Ok(Test { column, equals: equals?, not_equals: not_equals?, is_null: condition.is_null })
    }
}

/// Whether each letter of the text is as the shape says: `9` a digit, `f` a hex digit.
pub(super) fn has_shape(text: &str, shape: &str) -> bool {
    text.len() == shape.len()
        && text.bytes().zip(shape.bytes()).all(|(letter, wanted)| match wanted {
            b'9' => letter.is_ascii_digit(),
            b'f' => letter.is_ascii_hexdigit(),
            _ => letter == wanted,
        })
}

/// A value of the model file as a column of that type spells it. Unlike a value in sample rows, it
/// must be written plainly.
fn compared_spelling(value: &Name, data_type: DataType) -> Option<Name> {
    let lower = value.trim().to_ascii_lowercase();
    let shaped = |shape| has_shape(&lower, shape).then(|| Name::from(&lower));
    match data_type {
        DataType::Text(_) => Some(value.clone()),
        DataType::Boolean => match lower.as_str() {
            "true" | "yes" | "1" => Some("1".into()),
            "false" | "no" | "0" => Some("0".into()),
            _ => None,
        },
        DataType::Integer => lower.parse::<i64>().ok().map(|number| format_smolstr!("{number}")),
        DataType::Decimal { .. } => plain_digits(&lower),
        DataType::Date => shaped("9999-99-99"),
        DataType::Uuid => shaped("ffffffff-ffff-ffff-ffff-ffffffffffff"),
        _ => None,
    }
}

fn plain_digits(number: &str) -> Option<Name> {
    let (sign, digits) = number.strip_prefix('-').map_or(("", number), |digits| ("-", digits));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    let whole: u128 = whole.parse().ok()?;
    match fraction.trim_end_matches('0') {
        "" if whole == 0 => Some("0".into()),
        "" => Some(format_smolstr!("{sign}{whole}")),
        fraction if fraction.bytes().all(|digit| digit.is_ascii_digit()) => {
            Some(format_smolstr!("{sign}{whole}.{fraction}"))
        }
        _ => None,
    }
}
