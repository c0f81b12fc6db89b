//! A stage's computed columns and its filter, worked out as the load's SQL does.

use serde::{Deserialize, Serialize};
use vaultwright_model::DataType;
use vaultwright_model::formula::{
    Conversion, DateField, DateFormat, DatePiece, NumberFormat, Text,
};
use vaultwright_plan::{ColumnIx, Origin, Stage, StageColumn, Test};
use vaultwright_rows::{Batch, Row, portable_text};

/// Why a row has no digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Gap {
    Filtered,
    Lookup,
    BadValue,
    BadFormula,
}

impl Gap {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Filtered => "the table's filter leaves the row out",
            Self::Lookup => "a key is looked up in what earlier loads delivered",
            Self::BadValue => "a computed column does not convert, so a load sets the row aside",
            Self::BadFormula => "the formula of a computed column has an error",
        }
    }
}

/// Rows with the portable text of all a stage's columns.
pub struct Values {
    pub batch: Batch,
    /// For each column and row; empty for a staged column.
    gaps: Vec<Vec<Option<Gap>>>,
    /// For each row; empty without a filter.
    is_left_out: Vec<bool>,
}

impl Values {
    /// `batch` holds the staged columns.
    pub fn derive(stage: &Stage, batch: Batch) -> Self {
        let gaps = vec![Vec::new(); batch.width()];
        let mut values = Self { batch, gaps, is_left_out: Vec::new() };
        for column in &stage.columns[values.batch.width()..] {
            let inputs = column.origin.inputs();
            let work_out = |row: Row| match values.gap(row.index, &inputs) {
                Some(gap) => Err(gap),
                None => derived(column, row),
            };
            let results: Vec<_> = values.batch.rows().map(work_out).collect();
            values.gaps.push(results.iter().map(|it| it.as_ref().err().copied()).collect());
            values.batch.push_column(results.into_iter().map(|it| it.ok().flatten()));
        }
        if !stage.filter.is_empty() {
            let fails = |row| !stage.filter.iter().all(|test| holds(test, row));
            values.is_left_out = values.batch.rows().map(fails).collect();
        }
        values
    }

    pub fn has_gaps(&self, columns: &[ColumnIx]) -> bool {
        !self.is_left_out.is_empty() || columns.iter().any(|&at| !self.gaps[at].is_empty())
    }

    pub fn gap(&self, row: usize, columns: &[ColumnIx]) -> Option<Gap> {
        let filtered = (self.is_left_out.get(row) == Some(&true)).then_some(Gap::Filtered);
        filtered.or_else(|| columns.iter().find_map(|&at| *self.gaps[at].get(row)?))
    }
}

pub fn holds(test: &Test, row: Row) -> bool {
    let value = row.get(test.column);
    let is_among =
        |values: &[_]| values.iter().any(|it: &vaultwright_model::Name| Some(&**it) == value);
    (test.equals.is_empty() || is_among(&test.equals))
        && !is_among(&test.not_equals)
        && test.is_null.is_none_or(|is_null| is_null == value.is_none())
}

fn derived(column: &StageColumn, row: Row) -> Result<Option<String>, Gap> {
    let trimmed = |&at: &ColumnIx| row.get(at).unwrap_or_default().trim_matches(' ');
    match &column.origin {
        Origin::Staged | Origin::Unknown => Err(Gap::BadFormula),
        Origin::Lookup { id, .. } if id.iter().any(|at| trimmed(at).is_empty()) => Ok(None),
        Origin::Lookup { .. } => Err(Gap::Lookup),
        Origin::Joined { columns, separator } => {
            let parts: Vec<&str> = columns.iter().map(trimmed).collect();
            Ok(parts.iter().any(|part| !part.is_empty()).then(|| parts.join(separator)))
        }
        Origin::Computed(formula) => {
            let text = evaluate(&formula.text, row);
            let Some(conversion) = &formula.conversion else { return Ok(text) };
            let text = text.as_deref().map(|it| it.trim_matches(' ')).filter(|it| !it.is_empty());
            text.map(|it| convert(it, conversion, column.data_type).ok_or(Gap::BadValue))
                .transpose()
        }
    }
}

fn evaluate(text: &Text<ColumnIx>, row: Row) -> Option<String> {
    match text {
        Text::Column(column) => row.get(*column).map(String::from),
        Text::Constant(value) => Some(value.to_string()),
        Text::Concat(parts) => Some(parts.iter().filter_map(|part| evaluate(part, row)).collect()),
        Text::Substring { of, start, length } => evaluate(of, row).map(|text| {
            let rest = text.chars().skip((*start as usize).saturating_sub(1));
            rest.take(length.map_or(usize::MAX, |length| length as usize)).collect()
        }),
        Text::Trim(of) => evaluate(of, row).map(|text| text.trim_matches(' ').into()),
        Text::Default(first, second) => {
            evaluate(first, row).filter(|it| !it.is_empty()).or_else(|| evaluate(second, row))
        }
    }
}

fn convert(text: &str, conversion: &Conversion, data_type: DataType) -> Option<String> {
    let plain = match conversion {
        Conversion::Date(format) | Conversion::Timestamp(format) => plain_moment(text, format)?,
        Conversion::Number(format) => plain_number(text, format)?,
    };
    portable_text(&plain, data_type).ok()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn plain_moment(text: &str, format: &DateFormat) -> Option<String> {
    let (mut rest, mut fields) = (text, ["00"; 7]);
    for piece in &format.pieces {
        let written;
        (written, rest) = rest.split_at_checked(piece.width() as usize)?;
        let place = match piece {
            DatePiece::Literal(mark) if written.starts_with(*mark) => continue,
            DatePiece::Literal(_) => return None,
            DatePiece::Field(DateField::Year) => 0,
            DatePiece::Field(DateField::Month) => 1,
            DatePiece::Field(DateField::Day) => 2,
            DatePiece::Field(DateField::Hour) => 3,
            DatePiece::Field(DateField::Minute) => 4,
            DatePiece::Field(DateField::Second) => 5,
            DatePiece::Field(DateField::Fraction(_)) => 6,
        };
        fields[place] = Some(written).filter(|it| is_digits(it))?;
    }
    let [year, month, day, hour, minute, second, fraction] = fields;
    rest.is_empty().then(|| format!("{year}-{month}-{day} {hour}:{minute}:{second}.{fraction}"))
}

fn plain_number(text: &str, format: &NumberFormat) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(format.point).unwrap_or((unsigned, "0"));
    let groups: Vec<&str> = whole.split(|mark| Some(mark) == format.group).collect();
    let is_grouped =
        groups.len() == 1 || groups[0].len() <= 3 && groups[1..].iter().all(|it| it.len() == 3);
    let sign = &text[..text.len() - unsigned.len()];
    (is_grouped && groups.iter().all(|it| is_digits(it)) && is_digits(fraction))
        .then(|| format!("{sign}{}.{fraction}", groups.concat()))
}
