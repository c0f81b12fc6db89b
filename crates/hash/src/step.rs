//! The operations on text that recipes are made of. `crates/sql` writes each of them as SQL.

use std::borrow::Cow;

use vaultwright_model::{Name, Target};

use crate::code_page;

/// NULL stays NULL through every step.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Puts pieces of a date's or time's text together.
    Rearrange(Vec<Piece>),
    /// Gives a number that many decimals.
    Scale(u8),
    /// What `1` and `0` become.
    Truth(&'static str, &'static str),
    /// Removes the zeros that end a fraction, so many at a time, then a point that is left last.
    ShortenFraction(&'static str),
    /// Leaves only what the database's code page holds.
    Narrow,
    Surround(Name, Name),
    Trim,
    TrimEnd,
    TrimWhiteSpace,
    /// Adds spaces up to that many characters.
    Pad(u32),
    UpperAscii,
    /// Of all letters, as that platform does it.
    Upper(Target),
    Lower(Target),
    EmptyToNull,
    EmptyTo(Name),
    Replace(Name, Name),
    ReplaceFirst(Name, Name),
    /// Removes this from the end, as often as it stands there.
    StripRepeats(Name),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    /// The first character, counted from 1, and how many.
    Slice(usize, usize),
    Literal(&'static str),
}

impl Step {
    pub fn apply<'a>(&self, text: Cow<'a, str>) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Rearrange(pieces) => {
                let piece = |piece: &Piece| match *piece {
                    Piece::Slice(start, length) => &text[start - 1..][..length],
                    Piece::Literal(literal) => literal,
                };
                Cow::Owned(pieces.iter().map(piece).collect())
            }
            Self::Scale(scale) => {
                let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
                let scale = usize::from(*scale);
                format!("{whole}.{fraction:0<scale$.scale$}").into()
            }
            Self::Truth(yes, no) => Cow::Borrowed(if text == "1" { yes } else { no }),
            Self::ShortenFraction(zeros) => {
                cut(text, |it| it.trim_end_matches(zeros).trim_end_matches('.'))
            }
            Self::Narrow => code_page::narrowed(&text).collect(),
            Self::Surround(before, after) => [before, &*text, after].concat().into(),
            Self::Trim => cut(text, |it| it.trim_matches(' ')),
            Self::TrimEnd => cut(text, |it| it.trim_end_matches(' ')),
            Self::TrimWhiteSpace => cut(text, str::trim),
            Self::Pad(length) => {
                let missing = (*length as usize).saturating_sub(text.chars().count());
                (text.into_owned() + &" ".repeat(missing)).into()
            }
            Self::UpperAscii => text.to_ascii_uppercase().into(),
            Self::Upper(_) if text.is_ascii() => text.to_ascii_uppercase().into(),
            Self::Upper(target) if maps_case_in_full(*target) => text.to_uppercase().into(),
            // Windows gives these no capital.
            Self::Upper(Target::SqlServer) => {
                text.chars().map(|it| if "µıſ".contains(it) { it } else { upper(it) }).collect()
            }
            Self::Upper(_) => text.chars().map(upper).collect(),
            Self::Lower(target) if maps_case_in_full(*target) => text.to_lowercase().into(),
            Self::Lower(_) => text.chars().filter_map(|it| it.to_lowercase().next()).collect(),
            Self::EmptyToNull if text.is_empty() => return None,
            Self::EmptyTo(marker) if text.is_empty() => marker.to_string().into(),
            Self::Replace(from, to) if text.contains(&**from) => text.replace(&**from, to).into(),
            Self::ReplaceFirst(from, to) if text.contains(&**from) => {
                text.replacen(&**from, to, 1).into()
            }
            Self::EmptyToNull | Self::EmptyTo(_) | Self::Replace(..) | Self::ReplaceFirst(..) => {
                text
            }
            Self::StripRepeats(ending) => cut(text, |it| it.trim_end_matches(&**ending)),
        })
    }

    pub fn changes_case(&self) -> bool {
        matches!(self, Self::UpperAscii | Self::Upper(_) | Self::Lower(_))
    }

    /// What a person would call it.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Rearrange(_) | Self::Scale(_) | Self::Truth(..) | Self::ShortenFraction(_) => {
                "Spelled"
            }
            Self::Surround(..) => "Marked",
            Self::Narrow => "In the code page",
            Self::Trim | Self::TrimEnd | Self::TrimWhiteSpace => "Trimmed",
            Self::Pad(_) => "Padded",
            Self::Lower(_) => "Lower case",
            Self::UpperAscii | Self::Upper(_) => "Upper case",
            Self::EmptyToNull => "Empty is NULL",
            Self::EmptyTo(_) | Self::Replace(..) | Self::ReplaceFirst(..) => "Escaped",
            Self::StripRepeats(_) => "Last NULLs dropped",
        }
    }
}

pub fn apply_all<'a>(steps: &[Step], text: &'a str) -> Option<Cow<'a, str>> {
    steps.iter().try_fold(Cow::Borrowed(text), |text, step| step.apply(text))
}

fn cut<'a>(text: Cow<'a, str>, part: impl Fn(&str) -> &str) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => part(text).into(),
        Cow::Owned(text) => part(&text).to_owned().into(),
    }
}

/// Whether one letter can become several there, as `ß` becomes `SS`.
fn maps_case_in_full(target: Target) -> bool {
    matches!(target, Target::Snowflake | Target::BigQuery | Target::Databricks)
}

/// One character for one, as the C library maps them: `ß` stays, where Rust would write `SS`.
fn upper(letter: char) -> char {
    let code = u32::from(letter);
    let with_iota = match code {
        0x1F80..=0x1FAF => char::from_u32(code | 8),
        0x1FB3 | 0x1FC3 | 0x1FF3 => char::from_u32(code + 9),
        _ => None,
    };
    let mut full = letter.to_uppercase();
    with_iota.or_else(|| full.next().filter(|_| full.next().is_none())).unwrap_or(letter)
}
