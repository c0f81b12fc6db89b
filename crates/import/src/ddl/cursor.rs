//! Steps through tokens. Nothing here recurses, so no nesting can exhaust the stack.

use vaultwright_model::Name;

use super::script::{Kind, Token};

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [Token]);

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<&'a Token> {
        self.0.first()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn advance(&mut self) -> Option<&'a Token> {
        self.0.split_off_first()
    }

    /// Whether these keywords or symbols, separated by spaces, come next.
    pub fn at(&self, words: &str) -> bool {
        Self(self.0).eat(words)
    }

    pub fn at_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.at(words))
    }

    pub fn eat(&mut self, words: &str) -> bool {
        // Most tries fail on their first letter.
        let initial = |text: &str| text.bytes().next().map(|byte| byte | 0x20);
        if self.peek().is_none_or(|next| initial(&next.text) != initial(words)) {
            return false;
        }
        let mut rest = self.0.iter();
        let found = words.split(' ').all(|word| rest.next().is_some_and(|token| token.is(word)));
        if found {
            self.0 = rest.as_slice();
        }
        found
    }

    pub fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|words| self.eat(words))
    }

    /// Passes one token, or a whole pair of brackets.
    pub fn skip(&mut self) {
        if !self.at("(") {
            self.advance();
        } else if self.group().is_none() {
            self.0 = &[];
        }
    }

    /// Moves past the first of these phrases that stands outside brackets.
    pub fn seek(&mut self, phrases: &[&str]) -> bool {
        while !self.is_empty() {
            if self.eat_any(phrases) {
                return true;
            }
            self.skip();
        }
        false
    }

    /// What stands in the brackets that come next, if they close.
    pub fn group(&mut self) -> Option<Self> {
        if !self.at("(") {
            return None;
        }
        let mut depth = 0;
        let close = self.0.iter().position(|token| {
            depth += i64::from(token.is("(")) - i64::from(token.is(")"));
            depth == 0
        })?;
        let inside = Self(&self.0[1..close]);
        self.0 = &self.0[close + 1..];
        Some(inside)
    }

    /// The parts between commas, outside brackets and outside types such as `STRUCT<a, b>`.
    pub fn items(self) -> Vec<Self> {
        let (mut items, mut start, mut round, mut angle) = (Vec::new(), 0, 0, 0);
        for (at, token) in self.0.iter().enumerate() {
            if token.kind != Kind::Symbol {
                continue;
            }
            let follows_nested_type =
                at > 0 && self.0[at - 1].is_any(&["struct", "array", "map", "range"]);
            match token.text.as_str() {
                "(" | "[" => round += 1,
                ")" | "]" => round -= 1,
                "<" if round == 0 && follows_nested_type => angle += 1,
                ">" if round == 0 && angle > 0 => angle -= 1,
                "," if round == 0 && angle == 0 => {
                    items.push(Self(&self.0[start..at]));
                    start = at + 1;
                }
                _ => {}
            }
        }
        items.push(Self(&self.0[start..]));
        items.retain(|item| !item.is_empty());
        items
    }

    /// A name. SQLite also takes one in single quotes.
    pub fn name(&mut self) -> Option<Name> {
        let token = self.peek().filter(|token| token.is_name() || token.kind == Kind::Text)?;
        self.advance();
        Some(token.text.clone())
    }

    /// A string. MySQL and Databricks also write one in double quotes.
    pub fn text(&mut self) -> Option<Name> {
        self.peek().filter(|token| token.kind != Kind::Word)?;
        self.name()
    }

    /// The parts of a dotted name. An unexpanded `$(schema)`, `${schema}` or `{{schema}}` is a part.
    pub fn path(&mut self) -> Vec<Name> {
        let mut parts = Vec::new();
        loop {
            let is_placeholder = self.eat_any(&["$ (", "$ {", "{ {", "{", "& &", "&"]);
            let Some(mut part) = self.name() else { return parts };
            while is_placeholder && self.eat_any(&[")", "}"]) {}
            // A BigQuery project may hold hyphens without quotes.
            while self.at("-") && self.0.get(1).is_some_and(Token::is_name) {
                part = [&part, "-", &self.0[1].text].into_iter().collect();
                self.0 = &self.0[2..];
            }
            parts.push(part);
            if !self.eat(".") {
                return parts;
            }
            while self.eat(".") {}
        }
    }

    /// The columns in the brackets that come next, or `None` if one of them is an expression.
    pub fn columns(&mut self) -> Option<Vec<Name>> {
        let column = |mut item: Self| {
            let name = item.name()?;
            // MySQL indexes a prefix: `name(10)`.
            if let Some(inside) = item.group() {
                inside.peek().filter(|length| length.kind == Kind::Number)?;
            }
            item.peek().is_none_or(|next| next.kind == Kind::Word).then_some(name)
        };
        let columns: Option<Vec<Name>> = self.group()?.items().into_iter().map(column).collect();
        columns.filter(|columns| !columns.is_empty())
    }
}
