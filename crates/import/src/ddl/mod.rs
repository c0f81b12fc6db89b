//! Reads tables out of a SQL script of any platform, and passes over everything else.

mod alter;
mod body;
mod comments;
mod create;
mod cursor;
mod script;

pub use script::is_go;

use vaultwright_model::Name;

use crate::catalog::{Catalog, TableName};
use crate::platform::Platform;
use crate::report::{NoteKind, Place};
use cursor::Cursor;
use script::{Kind, Script, Stop, Token};

/// How deep SQL inside strings, as in `DO` and `EXECUTE IMMEDIATE`, is followed.
const MAX_QUOTED_DEPTH: usize = 2;

/// The words that begin a statement. SQL Server needs nothing between two statements.
const STATEMENTS: [&str; 14] = [
    "create",
    "alter table",
    "drop table",
    "comment on",
    "insert",
    "exec",
    "execute",
    "print",
    "use",
    "grant",
    "revoke",
    "deny",
    "declare",
    "rename table",
];

/// Where a script stands.
#[derive(Clone, Default)]
struct Scope {
    place: Place,
    database: Option<Name>,
    schema: Option<Name>,
}

/// Reads scripts one after another into a catalogue.
#[derive(Default)]
pub struct Reader {
    scope: Scope,
    /// Inside a routine: how many blocks are open.
    routine: Option<i64>,
    depth: usize,
    /// Statements about tables that a later script may still define.
    waiting: Vec<(Scope, Vec<Token>)>,
    is_last_try: bool,
    /// The tables that this script drops without having defined them.
    dropped: Vec<TableName>,
}

impl Reader {
    pub fn read(&mut self, catalog: &mut Catalog, file: &Name, text: &str) {
        let place = Place { file: file.clone(), line: 1, platform: Platform::of(text) };
        self.scope = Scope { place, ..Scope::default() };
        self.script(catalog, text, 1);
        // A dump drops the tables that it goes on to create, which says nothing of another file's.
        for name in std::mem::take(&mut self.dropped) {
            if catalog.namesake(&name, file).is_none()
                && let Some(table) = catalog.find(&name, file)
            {
                catalog.remove(table);
                let text = format!("table {name} is left out, as this file drops it");
                catalog.note(NoteKind::Remark, &Place::in_file(file), text);
            }
        }
    }

    /// Call once all scripts are read.
    pub fn finish(mut self, catalog: &mut Catalog) {
        self.is_last_try = true;
        for (scope, tokens) in std::mem::take(&mut self.waiting) {
            self.scope = scope;
            self.statement(catalog, Cursor(&tokens));
        }
    }

    fn script(&mut self, catalog: &mut Catalog, text: &str, first_line: usize) {
        let script = Script::new(text, first_line, self.scope.place.platform);
        let unclosed = script.read(&mut |tokens, stop| self.run(catalog, tokens, stop));
        if let Some(line) = unclosed.filter(|_| self.depth == 0) {
            catalog.cut_off(
                self.scope.place.at(line),
                "a quote, comment or bracket here never closes",
            );
        }
    }

    fn run(&mut self, catalog: &mut Catalog, tokens: &[Token], stop: Stop) {
        if let Some(escape) =
            tokens.iter().find(|token| token.kind == Kind::Symbol && token.text == "\u{1b}")
        {
            let cause = "a terminal's colour codes stand in the SQL; save it again without them";
            catalog.fail(self.scope.place.at(escape.line).error(cause));
        }
        let mut rest = Cursor(tokens);
        while !rest.is_empty() && self.routine.is_none() {
            let statement = next_statement(&mut rest);
            if create::is_routine(statement) {
                self.routine = Some(0);
                self.pass_routine(catalog, statement);
            } else {
                self.statement(catalog, statement);
            }
        }
        self.pass_routine(catalog, rest);
        self.routine = self.routine.filter(|&open| match stop {
            Stop::Batch => false,
            Stop::SemicolonInBatch => true,
            Stop::Semicolon => open > 0,
        });
    }

    fn pass_routine(&mut self, catalog: &mut Catalog, mut rest: Cursor) {
        let Some(open) = &mut self.routine else { return };
        while let Some(token) = rest.peek() {
            if rest.eat_any(&[
                "end if",
                "end loop",
                "end while",
                "end repeat",
                "end for",
                "begin tran",
                "begin transaction",
            ]) {
                continue;
            }
            if rest.eat("create table") {
                let name = rest.path().pop().filter(|name| !name.starts_with('#'));
                if let Some(name) = name {
                    let text = format!("table {name} was passed over: a routine creates it");
                    catalog.note(NoteKind::Remark, &self.scope.place.at(token.line), text);
                }
            } else if rest.eat_any(&["end case", "end"]) {
                *open -= 1;
            } else {
                *open += i64::from(token.is_any(&["begin", "case"]));
                rest.advance();
            }
        }
    }

    fn statement(&mut self, catalog: &mut Catalog, whole: Cursor) {
        let Some(line) = whole.peek().map(|first| first.line) else { return };
        self.scope.place.line = line;
        let mut rest = whole;
        let outcome = if rest.eat("create") {
            create::read(&mut self.scope, catalog, rest)
        } else if rest.eat("alter table") {
            alter::read(&self.scope, catalog, rest)
        } else if rest.eat("comment on") {
            comments::read_comment_on(&self.scope, catalog, rest)
        } else if rest.eat("drop table") {
            self.dropped.extend(alter::drop_tables(&self.scope, catalog, rest));
            Ok(())
        } else if rest.eat("drop index") {
            alter::drop_indexes(&self.scope, catalog, rest);
            Ok(())
        } else if rest.eat("rename table") {
            alter::rename_tables(&self.scope, catalog, rest);
            Ok(())
        } else if rest.eat_any(&["exec", "execute", "do"]) {
            self.execute(catalog, rest)
        } else {
            self.scope.follow(rest);
            Ok(())
        };
        if let Err(Missing { table, declares }) = outcome {
            if !self.is_last_try {
                self.waiting.push((self.scope.clone(), whole.0.to_vec()));
            } else if let Some(what) = declares {
                let text = format!("{what} was not read: table {table} is not defined");
                catalog.note(NoteKind::NotRead, &self.scope.place, text);
            }
        }
    }

    fn execute(&mut self, catalog: &mut Catalog, mut rest: Cursor) -> Outcome {
        if !rest.eat_any(&["immediate", "(", "language plpgsql"])
            && rest.peek().is_some_and(Token::is_name)
        {
            let procedure = rest.path().pop().unwrap_or_default().to_ascii_lowercase();
            if procedure == "sp_addextendedproperty" {
                return comments::read_extended_property(&self.scope, catalog, rest);
            }
            if procedure != "sp_executesql" {
                return Ok(());
            }
            rest.eat("@statement =");
        }
        // SQL that is pieced together at run time cannot be read.
        let is_whole = rest.0.get(1).is_none_or(|next| !next.is_any(&["+", "|"]));
        if let Some(sql) = rest.peek().filter(|sql| sql.kind == Kind::Text && is_whole)
            && self.depth < MAX_QUOTED_DEPTH
        {
            self.depth += 1;
            self.script(catalog, &sql.text, sql.line);
            self.depth -= 1;
        }
        Ok(())
    }
}

/// A statement is about a table that is not known.
struct Missing {
    table: TableName,
    /// What is lost with it, if that is worth a note.
    declares: Option<&'static str>,
}

type Outcome = Result<(), Missing>;

fn next_statement<'a>(rest: &mut Cursor<'a>) -> Cursor<'a> {
    let all = rest.0;
    let is_permission = rest.at_any(&["grant", "revoke", "deny", "audit", "noaudit"]);
    let is_alteration = rest.at("alter");
    rest.advance();
    if is_permission {
        rest.seek(&["to", "from"]);
    }
    while !rest.is_empty() {
        let previous = &all[all.len() - rest.0.len() - 1];
        let is_named =
            || previous.is_any(&[".", "table", "column", "add", "references", "on", "exists"]);
        // `SET ANSI_NULLS ON` may be followed by a statement at once.
        let starts = rest.at_any(&STATEMENTS) || !is_alteration && rest.at("drop index");
        if starts && (!is_named() || rest.at_any(&["create", "alter table", "drop index"])) {
            break;
        }
        rest.skip();
    }
    Cursor(&all[..all.len() - rest.0.len()])
}

impl Scope {
    fn table_name(&self, mut path: Vec<Name>) -> Option<TableName> {
        // BigQuery quotes a whole path as one name.
        if let [whole] = &path[..]
            && matches!(self.place.platform, Platform::BigQuery | Platform::MySql)
            && whole.contains('.')
        {
            path = whole.split('.').map(Name::from).collect();
        }
        let name = path.pop().filter(|name| !name.trim().is_empty())?;
        let schema = path.pop().or(self.schema.clone());
        Some(TableName { database: path.pop().or(self.database.clone()), schema, name })
    }

    /// `USE`, `SET SCHEMA` and their kin.
    fn follow(&mut self, mut rest: Cursor) {
        const SCHEMA: [&str; 6] = [
            "use schema",
            "set schema",
            "set current schema",
            "set search_path",
            "alter session set current_schema",
            "set current_schema",
        ];
        if rest.eat_any(&SCHEMA) {
            rest.eat_any(&["=", "to"]);
            self.schema =
                rest.path().pop().filter(|schema| !schema.is_empty() && !schema.starts_with('$'));
        } else if rest.eat("use") && !rest.at_any(&["role", "warehouse", "secondary", "master"]) {
            rest.eat_any(&["database", "catalog"]);
            self.database = rest.path().pop();
            self.schema = None;
        }
    }

    /// Reads columns and keys into a table, and notes those that could not be read.
    fn fill(&self, catalog: &mut Catalog, table: usize, read: impl FnOnce(&mut body::Body)) {
        let name_table = |path| self.table_name(path);
        let mut body = body::Body {
            table: catalog.table_mut(table),
            place: &self.place,
            name_table: &name_table,
            unread: Vec::new(),
        };
        read(&mut body);
        let name = body.table.name.clone();
        for (line, what) in body.unread {
            let text = format!("in table {name}, {what} was not read");
            catalog.note(NoteKind::NotRead, &self.place.at(line), text);
        }
    }

    fn find(
        &self,
        catalog: &Catalog,
        table: TableName,
        declares: Option<&'static str>,
    ) -> Result<usize, Missing> {
        catalog.find(&table, &self.place.file).ok_or(Missing { table, declares })
    }
}
