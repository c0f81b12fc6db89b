"""What differs between the platforms."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

import pyarrow as pa

from .text import Text

Tables = dict[str, pa.Table]
BACKSLASHED = r"'(?:[^'\\]|\\.|'')*'"


def with_a_whole_digit(query: str) -> str:
    """Only DuckDB prints a decimal that has no room for one as `.50`."""
    return re.sub(r"(decimal|NUMBER)\((\d+),\2\)", r"\1(38,\2)", query)


class Engine(ABC):
    #: A regular expression for a literal or a quoted name.
    quoted: str
    #: DuckDB's name for each type that it spells otherwise.
    types: dict[str, str]
    enforces_keys = False
    has_transactional_ddl = False

    def __init__(self) -> None:
        self.shown: Tables = {}

    def unseen(self, tables: Tables) -> Tables:
        """Those that the engine has not been given as they are now."""
        new = {name: rows for name, rows in tables.items() if self.shown.get(name) != rows}
        self.shown |= new
        return new

    def text(self, sql: str) -> Text:
        return Text.of(sql, self.quoted)

    @abstractmethod
    def parse(self, script: Text) -> None:
        """Raises unless the platform's parser takes the script."""

    @abstractmethod
    def evaluate(self, query: str, tables: Tables) -> pa.Table:
        """The query names the tables by their keys."""

    def analyse(self, bind: Callable[[], tuple[str, Tables]]) -> None:  # noqa: B027
        """Checks the names and types of a statement that is no query, if the engine can."""
