//! The formulas of computed columns: few enough that the preview and every platform can evaluate
//! them alike.

mod format;
mod parse;

use std::fmt;

pub use format::{DateField, DateFormat, DatePiece, NumberFormat};

use crate::{DataType, Name};

/// Text, and what it is converted to in the end. Text that is NULL or all spaces converts to NULL;
/// other text is trimmed of spaces, and must then fit the format and the column's type exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula<Column = Name> {
    pub text: Text<Column>,
    pub conversion: Option<Conversion>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Text<Column = Name> {
    /// The column's portable text.
    Column(Column),
    Constant(Name),
    /// NULL counts as empty, so the result is never NULL.
    Concat(Vec<Self>),
    /// Counts characters, from 1.
    Substring {
        of: Box<Self>,
        start: u32,
        length: Option<u32>,
    },
    /// Removes spaces (U+0020) at both ends.
    Trim(Box<Self>),
    /// The second where the first is NULL or empty.
    Default(Box<Self>, Box<Self>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Conversion {
    Date(DateFormat),
    Timestamp(DateFormat),
    Number(NumberFormat),
}

impl<Column> Formula<Column> {
    /// The type of its result, unless the column states another size.
    pub fn data_type(&self) -> DataType {
        match self.conversion {
            None => DataType::TEXT,
            Some(Conversion::Date(_)) => DataType::Date,
            Some(Conversion::Timestamp(_)) => DataType::Timestamp,
            Some(Conversion::Number(_)) => DataType::WIDE_DECIMAL,
        }
    }
}

impl<Column> Text<Column> {
    pub fn each_column(&mut self, visit: &mut impl FnMut(&mut Column)) {
        match self {
            Self::Column(column) => visit(column),
            Self::Constant(_) => {}
            Self::Concat(parts) => parts.iter_mut().for_each(|part| part.each_column(visit)),
            Self::Substring { of, .. } | Self::Trim(of) => of.each_column(visit),
            Self::Default(first, second) => {
                first.each_column(visit);
                second.each_column(visit);
            }
        }
    }

    /// The same text with each column resolved.
    pub fn resolve<T, E>(
        &self,
        find: &mut impl FnMut(&Column) -> Result<T, E>,
    ) -> Result<Text<T>, E> {
        Ok(match self {
            Self::Column(column) => Text::Column(find(column)?),
            Self::Constant(value) => Text::Constant(value.clone()),
            Self::Concat(parts) => {
                Text::Concat(parts.iter().map(|part| part.resolve(find)).collect::<Result<_, _>>()?)
            }
            Self::Substring { of, start, length } => {
                Text::Substring { of: of.resolve(find)?.into(), start: *start, length: *length }
            }
            Self::Trim(of) => Text::Trim(of.resolve(find)?.into()),
            Self::Default(first, second) => {
                Text::Default(first.resolve(find)?.into(), second.resolve(find)?.into())
            }
        })
    }
}

fn quoted(text: &str, mark: char) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &format!("{mark}{mark}")))
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (function, format) = match &self.conversion {
            None => return self.text.fmt(f),
            Some(Conversion::Date(format)) => ("to_date", &format.written),
            Some(Conversion::Timestamp(format)) => ("to_timestamp", &format.written),
            Some(Conversion::Number(format)) => ("to_number", &format.written),
        };
        write!(f, "{function}({}, {})", self.text, quoted(format, '\''))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(name) if parse::is_bare_name(name) => f.write_str(name),
            Self::Column(name) => f.write_str(&quoted(name, '"')),
            Self::Constant(value) => f.write_str(&quoted(value, '\'')),
            Self::Concat(parts) => {
                let parts: Vec<String> = parts.iter().map(Self::to_string).collect();
                write!(f, "concat({})", parts.join(", "))
            }
            Self::Substring { of, start, length: None } => write!(f, "substring({of}, {start})"),
            Self::Substring { of, start, length: Some(length) } => {
                write!(f, "substring({of}, {start}, {length})")
            }
            Self::Trim(of) => write!(f, "trim({of})"),
            Self::Default(first, second) => write!(f, "default({first}, {second})"),
        }
    }
}
