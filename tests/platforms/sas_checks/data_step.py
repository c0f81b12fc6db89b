"""A DATA step, turned into Python. Cutting a value, or text with no stated length, is an error."""

from typing import Any

from .values import FUNCTIONS, MISSING, TEXT_FUNCTIONS, is_literal, literal, name_of, stored

Row = dict[str, Any]
OPERATORS = {"=": "==", "ne": "!=", "||": "+", ".": repr(MISSING), "in": "in f['list']"}


class EndError(Exception):
    """The input has no more rows, or STOP ran."""


def expression(tokens: list[str]) -> str:
    words: list[str] = []
    calls: list[str] = []
    index = 0
    while index < len(tokens):
        token, is_call = tokens[index], tokens[index + 1 : index + 2] == ["("]
        calls += [tokens[index - 1]] if token == "(" else []
        if token == ")":
            calls.pop()
        if token == "," and calls[-1:] in (["put"], ["input"]):
            end = tokens.index(")", index)
            words.append(f", {''.join(tokens[index + 1 : end])!r}")
            index = end - 1
        elif is_literal(token):
            words.append(repr(literal(token)))
        elif (
            token in OPERATORS
            or token in ("and", "or", "not")
            or not (token[0].isalpha() or token[0] in "_'")
        ):
            words.append(OPERATORS.get(token, token))
        else:
            words.append(f"f[{token!r}]" if is_call else f"s.row[{name_of(token)!r}]")
        index += 1
    return " ".join(words)


class DataStep:
    def __init__(self, session: Any, body: list[list[str]]) -> None:
        self.session, self.body = session, body
        self.row: Row = {}
        self.lengths: dict[str, int] = {}
        self.kept: list[str] = []
        self.renamed: dict[str, str] = {}
        self.by: list[str] = []
        self.rows: list[Row] = []
        self.cursors: dict[int, int] = {}
        self.written: list[Row] = []
        self.outputs_itself = self.modifies = False
        self.source = ""
        self.hashed: list[Row] = []
        self.keys: tuple[str, ...] = ()
        self.lagged: Any = MISSING

    def statement(self, words: list[str]) -> list[str]:
        match words:
            case ["if", *rest] if "then" in rest:
                lines = [f"if {expression(rest[: rest.index('then')])}:"]
                lines += [f" {line}" for line in self.statement(rest[rest.index("then") + 1 :])]
                if self.body and self.body[0][0] == "else":
                    lines += [
                        "else:",
                        *(f" {line}" for line in self.statement(self.body.pop(0)[1:])),
                    ]
                return lines
            case ["if", *rest]:
                return [f"if not ({expression(rest)}): return False"]
            case ["do", *loop]:
                lines = []
                while (inner := self.body.pop(0)) != ["end"]:
                    lines += self.statement(inner)
                if not loop:
                    return lines
                counter = "_pass_" if loop[0] == "until" else loop[0]
                lines += [
                    f"if {expression(loop[loop.index('until') + 1 :])}: break",
                    f"s.row[{counter!r}] += 1",
                ]
                return [f"s.row[{counter!r}] = 1", "while True:", *(f" {line}" for line in lines)]
            case [name, "=", *value]:
                return [f"s.assign({name_of(name)!r}, {expression(value)})"]
            case [name, "+", "1"]:
                return [f"s.row[{name!r}] += 1"]
            case ["call", "missing", *names]:
                return [f"s.row[{name_of(name)!r}] = {MISSING}" for name in names[1::2]]
            case ["call", "symputx", *_]:
                return ["s.session.stopped = True"]
            case ["putlog", message]:
                return [f"s.session.log.append({literal(message)!r})"]
            case ["stop"]:
                return ["raise EndError"]
            case ["output" | "replace"]:
                self.outputs_itself = True
                return ["s.output()"]
            case ["set" | "modify" as verb, source]:
                self.source, self.modifies = source, verb == "modify"
                self.rows = self.session.rows(source)
                self.lengths |= (
                    self.session.lengths.get(source.lower(), {}) if self.modifies else {}
                )
                return [f"s.read({len(self.body)})"]
            case ["dv_changes.definekey", *keys]:
                self.keys = tuple(literal(key) for key in keys[1::2])
            case ["declare", "hash", *_, table, ")"]:
                self.hashed = self.session.rows(literal(table))
            case ["length", *rest]:
                self.lengths |= {
                    name_of(rest[at - 1]): int(rest[at + 1])
                    for at, it in enumerate(rest)
                    if it == "$"
                }
            case ["by", *names]:
                self.by = names
            case ["keep", *names]:
                self.kept = [name_of(name) for name in names]
            case ["rename", *pairs]:
                self.renamed = dict(zip(pairs[::3], map(name_of, pairs[2::3]), strict=True))
            case ["dv_changes.definedata" | "dv_changes.definedone" | "retain", *_]:
                pass
            case _:
                raise NotImplementedError(words)
        return ["pass"]

    def assign(self, name: str, value: Any) -> None:
        value = value if name == "dv_handle" else stored(value)
        if isinstance(value, str) and len(value.encode()) > self.lengths.get(name, 0):
            raise AssertionError(f"{name} would cut {value!r}")
        self.row[name] = value

    def read(self, cursor: int) -> None:
        at = self.cursors[cursor] = self.cursors.get(cursor, -1) + 1
        if at == len(self.rows):
            raise EndError
        self.at = at
        self.row |= self.rows[at]
        for count, name in enumerate(self.by, 1):
            for mark, other in (("first", at - 1), ("last", at + 1)):
                is_edge = not 0 <= other < len(self.rows)
                differs = is_edge or any(
                    self.rows[other][it] != self.row[it] for it in map(name_of, self.by[:count])
                )
                self.row[f"{mark}.{name_of(name)}"] = differs

    def output(self) -> None:
        if self.modifies:
            self.rows[self.at] = {name: self.row[name] for name in self.rows[self.at]}
        self.written.append({self.renamed.get(name, name): self.row[name] for name in self.kept})

    def find(self) -> int:
        found = next(
            (it for it in self.hashed if all(it[key] == self.row[key] for key in self.keys)), None
        )
        self.row |= found or {}
        return int(found is None)

    def lag(self, value: Any) -> Any:
        value, self.lagged = self.lagged, value
        return value

    def run(self) -> None:
        lines = ["def step():"]
        while self.body:
            lines += [f" {line}" for line in self.statement(self.body.pop(0))]
        passed = self.session.parameters
        own = {"dv_changes.find": self.find, "lag": self.lag, "list": lambda *values: values}
        functions = (
            FUNCTIONS
            | TEXT_FUNCTIONS
            | own
            | {"symexist": passed.__contains__, "symget": passed.get}
        )
        scope: dict[str, Any] = {"s": self, "f": functions, "EndError": EndError}
        exec("\n".join([*lines, " return True"]), scope)
        try:
            for number in range(1, len(self.rows) + 2):
                self.row["_n_"] = number
                if scope["step"]() and not self.outputs_itself:
                    self.output()
        except EndError:
            pass
