//! Reads back the SQL that the load patterns write with the SAS dialect, and no other.

use super::tree::{Expr, Kind, Rows, Select, Source, Unsupported, call};

#[derive(Clone, Debug, PartialEq)]
enum Token<'s> {
    /// A keyword, plain name or operator.
    Word(&'s str),
    Quoted(String),
    Text(String),
    Number(&'s str),
}

const SYMBOLS: [&str; 15] =
    ["||", "<>", "<=", ">=", "=", "<", ">", "+", "-", "*", "/", "(", ")", ",", "."];

fn tokens(mut sql: &str) -> Result<Vec<Token<'_>>, Unsupported> {
    let mut found = Vec::new();
    loop {
        sql = sql.trim_start();
        let Some(first) = sql.chars().next() else { return Ok(found) };
        let run = |takes: fn(char) -> bool| sql.find(|it| !takes(it)).unwrap_or(sql.len());
        let length = match first {
            '\'' | '"' => {
                let mut end = 0;
                while sql[end..].starts_with(first) {
                    end += 2 + sql[end + 1..].find(first).ok_or("an open quote")?;
                }
                let text = sql[1..end - 1].replace(&format!("{first}{first}"), &sql[..1]);
                found.push(if first == '"' {
                    Token::Quoted(text)
                } else {
                    Token::Text(unescaped(&text))
                });
                end
            }
            '0'..='9' => {
                let end = run(|it| it.is_ascii_digit() || it == '.');
                found.push(Token::Number(&sql[..end]));
                end
            }
            _ => {
                let symbol = SYMBOLS.iter().find(|it| sql.starts_with(**it)).map(|it| it.len());
                let end =
                    symbol.unwrap_or_else(|| run(|it| it.is_ascii_alphanumeric() || it == '_'));
                if end == 0 {
                    return Err(format!("the sign {first}"));
                }
                found.push(Token::Word(&sql[..end]));
                end
            }
        };
        sql = &sql[length..];
    }
}

fn unescaped(text: &str) -> String {
    let pieces = text.split("\\\\").map(|piece| piece.replace("\\n", "\n").replace("\\r", "\r"));
    pieces.collect::<Vec<_>>().join("\\")
}

pub fn select(sql: &str) -> Result<Select, Unsupported> {
    let mut parser = Parser { tokens: tokens(sql)?, at: 0 };
    let select = parser.select().map_err(|what| format!("{what} in {sql}"))?;
    match parser.tokens.get(parser.at) {
        None => Ok(select),
        Some(token) => Err(format!("{token:?} in {sql}")),
    }
}

/// A name or the parts of one, without quotes and joined by dots.
pub fn name(sql: &str) -> Result<String, Unsupported> {
    Parser { tokens: tokens(sql)?, at: 0 }.dotted()
}

struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    at: usize,
}

type Parsed<T = Expr> = Result<T, Unsupported>;

impl Parser<'_> {
    /// Takes the words if they come next. Keywords are in upper case, and plain names never are.
    fn takes(&mut self, words: &str) -> bool {
        let mut at = self.at;
        for word in words.split(' ') {
            if self.tokens.get(at) != Some(&Token::Word(word)) {
                return false;
            }
            at += 1;
        }
        self.at = at;
        true
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        match self.takes(word) {
            true => Ok(()),
            false => Err(format!("{:?} in place of {word}", self.tokens.get(self.at))),
        }
    }

    fn list<T>(
        &mut self,
        between: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.takes(between) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Parsed<String> {
        self.at += 1;
        match self.tokens.get(self.at - 1) {
            Some(Token::Word(name) | Token::Number(name)) => Ok((*name).into()),
            Some(Token::Quoted(name)) => Ok(name.clone()),
            other => Err(format!("{other:?} in place of a name")),
        }
    }

    fn dotted(&mut self) -> Parsed<String> {
        Ok(self.list(".", Self::name)?.join("."))
    }

    fn select(&mut self) -> Parsed<Select> {
        self.expect("SELECT")?;
        let mut select = Select { distinct: self.takes("DISTINCT"), ..Select::default() };
        select.columns = self.list(",", |parser| {
            let value = parser.expression()?;
            let name = match &value {
                _ if parser.takes("AS") => parser.name()?,
                Expr::Column { name, .. } => name.clone(),
                _ => "dv_value".into(),
            };
            Ok((name, value))
        })?;
        let joins = [
            ("FROM", "from"),
            ("JOIN", "inner join"),
            ("LEFT JOIN", "left join"),
            ("CROSS JOIN", "cross join"),
        ];
        while let Some((_, join)) = joins.into_iter().find(|(words, _)| self.takes(words)) {
            let rows = match self.takes("(") {
                true => {
                    let selects = self.list("UNION ALL", Self::select)?;
                    self.expect(")").map(|()| Rows::Nested(selects))?
                }
                false => Rows::Named(self.dotted()?),
            };
            let has_alias = matches!(self.tokens.get(self.at), Some(Token::Word(word)) if word.starts_with(char::is_lowercase));
            let alias = if has_alias { self.name()? } else { "u".into() };
            select.from.push(Source { join, rows, alias, on: self.conditions_after("ON")? });
        }
        select.filters = self.conditions_after("WHERE")?;
        if self.takes("GROUP BY") {
            select.group_by = self.list(",", Self::expression)?;
        }
        select.having = self.conditions_after("HAVING")?;
        Ok(select)
    }

    fn rest_of_subquery(&mut self) -> Parsed<Box<Select>> {
        let select = self.select()?;
        self.expect(")")?;
        Ok(select.into())
    }

    fn conditions_after(&mut self, word: &str) -> Parsed<Vec<Expr>> {
        Ok(if self.takes(word) { self.expression()?.conjuncts() } else { Vec::new() })
    }

    fn chain(&mut self, operator: &str, item: fn(&mut Self) -> Parsed) -> Parsed {
        let mut items = self.list(operator, item)?;
        Ok(if items.len() == 1 {
            items.remove(0)
        } else {
            Expr::Call(operator.to_lowercase(), items)
        })
    }

    fn expression(&mut self) -> Parsed {
        self.chain("OR", |parser| parser.chain("AND", Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        if self.takes("NOT") { Ok(call("not", [self.negation()?])) } else { self.comparison() }
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.sum()?;
        if let Some(operator) = SYMBOLS[1..7].iter().find(|it| self.takes(it)) {
            return Ok(call(operator, [left, self.sum()?]));
        }
        let not = |condition| call("not", [condition]);
        Ok(match () {
            () if self.takes("IS NULL") => call("is_null", [left]),
            () if self.takes("IS NOT NULL") => not(call("is_null", [left])),
            () if self.takes("IS NOT DISTINCT FROM") => call("same", [left, self.sum()?]),
            () if self.takes("IS DISTINCT FROM") => not(call("same", [left, self.sum()?])),
            () if self.takes("IN (") => self.rest_of_in(left)?,
            () if self.takes("NOT IN (") => not(self.rest_of_in(left)?),
            () if self.takes("BETWEEN") => {
                let least = call(">=", [left.clone(), self.sum()?]);
                self.expect("AND")?;
                call("and", [least, call("<=", [left, self.sum()?])])
            }
            () => left,
        })
    }

    fn rest_of_in(&mut self, left: Expr) -> Parsed {
        let values = self.list(",", Self::sum)?;
        self.expect(")")?;
        Ok(Expr::Call("in".into(), [vec![left], values].concat()))
    }

    fn arithmetic(&mut self, operators: [&str; 2], item: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = item(self)?;
        while let Some(operator) = operators.into_iter().find(|it| self.takes(it)) {
            left = call(operator, [left, item(self)?]);
        }
        Ok(left)
    }

    fn sum(&mut self) -> Parsed {
        self.chain("||", |parser| {
            parser.arithmetic(["+", "-"], |parser| parser.arithmetic(["*", "/"], Self::primary))
        })
    }

    fn primary(&mut self) -> Parsed {
        let literal = match self.tokens.get(self.at) {
            Some(Token::Text(text)) => Some(Expr::Text(text.clone())),
            Some(Token::Number(digits)) => Some(Expr::Number((*digits).into())),
            _ => None,
        };
        if let Some(literal) = literal {
            self.at += 1;
            return Ok(literal);
        }
        match () {
            () if self.takes("NULL") => Ok(Expr::Null(Kind::NUMBER)),
            () if self.takes("-") => Ok(Expr::Number(format!("-{}", self.name()?))),
            () if self.takes("CASE") => self.rest_of_case(),
            () if self.takes("COUNT ( * )") => Ok(call("count", [])),
            () if self.takes("COUNT ( DISTINCT") => self.rest_of_call("count_distinct".into()),
            () if self.takes("EXISTS (") => Ok(Expr::Exists(self.rest_of_subquery()?)),
            () if self.takes("CAST (") => self.rest_of_cast(),
            () if self.takes("(") => {
                if self.tokens.get(self.at) == Some(&Token::Word("SELECT")) {
                    return Ok(Expr::Scalar(self.rest_of_subquery()?));
                }
                let inner = self.expression()?;
                self.expect(")").map(|()| inner)
            }
            () => {
                let first = self.name()?;
                if self.takes("(") {
                    return self.rest_of_call(first.to_lowercase());
                }
                let (alias, name) =
                    if self.takes(".") { (first, self.name()?) } else { (String::new(), first) };
                Ok(Expr::Column { alias, name, kind: Kind::NUMBER })
            }
        }
    }

    fn rest_of_call(&mut self, name: String) -> Parsed {
        if self.takes(")") {
            return Ok(Expr::Call(name, Vec::new()));
        }
        let arguments = self.list(",", Self::expression)?;
        self.expect(")").map(|()| Expr::Call(name, arguments))
    }

    /// The dialect writes a type as the model does, in quotes.
    fn rest_of_cast(&mut self) -> Parsed {
        let value = self.expression()?;
        self.expect("AS")?;
        let name = self.name()?;
        let data_type = name.parse().map_err(|_| format!("the type {name}"))?;
        self.expect(")").map(|()| Expr::Cast(value.into(), data_type))
    }

    fn rest_of_case(&mut self) -> Parsed {
        let mut arguments = Vec::new();
        let has_operand = self.tokens.get(self.at) != Some(&Token::Word("WHEN"));
        let operand = has_operand.then(|| self.expression()).transpose()?;
        while self.takes("WHEN") {
            let test = self.expression()?;
            arguments.push(match &operand {
                Some(operand) => call("=", [operand.clone(), test]),
                None => test,
            });
            self.expect("THEN")?;
            arguments.push(self.expression()?);
        }
        arguments.push(if self.takes("ELSE") {
            self.expression()?
        } else {
            Expr::Null(Kind::NUMBER)
        });
        self.expect("END").map(|()| Expr::Call("case".into(), arguments))
    }
}
