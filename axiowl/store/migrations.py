"""The schema, as numbered steps. A released step never changes; add a new one instead."""

import sqlite3

_FIRST_TABLES = """
CREATE TABLE machine (instance TEXT PRIMARY KEY);
INSERT INTO machine VALUES (lower(hex(randomblob(16))));

CREATE TABLE agent (
    agent_id TEXT PRIMARY KEY,
    display_name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    named INTEGER NOT NULL,
    title TEXT,
    provider TEXT NOT NULL,
    family TEXT NOT NULL,
    session_id TEXT NOT NULL,
    node_id TEXT NOT NULL,
    home TEXT,
    enabled INTEGER NOT NULL,
    sendable INTEGER NOT NULL,
    condition TEXT NOT NULL,
    condition_since REAL,
    workspace_path TEXT,
    branch TEXT,
    transcript_path TEXT,
    source TEXT NOT NULL,
    evidence_summary TEXT,
    last_seen_at REAL,
    last_verified_at REAL,
    last_error TEXT,
    bypassed INTEGER,
    pid INTEGER,
    seat TEXT,
    seated_at REAL,
    displaced_by TEXT,
    displaced_at REAL,
    successor_id TEXT,
    policy TEXT,
    when_closed TEXT NOT NULL,
    max_hops INTEGER,
    external TEXT NOT NULL,
    created_by TEXT,
    stall TEXT,
    stall_detail TEXT,
    hop_sent INTEGER NOT NULL,
    hop_received INTEGER,
    hop_at REAL NOT NULL
);
CREATE UNIQUE INDEX agent_session ON agent (session_id, family, node_id);
CREATE INDEX agent_name ON agent (name_key);
CREATE UNIQUE INDEX agent_given_name ON agent (node_id, name_key) WHERE named = 1;
CREATE INDEX agent_condition ON agent (condition);
CREATE INDEX agent_displaced ON agent (displaced_at) WHERE displaced_at IS NOT NULL;
CREATE INDEX agent_recent ON agent (enabled, sendable, last_seen_at);
INSERT INTO agent (
    agent_id, display_name, name_key, named, provider, family, session_id, node_id, enabled,
    sendable, condition, source, when_closed, external, hop_sent, hop_at
) VALUES (
    'operator', 'operator', 'operator', 1, 'mailbox', 'mailbox', 'operator', 'local', 1,
    1, 'open', 'built-in', 'wait', 'verified', 1, 0
);

CREATE TABLE alias (
    key TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    name TEXT NOT NULL,
    given INTEGER NOT NULL,
    PRIMARY KEY (key, agent_id)
) WITHOUT ROWID;
CREATE INDEX alias_agent ON alias (agent_id);

CREATE TABLE harness_home (
    id INTEGER PRIMARY KEY,
    family TEXT NOT NULL,
    path TEXT NOT NULL,
    env TEXT NOT NULL,
    scanned_at REAL NOT NULL,
    UNIQUE (family, path)
);

CREATE TABLE node (
    node_id TEXT PRIMARY KEY,
    display_name TEXT NOT NULL,
    aliases TEXT NOT NULL,
    host TEXT,
    ssh_user TEXT,
    key_path TEXT,
    port INTEGER,
    command TEXT,
    agent_socket TEXT,
    enabled INTEGER NOT NULL,
    instance TEXT,
    version TEXT,
    last_verified_at REAL,
    last_error TEXT,
    reported_through INTEGER NOT NULL
);

CREATE TABLE lookup (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id TEXT NOT NULL,
    name TEXT,
    asked_at REAL NOT NULL,
    answer TEXT
);

CREATE TABLE message (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id TEXT NOT NULL UNIQUE,
    notice INTEGER NOT NULL,
    sender_id TEXT,
    sender_name TEXT NOT NULL,
    actor_id TEXT,
    vouched INTEGER NOT NULL,
    origin_node TEXT,
    verified INTEGER NOT NULL,
    address TEXT NOT NULL,
    by_name INTEGER NOT NULL,
    recipient_id TEXT,
    recipient_name TEXT NOT NULL,
    provider TEXT,
    session_id TEXT,
    node_id TEXT,
    reply_to TEXT,
    solicited INTEGER NOT NULL,
    thread TEXT NOT NULL,
    expect_reply INTEGER NOT NULL,
    resume INTEGER NOT NULL,
    key TEXT,
    digest TEXT,
    hop INTEGER NOT NULL,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    not_before REAL NOT NULL,
    awaited_until REAL NOT NULL,
    phase TEXT NOT NULL,
    state TEXT NOT NULL,
    proof TEXT NOT NULL,
    hold TEXT,
    released INTEGER NOT NULL,
    waiting TEXT,
    waiting_since REAL,
    reason TEXT,
    degraded TEXT,
    unanswered TEXT,
    method TEXT,
    mark TEXT,
    resumed INTEGER NOT NULL,
    claim_owner INTEGER,
    claim_deadline REAL,
    written_at REAL,
    unread INTEGER NOT NULL
);
CREATE INDEX message_line ON message (phase, recipient_id, hold);
CREATE INDEX message_expiry ON message (phase, expires_at);
CREATE INDEX message_to ON message (recipient_id);
CREATE INDEX message_from ON message (actor_id);
CREATE INDEX message_created ON message (created_at);
CREATE INDEX message_thread ON message (thread) WHERE reply_to IS NOT NULL;
CREATE INDEX message_reply ON message (reply_to) WHERE reply_to IS NOT NULL;
CREATE INDEX message_unread ON message (recipient_id, unread) WHERE unread = 1;
CREATE INDEX message_unusual ON message (state) WHERE state != 'accepted_by_provider';
CREATE INDEX message_asked ON message (expect_reply) WHERE expect_reply = 1;
CREATE INDEX message_asked_abroad ON message (node_id, expires_at) WHERE expect_reply = 1;
CREATE INDEX message_abroad ON message (node_id, phase) WHERE node_id IS NOT NULL;
CREATE UNIQUE INDEX message_key ON message (sender_id, key) WHERE key IS NOT NULL;

CREATE TABLE text (
    seq INTEGER PRIMARY KEY,
    head TEXT NOT NULL,
    tail TEXT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE notice (
    id INTEGER PRIMARY KEY,
    about_seq INTEGER NOT NULL,
    cause TEXT NOT NULL,
    told_id TEXT NOT NULL,
    carrier_seq INTEGER NOT NULL,
    line TEXT NOT NULL,
    UNIQUE (about_seq, cause, told_id)
);
CREATE INDEX notice_carrier ON notice (carrier_seq);

CREATE TABLE evidence (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    event TEXT NOT NULL,
    message_seq INTEGER,
    owed_to TEXT,
    facts TEXT NOT NULL
);
CREATE INDEX evidence_message ON evidence (message_seq);
CREATE INDEX evidence_owed ON evidence (owed_to) WHERE owed_to IS NOT NULL;

CREATE TABLE task (id INTEGER PRIMARY KEY, data BLOB NOT NULL UNIQUE);
"""

STEPS: tuple[tuple[str, str], ...] = (("first tables", _FIRST_TABLES),)


def latest_version() -> int:
    return len(STEPS)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Apply each missing step, whole or not at all. The caller holds the write lock."""
    connection.execute("PRAGMA journal_mode = WAL")
    for number in range(version_of(connection) + 1, latest_version() + 1):
        _, script = STEPS[number - 1]
        connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
