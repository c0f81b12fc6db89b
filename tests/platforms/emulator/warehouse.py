"""One database: follows a script's statements, and has the engine work out their queries."""

import re
from collections.abc import Callable
from contextlib import suppress

import duckdb
import pyarrow as pa

from . import flow
from .engine import Engine, Tables
from .store import Path, Store, place, quote
from .text import NAME, ScriptError, Text

Handler = Callable[..., object]
STATEMENTS: list[tuple[str, Handler]] = []


def statement(*patterns: str) -> Callable[[Handler], Handler]:
    """The method takes the groups of the first pattern that matches a statement."""

    def register(method: Handler) -> Handler:
        STATEMENTS.extend((pattern, method) for pattern in patterns)
        return method

    return register


class Warehouse:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, Store()
        self.views: dict[Path, Text] = {}
        self.procedures: dict[Path, Text] = {}
        self.variables: dict[str, str] = {}
        self.temporary: set[Path] = set()
        self.in_transaction = False
        self.results: list[pa.Table] = []

    def end_session(self) -> None:
        self.rollback()
        self.variables.clear()
        while self.temporary:
            self.store.execute(f"drop table if exists {place(self.temporary.pop())}")
        self.store.execute("drop schema session cascade; create schema session")

    def own_sql(self, sql: str) -> duckdb.DuckDBPyConnection:
        """A test's own statements, which are DuckDB's."""
        for view in [view for view in self.views if view[-1].lower() in sql.lower()]:
            rows, copy = self.query(self.views[view]), (f"view {view[-1]}",)
            self.store.write(copy, "create or replace table {} as from given", rows)
            self.store.execute(f"create or replace view {place(view)} as from {place(copy)}")
        return self.store.execute(sql)

    def script(self, sql: str) -> None:
        text = self.engine.text(sql.removeprefix("\ufeff"))
        self.engine.parse(text)
        self.run(flow.parse(text))

    def run(self, node: flow.Block | Text) -> None:
        if isinstance(node, Text):
            return self.execute(node)
        try:
            for child in node.body:
                self.run(child)
        except ScriptError as error:
            if node.handler is None:
                raise
            try:
                self.run(node.handler)
            except RaisedAgain:
                raise error from None
        return None

    def execute(self, text: Text) -> None:
        for pattern, method in STATEMENTS:
            if (groups := text.match(pattern)) is not None:
                try:
                    method(self, *groups)
                except duckdb.Error as error:
                    raise ScriptError(f"{error}\nin: {text.sql}") from error
                return
        raise NotImplementedError(text.sql)

    def bind(self, text: Text, numbered: Path | None = None) -> tuple[str, Tables]:
        """The statement with its variables' values and plain names for tables."""
        tables: Tables = {}

        def table(groups: list[Text]) -> str | None:
            path = groups[1].path()
            # A step's name is neither in a schema nor marked as a work table.
            if not re.search(r"[.#]|^dv_|^vaultwright_", groups[1].mask):
                return None
            name = re.sub(r"\W", "_", "__".join(("t", *path)), flags=re.ASCII).lower()
            if name not in tables:
                rows = self.store.numbered(path) if path == numbered else self.rows_of(path)
                if rows is None:
                    return None
                tables[name] = rows
            return f"{groups[0].sql} {name}"

        named = self.engine.text(
            text.replace(rf"(?i)(?<!DISTINCT )\b(FROM|JOIN|INTO|UPDATE) ({NAME})", table)
        )
        variable = r"(@@row_count|ROWCOUNT_BIG\(\)|@\w+|\bdv_turn\b|\bdv_passed_\w+)"
        named = self.engine.text(named.replace(variable, lambda it: self.variables[it[0].sql]))
        of_session = r"(?:SESSION_CONTEXT|GETVARIABLE)\((N?'_*')\)"
        sql = named.replace(of_session, lambda it: self.passed(it[0].unquoted()))
        return sql, tables

    def rows_of(self, path: Path) -> pa.Table | None:
        return self.query(self.views[path]) if path in self.views else self.store.read(path)

    def passed(self, name: str) -> str:
        return self.variables.get(name.lower(), "CAST(NULL AS VARCHAR(9))")

    def query(self, text: Text | str, numbered: Path | None = None) -> pa.Table:
        text = self.engine.text(text) if isinstance(text, str) else text
        return self.engine.evaluate(*self.bind(text, numbered))

    def require_ddl(self) -> None:
        assert self.engine.has_transactional_ddl or not self.in_transaction, "DDL in a transaction"

    # Control

    @statement("BEGIN TRANSACTION")
    def begin(self) -> None:
        self.store.duckdb.begin()
        self.in_transaction = True

    @statement("COMMIT(?: TRANSACTION)?")
    def commit(self) -> None:
        self.store.duckdb.commit()
        self.in_transaction = False

    @statement(r"(?:IF XACT_STATE\(\) <> 0 )?ROLLBACK(?: TRANSACTION)?")
    def rollback(self) -> None:
        with suppress(duckdb.TransactionException):
            self.store.execute("rollback")
        self.in_transaction = False

    @statement("THROW|RAISE|RESIGNAL")
    def raise_again(self) -> None:
        raise RaisedAgain

    @statement(
        r"IF (.*)\s+THROW 50000, (N'_*'), 1",
        r"IF (.*) THEN\s+RAISE USING MESSAGE = ('_*')",
        r"IF (.*) THEN\s+SIGNAL SQLSTATE '_*' SET MESSAGE_TEXT = ('_*')",
    )
    def guard(self, condition: Text, message: Text) -> None:
        holds = self.query(f"SELECT CASE WHEN {condition.sql} THEN 1 ELSE 0 END AS holds")
        if holds[0][0].as_py():
            raise ScriptError(message.unquoted().replace("%%", "%"))

    @statement(r"DECLARE\s+refused EXCEPTION \(-\d+, ('_*')\);\s+BEGIN\s+IF (.*) THEN\s+RAISE .*")
    def declared_guard(self, message: Text, condition: Text) -> None:
        self.guard(condition, message)

    @statement(r"EXECUTE IMMEDIATE ('_*'|\$_*\$)", r"EXEC \((N'_*')\)")
    def execute_text(self, literal: Text) -> None:
        sql = literal.sql
        if sql.startswith("'"):
            self.script(sql[1:-1].replace("''", "'").replace("\\\\", "\\"))
        else:
            self.script(sql[2:-2] if sql[0] == "$" else sql[2:-1].replace("''", "'") + "\n;")

    @statement(rf"CREATE OR ALTER PROCEDURE ({NAME})\n.*?\nAS\n(.*)")
    def create_procedure(self, name: Text, body: Text) -> None:
        self.procedures[name.path()] = self.engine.text(body.sql + ";")

    @statement(r"EXEC sys\.sp_set_session_context (N'_*'), (.*)")
    def set_context(self, name: Text, value: Text) -> None:
        self.variables[name.unquoted()] = value.sql

    @statement(rf"EXEC ({NAME})((?: @.*)?)")
    def call(self, name: Text, arguments: Text) -> None:
        self.variables |= dict.fromkeys(["@LoadProcess", "@LoadDate", "@AllowMassDelete"], "NULL")
        given = (it.match(r"(@\w+) = (.*)") for it in arguments.split(","))
        self.variables |= {pair[0].sql: pair[1].sql for pair in given if pair}
        self.run(flow.parse(self.procedures[name.path()]))

    @statement(r"DECLARE (\w+) \w+ DEFAULT (.*)")
    def declare(self, name: Text, value: Text) -> None:
        self.variables[name.sql] = str(self.query(f"SELECT {value.sql} AS value")[0][0].as_py())

    @statement(r"(?:SET|DECLARE OR REPLACE VARIABLE) (\w+) = (.*)")
    def assign(self, name: Text, value: Text) -> None:
        other = value.match(r"system\.session\.(\w+)")
        if other and other[0].sql not in self.variables:
            raise ScriptError(f"{value.sql} is not declared")
        self.variables[name.sql] = self.variables[other[0].sql] if other else value.sql

    @statement(
        r"SET [A-Z_, ]+ ON|DECLARE \w+ STRING|IF INDEXPROPERTY.*|IF NOT .*extendedproperty.*"
    )
    def ignore(self) -> None:
        pass

    # Definitions

    @statement(rf"CREATE SCHEMA IF NOT EXISTS ({NAME})", r"IF SCHEMA_ID\((N'_*')\) IS NULL .*")
    def create_schema(self, name: Text) -> None:
        self.store.execute(f"create schema if not exists {quote(name.path()[-1])}")

    @statement(
        rf"(?:IF OBJECT_ID\S* IS NULL\s+)?CREATE TABLE (?:IF NOT EXISTS )?({NAME}) \((\n.*?)\n\).*",
        rf"CREATE TEMP TABLE IF NOT EXISTS ({NAME}) \((.*)\)",
    )
    def create_table(self, name: Text, body: Text) -> None:
        self.require_ddl()
        self.store.create(name.path(), body, self.engine)

    @statement(rf"CREATE OR \w+ VIEW ({NAME}).*? AS\n(.*)")
    def create_view(self, name: Text, query: Text) -> None:
        self.require_ddl()
        self.views[name.path()] = query

    @statement(rf"CREATE OR REPLACE (TEMP |TEMPORARY |)TABLE ({NAME}).*? AS\s(.*)")
    def create_as(self, kind: Text, name: Text, query: Text) -> None:
        self.temporary |= {name.path()} if kind.sql else set()
        if len(name.path()) > 1:
            self.require_ddl()
        rows = self.query(query)
        self.store.write(name.path(), "create or replace table {} as from given", rows)

    @statement(rf"(.*SELECT \*) INTO ({NAME})(\n.*)")
    def select_into(self, start: Text, name: Text, rest: Text) -> None:
        assert name.sql.startswith("#") or len(name.path()) > 1, f"{name.sql} has no schema"
        rows = self.query(start.sql + rest.sql)
        self.store.write(name.path(), "create table {} as from given", rows)

    @statement(rf"(DROP TABLE (?:IF EXISTS )?)({NAME})")
    def drop(self, start: Text, name: Text) -> None:
        if len(name.path()) > 1:
            self.require_ddl()
        self.store.execute(start.sql + place(name.path()))

    # Rows

    def add(self, name: Text, columns: Text, rows: pa.Table) -> None:
        names = [quote(it.unquoted()) for it in columns.split(",") if it.sql]
        listed = f"({', '.join(names)})" if names else ""
        self.store.write(name.path(), f"insert into {{}} {listed} from given", rows)
        self.variables["@@row_count"] = self.variables["ROWCOUNT_BIG()"] = str(len(rows))

    @statement(r"INSERT ALL(.*?)\n((?:WITH|SELECT)\b.*)")
    def insert_all(self, targets: Text, query: Text) -> None:
        rows = self.query(query)
        pattern = rf"WHEN (.*?) THEN\s+INTO ({NAME}) \((.*?)\)\s+VALUES \((.*?)\)"
        for found in re.finditer(pattern, targets.mask, re.DOTALL):
            condition, name, columns, values = targets.groups(found)
            chosen = f"SELECT {values.sql} FROM t__all WHERE {condition.sql}"
            self.add(name, columns, self.engine.evaluate(chosen, {"t__all": rows}))

    @statement(rf"((.*?)INSERT INTO ({NAME})(?: \((.*?)\))?\n(.*))")
    def insert(self, whole: Text, steps: Text, name: Text, columns: Text, query: Text) -> None:
        self.engine.analyse(lambda: self.bind(whole))
        self.add(name, columns, self.query(steps.sql + query.sql))

    @statement(rf"(DELETE (?:t )?FROM ({NAME}) AS t\nWHERE (.*))")
    def delete(self, whole: Text, name: Text, condition: Text) -> None:
        self.engine.analyse(lambda: self.bind(whole))
        rows = f"SELECT t.dv_row_id FROM {name.sql} t WHERE {condition.sql}"
        delete = "delete from {} where rowid in (from given)"
        self.store.write(name.path(), delete, self.query(rows, name.path()))

    def change(self, name: Text, changes: Text, source: str, condition: Text) -> None:
        pairs = [it.match(rf"({NAME}) = (.*)") or [] for it in changes.split(",")]
        values = ", ".join(f"{value.sql} AS v{at}" for at, (_, value) in enumerate(pairs))
        select = f"SELECT t.dv_row_id, {values} FROM {name.sql} t{source} WHERE {condition.sql}"
        rows = self.query(select, name.path())
        assert len(rows[0].unique()) == len(rows), f"two rows change one of {name.sql}"
        sets = ", ".join(f"{quote(it.unquoted())} = v{at}" for at, (it, _) in enumerate(pairs))
        update = f"update {{}} t set {sets} from given where t.rowid = dv_row_id"
        self.store.write(name.path(), update, rows)

    @statement(rf"MERGE INTO ({NAME}) AS t\nUSING ({NAME}) AS n\s+ON (.*)\nWHEN .*? SET\s(.*)")
    def merge(self, name: Text, source: Text, condition: Text, changes: Text) -> None:
        self.change(name, changes, f" CROSS JOIN {source.sql} n", condition)

    @statement(rf"UPDATE t\nSET\s(.*)\nFROM ({NAME}) AS t\nWHERE (.*)")
    def update_from(self, changes: Text, name: Text, condition: Text) -> None:
        self.change(name, changes, "", condition)

    @statement(rf"(UPDATE ({NAME})(?: AS t)?\sSET\s(.*?)(?:\nFROM ({NAME}) n)?\sWHERE (.*))")
    def update(self, whole: Text, name: Text, changes: Text, source: Text, on: Text) -> None:
        self.engine.analyse(lambda: self.bind(whole))
        self.change(name, changes, source.sql and f" CROSS JOIN {source.sql} n", on)

    @statement(r"((?:WITH|SELECT)\b.*)")
    def select(self, query: Text) -> None:
        self.results.append(self.query(query))


class RaisedAgain(Exception):
    """A handler passes on the error that it caught."""
