//! The columns and keys of a table, in `CREATE TABLE` or after `ADD`.

use vaultwright_model::Name;

use super::cursor::Cursor;
use super::script::{Kind, Token};
use crate::catalog::{Draft, DraftColumn, DraftKey, KeyKind, TableName};
use crate::report::Place;
use crate::types::Written;

/// Where a column's type ends and its options begin.
const OPTIONS: [&str; 28] = [
    "not",
    "null",
    "default",
    "primary",
    "unique",
    "references",
    "constraint",
    "check",
    "collate",
    "comment",
    "generated",
    "identity",
    "auto_increment",
    "autoincrement",
    "as",
    "character set",
    "charset",
    "options",
    "on",
    "foreign",
    "encode",
    "sparse",
    "rowguidcol",
    "with default",
    "using",
    "mask",
    "masked",
    "first",
];

/// The words that may go on after the first word of a type.
const TYPE_WORDS: [&str; 26] = [
    "varying",
    "precision",
    "with time zone",
    "without time zone",
    "with local time zone",
    "unsigned",
    "signed",
    "zerofill",
    "char",
    "character",
    "varchar",
    "raw",
    "large object",
    "for bit data",
    "year",
    "month",
    "day",
    "hour",
    "minute",
    "second",
    "to",
    "big",
    "int",
    "integer",
    "varbinary",
    "vargraphic",
];

const KEY_STARTS: [&str; 3] = ["primary key", "foreign key", "unique"];

pub struct Body<'a> {
    pub table: &'a mut Draft,
    /// The file, and the database and schema in force.
    pub place: &'a Place,
    pub name_table: &'a dyn Fn(Vec<Name>) -> Option<TableName>,
    /// Lines, each with what could not be read there.
    pub unread: Vec<(usize, &'static str)>,
}

impl Body<'_> {
    /// A column, a constraint or an index.
    pub fn item(&mut self, mut item: Cursor) {
        let Some(line) = item.peek().map(|first| first.line) else { return };
        if item.at("constraint") || item.at_any(&KEY_STARTS) {
            self.options(item, None);
        } else if item.eat("like") {
            self.table.copies.extend((self.name_table)(item.path()));
        } else if !is_other_clause(item) {
            match item.name() {
                Some(name)
                    if self
                        .table
                        .position(&name)
                        .is_some_and(|at| self.table.columns[at].name != name) =>
                {
                    self.unread
                        .push((line, "a column that differs from another in letter case alone"));
                }
                Some(name) => self.column(name, item, line),
                None => self.unread.push((line, "a column")),
            }
        }
    }

    /// A new column, or a new definition of one.
    pub fn column(&mut self, name: Name, mut rest: Cursor, line: usize) {
        let written = written_type(&mut rest);
        let position = self.table.position(&name).unwrap_or_else(|| {
            self.table.columns.push(DraftColumn::new(name, self.place.at(line)));
            self.table.columns.len() - 1
        });
        if let Some(written) = written {
            self.table.columns[position].written = written;
        }
        self.options(rest, Some(position));
    }

    /// What follows a column's type or, with no column, a table's constraint.
    pub fn options(&mut self, mut rest: Cursor, column: Option<usize>) {
        let mut columns: Option<Vec<Name>> =
            column.map(|at| vec![self.table.columns[at].name.clone()]);
        let (mut is_foreign, mut name) = (false, None);
        while let Some(line) = rest.peek().map(|token| token.line) {
            if rest.eat("constraint") {
                name = if rest.at_any(&KEY_STARTS) { None } else { rest.name() };
                if rest.at("(") {
                    self.unread.push((line, "a constraint that does not state its kind"));
                }
            } else if rest.at_any(&["not null", "default", "check"]) {
                name = None;
            }
            let kind = if rest.eat("primary key") {
                KeyKind::Primary
            } else if rest.eat("unique") {
                // MySQL names the index: `UNIQUE KEY by_code (code)`.
                let mut ahead = rest;
                if column.is_none() && ahead.eat_any(&["key", "index"]) {
                    name = ahead.name().or(name);
                }
                KeyKind::Unique
            } else if rest.eat("foreign key") {
                columns = key_columns(&mut rest).or(columns.filter(|_| column.is_some()));
                is_foreign = true;
                continue;
            } else if rest.eat("references") {
                let Some(table) = (self.name_table)(rest.path()) else {
                    self.unread.push((line, "a foreign key"));
                    return;
                };
                is_foreign = false;
                KeyKind::Foreign { table, to: rest.columns().unwrap_or_default() }
            } else {
                match column {
                    Some(column) => self.column_option(&mut rest, column),
                    None => rest.skip(),
                }
                continue;
            };
            let listed =
                if matches!(kind, KeyKind::Foreign { .. }) { None } else { key_columns(&mut rest) };
            match listed.or(columns.clone()) {
                Some(columns) => self.table.keys.push(DraftKey {
                    name: name.take(),
                    kind,
                    columns,
                    place: self.place.at(line),
                }),
                None => self.unread.push((line, "a key")),
            }
        }
        if is_foreign {
            self.unread.push((self.table.place.line, "a foreign key"));
        }
    }

    fn column_option(&mut self, rest: &mut Cursor, position: usize) {
        const NUMBERED: [&str; 6] = [
            "identity",
            "auto_increment",
            "autoincrement",
            "nextval",
            "next value for",
            "unique_rowid",
        ];
        if rest.eat("as") && rest.peek().is_some_and(|next| !next.is("identity")) {
            let computed = computed_type(rest.0, self.table);
            let column = &mut self.table.columns[position];
            column.not_null |= rest.at_any(&["isnull", "( isnull"]);
            if column.written.name.is_empty() {
                column.written = computed;
            }
            return;
        }
        let column = &mut self.table.columns[position];
        if rest.eat("not null") {
            column.not_null = true;
        } else if rest.eat_any(&NUMBERED) {
            column.identity = true;
        } else if rest.eat("comment") {
            column.description = rest.text().unwrap_or_default();
        } else if rest.eat("options") {
            column.description = described_in_options(rest).unwrap_or_default();
        } else if rest.eat("collate") {
            rest.advance();
        } else if rest.eat("default") {
            column.identity |= rest.at("( next value for");
        } else {
            rest.skip();
        }
    }
}

/// BigQuery's `OPTIONS(description="...")`, after the word `OPTIONS`.
pub fn described_in_options(rest: &mut Cursor) -> Option<Name> {
    let mut options = rest.group()?;
    options.seek(&["description ="]);
    options.text()
}

/// The columns of a key, after words such as `CLUSTERED` or an index's name.
fn key_columns(rest: &mut Cursor) -> Option<Vec<Name>> {
    let mut ahead = *rest;
    ahead.eat("nulls not distinct");
    while !ahead.at("(") {
        if ahead.at_any(&OPTIONS) && !ahead.at("using") || ahead.at_any(&["with", "using index"]) {
            return None;
        }
        ahead.name()?;
    }
    let columns = ahead.columns();
    *rest = ahead;
    columns
}

/// Checks, indexes and the like. `key`, `index` and `period` are also names of columns.
fn is_other_clause(mut item: Cursor) -> bool {
    const ALWAYS: [&str; 7] = [
        "check (",
        "exclude using",
        "exclude (",
        "period for",
        "supplemental log",
        "period system_time",
        "period business_time",
    ];
    const INDEXES: [&str; 8] = [
        "fulltext key",
        "fulltext index",
        "spatial key",
        "spatial index",
        "key",
        "index",
        "fulltext",
        "spatial",
    ];
    if item.at_any(&ALWAYS) {
        return true;
    }
    if !item.eat_any(&INDEXES) {
        return false;
    }
    let lists_columns = |mut item: Cursor| {
        item.eat_any(&["using btree", "using hash", "nonclustered", "clustered", "unique"]);
        item.at_any(&["columnstore", "hash"])
            || item.group().and_then(|inside| inside.peek()).is_some_and(|first| {
                !matches!(first.kind, Kind::Number | Kind::Text) && !first.is("max")
            })
    };
    lists_columns(item) || item.name().is_some() && lists_columns(item)
}

pub fn written_type(rest: &mut Cursor) -> Option<Written> {
    if rest.at_any(&OPTIONS) || !rest.peek()?.is_name() {
        return None;
    }
    let mut written = Written::named(rest.path().last()?);
    loop {
        if let Some(inside) = rest.group() {
            let first = |item: Cursor| {
                item.0
                    .iter()
                    .take(1 + usize::from(item.at("-")))
                    .map(|token| token.text.as_str())
                    .collect()
            };
            if written.sizes.is_empty() {
                written.sizes = inside.items().into_iter().take(2).map(first).collect();
            }
        } else if let Some(word) = TYPE_WORDS.iter().find(|word| rest.eat(word)) {
            written.name = format!("{} {word}", written.name);
        } else {
            // `[]` comes as an empty quoted name where brackets quote names.
            let is_bound = |next: &Token| {
                next.kind == Kind::Quoted && next.text.bytes().all(|b| b.is_ascii_digit())
            };
            written.is_array = rest.at_any(&["[", "array"]) || rest.peek().is_some_and(is_bound);
            let mut depth = 0;
            while rest.at("<") || depth > 0 {
                let Some(token) = rest.advance() else { break };
                depth += i64::from(token.is("<")) - i64::from(token.is(">"));
            }
            return Some(written);
        }
    }
}

/// SQL Server states no type for a computed column, so it is judged from the expression.
fn computed_type(expression: &[Token], table: &Draft) -> Written {
    let inputs = expression.iter().filter(|token| token.is_name());
    let inputs: Vec<&Written> = inputs
        .filter_map(|token| table.position(&token.text))
        .map(|at| &table.columns[at].written)
        .collect();
    let has_text = expression.iter().any(|token| token.kind == Kind::Text);
    let is_number =
        |written: &&Written| written.built_in().is_some_and(|known| known.is_exact_number());
    let is_sum = !has_text && !inputs.is_empty() && inputs.iter().all(is_number);
    Written { is_computed: true, ..Written::named(if is_sum { "numeric" } else { "text" }) }
}
