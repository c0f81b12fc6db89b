//! Dates and times in the spellings of databases and spreadsheets.

use jiff::SignedDuration;
use jiff::civil::{Date, Time};
use vaultwright_model::DataType;

use super::Misfit;
use crate::{Choice, DateOrder, Spelling};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The text that is left to read.
struct Cursor<'a>(&'a [u8]);

/// A date's field: its value and how many digits it had, which is 0 for a month's name.
type Field = (i32, usize);

impl<'a> Cursor<'a> {
    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|&&it| test(it)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, word: &str) -> bool {
        let found =
            self.0.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()));
        self.0 = &self.0[if found { word.len() } else { 0 }..];
        found
    }

    fn skip_spaces(&mut self) {
        while self.skip(" ") || self.skip("\u{202f}") {}
    }

    fn number(&mut self) -> Option<Field> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        (1..=8).contains(&digits.len()).then(|| (value_of(digits), digits.len()))
    }

    fn small_number(&mut self) -> Option<i8> {
        self.number().filter(|field| field.1 <= 2).map(|field| field.0 as i8)
    }

    fn field(&mut self) -> Option<Field> {
        self.number().or_else(|| {
            let word = self.take_while(|byte| byte.is_ascii_alphabetic()).to_ascii_lowercase();
            let named = |month: &&str| word.len() >= 3 && month.as_bytes().starts_with(&word);
            MONTHS.iter().position(named).map(|month| (month as i32 + 1, 0))
        })
    }

    /// A date's three fields as written, and whether points separate them.
    fn date_fields(&mut self) -> Option<([Field; 3], bool)> {
        let first = self.field()?;
        if let (digits, 8) = first {
            return Some((
                [(digits / 10000, 4), (digits / 100 % 100, 2), (digits % 100, 2)],
                false,
            ));
        }
        let is_dotted = self.0.starts_with(b".");
        let mut next = || {
            self.take_while(|byte| matches!(byte, b'-' | b'/' | b'.' | b',' | b' '));
            self.field()
        };
        Some(([first, next()?, next()?], is_dotted))
    }

    fn date(&mut self, order: Option<DateOrder>) -> Result<Date, Misfit> {
        let (fields, is_dotted) = self.date_fields().ok_or(Misfit::Unreadable)?;
        let (year, month, day) = match fields {
            [(year, 4), (month, 0..=2), (day, 1..=2)]
            | [(day, 1..=2), (month, 0), (year, 4)]
            | [(month, 0), (day, 1..=2), (year, 4)] => (year, month, day),
            [(first, 1..=2), (second, 1..=2), (year, 4)] => {
                // No country writes the month first with points.
                let usual = (is_dotted || first == second).then_some(DateOrder::DayFirst);
                match order.or(usual).or(forced_order(first, second)) {
                    Some(DateOrder::DayFirst) => (year, second, first),
                    Some(DateOrder::MonthFirst) => (year, first, second),
                    None => return Err(Misfit::Ambiguous(Choice::DateOrder)),
                }
            }
            [_, _, (_, 2)] => return Err(Misfit::Because("its year needs four digits")),
            _ => return Err(Misfit::Unreadable),
        };
        let date = Date::new(year as i16, month as i8, day as i8).ok().filter(|_| year > 0);
        date.ok_or(Misfit::Because("there is no such day"))
    }

    fn time(&mut self) -> Result<Time, Misfit> {
        let hour = self.small_number().filter(|_| self.skip(":")).ok_or(Misfit::Unreadable)?;
        let minute = self.small_number().ok_or(Misfit::Unreadable)?;
        let second = if self.skip(":") { self.small_number() } else { Some(0) };
        let mut nanoseconds = 0;
        if self.skip(".") || self.skip(",") {
            let digits = self.take_while(|byte| byte.is_ascii_digit());
            let (micro, finer) = digits.split_at(digits.len().min(6));
            if finer.iter().any(|&digit| digit != b'0') {
                return Err(Misfit::Because("platforms round what is finer than a microsecond"));
            }
            nanoseconds = value_of(micro) * 10_i32.pow(9 - micro.len() as u32);
        }
        self.skip_spaces();
        let hour = match (self.skip("am"), self.skip("pm")) {
            (false, false) => hour,
            (_, after_noon) if (1..=12).contains(&hour) => hour % 12 + 12 * i8::from(after_noon),
            _ => return Err(Misfit::Unreadable),
        };
        Time::new(hour, minute, second.ok_or(Misfit::Unreadable)?, nanoseconds)
            .map_err(|_| Misfit::Because("there is no such time"))
    }

    /// Minutes ahead of UTC.
    fn offset(&mut self) -> Option<i32> {
        self.skip_spaces();
        let is_utc = self.skip("Z") || self.skip("UTC") || self.skip("GMT");
        let sign = match self.0.first() {
            Some(b'+') => 1,
            Some(b'-') => -1,
            _ => return is_utc.then_some(0),
        };
        let mut rest = Self(&self.0[1..]);
        let (hours, minutes) = match rest.number()? {
            (digits, 4) => (digits / 100, digits % 100),
            (hours, _) if rest.skip(":") => (hours, rest.number()?.0),
            (hours, _) => (hours, 0),
        };
        (hours < 16 && minutes < 60).then(|| {
            *self = rest;
            sign * (hours * 60 + minutes)
        })
    }

    fn moment(&mut self, order: Option<DateOrder>) -> Result<(Date, Time, Option<i32>), Misfit> {
        let date = self.date(order)?;
        if self.0.is_empty() {
            return Ok((date, Time::midnight(), None));
        }
        self.take_while(|byte| matches!(byte, b' ' | b'T' | b't' | b','));
        Ok((date, self.time()?, self.offset()))
    }
}

fn value_of(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0'))
}

fn forced_order(first: i32, second: i32) -> Option<DateOrder> {
    (first > 12).then_some(DateOrder::DayFirst).or((second > 12).then_some(DateOrder::MonthFirst))
}

pub fn proven_order(value: &str) -> Option<DateOrder> {
    match Cursor(value.as_bytes()).date_fields()?.0 {
        [(first, 1..=2), (second, 1..=2), (_, 4)] => forced_order(first, second),
        _ => None,
    }
}

pub fn states_offset(value: &str) -> bool {
    let order = proven_order(value).or(Some(DateOrder::DayFirst));
    Cursor(value.as_bytes()).moment(order).is_ok_and(|(_, _, offset)| offset.is_some())
}

pub fn write(
    value: &str,
    data_type: DataType,
    spelling: Spelling,
    out: &mut String,
) -> Result<(), Misfit> {
    let mut cursor = Cursor(value.as_bytes());
    let (date, time, offset) = match data_type {
        DataType::Time => (Date::ZERO, cursor.time()?, None),
        _ => cursor.moment(spelling.date_order)?,
    };
    if !cursor.0.is_empty() {
        return Err(Misfit::Unreadable);
    }
    let mut moment = date.to_datetime(time);
    match (data_type, offset) {
        (DataType::TimestampTz, None) if !spelling.utc => {
            return Err(Misfit::Ambiguous(Choice::Zone));
        }
        (DataType::Date, _) if time != Time::midnight() => {
            return Err(Misfit::Because("it has a time of day"));
        }
        (_, None | Some(0)) => {}
        (DataType::TimestampTz, Some(minutes)) => {
            let utc = moment.checked_sub(SignedDuration::from_mins(minutes.into()));
            moment = utc.ok().filter(|utc| utc.year() > 0).ok_or(Misfit::Unreadable)?;
        }
        _ => return Err(Misfit::Because("it has an offset from UTC, which needs timestamptz")),
    }
    let mut text = *b"0000-00-00 00:00:00.000000";
    let mut put = |end: usize, mut value: i32| {
        for digit in text[..end].iter_mut().rev() {
            if value == 0 {
                break;
            }
            (*digit, value) = (b'0' + (value % 10) as u8, value / 10);
        }
    };
    put(4, moment.year().into());
    put(7, moment.month().into());
    put(10, moment.day().into());
    put(13, moment.hour().into());
    put(16, moment.minute().into());
    put(19, moment.second().into());
    put(26, moment.subsec_nanosecond() / 1000);
    let shown = match data_type {
        DataType::Date => &text[..10],
        DataType::Time => &text[11..],
        _ => &text[..],
    };
    out.push_str(str::from_utf8(shown).map_err(|_| Misfit::Unreadable)?);
    Ok(())
}
