"""Microsoft's ScriptDom parses each script. Queries are translated, and DuckDB evaluates them.

So this shows that the logic is right and that no collations conflict, but nothing about how SQL
Server converts values.
"""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa
import sqlglot
from sqlglot import exp

from . import collations, subqueries
from .engine import Engine, Tables, with_a_whole_digit
from .store import IS_STAGED, TIME_ZONE
from .text import ScriptError, Text

# What Microsoft documents for each function, as far as the scripts use it.
FUNCTIONS = """
create macro t_hashbytes(name, x) as unhex(
  case name when 'SHA2_256' then sha256(x) when 'SHA1' then sha1(x) when 'MD5' then md5(x) end);
create macro as_moment(x) as
  coalesce(try_cast(x::varchar as timestamp), try_cast('2000-01-01 ' || x::varchar as timestamp));
create macro t_convert(width, x, style) as case
  when style = 2 then hex(try_cast(x::varchar as blob))
  when style = 3 then printf('%.16e', try_cast(x::varchar as double))
  when style = 23 then strftime(as_moment(x), '%Y-%m-%d')
  when width = '15' then strftime(as_moment(x), '%H:%M:%S.%f')
  else strftime(as_moment(x), '%Y-%m-%d %H:%M:%S.%f') end;
create macro t_stuff(x, at_, count, new) as
  case when length(x) >= at_ then x[:at_ - 1] || new || x[at_ + count:] end;
create macro t_datalength(x) as 2 * length(x);
create macro t_switchoffset(x, zone) as x at time zone 'UTC';
create macro t_sysutcdatetime() as now() at time zone 'UTC';
create macro t_nanosecond(x) as 1000 * (microsecond(x) % 1000000);
create macro t_first_bytes(x) as '0x' || hex(x)[:8];
create macro t_nchar(code) as chr(code);
create macro t_spaces_off(x) as trim(x, ' ');
create macro t_zoned(x) as case when regexp_matches(x::varchar, ':.*[+-][0-9:]+$')
  then x::varchar::timestamptz else x::varchar::timestamp at time zone 'UTC' end;
"""
RENAMED = r"\b(HASHBYTES|STUFF|DATALENGTH|SWITCHOFFSET|SYSUTCDATETIME|NCHAR)\("
ZONES = {"W. Europe Standard Time": "Europe/Berlin"}


def call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def is_number(node: exp.Expr) -> bool:
    """Whether a + beside it adds. The scripts add only counts, numbers and sequence keys."""
    if isinstance(node, exp.Column):
        return str(node.name).startswith("rows_")
    return node.is_number or isinstance(node, exp.Subquery | exp.Sub)


def translated(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.DataType() if node.is_type("nvarchar", "varchar", "varbinary", "time"):
            return exp.DataType(this=node.this)
        case exp.DataType() if node.is_type("bit"):
            return exp.DataType.build("boolean")
        case exp.DataType() if node.is_type("float"):
            return exp.DataType.build("double")
        case exp.National():
            return exp.Literal.string(node.name)
        case exp.Add() if not is_number(node.left) and not is_number(node.right):
            is_sum = isinstance(node.left, exp.Add)
            return node if is_sum else exp.DPipe(this=node.left, expression=node.right)
        case exp.Trim() if not node.expression:
            return call("t_spaces_off", node.this)
        case exp.Like():
            pattern = node.expression.name.replace(".", "[.]").replace("[[.]]", "[.]")
            pattern = re.sub(r"(\[[^]]*)\[\.\]", r"\1.", pattern)
            pattern = "(?s)" + pattern.replace("%", ".*").replace("_", ".")
            return call("regexp_full_match", node.this, exp.Literal.string(pattern))
        case exp.AtTimeZone():
            zone = node.args["zone"].name
            return call("timezone", exp.Literal.string(ZONES[zone]), node.this)
        case exp.Cast() if isinstance(node.this, exp.HexString):
            return call("unhex", exp.Literal.string("00" * int(node.to.expressions[0].name)))
        case exp.Cast() if node.to.is_type("binary"):
            if isinstance(node.parent, exp.Cast) and node.parent.to.is_type("bigint"):
                return call("t_first_bytes", node.this)
            return node.this
        case exp.Cast() if node.to.is_type("timestamptz"):
            return call("t_zoned", node.this)
    return node


@cache
def to_duckdb(text: Text) -> str:
    sql = text.replace(
        rf"{RENAMED}|CONVERT\(nvarchar\((\w+)\),|(DATEPART\(nanosecond, )|( COLLATE \w+)",
        lambda it: (
            (it[0].sql and f"t_{it[0].sql.lower()}(")
            or (it[1].sql and f"t_convert('{it[1].sql}',")
            or (it[2].sql and "t_nanosecond(")
        ),
    )
    tree = sqlglot.parse_one(sql, read="tsql")
    for node in reversed(list(tree.walk())):
        if (new := translated(node)) is not node:
            node.replace(new)
    return str(tree.sql("duckdb"))


@cache
def reviewed(query: str, tables: str) -> str:
    """The collations of the result, given those of the tables, both in JSON."""
    tree = sqlglot.parse_one(query, read="tsql")
    subqueries.refuse(subqueries.of_sql_server(tree))
    return json.dumps(collations.Review(json.loads(tables)).columns(tree))


def collations_of(rows: pa.Table) -> collations.Columns:
    notes = rows.schema.metadata or {}
    if b"collations" in notes:
        return dict(json.loads(notes[b"collations"]))
    text = collations.STAGED if IS_STAGED in notes else collations.OURS
    kinds = {pa.string(): text, pa.bool_(): collations.BIT}
    return {it.name.lower(): kinds.get(it.type, collations.OTHER) for it in rows.schema}


@cache
def parse_errors(sql: str) -> str:
    # This formatter is built on ScriptDom, and reports what that cannot parse.
    command = [str(Path(sys.executable).with_name("maxdop")), "--parser-version", "2019"]
    done = subprocess.run(command, input=sql, capture_output=True, text=True, check=False)
    return done.stderr if done.returncode else ""


class SqlServer(Engine):
    quoted = r"'(?:[^']|'')*'|\[(?:[^]]|]])*]"
    types = {
        "NVARCHAR": "VARCHAR",
        "BIT": "BOOLEAN",
        "FLOAT": "DOUBLE",
        "DATETIME2": "TIMESTAMP",
        "DATETIMEOFFSET": "TIMESTAMPTZ",
        "UNIQUEIDENTIFIER": "UUID",
    }
    enforces_keys = True
    ddl = "joins"

    def __init__(self) -> None:
        super().__init__()
        self.duckdb = duckdb.connect(config={"threads": 1})
        self.duckdb.execute(f"set TimeZone = '{TIME_ZONE}'; {FUNCTIONS}")
        # Planning takes longer than running, on a few rows.
        self.duckdb.execute("pragma disable_optimizer")

    def parse(self, script: Text) -> None:
        errors = parse_errors(script.sql)
        assert not errors, errors
        for batch in script.mask.split("\nGO\n"):
            made = re.findall(r"SELECT \* INTO (#\w+)", batch)
            assert len(made) == len(set(made)), f"a batch makes each of these only once: {made}"

    def check_key(self, column: Text) -> None:
        assert "(max)" not in column.mask, f"too long for a key: {column.sql}"

    def evaluate(self, query: str, tables: Tables) -> pa.Table:
        for name, rows in self.unseen(tables).items():
            self.duckdb.register(name, rows)
        found = reviewed(query, json.dumps({k: collations_of(v) for k, v in tables.items()}))
        try:
            rows = self.duckdb.sql(to_duckdb(self.text(with_a_whole_digit(query)))).to_arrow_table()
            return rows.replace_schema_metadata({"collations": found})
        except duckdb.Error as error:
            raise ScriptError(f"{error}\nin: {query}") from error
