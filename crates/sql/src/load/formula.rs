//! Computed and joined columns.

use vaultwright_model::DataType;
use vaultwright_model::formula::{
    Conversion, DateField, DateFormat, DatePiece, NumberFormat, Text,
};
use vaultwright_plan::ColumnIx;

use super::batch::Batch;
use crate::dialect::Dialect;
use crate::query::{all_of, any_of};

impl Batch<'_, '_> {
    pub fn formula(&self, text: &Text<ColumnIx>) -> String {
        let dialect = self.writer.dialect;
        match text {
            Text::Column(column) if self.stage.columns[*column].data_type == DataType::Float => {
                dialect.float_text(&self.value(*column).sql)
            }
            Text::Column(column) => self.text(*column),
            Text::Constant(value) => dialect.literal(value),
            Text::Concat(parts) => {
                let part = |part: &Text<ColumnIx>| match part {
                    Text::Constant(_) => self.formula(part),
                    _ => format!("COALESCE({}, '')", self.formula(part)),
                };
                format!("({})", dialect.concat(&parts.iter().map(part).collect::<Vec<_>>()))
            }
            Text::Substring { of, start, length } => {
                dialect.characters(&self.formula(of), *start, *length)
            }
            Text::Trim(of) => dialect.trim(&self.formula(of)),
            Text::Default(first, second) => {
                let first = dialect.null_if_empty(&self.formula(first));
                format!("COALESCE({first}, {})", self.formula(second))
            }
        }
    }

    pub fn joined(&self, columns: &[ColumnIx], separator: &str) -> String {
        let dialect = self.writer.dialect;
        let texts: Vec<String> = columns
            .iter()
            .map(|it| format!("COALESCE({}, '')", dialect.trim(&self.text(*it))))
            .collect();
        let between = |text: &String| [dialect.literal(separator), text.clone()];
        let parts: Vec<String> = texts.iter().flat_map(between).skip(1).collect();
        format!("CASE WHEN {} <> ''\n  THEN {} END", dialect.concat(&texts), dialect.concat(&parts))
    }
}

/// The value that trimmed text stands for, or NULL if it does not fit the format and the type.
pub fn convert(
    dialect: &dyn Dialect,
    text: &str,
    conversion: &Conversion,
    data_type: DataType,
) -> String {
    match conversion {
        Conversion::Date(format) | Conversion::Timestamp(format) => {
            date(dialect, text, format, data_type)
        }
        Conversion::Number(format) => number(dialect, text, format, data_type),
    }
}

fn date(dialect: &dyn Dialect, text: &str, format: &DateFormat, data_type: DataType) -> String {
    let pattern: String = (format.pieces.iter())
        .map(|piece| match piece {
            DatePiece::Literal(letter) => format!("[{letter}]"),
            // The cast then checks the ranges, bar that of the hour: 24:00 can mean midnight.
            DatePiece::Field(_) if !dialect.has_regex() => "[0-9]".repeat(piece.width() as usize),
            DatePiece::Field(DateField::Month) => "(0[1-9]|1[0-2])".into(),
            DatePiece::Field(DateField::Day) => "(0[1-9]|[12][0-9]|3[01])".into(),
            DatePiece::Field(DateField::Hour) => "([01][0-9]|2[0-3])".into(),
            DatePiece::Field(DateField::Minute | DateField::Second) => "[0-5][0-9]".into(),
            DatePiece::Field(_) => format!("[0-9]{{{}}}", piece.width()),
        })
        .collect();
    let field = |wanted: DateField| {
        let kind = std::mem::discriminant(&wanted);
        let found = format.fields().find(|(field, ..)| std::mem::discriminant(field) == kind);
        found.map_or("'00'".into(), |(_, start, width)| dialect.substring(text, start, Some(width)))
    };
    use DateField::*;
    let mut iso = vec![field(Year)];
    let rest =
        [("-", Month), ("-", Day), (" ", Hour), (":", Minute), (":", Second), (".", Fraction(0))];
    for (before, next) in rest.into_iter().take(if data_type == DataType::Date { 2 } else { 6 }) {
        iso.extend([dialect.literal(before), field(next)]);
    }
    let value = dialect.date_if_real(&format!("({})", dialect.concat(&iso)), data_type);
    let has_loose_hour = !dialect.has_regex() && data_type != DataType::Date;
    let hour = if has_loose_hour { format!(" AND {} < '24'", field(Hour)) } else { String::new() };
    format!(
        "CASE WHEN {} AND {} <> '0000'{hour}\n  THEN {value}\nEND",
        dialect.matches(text, &pattern),
        field(Year)
    )
}

fn number(dialect: &dyn Dialect, text: &str, format: &NumberFormat, data_type: DataType) -> String {
    let (whole_digits, scale) = match data_type {
        DataType::Decimal { precision, scale } => (precision - scale, scale),
        _ => (19, 0),
    };
    let point = format.point;
    let grouped = format
        .group
        .map(|group| format!("|[0-9]{{1,3}}([{group}][0-9]{{3}})+"))
        .unwrap_or_default();
    let is_number = dialect.matches(text, &format!("[+-]?([0-9]+{grouped})([{point}][0-9]+)?"));
    let ungrouped =
        format.group.map_or(text.into(), |group| dialect.replace(text, &group.to_string(), ""));
    let plain = if point == '.' { ungrouped } else { dialect.replace(&ungrouped, ",", ".") };
    if !dialect.has_regex() {
        let too_fine = dialect.matches(&plain, &format!("%.{}%[1-9]%", "_".repeat(scale.into())));
        let value =
            dialect.try_cast(&plain, DataType::Decimal { precision: whole_digits + scale, scale });
        let value = if data_type == DataType::Integer {
            dialect.try_cast(&value, data_type)
        } else {
            value
        };
        let is_number = like_a_number(dialect, text, format);
        return format!("CASE WHEN {is_number}\n  AND NOT {too_fine}\n  THEN {value}\nEND");
    }
    let fits = dialect
        .matches(&plain, &format!("[+-]?0*[0-9]{{0,{whole_digits}}}([.][0-9]{{0,{scale}}}0*)?"));
    let value = match data_type {
        DataType::Integer => {
            let wide = dialect.cast(&plain, DataType::Decimal { precision: 20, scale: 0 });
            let (least, most) = (i64::MIN, i64::MAX);
            format!(
                "CASE WHEN {wide} BETWEEN {least} AND {most}\n  THEN {} END",
                dialect.cast(&wide, data_type)
            )
        }
        _ => dialect.cast(&plain, data_type),
    };
    format!("CASE WHEN {is_number}\n  AND {fits}\n  THEN {value}\nEND")
}

/// A number's pattern, for a platform that has only LIKE.
fn like_a_number(dialect: &dyn Dialect, text: &str, format: &NumberFormat) -> String {
    let like = |text: &str, pattern: &str| dialect.matches(text, pattern);
    let unlike = |text: &str, pattern: &str| format!("NOT {}", like(text, pattern));
    let (point, group) = (format.point, format.group.map(String::from).unwrap_or_default());
    let mut conditions = vec![
        any_of(&["[0-9]%", "[-+][0-9]%"].map(|start| like(text, start))),
        like(text, "%[0-9]"),
        unlike(text, &format!("_%[^0-9{point}{group}]%")),
        unlike(text, &format!("%[{point}]%[{point}{group}]%")),
    ];
    if !group.is_empty() {
        // Exactly three digits follow each mark, and at most three come before it.
        let ended = format!("({})", dialect.concat(&[text.into(), dialect.literal(".")]));
        let wrong = ["[^0-9]", "_[^0-9]", "__[^0-9]", "___[0-9]"];
        conditions.extend(wrong.map(|after| unlike(&ended, &format!("%[{group}]{after}%"))));
        conditions.push(unlike(text, &format!("%[0-9][0-9][0-9][0-9][{group}]%")));
    }
    all_of(&conditions)
}
