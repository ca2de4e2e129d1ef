"""`registry export` and `registry import`."""

from pathlib import Path

from axiowl.delivery import posting
from axiowl.errors import AxiOwlError
from axiowl.model import Json
from axiowl.store import evidence
from axiowl.store.database import transaction
from axiowl.system import files
from axiowl.team import exchange_agents, exchange_nodes, exchange_table
from axiowl.team.exchange_table import Row

AGENTS_FILE, NODES_FILE = "agents.tsv", "nodes.tsv"
_KEYS = ("provider", "display_name", "node_id")
_SYNONYMS = {  # as the command line's options spell them
    "name": "display_name",
    "alias": "aliases",
    "session": "provider_session_id",
    "session_id": "provider_session_id",
    "node": "node_id",
    "key": "key_path",
}


def export_files(folder: Path) -> Json:
    with transaction():  # so that the two files agree
        agents, nodes = exchange_agents.exported(), exchange_nodes.exported()
    try:
        files.replace(folder / AGENTS_FILE, exchange_table.spell(exchange_agents.COLUMNS, agents))
        files.replace(folder / NODES_FILE, exchange_table.spell(exchange_nodes.COLUMNS, nodes))
    except OSError as error:
        cause = f"cannot write into {folder}: {error.strerror or error}"
        raise AxiOwlError(cause, "Choose another folder.") from None
    return {"agents": len(agents), "nodes": len(nodes), "folder": str(folder.absolute())}


def import_files(source: Path) -> Json:
    """Add and update, all or nothing. What the files leave out stays as it is."""
    agents: list[Row] = []
    nodes: list[Row] = []
    ignored: list[str] = []
    for file in _files_in(source) if source.is_dir() else [source]:
        table = exchange_table.read(file, _KEYS, _SYNONYMS)
        kind, rows = (exchange_nodes, nodes) if _holds_nodes(table) else (exchange_agents, agents)
        rows += table.rows(kind.COLUMNS, kind.REQUIRED)
        ignored += [column for column in table.columns if column and column not in kind.COLUMNS]
    counts = {"agents": len(agents), "nodes": len(nodes)}
    with transaction(durable=True):
        exchange_nodes.take(nodes)
        exchange_agents.take(agents)
        evidence.event("registry_imported", **counts)
    posting.revive_worker()
    return {**counts, "ignored_columns": ignored}


def _holds_nodes(table: exchange_table.Table) -> bool:
    if table.file.name.lower() in (AGENTS_FILE, NODES_FILE):
        return table.file.name.lower() == NODES_FILE
    return "node_id" in table.columns and "provider" not in table.columns


def _files_in(folder: Path) -> list[Path]:
    found = sorted(f for f in folder.iterdir() if f.name.lower() in (AGENTS_FILE, NODES_FILE))
    if not found:
        raise AxiOwlError(
            f"{folder} holds neither {AGENTS_FILE} nor {NODES_FILE}",
            "Name the file itself if it is called something else.",
        )
    return found
