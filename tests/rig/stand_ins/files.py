"""The files that stand-ins and their drivers read and write."""

import json
import shlex
import sqlite3

SETTINGS = "stand-in.json"  # in the home directory


def read_json(path):
    return json.loads(path.read_bytes()) if path.exists() else {}


def publish_json(path, value):
    """Write it so that a reader sees all of it or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".tmp").write_text(json.dumps(value))
    path.with_suffix(".tmp").replace(path)


def append_row(path, row):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps(row) + "\n")


def write_launcher(path, *command):
    """A program at `path` that passes its arguments on to `command`."""
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o700)


def open_wal(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
    db.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL; {schema}")
    return db
