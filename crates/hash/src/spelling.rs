//! How a recipe spells numbers, truth values, bytes and times.

use vaultwright_model::recipe::{Booleans, Dates, Decimals, Rules, Times};
use vaultwright_model::{DataType, Name};

use crate::{Piece, Scheme, Step};

impl Scheme {
    /// From a value's portable text to the recipe's.
    pub(crate) fn spelling(&self, data_type: DataType) -> Vec<Step> {
        let rules = &self.rules;
        match (data_type, rules.booleans) {
            (DataType::Decimal { scale: scale @ 1.., .. }, _)
                if rules.decimals == Decimals::Scaled =>
            {
                vec![Step::Scale(scale)]
            }
            (DataType::Boolean, Booleans::Words) => vec![Step::Truth("true", "false")],
            (DataType::Boolean, Booleans::Letters) => vec![Step::Truth("Y", "N")],
            (DataType::Binary, _) if !rules.binary_prefix.is_empty() => {
                vec![Step::Surround(rules.binary_prefix.clone(), Name::default())]
            }
            _ if data_type.is_point_in_time() || data_type == DataType::Time => {
                self.moment_spelling(data_type)
            }
            _ => Vec::new(),
        }
    }

    fn moment_spelling(&self, data_type: DataType) -> Vec<Step> {
        use Piece::{Literal, Slice};
        let Rules { dates, times, t_in_timestamps, .. } = self.rules;
        let (has_date, has_time) = (data_type != DataType::Time, data_type != DataType::Date);
        let (year, month, day) = (Slice(1, 4), Slice(6, 2), Slice(9, 2));
        let mut pieces = match dates {
            _ if !has_date => Vec::new(),
            Dates::Iso => vec![Slice(1, 10)],
            Dates::Compact => vec![year, month, day],
            Dates::Dotted => vec![day, Literal("."), month, Literal("."), year],
            Dates::DayFirst => vec![day, Literal("/"), month, Literal("/"), year],
            Dates::MonthFirst => vec![month, Literal("/"), day, Literal("/"), year],
        };
        if has_time {
            pieces.extend(has_date.then_some(Literal(if t_in_timestamps { "T" } else { " " })));
            let length = match times {
                Times::Seconds => 8,
                Times::Snowflake if !has_date => 8,
                Times::Milliseconds | Times::Snowflake => 12,
                _ => 15,
            };
            pieces.push(Slice(if has_date { 12 } else { 1 }, length));
        }
        let is_portable =
            matches!(pieces[..], [Slice(1, 10 | 15)] | [Slice(1, 10), Literal(" "), Slice(12, 15)]);
        let mut steps = Vec::from_iter((!is_portable).then_some(Step::Rearrange(pieces)));
        let append = |ending: &str| Step::Surround(Name::default(), ending.into());
        match times {
            Times::SevenDigits if has_time => steps.push(append("0")),
            Times::Databricks if has_time => steps.push(Step::ShortenFraction("0")),
            Times::Postgres | Times::Bigquery if has_time => {
                steps.push(Step::ShortenFraction(if times == Times::Postgres {
                    "0"
                } else {
                    "000"
                }));
                steps.extend((data_type == DataType::TimestampTz).then(|| append("+00")));
            }
            _ => {}
        }
        steps
    }
}
