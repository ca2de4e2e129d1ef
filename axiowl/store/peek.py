"""The one question that a hook asks on every turn, answered without loading the store."""

import sqlite3

from axiowl import paths


def mail_waits(session_id: str | None = None) -> bool:
    """Whether unwritten mail is stored for that session; with None, whether any needs a worker."""
    path = paths.database()
    if not path.exists():
        return False
    if session_id is None:
        condition = "phase IN ('queued', 'writing', 'uncertain', 'watching', 'transit', 'relayed')"
    else:
        condition = """phase = 'queued' AND hold IS NULL
            AND recipient_id IN (SELECT agent_id FROM agent WHERE session_id = :session)"""
    connection = sqlite3.connect(path, timeout=2.0)
    try:
        sql = f"SELECT 1 FROM message WHERE {condition} LIMIT 1"
        return connection.execute(sql, {"session": session_id}).fetchone() is not None
    finally:
        connection.close()
