"""The CLI's chats on disk, from public descriptions of their layout."""

import hashlib
import json
import sqlite3
from contextlib import closing

from tests.rig.harness import write_json


def store_chat(config, chat_id, cwd="/work/api", created=1000, journal="WAL", **outer):
    folder = config / "chats" / hashlib.md5(cwd.encode()).hexdigest() / chat_id
    write_json(folder / "meta.json", {"cwd": cwd, "createdAtMs": created, **outer})
    meta = json.dumps({"name": f"Title of {chat_id}", "blobEncryptionKey": "secret"})
    with closing(sqlite3.connect(folder / "store.db", isolation_level=None)) as db:
        db.executescript(f"PRAGMA journal_mode={journal}; CREATE TABLE meta (key, value)")
        db.execute("INSERT INTO meta VALUES ('0', ?)", [meta.encode().hex()])
    return folder / "store.db"
