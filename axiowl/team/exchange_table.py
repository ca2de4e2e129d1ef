"""Tables in text files: written safe for a spreadsheet, and read as people save them."""

import csv
import difflib
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from axiowl.errors import AxiOwlError, StoreError, UsageError

_SEPARATORS = "\t,;|"
_HEADER_WITHIN = 20  # rows; a title or a spreadsheet's `sep=` line may stand above it
_FORMULA_OR_PADDED = re.compile(r"'*(?:[=+\-@＝＋－＠\s].*|.*\s)", re.DOTALL)
_LISTED = re.compile(r'\s*(?:"((?:[^"]|"")*)"\s*(?=[,;|\n]|$)|([^,;|\n]+))')
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0"), False),
}


class Row(NamedTuple):
    """`cells` has only the columns that the file has."""

    file: Path
    line: int
    cells: dict[str, str]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the file and line before any error."""
        try:
            yield
        except StoreError:
            raise
        except AxiOwlError as error:
            raise _refusal(self.file, self.line, error.cause, error.next_step) from None

    def text(self, column: str) -> str | None:
        return self.cells.get(column) or None

    def required(self, column: str) -> str:
        if (text := self.text(column)) is None:
            raise UsageError(f"{column} is empty", "Fill it in, or delete the row.")
        return text

    def flag(self, column: str) -> bool:
        """An empty cell is true."""
        if (flag := _FLAGS.get((self.text(column) or "true").lower())) is None:
            raise self._wrong(column, "true or false")
        return flag

    def number(self, column: str) -> int | None:
        if (text := self.text(column)) is None:
            return None
        if not (found := re.fullmatch(r"\+?0*([1-9][0-9]{0,9})(?:[.,]0{1,2})?", text)):
            raise self._wrong(column, "a whole number above 0, in digits alone")
        return int(found[1])

    def word(self, column: str, words: type[StrEnum]) -> str | None:
        word = (self.text(column) or "").lower()
        if word and word not in list(words):
            raise self._wrong(column, f"one of {', '.join(words)}")
        return word or None

    def names(self, column: str) -> list[str]:
        found = _LISTED.findall(self.text(column) or "")
        names = (quoted.replace('""', '"') or bare.strip() for quoted, bare in found)
        return [name for name in names if name]

    def _wrong(self, column: str, expected: str) -> UsageError:
        return UsageError(f"{column} is {self.cells[column][:60]!r}", f"Give {expected}.")


def spell(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return "".join("\t".join(map(_cell, row)) + "\n" for row in (columns, *rows)).encode()


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = ", ".join(map(_quoted, value))
    text = "" if value is None else str(value)
    return _quoted("'" + text if _FORMULA_OR_PADDED.fullmatch(text) else text)


def _quoted(text: str) -> str:
    """Also at a comma or semicolon, where a spreadsheet may start a new cell, and so a formula."""
    return '"' + text.replace('"', '""') + '"' if re.search('[\t\r\n",;|]', text) else text


def _uncell(cell: str) -> str:
    is_escaped = cell.startswith("'") and _FORMULA_OR_PADDED.fullmatch(cell[1:])
    return cell[1:] if is_escaped else cell.strip()


class Table(NamedTuple):
    file: Path
    line: int  # of the header
    columns: list[str]
    body: list[tuple[int, list[str]]]

    def rows(self, known: Collection[str], required: Collection[str]) -> list[Row]:
        """A column of the user's own is let be, unless it looks like a known one misspelt."""
        for column in filter(None, self.columns):
            if self.columns.count(column) > 1:
                raise _refusal(self.file, self.line, f"{column} heads two columns", "Keep one.")
            if column not in known and (near := difflib.get_close_matches(column, known, 1, 0.8)):
                cause, step = f"unknown column {column[:60]!r}", f"Did you mean {near[0]}?"
                raise _refusal(self.file, self.line, cause, step)
        for column in required:
            if column not in self.columns:
                raise _refusal(self.file, self.line, f"there is no {column} column", "Add it.")
        return [self._row(line, cells) for line, cells in self.body]

    def _row(self, line: int, cells: list[str]) -> Row:
        padded = cells + [""] * (len(self.columns) - len(cells))  # editors trim trailing tabs
        for column, cell in zip([*self.columns, *[""] * len(cells)], padded, strict=False):
            if cell and not column:
                cause = f"{cell[:60]!r} stands under no heading"
                raise _refusal(self.file, line, cause, "Quote any cell that holds the separator.")
        return Row(self.file, line, dict(zip(self.columns, padded, strict=False)))


def read(file: Path, keys: Collection[str], synonyms: dict[str, str]) -> Table:
    """The header is the first row with one of `keys`, by whichever separator shows it."""
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _refusal(file, line, "this is not UTF-8 text", "Save the file as UTF-8.") from None
    lines = list(io.StringIO(text, newline=""))

    def columns_of(cells: list[str]) -> list[str]:
        spelled = (re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells)
        return [synonyms.get(column, column) for column in spelled]

    for at, line_text in enumerate(lines[:_HEADER_WITHIN]):
        separator = max(_SEPARATORS, key=line_text.count)
        columns = columns_of([cell.strip(' "\r\n') for cell in line_text.split(separator)])
        if set(columns) & set(keys):
            body = _records(file, lines, at + 1, separator)
            rows = [(n, cells) for n, cells in body if any(cells) and columns_of(cells) != columns]
            return Table(file, at + 1, columns, rows)
    step = (
        f"Start with a row of column names, as `axiowl registry export` does ({', '.join(keys)})."
    )
    raise _refusal(file, 1, "there is no header", step)


def _records(
    file: Path, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, list(map(_uncell, cells))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise _refusal(file, line, str(error), "Check the quotation marks there.") from None


def _refusal(file: Path, line: int, cause: str, next_step: str) -> AxiOwlError:
    return AxiOwlError(
        f"{file}, line {line}: {cause}", f"{next_step} Nothing was imported.".strip()
    )
