"""A script's text, searched without being misled by its literals, names and comments."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

IDENTIFIER = r'(?:[#\w]+|"_*"|`_*`|\[_*\])'
NAME = rf"{IDENTIFIER}(?:\.{IDENTIFIER})*"


class ScriptError(Exception):
    """An error that the script's own handlers can catch."""


@dataclass(frozen=True)
class Text:
    """`mask` is as long as `sql`, with comments blanked and underscores inside all quotes."""

    sql: str
    mask: str

    @classmethod
    def of(cls, sql: str, quoted: str) -> Self:
        def hide(found: re.Match[str]) -> str:
            token = found[0]
            if token.startswith("--"):
                return " " * len(token)
            return token[0] + "_" * (len(token) - 2) + token[-1]

        return cls(sql, re.sub(rf"--[^\n]*|{quoted}", hide, sql, flags=re.DOTALL))

    def part(self, start: int, end: int | None = None) -> "Text":
        return Text(self.sql[start:end], self.mask[start:end])

    def groups(self, found: re.Match[str]) -> list["Text"]:
        return [self.part(*found.span(number + 1)) for number in range(found.re.groups)]

    def match(self, pattern: str) -> list["Text"] | None:
        """The groups, if the pattern matches all of it."""
        found = re.fullmatch(rf"\s*{pattern}\s*", self.mask, re.DOTALL)
        return None if found is None else self.groups(found)

    def replace(self, pattern: str, new: Callable[[list["Text"]], str | None]) -> str:
        """Where `new` gives None for a match's groups, the match stays."""
        pieces, end = [], 0
        for found in re.finditer(pattern, self.mask):
            if (text := new(self.groups(found))) is not None:
                pieces += [self.sql[end : found.start()], text]
                end = found.end()
        return "".join(pieces) + self.sql[end:]

    def split(self, separator: str) -> Iterator["Text"]:
        """At each separator that is outside all brackets."""
        depth, start = 0, 0
        for found in re.finditer(f"[(){separator}]", self.mask):
            depth += {"(": 1, ")": -1}.get(found[0], 0)
            if found[0] == separator and depth == 0:
                yield self.part(start, found.start())
                start = found.end()
        yield self.part(start)

    def path(self) -> tuple[str, ...]:
        """A name's parts, without their quotes."""
        if self.match("`_*`") is not None:
            return tuple(self.unquoted().split("."))
        return tuple(part.unquoted() for part in self.split("."))

    def unquoted(self) -> str:
        text = self.sql.strip()
        text = text[1:] if text.startswith("N'") else text
        if text[0] not in "'\"`[":
            return text
        return text[1:-1].replace(text[-1] * 2, text[-1]).replace("\\" + text[-1], text[-1])
