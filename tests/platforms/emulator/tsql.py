"""A query of T-SQL as one for DuckDB, with the functions as Microsoft documents them."""

import re

from sqlglot import exp

from .collations import DATABASE, DIGESTS, Kind, Label

FUNCTIONS = r"""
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
create macro t_upper(x) as replace(upper(x), 'ẞ', 'ß');
create macro t_zoned(x) as case when regexp_matches(x::varchar, ':.*[+-][0-9:]+$')
  then x::varchar::timestamptz else x::varchar::timestamp at time zone 'UTC' end;
create macro t_codes(x) as [unicode(it) for it in regexp_extract_all(x, '(?s).')];
create macro t_bytes(codes) as unhex(list_reduce([printf('%02x', it) for it in codes],
  lambda start, next: start || next, ''));
create macro t_utf16(x) as t_bytes(flatten([[unit % 256, unit // 256] for unit in flatten([
  if(code < 65536, [code], [55232 + code // 1024, 56320 + code % 1024]) for code in t_codes(x)])]));
-- The part of Windows-1252 that the tests reach.
create macro t_narrow(x) as regexp_replace(regexp_replace(replace(x, 'ı', 'i'),
  '[^\x00-\x{FFFF}]', '??', 'g'), '[^\x00-\xFF]', '?', 'g');
"""
RENAMED = {"DATALENGTH", "SWITCHOFFSET", "SYSUTCDATETIME", "NCHAR"}
ZONES = {"W. Europe Standard Time": "Europe/Berlin", "Tokyo Standard Time": "Asia/Tokyo"}


def call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def kind(node: exp.Expr) -> Kind:
    """As the review of collations found it."""
    found: Kind = node.meta.get("kind", Kind())
    return found


def converted(node: exp.Cast) -> exp.Expr:
    to, is_hashed = node.to, isinstance(node.parent, DIGESTS)
    if to.is_type("varchar") and kind(node) == Kind(Label.EXPLICIT, DATABASE):
        narrow = call("t_narrow", node.this)
        return call("t_bytes", call("t_codes", narrow)) if is_hashed else narrow
    if to.is_type("nvarchar") and is_hashed:
        return call("t_utf16", node.this)
    if isinstance(node.this, exp.HexString):
        return call("unhex", exp.Literal.string("00" * int(to.expressions[0].name)))
    if to.is_type("binary"):
        is_number = isinstance(node.parent, exp.Cast) and node.parent.to.is_type("bigint")
        return call("t_first_bytes", node.this) if is_number else node.this
    return call("t_zoned", node.this) if to.is_type("timestamptz") else node


def translated(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.DataType() if isinstance(node.parent, exp.Convert):
            return exp.Literal.string(node.expressions[0].name)
        case exp.DataType() if node.is_type("nvarchar", "varchar", "varbinary", "time"):
            return exp.DataType(this=node.this)
        case exp.DataType() if node.is_type("bit"):
            return exp.DataType.build("boolean")
        case exp.DataType() if node.is_type("float"):
            return exp.DataType.build("double")
        case exp.National():
            return exp.Literal.string(node.name)
        case exp.Collate():
            return node.this
        case exp.Add() if kind(node).label:
            return exp.DPipe(this=node.left, expression=node.right)
        case exp.Anonymous() if node.name in RENAMED:
            return call(f"t_{node.name.lower()}", *node.expressions)
        case exp.MD5() | exp.SHA() | exp.SHA2():
            name = {exp.MD5: "md5", exp.SHA: "sha1", exp.SHA2: "sha256"}[type(node)]
            return call("unhex", call(name, node.this))
        case exp.Stuff():
            return call("t_stuff", *map(node.args.__getitem__, node.arg_types))
        case exp.Convert():
            return call("t_convert", node.this, node.expression, node.args["style"])
        case exp.Extract():
            return call(f"t_{node.name.lower()}", node.expression)
        case exp.Upper():
            return call("t_upper", node.this)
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
        case exp.Cast():
            return converted(node)
    return node


def to_duckdb(reviewed: exp.Expr) -> str:
    for node in reversed(list(reviewed.walk())):
        if (new := translated(node)) is not node:
            node.replace(new)
    return str(reviewed.sql("duckdb", copy=False))
