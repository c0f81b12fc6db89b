use std::str::FromStr;

use super::{Conversion, DateFormat, Formula, NumberFormat, Text};
use crate::Name;

const MAX_DEPTH: usize = 16;
const MAX_POSITION: u32 = 1_000_000;

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn is_bare_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_name_letter)
}

impl FromStr for Formula {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let mut reader = Reader(written);
        let term = reader.term(0)?;
        if !reader.0.trim().is_empty() {
            return Err(format!("`{}` stands after the end of the formula", reader.0.trim()));
        }
        let Term::Call(function, arguments) = &term else {
            return Ok(Self { text: text(&term)?, conversion: None });
        };
        let conversion = match (function.as_str(), &arguments[..]) {
            ("to_date", [_, Term::Constant(format)]) => {
                Conversion::Date(DateFormat::parse(format, false)?)
            }
            ("to_timestamp", [_, Term::Constant(format)]) => {
                Conversion::Timestamp(DateFormat::parse(format, true)?)
            }
            ("to_number", [_, Term::Constant(format)]) => {
                Conversion::Number(NumberFormat::parse(format)?)
            }
            _ => return Ok(Self { text: text(&term)?, conversion: None }),
        };
        Ok(Self { text: text(&arguments[0])?, conversion: Some(conversion) })
    }
}

enum Term {
    Column(Name),
    Constant(Name),
    Call(String, Vec<Term>),
}

fn text(term: &Term) -> Result<Text, String> {
    let (function, arguments) = match term {
        Term::Column(name) => return Ok(Text::Column(name.clone())),
        Term::Constant(value) => return Ok(Text::Constant(value.clone())),
        Term::Call(function, arguments) => (function.as_str(), &arguments[..]),
    };
    let boxed = |term| text(term).map(Box::new);
    let count = |term: &Term| {
        let number = match term {
            Term::Constant(digits) => digits.parse().ok(),
            _ => None,
        };
        number
            .filter(|number| (1..=MAX_POSITION).contains(number))
            .ok_or("substring counts characters in whole numbers, from 1")
    };
    Ok(match (function, arguments) {
        ("concat", _) => Text::Concat(arguments.iter().map(text).collect::<Result<_, _>>()?),
        ("trim", [of]) => Text::Trim(boxed(of)?),
        ("default", [first, second]) => Text::Default(boxed(first)?, boxed(second)?),
        ("substring", [of, start, length @ ..]) if length.len() < 2 => Text::Substring {
            of: boxed(of)?,
            start: count(start)?,
            length: length.first().map(count).transpose()?,
        },
        ("trim", _) => return Err("write trim(text)".into()),
        ("default", _) => return Err("write default(text, other)".into()),
        ("substring", _) => return Err("write substring(text, start, length)".into()),
        ("to_date" | "to_timestamp" | "to_number", _) => {
            return Err(format!("write {function}(text, 'format'), as the outermost function"));
        }
        _ => {
            return Err(format!(
                "there is no function `{function}`; use concat, substring, trim, default, \
                 to_date, to_timestamp or to_number"
            ));
        }
    })
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn takes(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).inspect(|rest| self.0 = rest).is_some()
    }

    fn quoted(&mut self, mark: char) -> Result<Name, String> {
        let mut text = String::new();
        loop {
            let (inside, rest) =
                self.0.split_once(mark).ok_or(format!("a {mark} is never closed"))?;
            text.push_str(inside);
            self.0 = rest;
            match rest.strip_prefix(mark) {
                Some(rest) => self.0 = rest,
                None => return Ok(text.into()),
            }
            text.push(mark);
        }
    }

    fn term(&mut self, depth: usize) -> Result<Term, String> {
        if depth > MAX_DEPTH {
            return Err(format!("functions are nested more than {MAX_DEPTH} deep"));
        }
        if self.takes('\'') {
            return self.quoted('\'').map(Term::Constant);
        }
        if self.takes('"') {
            return self.quoted('"').map(Term::Column);
        }
        let rest = self.0.trim_start();
        let word = &rest[..rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())];
        self.0 = &rest[word.len()..];
        if word.is_empty() {
            let place = if rest.is_empty() { "the end".into() } else { format!("`{rest}`") };
            return Err(format!("a column, a 'text' or a function is missing at {place}"));
        }
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Term::Constant(word.into()));
        }
        if !self.takes('(') {
            return Ok(Term::Column(word.into()));
        }
        let mut arguments = vec![self.term(depth + 1)?];
        while self.takes(',') {
            arguments.push(self.term(depth + 1)?);
        }
        if !self.takes(')') {
            return Err(format!("the bracket after `{word}` is never closed"));
        }
        Ok(Term::Call(word.to_ascii_lowercase(), arguments))
    }
}
