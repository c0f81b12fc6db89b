"""The subqueries and joins that a platform's manual rules out, but its stand-in here would run."""

from collections.abc import Iterator

from sqlglot import exp


def conjuncts(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    match condition:
        case exp.And():
            yield from conjuncts(condition.left)
            yield from conjuncts(condition.right)
        case exp.Paren() | exp.Where():
            yield from conjuncts(condition.this)
        case exp.Expr():
            yield condition


def aliases(node: exp.Expr) -> set[str]:
    return {it.alias_or_name for it in node.find_all(exp.Table, exp.Subquery)}


def named(node: exp.Expr) -> set[str]:
    return {it.table for it in node.find_all(exp.Column) if it.table}


def ties(condition: exp.Expr | None, own: set[str]) -> bool:
    """Whether it holds an equality between these tables and others."""
    equalities = (it for it in conjuncts(condition) if isinstance(it, exp.EQ))
    sides = (map(named, (it.left, it.right)) for it in equalities)
    return any(a and b and (a <= own) != (b <= own) for a, b in sides)


def correlated(query: exp.Expr) -> Iterator[exp.Select]:
    return (it for it in query.find_all(exp.Select) if named(it) - aliases(it))


def untied(query: exp.Expr) -> Iterator[str]:
    for select in correlated(query):
        if not ties(select.args.get("where"), aliases(select)):
            yield f"no equality ties this subquery to its row: {select}"


def of_snowflake(query: exp.Expr) -> Iterator[str]:
    yield from untied(query)
    for select in correlated(query):
        place = select.find_ancestor(exp.Or, exp.Case, exp.Where, exp.Select)
        if not isinstance(select.parent, exp.Exists):
            if not select.expressions[0].find(exp.AggFunc):
                yield f"a correlated value must be an aggregate: {select}"
        elif not isinstance(place, exp.Where):
            yield f"a correlated EXISTS must be one of a WHERE's conditions: {select}"


def of_bigquery(query: exp.Expr) -> Iterator[str]:
    yield from untied(query)
    for join in query.find_all(exp.Join):
        on = join.args.get("on")
        if on and on.find(exp.Select):
            yield f"a join's condition takes no subquery: {on}"
        if join.side and not ties(on, {join.this.alias_or_name}):
            yield f"an outer join needs an equality: {on}"


def of_sql_server(query: exp.Expr) -> Iterator[str]:
    for place in query.find_all(exp.AggFunc, exp.Group):
        if place.find(exp.Select) and not isinstance(place.parent, exp.Window):
            yield f"an aggregate or GROUP BY takes no subquery: {place}"


def of_delta(statement: exp.Expr) -> Iterator[str]:
    """For an UPDATE or DELETE."""
    for select in statement.find_all(exp.Select):
        if select.find_ancestor(exp.Select):
            yield f"its subqueries cannot be nested: {select}"


def refuse(faults: Iterator[str]) -> None:
    fault = next(faults, None)
    assert fault is None, fault
