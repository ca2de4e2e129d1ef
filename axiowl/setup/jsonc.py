"""Editing JSON that may hold comments and trailing commas, by splicing its text.

Blanking the comments and trailing commas leaves plain JSON with the same offsets, so the
standard parser both validates the text and finds the span of each value.
"""

import json
import re
from typing import Any, NamedTuple

Key = str | int

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Key
    start: int  # of its key, if it has one
    value_start: int
    end: int


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(".", " ", found[1]) if found[1] else found[0], text)


class JsonText:
    """Raises ValueError if `text` is not a JSON object. The caller checks that paths lead on."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if not _blank(_COMMENT, text).strip():
            text += self._newline * (text[-1:] not in "\n") + "{}" + self._newline
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._unit = indented[1] if indented else "  "
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self._bare = _blank(_COMMENT, text)
        self._plain = _blank(_TRAILING_COMMA, self._bare)
        self.data: dict[str, Any] = json.loads(self._plain)
        if not isinstance(self.data, dict):
            raise ValueError("it does not hold a JSON object")

    def put(self, path: tuple[str, ...], value: Any) -> None:
        opening = self._opening(path[:-1])
        if member := self._find(opening, path[-1]):
            spelled = self._spell(value, self._indent_of(member.start))
            self._splice((member.value_start, member.end, spelled))
        else:
            self._insert(opening, json.dumps(path[-1], ensure_ascii=False) + ": ", value)

    def append(self, path: tuple[str, ...], value: Any) -> None:
        self._insert(self._opening(path), "", value)

    def remove(self, path: tuple[str, ...], key: Key) -> None:
        """The reverse of an insertion, to the byte. Comments round the member stay."""
        opening = self._opening(path)
        members, closing = self._members(opening)
        member = self._find(opening, key)
        assert member is not None
        cuts = []
        if (comma := self._comma_after(member)) is not None:
            cuts.append((comma, comma + 1, ""))
        elif len(members) > 1:
            comma = self._bare.rindex(",", 0, member.start)
            cuts.append((comma, comma + 1, ""))
        start, end = len(self.text[: member.start].rstrip()), member.end
        rest = self.text[end:closing]
        if len(members) == 1 and start == opening + 1 and not rest.replace(",", "").strip():
            self._splice((start, closing, ""))
            return
        if "\n" in self.text[start : member.start] and not re.match(r"[ \t,]*\r?\n", rest):
            start = member.start  # what follows must not join the line above: it may be a comment
        self._splice((start, end, ""), *cuts)

    def _insert(self, opening: int, label: str, value: Any) -> None:
        members, closing = self._members(opening)
        at = len(self.text[:closing].rstrip())  # past any comment on the last member
        had_line_break = "\n" in self.text[at:closing]
        outer = self._line_indent(opening)
        indent = self._indent_of(members[-1].start) if members else outer + self._unit
        if indent is None and had_line_break:
            indent = outer + self._unit
        lead = " " if indent is None else self._newline + indent
        new = lead + label + self._spell(value, indent)
        if not members:
            self._splice((at, at, new + (self._newline + outer) * (not had_line_break)))
        elif self._comma_after(members[-1]) is not None:
            self._splice((at, at, new + ","))
        else:
            self._splice((members[-1].end, members[-1].end, ","), (at, at, new))

    def _spell(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        lines = json.dumps(value, ensure_ascii=False, indent=self._unit)
        return lines.replace("\n", self._newline + indent)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
            text = text[:start] + new + text[end:]
        self._load(text)

    def _line_indent(self, at: int) -> str:
        return self._run(_INDENT, self.text, self.text.rfind("\n", 0, at) + 1)

    def _indent_of(self, at: int) -> str | None:
        """None unless `at` is the first thing on its line."""
        before = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return None if before.strip() else before

    def _comma_after(self, member: _Member) -> int | None:
        found = re.compile(r"\s*,").match(self._bare, member.end)
        return found.end() - 1 if found else None

    def _opening(self, path: tuple[str, ...]) -> int:
        at = self._plain.index("{")
        for key in path:
            member = self._find(at, key)
            assert member is not None
            at = member.value_start
        return at

    def _find(self, opening: int, key: Key) -> _Member | None:
        """Of two members with one key, the last counts."""
        return {member.key: member for member in self._members(opening)[0]}.get(key)

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """What the object or array that opens there holds, and where it closes."""
        members: list[_Member] = []
        at = self._next_value(opening + 1)
        while self._plain[at] not in "]}":
            key, value_start = len(members), at
            if self._plain[opening] == "{":
                key, key_end = _DECODER.raw_decode(self._plain, at)
                value_start = self._next_value(key_end)
            end = _DECODER.raw_decode(self._plain, value_start)[1]
            members.append(_Member(key, at, value_start, end))
            at = self._next_value(end)
        return members, at

    def _next_value(self, at: int) -> int:
        return at + len(self._run(_BETWEEN_VALUES, self._plain, at))

    @staticmethod
    def _run(pattern: re.Pattern[str], text: str, at: int) -> str:
        found = pattern.match(text, at)
        return found[0] if found else ""
