//! Numbers stay digits throughout, so that none is rounded.

use std::borrow::Cow;

use super::Misfit;
use crate::{Choice, DecimalMark};

/// Without leading zeros before the mark or trailing ones after it.
#[derive(PartialEq)]
struct Number<'a> {
    negative: bool,
    whole: Cow<'a, str>,
    fraction: &'a str,
    exponent: i32,
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Number<'a> {
    fn read(value: &'a str, mark: Option<DecimalMark>) -> Result<Self, Misfit> {
        if let Some(mark) = mark {
            return Self::with_mark(value, mark).ok_or(Misfit::Unreadable);
        }
        match Self::with_mark(value, DecimalMark::Point) {
            Some(number) if !may_group(value) => Ok(number),
            point => match (point, Self::with_mark(value, DecimalMark::Comma)) {
                (Some(one), Some(other)) if one != other => {
                    Err(Misfit::Ambiguous(Choice::DecimalMark))
                }
                (one, other) => one.or(other).ok_or(Misfit::Unreadable),
            },
        }
    }

    fn with_mark(value: &'a str, mark: DecimalMark) -> Option<Self> {
        let (negative, unsigned) = split_sign(value);
        let (point, group) = if mark == DecimalMark::Point { (b'.', ',') } else { (b',', '.') };
        let find =
            |text: &str, test: fn(u8, u8) -> bool| text.bytes().position(|it| test(it, point));
        let (mantissa, exponent) = match find(unsigned, |byte, _| byte | 0x20 == b'e') {
            Some(at) => (&unsigned[..at], unsigned[at + 1..].parse::<i16>().ok()?.into()),
            None => (unsigned, 0),
        };
        let (whole, fraction) = match find(mantissa, |byte, point| byte == point) {
            Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
            None => (mantissa, ""),
        };
        if !all_digits(fraction) || whole.len() + fraction.len() == 0 {
            return None;
        }
        let whole = match all_digits(whole) {
            true => Cow::Borrowed(whole.trim_start_matches('0')),
            false => Cow::Owned(ungroup(whole, group)?),
        };
        Some(Self { negative, whole, fraction: fraction.trim_end_matches('0'), exponent })
    }

    /// Appends its portable text, if it has at most that many digits on each side of the point.
    fn write(&self, most_whole: u8, most_fraction: u8, out: &mut String) -> Result<(), Misfit> {
        if self.exponent != 0 {
            let plain = self.without_exponent()?;
            return Number::read(&plain, Some(DecimalMark::Point))?.write(
                most_whole,
                most_fraction,
                out,
            );
        }
        if self.whole.len() > most_whole.into() {
            return Err(Misfit::Because("it is too large"));
        }
        if self.fraction.len() > most_fraction.into() {
            return Err(Misfit::Because("it has too many decimals"));
        }
        if self.negative && self.whole.len() + self.fraction.len() > 0 {
            out.push('-');
        }
        out.push_str(if self.whole.is_empty() { "0" } else { &self.whole });
        if !self.fraction.is_empty() {
            out.push('.');
            out.push_str(self.fraction);
        }
        Ok(())
    }

    fn sign(&self) -> &'static str {
        if self.negative { "-" } else { "" }
    }

    fn without_exponent(&self) -> Result<String, Misfit> {
        // Excel writes numbers of twelve digits and more as 1.23457E+11.
        if self.exponent > (self.fraction.len() as i32).max(10) {
            return Err(Misfit::Because("a spreadsheet may have cut its last digits off"));
        }
        let zeros = "0".repeat(self.exponent.unsigned_abs() as usize);
        let digits = format!("{zeros}{}{}{zeros}", self.whole, self.fraction);
        let point = (zeros.len() + self.whole.len()).saturating_add_signed(self.exponent as isize);
        Ok(format!("{}{}.{}", self.sign(), &digits[..point], &digits[point..]))
    }
}

/// Whether three digits follow a last mark, as they do a thousands separator.
fn may_group(value: &str) -> bool {
    let digits = value.trim_end_matches(['-', ')']).as_bytes();
    matches!(digits, [.., b'.' | b',', _, _, _])
}

fn split_sign(value: &str) -> (bool, &str) {
    let bracketed = || value.strip_prefix('(')?.strip_suffix(')');
    match value.strip_prefix(['-', '−']).or_else(|| value.strip_suffix('-')).or_else(bracketed) {
        Some(unsigned) => (true, unsigned),
        None => (false, value.strip_prefix('+').unwrap_or(value)),
    }
}

fn ungroup(whole: &str, group: char) -> Option<String> {
    let marks = [group, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let mark = marks.into_iter().find(|&mark| whole.contains(mark))?;
    let groups: Vec<&str> = whole.split(mark).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    Some(groups.concat()).filter(|digits| is_grouped && all_digits(digits))
}

pub fn proven_mark(value: &str) -> Option<DecimalMark> {
    let reads = |mark| Number::with_mark(value, mark).is_some();
    match (reads(DecimalMark::Point), reads(DecimalMark::Comma)) {
        (true, false) => Some(DecimalMark::Point),
        (false, true) => Some(DecimalMark::Comma),
        _ => None,
    }
}

pub fn integer(value: &str, mark: Option<DecimalMark>, out: &mut String) -> Result<(), Misfit> {
    if value.len() < 19 && all_digits(value) && !value.starts_with('0') && !value.is_empty() {
        out.push_str(value);
        return Ok(());
    }
    let start = out.len();
    Number::read(value, mark)?.write(19, 0, out)?;
    out[start..].parse::<i64>().map(drop).map_err(|_| Misfit::Because("it is too large"))
}

pub fn decimal(
    value: &str,
    mark: Option<DecimalMark>,
    precision: u8,
    scale: u8,
    out: &mut String,
) -> Result<(), Misfit> {
    Number::read(value, mark)?.write(precision - scale, scale, out)
}

pub fn float(value: &str, mark: Option<DecimalMark>) -> Result<f64, Misfit> {
    let text = match Number::read(value, mark) {
        Ok(it) => format!("{}0{}.{}e{}", it.sign(), it.whole, it.fraction, it.exponent),
        Err(Misfit::Unreadable) if !value.contains('.') => value.into(),
        Err(misfit) => return Err(misfit),
    };
    text.parse().map_err(|_| Misfit::Unreadable)
}
