"""Chats on disk, in the shapes that VS Code writes."""

import json
import uuid

from axiowl.providers.vscode import editions


def request(text, state=1, answer="ok", **fields):
    return {
        "requestId": f"request_{uuid.uuid4()}",
        "timestamp": 1_800_000_000_000,
        "message": {"text": text},
        "response": [{"value": answer}],
        "modelState": {"value": state},
        **fields,
    }


def snapshot(*requests, **fields):
    return {"kind": 0, "v": {"version": 3, "requests": requests, "pendingRequests": [], **fields}}


def put(*path, to):
    return {"kind": 1, "k": path, "v": to}


def push(*path, items, cut=None):
    return {"kind": 2, "k": path, "v": items} | ({} if cut is None else {"i": cut})


def lines(*rows):
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def append(file, *rows):
    with file.open("a") as log:
        log.write(lines(*rows))


def store(sandbox, name, *rows, workspace="hash", edition=0):
    user = editions.editions(sandbox.env)[edition].user
    file = user / "workspaceStorage" / workspace / "chatSessions" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(lines(*rows))
    return file
