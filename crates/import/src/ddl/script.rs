//! Cuts a script into runs of tokens, as the platform's own client would.
//!
//! Client commands and `COPY` data are not SQL and may hold a stray quote, so the tokenizer is
//! given one line at a time, and more only while a string or comment stays open. That also keeps
//! the rows of a large dump out of memory.

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token as Raw, TokenWithSpan, Tokenizer, Whitespace};
use vaultwright_model::Name;

use crate::platform::Platform;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// A name in quotes of any kind.
    Quoted,
    Text,
    Number,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    pub line: usize,
}

/// What ended a run of tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Semicolon,
    /// A semicolon in a script whose routines last until the end of their batch.
    SemicolonInBatch,
    /// `GO`, `/`, a chosen delimiter, or the end of the script.
    Batch,
}

#[derive(Clone, Copy, Debug)]
struct Quoting {
    backslashes: bool,
    brackets: bool,
    dollars: bool,
    platform: Platform,
}

impl Dialect for Quoting {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || matches!(letter, '_' | '@') || self.is_name_hash(letter)
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || matches!(letter, '_' | '$' | '@') || self.is_name_hash(letter)
    }

    fn is_delimited_identifier_start(&self, letter: char) -> bool {
        let double_quotes_are_text = self.platform == Platform::BigQuery;
        letter == '`'
            || (letter == '"' && !double_quotes_are_text)
            || (letter == '[' && self.brackets)
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.backslashes
    }

    fn supports_string_escape_constant(&self) -> bool {
        true
    }

    fn supports_quote_delimited_string(&self) -> bool {
        self.platform == Platform::Oracle
    }

    fn supports_triple_quoted_string(&self) -> bool {
        self.platform == Platform::BigQuery
    }

    fn supports_dollar_placeholder(&self) -> bool {
        !self.dollars
    }

    fn supports_nested_comments(&self) -> bool {
        matches!(self.platform, Platform::SqlServer | Platform::Postgres)
    }

    fn supports_hash_comment(&self) -> bool {
        matches!(self.platform, Platform::MySql | Platform::BigQuery)
    }
}

impl Quoting {
    fn is_name_hash(&self, letter: char) -> bool {
        letter == '#' && !self.supports_hash_comment()
    }
}

pub struct Script<'a> {
    rest: &'a str,
    line: usize,
    quoting: Quoting,
    has_batches: bool,
    delimiter: Option<&'a str>,
    run: Vec<Token>,
    open_brackets: usize,
    raw: Vec<TokenWithSpan>,
}

impl<'a> Script<'a> {
    pub fn new(text: &'a str, first_line: usize, platform: Platform) -> Self {
        use Platform::*;
        let quoting = Quoting {
            backslashes: matches!(platform, MySql | Snowflake | BigQuery | Databricks),
            brackets: matches!(platform, SqlServer | Sqlite | Unknown),
            dollars: !matches!(platform, MySql | SqlServer | Oracle),
            platform,
        };
        Self {
            rest: text,
            line: first_line,
            quoting,
            has_batches: text.lines().any(|line| ends_batch(line.trim())),
            delimiter: None,
            run: Vec::new(),
            open_brackets: 0,
            raw: Vec::new(),
        }
    }

    /// Hands over each run. Gives the line of a string, comment or bracket that never ends, if there is one.
    pub fn read(mut self, take: &mut dyn FnMut(&[Token], Stop)) -> Option<usize> {
        let mut unclosed = None;
        while !self.rest.is_empty() && unclosed.is_none() {
            let line = self.lines(1).trim();
            if ends_batch(line) {
                self.stop(Stop::Batch, take);
                self.skip_line();
            } else if let Some(delimiter) = chosen_delimiter(line).filter(|_| self.run.is_empty()) {
                self.stop(Stop::Batch, take);
                self.delimiter = (delimiter != ";").then_some(delimiter);
                self.skip_line();
            } else if self.is_client_command(line) {
                self.skip_line();
            } else {
                unclosed = self.read_sql(take).err();
            }
        }
        let open_bracket = self.run.last().map(|last| last.line).filter(|_| self.open_brackets > 0);
        self.stop(Stop::Batch, take);
        unclosed.or(open_bracket)
    }

    fn lines(&self, count: usize) -> &'a str {
        let end = self.rest.match_indices('\n').nth(count - 1);
        &self.rest[..end.map_or(self.rest.len(), |(at, _)| at + 1)]
    }

    fn skip_line(&mut self) {
        self.rest = &self.rest[self.lines(1).len()..];
        self.line += 1;
    }

    fn is_client_command(&self, line: &str) -> bool {
        const SQL_PLUS: [&str; 9] =
            ["rem", "remark", "prompt", "pro", "spool", "connect", "conn", "accept", "whenever"];
        let word = line.split_whitespace().next().unwrap_or_default();
        let is_sql_plus = SQL_PLUS.iter().any(|command| command.eq_ignore_ascii_case(word));
        let is_sqlcmd = word.starts_with(':') && self.quoting.platform == Platform::SqlServer;
        // Inside brackets, `remark` and `prompt` are columns.
        let is_outside = self.open_brackets == 0;
        line.starts_with("//")
            || word == "#"
            || is_outside && (is_sql_plus || is_sqlcmd || word.starts_with('\\'))
    }

    /// Reads up to the first line end that is outside every string and comment.
    fn read_sql(&mut self, take: &mut dyn FnMut(&[Token], Stop)) -> Result<(), usize> {
        let mut count = 1;
        let (lines_read, closed) = loop {
            let window = self.lines(count);
            self.raw.clear();
            let closed = Tokenizer::new(&self.quoting, window)
                .tokenize_with_location_into_buf(&mut self.raw)
                .is_ok();
            let is_line_end =
                |raw: &TokenWithSpan| raw.token == Raw::Whitespace(Whitespace::Newline);
            if let Some(end) = self.raw.iter().position(is_line_end) {
                let lines_read = self.raw[end].span.start.line as usize;
                self.raw.truncate(end);
                break (lines_read, true);
            }
            if closed || window.len() == self.rest.len() {
                break (count, closed);
            }
            count *= 2;
        };
        let text = self.lines(lines_read);
        let first_line = self.line;
        let mut raws = std::mem::take(&mut self.raw);
        let open_at = first_line + raws.last().map_or(0, |raw| raw.span.end.line as usize - 1);
        let mut data_follows = false;
        for raw in raws.drain(..) {
            let line = first_line + raw.span.start.line as usize - 1;
            if raw.token == Raw::SemiColon {
                data_follows |= self.is_copy_from_stdin();
                let in_batch = self.has_batches || self.delimiter.is_some();
                self.stop(if in_batch { Stop::SemicolonInBatch } else { Stop::Semicolon }, take);
            } else {
                self.push(raw.token, line);
            }
        }
        self.raw = raws;
        self.rest = &self.rest[text.len()..];
        self.line += lines_read;
        if self.delimiter.is_some_and(|delimiter| text.trim_end().ends_with(delimiter)) {
            self.stop(Stop::Batch, take);
        }
        while data_follows && !self.rest.is_empty() {
            data_follows = self.lines(1).trim_end() != "\\.";
            self.skip_line();
        }
        if closed { Ok(()) } else { Err(open_at) }
    }

    fn is_copy_from_stdin(&self) -> bool {
        let has = |word: &str| self.run.iter().any(|token| token.is(word));
        self.run.first().is_some_and(|first| first.is("copy")) && has("stdin")
    }

    fn push(&mut self, raw: Raw, line: usize) {
        let mut add = |kind, text: &str| self.run.push(Token { kind, text: text.into(), line });
        match raw {
            Raw::Whitespace(_) => {}
            Raw::Word(word) if word.quote_style.is_none() => add(Kind::Word, &word.value),
            Raw::Word(word) => add(Kind::Quoted, &word.value),
            Raw::Number(digits, _) => add(Kind::Number, &digits),
            Raw::SingleQuotedString(text)
            | Raw::DoubleQuotedString(text)
            | Raw::TripleSingleQuotedString(text)
            | Raw::TripleDoubleQuotedString(text)
            | Raw::NationalStringLiteral(text)
            | Raw::EscapedStringLiteral(text) => add(Kind::Text, &text),
            Raw::DollarQuotedString(text) => add(Kind::Text, &text.value),
            Raw::QuoteDelimitedStringLiteral(text) => add(Kind::Text, &text.value),
            Raw::HexStringLiteral(_) => add(Kind::Number, "0"),
            Raw::Comma => add(Kind::Symbol, ","),
            Raw::LParen => {
                add(Kind::Symbol, "(");
                self.open_brackets += 1;
            }
            Raw::RParen => {
                add(Kind::Symbol, ")");
                self.open_brackets = self.open_brackets.saturating_sub(1);
            }
            // One at a time, so that `>>` closes two nested types.
            symbol => {
                for letter in symbol.to_string().chars() {
                    add(Kind::Symbol, letter.encode_utf8(&mut [0; 4]));
                }
            }
        }
    }

    fn stop(&mut self, stop: Stop, take: &mut dyn FnMut(&[Token], Stop)) {
        take(&self.run, stop);
        self.run.clear();
        self.open_brackets = 0;
    }
}

pub fn is_go(line: &str) -> bool {
    line.get(..2).is_some_and(|word| word.eq_ignore_ascii_case("go"))
        && matches!(line[2..].trim_end_matches(|c: char| c.is_ascii_digit()), "" | " " | ";")
}

fn ends_batch(line: &str) -> bool {
    line == "/" || is_go(line)
}

/// MySQL's `DELIMITER` and Db2's `--#SET TERMINATOR`.
fn chosen_delimiter(line: &str) -> Option<&str> {
    ["delimiter ", "--#set terminator "].into_iter().find_map(|command| {
        let (start, delimiter) = line.split_at_checked(command.len())?;
        start.eq_ignore_ascii_case(command).then(|| delimiter.trim())
    })
}

impl Token {
    /// Whether it is this keyword or symbol.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }
}
