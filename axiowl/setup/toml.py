"""Editing TOML through tomlkit, which keeps comments and layout."""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


class TomlText:
    """Raises ValueError if `text` is not TOML. The caller checks that paths lead on."""

    def __init__(self, text: str) -> None:
        self._all_crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = re.sub(r"\r?\n", "\r\n", text) if self._all_crlf else text
        self.data: dict[str, Any] = tomllib.loads(self.text)

    def put(self, path: tuple[str, ...], value: Any) -> None:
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
        document, container = self._open(path)
        del container[key]
        self._load(document.as_string())

    def _open(self, path: tuple[str, ...]) -> tuple[tomlkit.TOMLDocument, Any]:
        document = tomlkit.parse(self.text)
        container: Any = document
        for key in path:
            container = container[key]
        return document, container
