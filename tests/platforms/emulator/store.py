"""The tables, in DuckDB, where a test's own SQL reads and fills them."""

import re

import duckdb
import pyarrow as pa

from .engine import Engine
from .text import IDENTIFIER, Text

TIME_ZONE = "America/Lima"
Path = tuple[str, ...]


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def place(path: Path) -> str:
    """A table with no schema is a temporary one."""
    return ".".join(map(quote, ("session", *path)[-2:]))


class Store:
    def __init__(self) -> None:
        self.duckdb = duckdb.connect(config={"threads": 1})
        self.duckdb.execute(f"set TimeZone = '{TIME_ZONE}'; create schema session")
        self.unchanged: dict[Path, pa.Table] = {}

    def execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        self.unchanged.clear()
        return self.duckdb.execute(sql)

    def read(self, path: Path) -> pa.Table | None:
        if path not in self.unchanged:
            try:
                self.unchanged[path] = self.duckdb.sql(f"from {place(path)}").to_arrow_table()
            except duckdb.CatalogException:
                return None
        return self.unchanged[path]

    def numbered(self, path: Path) -> pa.Table:
        return self.duckdb.sql(f"select *, rowid as dv_row_id from {place(path)}").to_arrow_table()

    def write(self, path: Path, statement: str, rows: pa.Table) -> None:
        """The statement calls the table `{}` and the rows `given`."""
        if not rows and not statement.startswith("create"):
            return
        self.unchanged.pop(path, None)
        statement = statement.replace("{}", place(path), 1)
        self.duckdb.register("given", rows)
        self.duckdb.execute(statement)
        self.duckdb.unregister("given")

    def create(self, path: Path, body: Text, engine: Engine) -> None:
        lines = []
        for line in body.split(","):
            if key := line.match(r"(PRIMARY KEY|UNIQUE)[A-Z ]*\((.*)\).*"):
                columns = ", ".join(quote(it.unquoted()) for it in key[1].split(","))
                lines += [f"{key[0].sql} ({columns})"] * engine.enforces_keys
            elif line.match("FOREIGN KEY .*") is None:
                column = line.match(rf"({IDENTIFIER}) (\w+)((?:\(.*?\))?)(.*)")
                assert column, line.sql
                name, kind, size, rest = column
                spelled = engine.types.get(kind.sql.upper(), kind.sql)
                spelled += size.sql if re.fullmatch("DECIMAL|NUMERIC", spelled.upper()) else ""
                required = " not null" * ("NOT NULL" in rest.mask)
                lines.append(f"{quote(name.unquoted())} {spelled}{required}")
        self.duckdb.execute(f"create table if not exists {place(path)} ({', '.join(lines)})")
