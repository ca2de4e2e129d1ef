"""Editing TOML through tomlkit, which keeps comments and layout.

Whole tables are added and cut as text: tomlkit takes the comments above a header for part of the
table before it, and would part them from their header or delete them with ours.
"""

import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def _parsed(*lines: str) -> dict[str, Any] | None:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads("".join(lines))
    return None


def _is_header(line: str) -> bool:
    return line.lstrip().startswith("[")


def _heads(line: str, path: tuple[str, ...]) -> bool:
    """Whether `line` reads as the header of that table, or of one inside it."""
    table: Any = _parsed(line) if _is_header(line) else None
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table is not None


class TomlText:
    """Raises ValueError if `text` is not TOML. The caller checks that paths lead on."""

    def __init__(self, text: str) -> None:
        self._all_crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = re.sub(r"\r?\n", "\r\n", text) if self._all_crlf else text
        self.data: dict[str, Any] = tomllib.loads(self.text)

    def put(self, path: tuple[str, ...], value: Any) -> None:
        if isinstance(value, dict) and _parsed(longer := self._with_table(path, value)):
            self._load(longer)
            return
        document, table = self._open(path[:-1])
        if isinstance(value, dict) and isinstance(table, InlineTable):
            value = tomlkit.item([[value]])[0][0]  # inside an array, every table is inline
        table[path[-1]] = value
        self._load(document.as_string())

    def append(self, path: tuple[str, ...], value: Any) -> None:
        document, items = self._open(path)
        items.append(value)
        self._load(document.as_string())

    def remove(self, path: tuple[str, ...], key: str | int) -> None:
        if isinstance(key, str):
            self._load(self._without_tables((*path, key)))
        with suppress(KeyError):  # else it is a plain key, or dotted, or inline
            document, container = self._open(path)
            del container[key]
            self._load(document.as_string())

    def _with_table(self, path: tuple[str, ...], table: dict[str, Any]) -> str:
        for key in reversed(path):
            table = {key: table}
        spelled = tomlkit.dumps(table)
        if not self.text:
            return spelled
        if self.text.endswith("\n"):
            return f"{self.text}\n{spelled}"
        return f"{self.text}\n\n{spelled.rstrip()}"

    def _without_tables(self, path: tuple[str, ...]) -> str:
        """The reverse of `_with_table`. Lines that are only a comment stay."""
        lines = re.findall(r".*\n|.+", self.text)
        for start in reversed(range(len(lines))):
            # If what precedes it does not parse, it is a line of some value and no header.
            if not _heads(lines[start], path) or _parsed(*lines[:start]) is None:
                continue
            later = (n for n in range(start + 1, len(lines)) if _is_header(lines[n]))
            end = next((n for n in later if _parsed(*lines[start:n])), len(lines))
            while lines[end - 1].strip()[:1] in ("", "#"):
                end -= 1
            comments = [line for line in lines[start:end] if line.lstrip().startswith("#")]
            has_gap = start > 0 and not lines[start - 1].strip()
            lines[start:end] = comments
            if has_gap:
                lines[start - 1] = ""
        text = "".join(lines)
        return text if self.text.endswith("\n") else re.sub(r"\r?\n\Z", "", text)

    def _open(self, path: tuple[str, ...]) -> tuple[tomlkit.TOMLDocument, Any]:
        document = tomlkit.parse(self.text)
        container: Any = document
        for key in path:
            container = container[key]
        return document, container
