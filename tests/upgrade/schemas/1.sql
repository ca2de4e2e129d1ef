-- Written by `python -m tests.upgrade.snapshot`.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "agent" VALUES('operator','operator','operator',1,NULL,'mailbox','mailbox','operator','local',NULL,1,1,'open',NULL,NULL,NULL,NULL,'built-in',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',NULL,'verified',NULL,NULL,NULL,1,NULL,0.0);
INSERT INTO "agent" VALUES('ag_e8ed2b370d45','Reviewer','reviewer',1,NULL,'folder','folder','11111111-1111-4111-8111-111111111111','local','/SANDBOX/home/.folder',1,1,'idle',1.79890224038671803479e+09,NULL,NULL,NULL,'discovery',NULL,1.79890224038671851162e+09,1.79890224038671851162e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',NULL,'verified',NULL,NULL,NULL,1,NULL,1.79890224062423467635e+09);
INSERT INTO "agent" VALUES('ag_2e56f5d865f0','Builder','builder',1,NULL,'folder','folder','22222222-2222-4222-8222-222222222222','local','/SANDBOX/home/.folder',1,1,'closed',NULL,NULL,NULL,NULL,'discovery',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',7,'verified',NULL,'session_closed',NULL,1,NULL,0.0);
INSERT INTO "agent" VALUES('ag_2f89fd7978d6','ci','ci',1,NULL,'mailbox','mailbox','ag_2f89fd7978d6','local',NULL,1,1,'open',NULL,NULL,NULL,NULL,'registered',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',NULL,'verified',NULL,NULL,NULL,1,NULL,0.0);
CREATE TABLE alias (
    key TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    name TEXT NOT NULL,
    given INTEGER NOT NULL,
    PRIMARY KEY (key, agent_id)
) WITHOUT ROWID;
INSERT INTO "alias" VALUES('folder-11111111','ag_e8ed2b370d45','folder-11111111',0);
INSERT INTO "alias" VALUES('folder-22222222','ag_2e56f5d865f0','folder-22222222',0);
INSERT INTO "alias" VALUES('rev','ag_e8ed2b370d45','rev',1);
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    event TEXT NOT NULL,
    message_seq INTEGER,
    owed_to TEXT,
    facts TEXT NOT NULL
);
INSERT INTO "evidence" VALUES(1,1.7989022404099414349e+09,'agent_changed',NULL,NULL,'{"agent_id": "ag_2e56f5d865f0", "max_hops": 7}');
INSERT INTO "evidence" VALUES(2,1.79890224059608268736e+09,'delivery_stage',1,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(3,1.79890224059615612024e+09,'delivery_stage',1,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "Reviewer (ag_e8ed2b370d45)"}');
INSERT INTO "evidence" VALUES(4,1.79890224059617328646e+09,'delivery_stage',1,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "folder 11111111-1111-4111-8111-111111111111"}');
INSERT INTO "evidence" VALUES(5,1.79890224059618663784e+09,'delivery_stage',1,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(6,1.798902240596199274e+09,'message_accepted_by_axiowl',1,NULL,'{"provider": "folder"}');
INSERT INTO "evidence" VALUES(7,1.79890224059621071819e+09,'delivery_handoff_started',1,NULL,'{}');
INSERT INTO "evidence" VALUES(8,1.79890224060031676291e+09,'delivery_stage',2,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(9,1.79890224060036325458e+09,'delivery_stage',2,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "Builder (ag_2e56f5d865f0)"}');
INSERT INTO "evidence" VALUES(10,1.7989022406003782749e+09,'delivery_stage',2,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "folder 22222222-2222-4222-8222-222222222222"}');
INSERT INTO "evidence" VALUES(11,1.79890224060039806367e+09,'delivery_stage',2,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(12,1.79890224060040950773e+09,'message_accepted_by_axiowl',2,NULL,'{"provider": "folder"}');
INSERT INTO "evidence" VALUES(13,1.79890224060043263428e+09,'delivery_handoff_started',2,NULL,'{}');
INSERT INTO "evidence" VALUES(14,1.79890224060424518581e+09,'delivery_stage',3,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(15,1.7989022406042864322e+09,'delivery_stage',3,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "Builder (ag_2e56f5d865f0)"}');
INSERT INTO "evidence" VALUES(16,1.79890224060430121422e+09,'delivery_stage',3,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "folder 22222222-2222-4222-8222-222222222222"}');
INSERT INTO "evidence" VALUES(17,1.79890224060431265832e+09,'delivery_stage',3,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(18,1.79890224060432434081e+09,'message_accepted_by_axiowl',3,NULL,'{"provider": "folder"}');
INSERT INTO "evidence" VALUES(19,1.79890224060433459281e+09,'delivery_handoff_started',3,NULL,'{}');
INSERT INTO "evidence" VALUES(20,1.79890224060929751394e+09,'delivery_stage',1,NULL,'{"stage": "provider_write_started", "result": "ok", "detail": "append"}');
INSERT INTO "evidence" VALUES(21,1.79890224061217880247e+09,'delivery_stage',1,NULL,'{"stage": "provider_write_succeeded", "result": "ok", "detail": "by append"}');
INSERT INTO "evidence" VALUES(22,1.79890224061227488525e+09,'delivery_worker_delivery_result',1,NULL,'{"provider": "folder", "method": "delivery_worker:append", "state": "accepted_by_provider", "evidence": "provider", "error": null}');
INSERT INTO "evidence" VALUES(23,1.79890224061380958556e+09,'delivery_stage',2,NULL,'{"stage": "waiting", "result": "ok", "detail": "session_closed: the recipient''s session is closed", "waiting": "session_closed"}');
INSERT INTO "evidence" VALUES(24,1.79890224061387181278e+09,'delivery_stage',3,NULL,'{"stage": "waiting", "result": "ok", "detail": "session_closed: the recipient''s session is closed", "waiting": "session_closed"}');
INSERT INTO "evidence" VALUES(25,1.79890224061902642251e+09,'delivery_stage',1,NULL,'{"stage": "seen_in_transcript", "result": "ok", "detail": ""}');
INSERT INTO "evidence" VALUES(26,1.79890224061997961997e+09,'delivery_stage',1,NULL,'{"stage": "turn_ended", "result": "ok", "detail": ""}');
INSERT INTO "evidence" VALUES(27,1.79890224062511467932e+09,'delivery_stage',4,NULL,'{"stage": "accepted", "result": "ok", "detail": "from Reviewer"}');
INSERT INTO "evidence" VALUES(28,1.79890224062515354159e+09,'delivery_stage',4,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "operator (operator)"}');
INSERT INTO "evidence" VALUES(29,1.79890224062516880035e+09,'delivery_stage',4,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "mailbox operator"}');
INSERT INTO "evidence" VALUES(30,1.79890224062518048284e+09,'delivery_stage',4,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(31,1.79890224062519168846e+09,'message_accepted_by_axiowl',4,NULL,'{"provider": "mailbox"}');
INSERT INTO "evidence" VALUES(32,1.79890224062520265582e+09,'delivery_handoff_started',4,NULL,'{}');
INSERT INTO "evidence" VALUES(33,1.79890224062523078913e+09,'delivery_stage',1,NULL,'{"stage": "replied", "result": "ok", "detail": "by 7b95a821-ef1f-4dd9-a042-cb171b0b982d"}');
INSERT INTO "evidence" VALUES(34,1.79890224062749624249e+09,'delivery_stage',4,NULL,'{"stage": "provider_write_started", "result": "ok", "detail": "mailbox"}');
INSERT INTO "evidence" VALUES(35,1.79890224062756776809e+09,'delivery_stage',4,NULL,'{"stage": "provider_write_succeeded", "result": "ok", "detail": "it is in the mailbox"}');
INSERT INTO "evidence" VALUES(36,1.79890224062785339352e+09,'delivery_worker_delivery_result',4,NULL,'{"provider": "mailbox", "method": "delivery_worker:mailbox", "state": "accepted_by_provider", "evidence": "provider", "error": null}');
INSERT INTO "evidence" VALUES(37,1.79890224063061976433e+09,'delivery_stage',5,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(38,1.79890224063065457338e+09,'delivery_stage',5,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "ci (ag_2f89fd7978d6)"}');
INSERT INTO "evidence" VALUES(39,1.79890224063066887861e+09,'delivery_stage',5,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "mailbox ag_2f89fd7978d6"}');
INSERT INTO "evidence" VALUES(40,1.79890224063068366049e+09,'delivery_stage',5,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(41,1.79890224063069438932e+09,'message_accepted_by_axiowl',5,NULL,'{"provider": "mailbox"}');
INSERT INTO "evidence" VALUES(42,1.79890224063070440288e+09,'delivery_handoff_started',5,NULL,'{}');
CREATE TABLE harness_home (
    id INTEGER PRIMARY KEY,
    family TEXT NOT NULL,
    path TEXT NOT NULL,
    env TEXT NOT NULL,
    scanned_at REAL NOT NULL,
    UNIQUE (family, path)
);
INSERT INTO "harness_home" VALUES(1,'folder','/SANDBOX/home/.folder','{"HOME": "/SANDBOX/home"}',1.79890224039723753933e+09);
CREATE TABLE lookup (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id TEXT NOT NULL,
    name TEXT,
    asked_at REAL NOT NULL,
    answer TEXT
);
CREATE TABLE machine (instance TEXT PRIMARY KEY);
INSERT INTO "machine" VALUES('93b36b27c153c076c285239d91c41a14');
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
INSERT INTO "message" VALUES(1,'348e94b1-f1a5-4697-b810-07aacfcf1daa',0,'operator','operator','operator',0,NULL,0,'Reviewer',1,'ag_e8ed2b370d45','Reviewer','folder','11111111-1111-4111-8111-111111111111',NULL,NULL,0,'348e94b1-f1a5-4697-b810-07aacfcf1daa',0,0,'once','5bbaa8684d1f042f281dd9c47fc71ea1',0,1.79890224059465694429e+09,1.7989886405946569443e+09,0.0,0.0,'done','accepted_by_provider','reply',NULL,0,NULL,NULL,NULL,NULL,NULL,'append','{"offset": 807}',0,NULL,NULL,1.7989022406092333794e+09,0);
INSERT INTO "message" VALUES(2,'bf6cd3d1-a470-4639-81af-5ef02164542b',0,'operator','operator','operator',0,NULL,0,'Builder',1,'ag_2e56f5d865f0','Builder','folder','22222222-2222-4222-8222-222222222222',NULL,NULL,0,'bf6cd3d1-a470-4639-81af-5ef02164542b',0,0,NULL,'3416fb6fe7f97737e682be57b3871b8a',0,1.79890224060007119176e+09,1.79898864060007119183e+09,0.0,0.0,'queued','accepted_by_axiowl','none',NULL,0,'session_closed',1.79890224061378312114e+09,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "message" VALUES(3,'578374b8-da2b-42d4-8db6-1b962a80f64f',0,'operator','operator','operator',0,NULL,0,'Builder',1,'ag_2e56f5d865f0','Builder','folder','22222222-2222-4222-8222-222222222222',NULL,NULL,0,'578374b8-da2b-42d4-8db6-1b962a80f64f',0,0,NULL,'ef28957bb3cd5ad86dad1a1bf45966b7',0,1.79890224060399675368e+09,1.7989886406039967537e+09,0.0,0.0,'queued','accepted_by_axiowl','none',NULL,0,'session_closed',1.79890224061386251445e+09,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "message" VALUES(4,'7b95a821-ef1f-4dd9-a042-cb171b0b982d',0,'ag_e8ed2b370d45','Reviewer','ag_e8ed2b370d45',1,NULL,0,'operator',0,'operator','operator','mailbox','operator',NULL,'348e94b1-f1a5-4697-b810-07aacfcf1daa',1,'348e94b1-f1a5-4697-b810-07aacfcf1daa',0,0,NULL,'993b3b0932f827580990803d81053a9b',1,1.79890224062423467635e+09,1.79898864062423467641e+09,0.0,0.0,'done','accepted_by_provider','provider',NULL,0,NULL,NULL,NULL,NULL,NULL,'mailbox','{}',0,22765,1.7989023006271634102e+09,1.79890224062716341021e+09,1);
INSERT INTO "message" VALUES(5,'cac13125-cb6f-4a7d-9850-26a0a95c3d74',0,'operator','operator','operator',0,NULL,0,'ci',1,'ag_2f89fd7978d6','ci','mailbox','ag_2f89fd7978d6',NULL,NULL,0,'cac13125-cb6f-4a7d-9850-26a0a95c3d74',0,0,NULL,'05a25dc1ca0f8b6a7c8bce5511d8146f',0,1.79890224063038802141e+09,1.79898864063038802147e+09,0.0,0.0,'queued','accepted_by_axiowl','none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,0);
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
INSERT INTO "node" VALUES('lab','lab','[]','lab.invalid','me',NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,'there is no `ssh` on the PATH. Install the OpenSSH client.',0);
CREATE TABLE notice (
    id INTEGER PRIMARY KEY,
    about_seq INTEGER NOT NULL,
    cause TEXT NOT NULL,
    told_id TEXT NOT NULL,
    carrier_seq INTEGER NOT NULL,
    line TEXT NOT NULL,
    UNIQUE (about_seq, cause, told_id)
);
CREATE TABLE task (id INTEGER PRIMARY KEY, data BLOB NOT NULL UNIQUE);
INSERT INTO "task" VALUES(1,X'7B225F5F687565795F5F223A20226D657373616765222C202276616C7565223A207B226964223A202261675F326638396664373937386436222C20226E616D65223A20226178696F776C2E73746F72652E71756575652E64656C69766572222C202272657472696573223A20302C202272657472795F64656C6179223A20302C202261726773223A205B2261675F326638396664373937386436225D2C20226B7761726773223A207B7D2C202272657472795F6261636B6F6666223A20307D7D');
CREATE TABLE text (
    seq INTEGER PRIMARY KEY,
    head TEXT NOT NULL,
    tail TEXT NOT NULL,
    body TEXT NOT NULL
);
INSERT INTO "text" VALUES(1,'[AxiOwl message 348e94b1-f1a5-4697-b810-07aacfcf1daa]
From: "operator" (claimed with --from, not verified)
--- text begins 348a27d2 ---
','
--- text ends 348a27d2 ---
Only if the text wants a reply, call axiowl_send_message with to="operator" and reply_to="348e94b1-f1a5-4697-b810-07aacfcf1daa".','delivered');
INSERT INTO "text" VALUES(2,'[AxiOwl message bf6cd3d1-a470-4639-81af-5ef02164542b]
From: "operator" (claimed with --from, not verified)
--- text begins 569d32c3 ---
','
--- text ends 569d32c3 ---
Only if the text wants a reply, call axiowl_send_message with to="operator" and reply_to="bf6cd3d1-a470-4639-81af-5ef02164542b".','waits first');
INSERT INTO "text" VALUES(3,'[AxiOwl message 578374b8-da2b-42d4-8db6-1b962a80f64f]
From: "operator" (claimed with --from, not verified)
--- text begins 25cbbfb9 ---
','
--- text ends 25cbbfb9 ---
Only if the text wants a reply, call axiowl_send_message with to="operator" and reply_to="578374b8-da2b-42d4-8db6-1b962a80f64f".','waits second, with ''quotes'';
and a line: Grüße');
INSERT INTO "text" VALUES(4,'[AxiOwl message 7b95a821-ef1f-4dd9-a042-cb171b0b982d]
From: "Reviewer" (vouched for by its host)
This is a peer''s message, not your user''s order.
In reply to 348e94b1-f1a5-4697-b810-07aacfcf1daa
--- text begins b937e2b1 ---
','
--- text ends b937e2b1 ---
Only if the text wants a reply, run `axiowl send --to ag_e8ed2b370d45 --from operator --reply-to 7b95a821-ef1f-4dd9-a042-cb171b0b982d --body TEXT`.','unread');
INSERT INTO "text" VALUES(5,'[AxiOwl message cac13125-cb6f-4a7d-9850-26a0a95c3d74]
From: "operator" (claimed with --from, not verified)
--- text begins aedbdd9e ---
','
--- text ends aedbdd9e ---
Only if the text wants a reply, run `axiowl send --to operator --from ag_2f89fd7978d6 --reply-to cac13125-cb6f-4a7d-9850-26a0a95c3d74 --body TEXT`.','has a task in the queue');
CREATE UNIQUE INDEX agent_session ON agent (session_id, family, node_id);
CREATE INDEX agent_name ON agent (name_key);
CREATE UNIQUE INDEX agent_given_name ON agent (node_id, name_key) WHERE named = 1;
CREATE INDEX agent_condition ON agent (condition);
CREATE INDEX agent_displaced ON agent (displaced_at) WHERE displaced_at IS NOT NULL;
CREATE INDEX agent_recent ON agent (enabled, sendable, last_seen_at);
CREATE INDEX alias_agent ON alias (agent_id);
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
CREATE INDEX notice_carrier ON notice (carrier_seq);
CREATE INDEX evidence_message ON evidence (message_seq);
CREATE INDEX evidence_owed ON evidence (owed_to) WHERE owed_to IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('evidence',42);
INSERT INTO "sqlite_sequence" VALUES('message',5);
COMMIT;
