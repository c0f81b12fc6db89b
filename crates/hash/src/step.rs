//! The operations on text that recipes are made of. `crates/sql` writes each of them as SQL.

use std::borrow::Cow;

use vaultwright_model::Name;
use vaultwright_model::recipe::Case;

/// NULL stays NULL through every step.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Puts pieces of a date's or time's text together.
    Rearrange(Vec<Piece>),
    /// Gives a number that many decimals.
    Scale(u8),
    /// What `1` and `0` become.
    Truth(&'static str, &'static str),
    /// Removes the zeros that end a fraction, then a point that is left last.
    ShortenFraction,
    Surround(Name, Name),
    Trim,
    TrimEnd,
    /// Adds spaces up to that many characters.
    Pad(u32),
    Case(Case),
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
            Self::ShortenFraction => cut(text, |it| it.trim_end_matches('0').trim_end_matches('.')),
            Self::Surround(before, after) => [before, &*text, after].concat().into(),
            Self::Trim => cut(text, |it| it.trim_matches(' ')),
            Self::TrimEnd => cut(text, |it| it.trim_end_matches(' ')),
            Self::Pad(length) => {
                let missing = (*length as usize).saturating_sub(text.chars().count());
                (text.into_owned() + &" ".repeat(missing)).into()
            }
            Self::Case(Case::Keep) => text,
            Self::Case(Case::UpperAscii) => text.to_ascii_uppercase().into(),
            Self::Case(Case::Upper) if text.is_ascii() => text.to_ascii_uppercase().into(),
            Self::Case(Case::Upper) => text.chars().map(upper).collect(),
            Self::Case(Case::Lower) => {
                text.chars().filter_map(|it| it.to_lowercase().next()).collect()
            }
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

    /// What a person would call it.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Rearrange(_) | Self::Scale(_) | Self::Truth(..) | Self::ShortenFraction => {
                "Spelled"
            }
            Self::Surround(..) => "Marked",
            Self::Trim | Self::TrimEnd => "Trimmed",
            Self::Pad(_) => "Padded",
            Self::Case(Case::Lower) => "Lower case",
            Self::Case(_) => "Upper case",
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
