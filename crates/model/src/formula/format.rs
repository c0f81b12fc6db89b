//! The stated formats by which text becomes a date or a number.

use crate::Name;

/// Such as `DD.MM.YYYY HH:MI`. Each field has exactly as many digits as letters.
#[derive(Clone, Debug, PartialEq)]
pub struct DateFormat {
    pub written: Name,
    pub pieces: Vec<DatePiece>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DatePiece {
    Field(DateField),
    Literal(char),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateField {
    Year,
    Month,
    Day,
    /// 00 to 23.
    Hour,
    Minute,
    Second,
    /// That many digits of a second, up to 6.
    Fraction(u8),
}

impl DatePiece {
    /// In characters.
    pub fn width(self) -> u32 {
        match self {
            Self::Literal(_) => 1,
            Self::Field(DateField::Year) => 4,
            Self::Field(DateField::Fraction(digits)) => digits.into(),
            Self::Field(_) => 2,
        }
    }
}

impl DateFormat {
    pub(super) fn parse(written: &str, with_time: bool) -> Result<Self, String> {
        use DateField::*;
        const WORDS: [(&str, DateField); 9] = [
            ("YYYY", Year),
            ("MM", Month),
            ("DD", Day),
            ("HH24", Hour),
            ("HH", Hour),
            ("MI", Minute),
            ("SS", Second),
            ("FFFFFF", Fraction(6)),
            ("FFF", Fraction(3)),
        ];
        let upper = written.to_ascii_uppercase();
        let (mut rest, mut pieces) = (upper.as_str(), Vec::new());
        while let Some(next) = rest.chars().next() {
            let (length, piece) = match WORDS.iter().find(|(word, _)| rest.starts_with(word)) {
                Some((word, field)) if pieces.contains(&DatePiece::Field(*field)) => {
                    return Err(format!(
                        "the format '{written}' has {word} twice (minutes are MI)"
                    ));
                }
                Some((word, field)) if with_time || matches!(field, Year | Month | Day) => {
                    (word.len(), DatePiece::Field(*field))
                }
                Some(_) => return Err(format!("'{written}' has a time of day: use to_timestamp")),
                None if " -./:,_TZ".contains(next) => (1, DatePiece::Literal(next)),
                None => {
                    return Err(format!(
                        "the format '{written}' may hold only YYYY, MM, DD, HH, MI, SS, FFF, \
                         FFFFFF, spaces and - . / : , _ T Z"
                    ));
                }
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        if ![Year, Month, Day].iter().all(|field| pieces.contains(&DatePiece::Field(*field))) {
            return Err(format!("the format '{written}' needs YYYY, MM and DD"));
        }
        Ok(Self { written: written.into(), pieces })
    }

    /// Each field with its first character, counted from 1, and its width.
    pub fn fields(&self) -> impl Iterator<Item = (DateField, u32, u32)> {
        let mut next = 1;
        self.pieces.iter().filter_map(move |piece| {
            let start = next;
            next += piece.width();
            match piece {
                DatePiece::Field(field) => Some((*field, start, piece.width())),
                DatePiece::Literal(_) => None,
            }
        })
    }
}

/// Stated by example, such as `1.234,56`. A number may have a sign before it. Its digits are all
/// grouped in threes or not at all, and there is a digit on both sides of a decimal mark.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberFormat {
    pub written: Name,
    pub group: Option<char>,
    pub point: char,
}

impl NumberFormat {
    pub(super) fn parse(written: &str) -> Result<Self, String> {
        let (group, point) = match written.chars().collect::<Vec<_>>()[..] {
            ['1', '2', '3', '4', point @ ('.' | ','), '5', '6'] => (None, point),
            [
                '1',
                group @ ('.' | ',' | ' ' | '\''),
                '2',
                '3',
                '4',
                point @ ('.' | ','),
                '5',
                '6',
            ] if group != point => (Some(group), point),
            _ => {
                return Err(format!(
                    "'{written}' is no number format: write 1234.56 as the source would, \
                     such as '1234.56', '1,234.56' or '1.234,56'"
                ));
            }
        };
        Ok(Self { written: written.into(), group, point })
    }
}
