"""Running peewee queries. Building one costs more than running it, so hot ones are built once."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from peewee import SQL, ModelSelect, Value, fn

from axiowl.store.database import execute
from axiowl.store.models import Row

R = TypeVar("R", bound=Row)

ONE = SQL("1")  # SQLite uses a partial index only for a literal


def _row(model: type[R], values: dict[str, Any]) -> R:
    row = model.__new__(model)
    row.__dict__.update(__data__=values, __rel__={}, _dirty=set())
    return row


def _rows(model: type[R], sql: str, params: Sequence[Any]) -> list[R]:
    cursor = execute(sql, params)
    columns = [column[0] for column in cursor.description]
    return [_row(model, dict(zip(columns, values, strict=True))) for values in cursor]


def fetch(query: "ModelSelect[R]") -> list[R]:
    return _rows(query.model, *query.sql())


def tuples(query: Any) -> list[tuple[Any, ...]]:
    return execute(*query.sql()).fetchall()


def scalar(query: Any) -> Any:
    """The value of an aggregate."""
    return tuples(query)[0][0]


def count(query: Any) -> int:
    return int(scalar(query.select(fn.COUNT(1))))


def run(query: Any) -> int:
    """Run a write, and return how many rows it changed."""
    return execute(*query.sql()).rowcount


class _Slot(int):
    """Stands for the argument with this number while a query is being built."""


class Prepared(Generic[R]):
    """A query built on first use, from a function whose parameters are its arguments."""

    def __init__(self, build: Callable[..., "ModelSelect[R]"]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> tuple[type[R], str]:
        arity = self._build.__code__.co_argcount
        query = self._build(*(Value(_Slot(n + 1), converter=False) for n in range(arity)))
        sql, params = query.sql()
        # Constants become literals, which SQLite needs in order to use a partial index.
        filled = [f"?{param}" if isinstance(param, _Slot) else _literal(param) for param in params]
        pieces = zip(sql.split("?"), [*filled, ""], strict=True)
        return query.model, "".join(piece + value for piece, value in pieces)

    def all(self, *args: Any) -> list[R]:
        return _rows(*self._compiled, args)

    def first(self, *args: Any) -> R | None:
        return next(iter(self.all(*args)), None)

    def tuples(self, *args: Any) -> list[tuple[Any, ...]]:
        return execute(self._compiled[1], args).fetchall()

    def scalar(self, *args: Any) -> Any:
        return next((row[0] for row in self.tuples(*args)), None)


def _literal(constant: object) -> str:
    return str(execute("SELECT quote(?)", [constant]).fetchone()[0])


@cache
def _insertion(model: type[Row]) -> tuple[str, dict[str, Any]]:
    defaults = {field.name: field.default for field in model._meta.sorted_fields}
    columns = ", ".join(f'"{name}"' for name in defaults)
    values = ", ".join("?" * len(defaults))
    return f'INTO "{model._meta.table_name}" ({columns}) VALUES ({values})', defaults


def draft(model: type[R], **values: Any) -> R:
    """A row with its defaults filled in, not yet stored."""
    return _row(model, _insertion(model)[1] | values)


def insert(row: R, *, or_ignore: bool = False) -> R:
    verb = "INSERT OR IGNORE" if or_ignore else "INSERT"
    cursor = execute(f"{verb} {_insertion(type(row))[0]}", list(row.__data__.values()))
    if row._meta.auto_increment:
        row.__data__[_key_name(row)] = cursor.lastrowid
    return row


def _key_name(row: Any) -> str:
    return str(row._meta.primary_key.name)


def _by_key(row: Row) -> tuple[str, Any]:
    name = _key_name(row)
    return f'WHERE "{name}" = ?', row.__data__[name]


def changes_to(row: Row, **values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if row.__data__[name] != value}


def update(row: Row, **values: Any) -> None:
    """Store the values that differ from `row`, which was read in this transaction."""
    if changed := changes_to(row, **values):
        where, key = _by_key(row)
        columns = ", ".join(f'"{name}" = ?' for name in changed)
        execute(f'UPDATE "{row._meta.table_name}" SET {columns} {where}', [*changed.values(), key])
        row.__data__.update(changed)


def delete(row: Row) -> None:
    where, key = _by_key(row)
    execute(f'DELETE FROM "{row._meta.table_name}" {where}', [key])
