"""Nodes as rows of `nodes.tsv`."""

import json
from collections.abc import Sequence

from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.registry import names, nodes
from axiowl.team.exchange_table import Row

_TEXTS = ("display_name", "host", "ssh_user", "key_path", "command")
REQUIRED = ("node_id",)
COLUMNS = ("node_id", *_TEXTS, "port", "aliases", "enabled")


def exported() -> list[list[object]]:
    return [[cells[column] for column in COLUMNS] for cells in map(nodes.view, nodes.every())]


def take(rows: Sequence[Row]) -> None:
    """Merge the rows, in the caller's transaction."""
    lines: dict[str, int] = {}
    for row in rows:
        with row.blamed():
            node_id = nodes.checked_id(row.required("node_id"))
            if (first := lines.setdefault(node_id, row.line)) != row.line:
                raise AxiOwlError(f"this is the same node as on line {first}", "Keep one row.")
            known = nodes.get(node_id)
            nodes.save(node_id, **{"display_name": known and known.display_name} | _values(row))


def _values(row: Row) -> Json:
    values = {
        **{column: row.text(column) for column in _TEXTS},
        "port": row.number("port"),
        "aliases": json.dumps(list(map(names.checked, row.names("aliases")))),
        "enabled": row.flag("enabled"),
    }
    return {column: value for column, value in values.items() if column in row.cells}
