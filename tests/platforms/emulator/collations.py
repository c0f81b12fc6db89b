"""SQL Server's rules of collation precedence, and the types that some operators refuse.

Read strictly: a column of a named step has a collation as a table's column has, and a database's
default differs from ours and from that of any staged table.
"""

from enum import IntEnum
from typing import NamedTuple

from sqlglot import exp

OURS, DATABASE, STAGED = "Latin1_General_100_BIN2_UTF8", "DATABASE_DEFAULT", "staged"
#: Stand for a collation in a column that is not text.
BIT, OTHER = "bit", ""
#: For each column of a relation, by its name in lower case.
Columns = dict[str, str]
Scope = dict[str, Columns]

COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Like, exp.In, exp.Between)
DIGESTS = (exp.MD5, exp.SHA, exp.SHA2)
NOT_TEXT = (*COMPARISONS, *DIGESTS, exp.Count, exp.Exists, exp.Is, exp.Extract, exp.AtTimeZone)


class Label(IntEnum):
    NOT_TEXT = 0
    COERCIBLE = 1
    IMPLICIT = 2
    EXPLICIT = 3


class Kind(NamedTuple):
    label: Label = Label.NOT_TEXT
    collation: str = OTHER


CONSTANT = Kind(Label.COERCIBLE, DATABASE)


def merged(kinds: list[Kind], where: exp.Expr) -> Kind:
    first = max(kinds, default=Kind())
    rivals = {it.collation for it in kinds if it.label == first.label > Label.NOT_TEXT}
    assert len(rivals) < 2, f"collations {rivals} conflict in: {where.sql('tsql')}"
    return first


def of_column(collation: str) -> Kind:
    return Kind(Label.NOT_TEXT if collation in (BIT, OTHER) else Label.IMPLICIT, collation)


class Review:
    def __init__(self, tables: Scope) -> None:
        self.tables = tables

    def columns(self, query: exp.Expr) -> Columns:
        return {name: kind.collation for name, kind in self.query(query, {})}

    def query(self, query: exp.Expr, outer: Scope) -> list[tuple[str, Kind]]:
        for step in query.ctes if isinstance(query, exp.Query) else []:
            self.tables[step.alias.lower()] = self.columns(step.this)
        if isinstance(query, exp.Subquery):
            return self.query(query.this, outer)
        if isinstance(query, exp.Union):
            sides = zip(self.query(query.left, outer), self.query(query.right, outer), strict=True)
            return [(name, merged([a, b], exp.column(name))) for (name, a), (_, b) in sides]
        sources = [it.this for it in [query.args.get("from_"), *query.args.get("joins", [])] if it]
        own = {it.alias_or_name.lower(): self.source(it) for it in sources}
        scope = outer | own | {"": {k: v for it in own.values() for k, v in it.items()}}
        clauses = [query.args.get(it) for it in ("where", "group", "having")]
        for clause in filter(
            None, clauses + [it.args.get("on") for it in query.args.get("joins", [])]
        ):
            self.kind(clause, scope)
        found = []
        for item in query.expressions:
            if item.is_star:
                found += [(k, of_column(v)) for k, v in scope[item.text("table").lower()].items()]
            else:
                found.append((item.alias_or_name.lower(), self.kind(item, scope)))
        return found

    def source(self, node: exp.Expr) -> Columns:
        if isinstance(node, exp.Table):
            return self.tables.get(node.name.lower(), {})
        return self.columns(node)

    def kind(self, node: exp.Expr, scope: Scope) -> Kind:
        """It is also noted on the node."""
        kind = node.meta["kind"] = self.worked_out(node, scope)
        return kind

    def worked_out(self, node: exp.Expr, scope: Scope) -> Kind:
        match node:
            case exp.Column():
                return of_column(scope.get(node.table.lower(), {}).get(node.name.lower(), OTHER))
            case (
                exp.National()
                | exp.Space()
                | exp.Anonymous(name="NCHAR")
                | exp.Literal(is_string=True)
            ):
                return CONSTANT
            case exp.Query():
                return self.query(node, scope)[0][1]
            case exp.Collate():
                given = Kind(Label.EXPLICIT, node.expression.name)
                assert self.kind(node.this, scope) != given, f"collated twice: {node.sql('tsql')}"
                return given
            case exp.Cast():
                return self.cast(node.to, self.kind(node.this, scope))
            case exp.Convert():
                return self.cast(node.this, self.kind(node.expression, scope))
            case exp.Case():
                tests = [node.this, *(it.this for it in node.args["ifs"])]
                merged([self.kind(it, scope) for it in tests if it], node)
                results = [node.args.get("default"), *(it.args["true"] for it in node.args["ifs"])]
                return merged([self.kind(it, scope) for it in results if it], node)
        kinds = [self.kind(it, scope) for it in node.iter_expressions()]
        if isinstance(node, DIGESTS) and node.this.to.is_type("varchar"):
            is_chosen = kinds[0].collation == OURS or kinds[0] == Kind(Label.EXPLICIT, DATABASE)
            assert is_chosen, f"this would lose letters: {node.sql('tsql')}"
        if isinstance(node, exp.Window | exp.Order | exp.Alias):
            return kinds[0]
        if isinstance(node, exp.Group):
            return Kind()
        if isinstance(node, exp.Min | exp.Max | exp.Sum | exp.Add):
            assert Kind(collation=BIT) not in kinds, f"a bit has no {node.sql('tsql')}"
        if isinstance(node, exp.Add) and not node.find(exp.Null):
            assert bool(kinds[0].label) == bool(kinds[1].label), (
                f"text + number: {node.sql('tsql')}"
            )
        kind = merged(kinds, node)
        return Kind() if isinstance(node, NOT_TEXT) or node.name == "DATALENGTH" else kind

    def cast(self, to: exp.DataType, given: Kind) -> Kind:
        if to.is_type("varchar", "nvarchar"):
            return max(given, CONSTANT)
        return Kind(collation=BIT if to.is_type("bit") else OTHER)
