"""The JSONL transcripts of both the editor and the CLI.

They are not append-only: a new turn overwrites the `turn_ended` line of the one before.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from axiowl.model import Json
from axiowl.providers.cursor import places
from axiowl.providers.edge import Target
from axiowl.providers.plumbing.fields import words_at
from axiowl.providers.plumbing.history import Kind, Step


def find(env: Mapping[str, str], chat_id: str, workspace: str | None) -> Path | None:
    projects, tail = places.projects_dir(env), f"agent-transcripts/{chat_id}/{chat_id}.jsonl"
    # The project's folder is a lossy spelling of the workspace, so this is only a first guess.
    likely = projects / re.sub(r"[^A-Za-z0-9]+", "-", workspace or "").strip("-") / tail
    if likely.exists():
        return likely
    return max(projects.glob(f"*/{tail}"), key=lambda path: path.stat().st_mtime, default=None)


def of(target: Target) -> Path | None:
    return find(target.home.env, target.session_id, target.workspace)


def steps(rows: Iterable[Json]) -> Iterator[Step]:
    prompt_follows = False
    for row in rows:
        role = row.get("role")
        if row.get("type") == "turn_ended":
            failed = row.get("status") in ("error", "aborted")
            yield (
                Step(Kind.FAILURE, f"the turn ended: {row['status']}") if failed else Step(Kind.END)
            )
        elif role == "user":
            yield Step(Kind.INPUT, words_at(row, "message", "content"))
        elif role == "assistant":
            if prompt_follows:
                yield Step(Kind.END)  # in place of the line that the prompt overwrote
            yield Step(Kind.WORDS, words_at(row, "message", "content"))
        prompt_follows = role == "user"
