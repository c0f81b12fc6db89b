"""Tokens, values and functions as SAS has them."""

import hashlib
import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from operator import methodcaller
from struct import pack
from typing import Any
from zoneinfo import ZoneInfo

# Missing values are equal to each other, and less than all others.
MISSING = -1e308
EPOCH = datetime(1960, 1, 1, tzinfo=UTC)
STRING = r"'(?:[^']|'')*'"
TOKEN = re.compile(
    rf"""/\*.*?\*/|(?:\w+\.)?(?:{STRING}n|"\w+")|{STRING}\w*|1e-\d+|[\w$%&:.]+|\|\||<=|>=|\?\?|\S"""
)


def statements(program: str) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for token in TOKEN.findall(program):
        if token == ";":
            found.append([])
        elif not token.startswith("/*"):
            found[-1].append(token)
    return found[:-1]


def is_literal(token: str) -> bool:
    return token.startswith("'") and not token.endswith("'n")


def name_of(token: str) -> str:
    return (token[1:-2].replace("''", "'") if token.endswith("'n") else token.strip('"')).lower()


def seconds(moment: datetime) -> float:
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH).total_seconds()


def literal(token: str) -> Any:
    text, suffix = token[1:].rsplit("'", 1)
    if suffix == "x":
        return bytes.fromhex(text).decode()
    if suffix:
        day = seconds(datetime.strptime(f"{text[:9]}+0000", "%d%b%Y%z"))
        return day + clock(text[10:]) if suffix == "dt" else day / 86400
    return text.replace("''", "'")


def missing(value: Any) -> bool:
    return (
        not value.strip(" ") if isinstance(value, str) else value is None or not abs(value) < 1e290
    )


def stored(value: Any) -> Any:
    return (
        MISSING if missing(value) else value.rstrip(" ") if isinstance(value, str) else float(value)
    )


def trimn(value: Any) -> str:
    return "" if missing(value) else str(value.rstrip(" "))


def clock(text: str) -> float:
    hours, minutes, rest = text.split(":")
    return int(hours) * 3600 + int(minutes) * 60 + float(rest)


def put(value: Any, form: str) -> str:
    width, decimals = form.split(".")
    if width.isdigit():
        return f"{value + 0.0:.{decimals or 0}f}"
    formats: dict[str, Callable[[], str]] = {
        "$hex64": lambda: value.hex().upper(),
        "$hex32": lambda: value.hex().upper(),
        "$hex6": lambda: value.hex().upper()[:6],
        "hex16": lambda: pack(">d", value).hex().upper(),
        "best32": lambda: f"{value:.15g}",
        "z6": lambda: f"{value:06.0f}",
        "yymmdd10": lambda: (EPOCH + timedelta(days=value)).isoformat()[:10],
        "e8601tm8": lambda: (EPOCH + timedelta(seconds=value)).isoformat()[11:19],
        "e8601dt19": lambda: (EPOCH + timedelta(seconds=value)).isoformat()[:19],
    }
    return formats[width]()


def read(value: Any, form: str) -> float:
    informats: dict[str, Callable[[str], float]] = {
        "??32.": float,
        "hex6.": lambda text: int(text, 16),
        "??time32.": clock,
        "??yymmdd10.": lambda text: seconds(datetime.fromisoformat(text)) / 86400,
    }
    try:
        return informats[form](trimn(value))
    except ValueError:
        return MISSING


def of_numbers(function: Callable[..., float]) -> Callable[..., float]:
    return lambda *values: MISSING if missing(values[0]) else float(function(*values))


def in_utc(local: float, zone: str) -> float:
    return seconds((EPOCH + timedelta(seconds=local)).replace(tzinfo=ZoneInfo(zone)))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "missing": missing,
    "upcase": lambda text: text.upper(),
    "coalesce": lambda *values: next((it for it in values if not missing(it)), MISSING),
    "abs": of_numbers(abs),
    "floor": of_numbers(math.floor),
    "round": of_numbers(lambda value, unit=1: round(value, -round(math.log10(unit)))),
    "datetime": lambda: seconds(datetime.now(UTC)),
    "tzoneoff": lambda: 0,
    "tzones2u": of_numbers(in_utc),
    "klength": lambda text: len(trimn(text)),
    "lengthn": lambda text: len(trimn(text).encode()),
}
TEXT_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "trimn": trimn,
    "put": put,
    "input": read,
    "min": min,
    "strip": lambda text: trimn(text).lstrip(" "),
    "lowcase": lambda text: trimn(text).lower(),
    "upcase": lambda text: trimn(text).upper(),
    "translate": lambda text, new, old: trimn(text).translate(str.maketrans(old, new)),
    "transtrn": str.replace,
    "count": str.count,
    "substrn": lambda text, start, length=32767: (
        trimn(text).encode()[start - 1 :][:length].decode()
    ),
    "ksubstr": lambda text, start, length: text[start - 1 :][:length],
    "findc": lambda text, marks, _: len(text.rstrip(marks).encode()),
    "prxmatch": lambda pattern, text: int(
        bool(re.search(pattern[1:-1].replace(r"\z", r"\Z"), text))
    ),
    "md5": lambda text: hashlib.md5(text.encode()).digest(),
    "sha256": lambda text: hashlib.sha256(text.encode()).digest(),
    "hashing": lambda method, text: getattr(hashlib, method)(text.encode()).hexdigest(),
    "hashing_init": hashlib.new,
    "hashing_part": lambda state, text: state.update(text.encode()) or 1,
    "hashing_term": methodcaller("hexdigest"),
}
