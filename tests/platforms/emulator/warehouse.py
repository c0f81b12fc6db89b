"""One database. The statements that change rows are evaluated as queries for those rows."""

import re

import pyarrow as pa

from .definitions import Definitions
from .session import statement
from .store import quote
from .text import NAME, Text


class Warehouse(Definitions):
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

    @statement(rf"(DELETE (?:t )?FROM ({NAME}) AS (\w+)\nWHERE (.*))")
    def delete(self, whole: Text, name: Text, alias: Text, condition: Text) -> None:
        self.engine.analyse(lambda: self.bind(whole))
        rows = f"SELECT dv_row_id FROM {name.sql} {alias.sql} WHERE {condition.sql}"
        delete = "delete from {} where rowid in (from given)"
        self.store.write(name.path(), delete, self.query(rows, name.path()))

    def change(self, name: Text, alias: Text, changes: Text, source: str, condition: Text) -> None:
        pairs = [it.match(rf"({NAME}) = (.*)") or [] for it in changes.split(",")]
        values = ", ".join(f"{value.sql} AS dv_value_{at}" for at, (_, value) in enumerate(pairs))
        tables = f"{name.sql} {alias.sql}" + (source and f" CROSS JOIN {source}")
        select = f"SELECT dv_row_id, {values} FROM {tables} WHERE {condition.sql}"
        rows = self.query(select, name.path())
        assert len(rows[0].unique()) == len(rows), f"two rows change one of {name.sql}"
        sets = ", ".join(
            f"{quote(it.unquoted())} = dv_value_{at}" for at, (it, _) in enumerate(pairs)
        )
        update = f"update {{}} dv_table set {sets} from given where dv_table.rowid = dv_row_id"
        self.store.write(name.path(), update, rows)

    @statement(rf"MERGE INTO ({NAME}) AS (\w+)\nUSING (.*?)\n  ON (.*)\nWHEN .*? SET\s(.*)")
    def merge(self, name: Text, alias: Text, source: Text, on: Text, changes: Text) -> None:
        self.change(name, alias, changes, source.sql, on)

    @statement(rf"UPDATE t\nSET\s(.*)\nFROM ({NAME}) AS (t)\nWHERE (.*)")
    def update_from(self, changes: Text, name: Text, alias: Text, condition: Text) -> None:
        self.change(name, alias, changes, "", condition)

    @statement(
        rf"(UPDATE ({NAME})(?: AS )?(\w*)\sSET\s(.*?)(?:\nFROM ({NAME} \w+))?\nWHERE (.*))",
        rf"(UPDATE ({NAME})() SET (.*?)() WHERE (.*))",
    )
    def update(self, whole: Text, name: Text, alias: Text, changes: Text, *rest: Text) -> None:
        source, condition = rest
        self.engine.analyse(lambda: self.bind(whole))
        self.change(name, alias, changes, source.sql, condition)

    @statement(r"((?:WITH|SELECT)\b.*)")
    def select(self, query: Text) -> None:
        self.results.append(self.query(query))
