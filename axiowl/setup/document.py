"""A settings file as keys and lists, whichever its format. Every edit is checked by re-reading."""

import codecs
import hashlib
import json
from copy import deepcopy
from pathlib import Path
from typing import Any

from axiowl.setup.jsonc import JsonText
from axiowl.setup.toml import TomlText

KeyPath = tuple[str, ...]
ABSENT: Any = object()


class Document:
    """Raises ValueError where the file cannot be parsed, or an edit cannot be made safely."""

    def __init__(self, file: Path, content: bytes) -> None:
        self._mark = codecs.BOM_UTF8 * content.startswith(codecs.BOM_UTF8)
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError("it is not UTF-8") from None
        self._text = TomlText(text) if file.suffix == ".toml" else JsonText(text)

    @property
    def content(self) -> bytes:
        return self._mark + self._text.text.encode()

    @property
    def is_blank(self) -> bool:
        """Whether it holds neither a setting nor a comment."""
        return "".join(self._text.text.split()) in ("", "{}")

    @property
    def fingerprint(self) -> str:
        spelled = json.dumps(self._text.data, sort_keys=True, default=str)
        return hashlib.sha256(spelled.encode()).hexdigest()

    def get(self, path: KeyPath) -> Any:
        value: Any = self._text.data
        for key in path:
            value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
        return value

    def items(self, path: KeyPath) -> list[Any]:
        value = self.get(path)
        return value if isinstance(value, list) else []

    def missing(self, path: KeyPath) -> list[KeyPath]:
        """The leading parts of `path` that do not exist, shortest first."""
        return [path[:n] for n in range(1, len(path) + 1) if self.get(path[:n]) is ABSENT]

    def put(self, path: KeyPath, value: Any) -> None:
        """A table is changed key by key, so that comments inside it stay."""
        present = self.get(path)
        if value and isinstance(value, dict) and isinstance(present, dict):
            for key, member in value.items():
                if not same(present.get(key, ABSENT), member):
                    self.put((*path, key), member)
            for key in present.keys() - value.keys():
                self.remove(path, key)
            return
        root = next(iter(self.missing(path)), path)
        for key in reversed(path[len(root) :]):
            value = {key: value}
        expected, table = self._copy(root[:-1], dict)
        table[root[-1]] = value
        self._text.put(root, value)
        self._verify(expected)

    def append(self, path: KeyPath, value: Any) -> None:
        if self.get(path) is ABSENT:
            self.put(path, [])
        expected, items = self._copy(path, list)
        items.append(value)
        self._text.append(path, value)
        self._verify(expected)

    def remove(self, path: KeyPath, key: str | int) -> None:
        expected, container = self._copy(path, list if isinstance(key, int) else dict)
        del container[key]
        self._text.remove(path, key)
        # In TOML, a table with no header of its own goes with its last member.
        for gone in reversed(self.missing(path)):
            parent = _descend(expected, gone[:-1])
            if not parent[gone[-1]]:
                del parent[gone[-1]]
        self._verify(expected)

    def _copy(self, path: KeyPath, kind: type) -> tuple[Any, Any]:
        """A copy of all the data, and within it the container at `path`."""
        if not isinstance(self.get(path), kind):
            raise ValueError(f"`{'.'.join(path)}` is not a {'list' if kind is list else 'table'}")
        data = deepcopy(self._text.data)
        return data, _descend(data, path)

    def _verify(self, expected: Any) -> None:
        if self._text.data != expected:
            raise ValueError("its layout cannot be edited without changing other settings")


def same(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _descend(data: Any, path: KeyPath) -> Any:
    for key in path:
        data = data[key]
    return data
