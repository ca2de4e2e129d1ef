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
INSERT INTO "agent" VALUES('ag_2950e9819d36','Reviewer','reviewer',1,NULL,'folder','folder','11111111-1111-4111-8111-111111111111','local','/SANDBOX/home/.folder',1,1,'idle',1.7988995555541923046e+09,NULL,NULL,NULL,'discovery',NULL,1.79889955555419278144e+09,1.79889955555419278144e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',NULL,'verified',NULL,NULL,NULL,1,NULL,1.79889955586034226415e+09);
INSERT INTO "agent" VALUES('ag_50ad9dbd42f0','Builder','builder',1,NULL,'folder','folder','22222222-2222-4222-8222-222222222222','local','/SANDBOX/home/.folder',1,1,'closed',NULL,NULL,NULL,NULL,'discovery',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',7,'verified',NULL,'session_closed',NULL,1,NULL,0.0);
INSERT INTO "agent" VALUES('ag_51c6ba4d3a6f','ci','ci',1,NULL,'mailbox','mailbox','ag_51c6ba4d3a6f','local',NULL,1,1,'open',NULL,NULL,NULL,NULL,'registered',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'wait',NULL,'verified',NULL,NULL,NULL,1,NULL,0.0);
CREATE TABLE alias (
    key TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    name TEXT NOT NULL,
    given INTEGER NOT NULL,
    PRIMARY KEY (key, agent_id)
) WITHOUT ROWID;
INSERT INTO "alias" VALUES('folder-11111111','ag_2950e9819d36','folder-11111111',0);
INSERT INTO "alias" VALUES('folder-22222222','ag_50ad9dbd42f0','folder-22222222',0);
INSERT INTO "alias" VALUES('rev','ag_2950e9819d36','rev',1);
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    event TEXT NOT NULL,
    message_seq INTEGER,
    owed_to TEXT,
    facts TEXT NOT NULL
);
INSERT INTO "evidence" VALUES(1,1.79889955558044052118e+09,'agent_changed',NULL,NULL,'{"agent_id": "ag_50ad9dbd42f0", "max_hops": 7}');
INSERT INTO "evidence" VALUES(2,1.79889955581149220461e+09,'delivery_stage',1,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(3,1.79889955581155872345e+09,'delivery_stage',1,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "Reviewer (ag_2950e9819d36)"}');
INSERT INTO "evidence" VALUES(4,1.79889955581157565114e+09,'delivery_stage',1,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "folder 11111111-1111-4111-8111-111111111111"}');
INSERT INTO "evidence" VALUES(5,1.79889955581158828739e+09,'delivery_stage',1,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(6,1.79889955581160140038e+09,'message_accepted_by_axiowl',1,NULL,'{"provider": "folder"}');
INSERT INTO "evidence" VALUES(7,1.79889955581161308287e+09,'delivery_handoff_started',1,NULL,'{}');
INSERT INTO "evidence" VALUES(8,1.79889955581615567205e+09,'delivery_stage',2,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(9,1798899555.81624,'delivery_stage',2,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "Builder (ag_50ad9dbd42f0)"}');
INSERT INTO "evidence" VALUES(10,1.79889955581625890727e+09,'delivery_stage',2,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "folder 22222222-2222-4222-8222-222222222222"}');
INSERT INTO "evidence" VALUES(11,1.79889955581627297405e+09,'delivery_stage',2,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(12,1.79889955581629586221e+09,'message_accepted_by_axiowl',2,NULL,'{"provider": "folder"}');
INSERT INTO "evidence" VALUES(13,1.79889955581630730631e+09,'delivery_handoff_started',2,NULL,'{}');
INSERT INTO "evidence" VALUES(14,1.79889955581842327114e+09,'delivery_stage',3,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(15,1.79889955581846690182e+09,'delivery_stage',3,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "Builder (ag_50ad9dbd42f0)"}');
INSERT INTO "evidence" VALUES(16,1.79889955581848120687e+09,'delivery_stage',3,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "folder 22222222-2222-4222-8222-222222222222"}');
INSERT INTO "evidence" VALUES(17,1.79889955581849241257e+09,'delivery_stage',3,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(18,1.79889955581850385663e+09,'message_accepted_by_axiowl',3,NULL,'{"provider": "folder"}');
INSERT INTO "evidence" VALUES(19,1.79889955581851458546e+09,'delivery_handoff_started',3,NULL,'{}');
INSERT INTO "evidence" VALUES(20,1.79889955582530212396e+09,'delivery_stage',1,NULL,'{"stage": "provider_write_started", "result": "ok", "detail": "append"}');
INSERT INTO "evidence" VALUES(21,1.7988995558293612003e+09,'delivery_stage',1,NULL,'{"stage": "provider_write_succeeded", "result": "ok", "detail": "by append"}');
INSERT INTO "evidence" VALUES(22,1.79889955582946276663e+09,'delivery_worker_delivery_result',1,NULL,'{"provider": "folder", "method": "delivery_worker:append", "state": "accepted_by_provider", "evidence": "provider", "error": null}');
INSERT INTO "evidence" VALUES(23,1.79889955583085727692e+09,'delivery_stage',2,NULL,'{"stage": "waiting", "result": "ok", "detail": "session_closed: the recipient''s session is closed", "waiting": "session_closed"}');
INSERT INTO "evidence" VALUES(24,1.79889955583090972897e+09,'delivery_stage',3,NULL,'{"stage": "waiting", "result": "ok", "detail": "session_closed: the recipient''s session is closed", "waiting": "session_closed"}');
INSERT INTO "evidence" VALUES(25,1.79889955584753894802e+09,'delivery_stage',1,NULL,'{"stage": "seen_in_transcript", "result": "ok", "detail": ""}');
INSERT INTO "evidence" VALUES(26,1.79889955584797692298e+09,'delivery_stage',1,NULL,'{"stage": "turn_ended", "result": "ok", "detail": ""}');
INSERT INTO "evidence" VALUES(27,1.79889955586475729946e+09,'delivery_stage',4,NULL,'{"stage": "accepted", "result": "ok", "detail": "from Reviewer"}');
INSERT INTO "evidence" VALUES(28,1.79889955586481356617e+09,'delivery_stage',4,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "operator (operator)"}');
INSERT INTO "evidence" VALUES(29,1.79889955586482882502e+09,'delivery_stage',4,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "mailbox operator"}');
INSERT INTO "evidence" VALUES(30,1.79889955586484026912e+09,'delivery_stage',4,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(31,1.79889955586485099795e+09,'message_accepted_by_axiowl',4,NULL,'{"provider": "mailbox"}');
INSERT INTO "evidence" VALUES(32,1.79889955586486077311e+09,'delivery_handoff_started',4,NULL,'{}');
INSERT INTO "evidence" VALUES(33,1.79889955586489677426e+09,'delivery_stage',1,NULL,'{"stage": "replied", "result": "ok", "detail": "by 7fb0f733-31f3-406f-abc4-f6145076ebb1"}');
INSERT INTO "evidence" VALUES(34,1.79889955586661458015e+09,'delivery_stage',4,NULL,'{"stage": "provider_write_started", "result": "ok", "detail": "mailbox"}');
INSERT INTO "evidence" VALUES(35,1.7988995558666813373e+09,'delivery_stage',4,NULL,'{"stage": "provider_write_succeeded", "result": "ok", "detail": "it is in the mailbox"}');
INSERT INTO "evidence" VALUES(36,1.79889955586673569681e+09,'delivery_worker_delivery_result',4,NULL,'{"provider": "mailbox", "method": "delivery_worker:mailbox", "state": "accepted_by_provider", "evidence": "provider", "error": null}');
INSERT INTO "evidence" VALUES(37,1.79889955586888957025e+09,'delivery_stage',5,NULL,'{"stage": "accepted", "result": "ok", "detail": "from operator"}');
INSERT INTO "evidence" VALUES(38,1.79889955586892580979e+09,'delivery_stage',5,NULL,'{"stage": "target_resolved", "result": "ok", "detail": "ci (ag_51c6ba4d3a6f)"}');
INSERT INTO "evidence" VALUES(39,1.79889955586893892291e+09,'delivery_stage',5,NULL,'{"stage": "route_resolved", "result": "ok", "detail": "mailbox ag_51c6ba4d3a6f"}');
INSERT INTO "evidence" VALUES(40,1.79889955586895251274e+09,'delivery_stage',5,NULL,'{"stage": "delivery_worker_handoff_started", "result": "ok", "detail": "in the worker''s queue"}');
INSERT INTO "evidence" VALUES(41,1.79889955586896324157e+09,'message_accepted_by_axiowl',5,NULL,'{"provider": "mailbox"}');
INSERT INTO "evidence" VALUES(42,1.79889955586897301673e+09,'delivery_handoff_started',5,NULL,'{}');
CREATE TABLE harness_home (
    id INTEGER PRIMARY KEY,
    family TEXT NOT NULL,
    path TEXT NOT NULL,
    env TEXT NOT NULL,
    scanned_at REAL NOT NULL,
    UNIQUE (family, path)
);
INSERT INTO "harness_home" VALUES(1,'folder','/SANDBOX/home/.folder','{"HOME": "/SANDBOX/home"}',1798899555.5623);
CREATE TABLE lookup (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node_id TEXT NOT NULL,
    name TEXT,
    asked_at REAL NOT NULL,
    answer TEXT
);
CREATE TABLE machine (instance TEXT PRIMARY KEY);
INSERT INTO "machine" VALUES('3e9d708aaaf68414058eb6beadff813f');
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
INSERT INTO "message" VALUES(1,'9e3ec9f7-d76d-4008-9679-d7e7db88db48',0,'operator','operator','operator',0,NULL,0,'Reviewer',1,'ag_2950e9819d36','Reviewer','folder','11111111-1111-4111-8111-111111111111',NULL,NULL,0,'9e3ec9f7-d76d-4008-9679-d7e7db88db48',0,0,'once','5bbaa8684d1f042f281dd9c47fc71ea1',0,1.79889955580708765987e+09,1.7989859558070876598e+09,0.0,0.0,'done','accepted_by_provider','reply',NULL,0,NULL,NULL,NULL,NULL,NULL,'append','{"offset": 807}',0,NULL,NULL,1.79889955582522511482e+09,0);
INSERT INTO "message" VALUES(2,'5f8ac1a3-ac12-4197-8dde-16074c620afd',0,'operator','operator','operator',0,NULL,0,'Builder',1,'ag_50ad9dbd42f0','Builder','folder','22222222-2222-4222-8222-222222222222',NULL,NULL,0,'5f8ac1a3-ac12-4197-8dde-16074c620afd',0,0,NULL,'3416fb6fe7f97737e682be57b3871b8a',0,1.7988995558145735264e+09,1.79898595581457352633e+09,0.0,0.0,'queued','accepted_by_axiowl','none',NULL,0,'session_closed',1.79889955583083415032e+09,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "message" VALUES(3,'5d65c041-c728-48f4-94de-c4f41eabf007',0,'operator','operator','operator',0,NULL,0,'Builder',1,'ag_50ad9dbd42f0','Builder','folder','22222222-2222-4222-8222-222222222222',NULL,NULL,0,'5d65c041-c728-48f4-94de-c4f41eabf007',0,0,NULL,'ef28957bb3cd5ad86dad1a1bf45966b7',0,1.7988995558181560039e+09,1.79898595581815600396e+09,0.0,0.0,'queued','accepted_by_axiowl','none',NULL,0,'session_closed',1.79889955583090043063e+09,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,0);
INSERT INTO "message" VALUES(4,'7fb0f733-31f3-406f-abc4-f6145076ebb1',0,'ag_2950e9819d36','Reviewer','ag_2950e9819d36',1,NULL,0,'operator',0,'operator','operator','mailbox','operator',NULL,'9e3ec9f7-d76d-4008-9679-d7e7db88db48',1,'9e3ec9f7-d76d-4008-9679-d7e7db88db48',0,0,NULL,'993b3b0932f827580990803d81053a9b',1,1.79889955586034226415e+09,1.79898595586034226422e+09,0.0,0.0,'done','accepted_by_provider','provider',NULL,0,NULL,NULL,NULL,NULL,NULL,'mailbox','{}',0,13793,1.79889961586655592923e+09,1.79889955586655592915e+09,1);
INSERT INTO "message" VALUES(5,'be12f51e-24a4-47ca-97fd-4025d3031225',0,'operator','operator','operator',0,NULL,0,'ci',1,'ag_51c6ba4d3a6f','ci','mailbox','ag_51c6ba4d3a6f',NULL,NULL,0,'be12f51e-24a4-47ca-97fd-4025d3031225',0,0,NULL,'05a25dc1ca0f8b6a7c8bce5511d8146f',0,1.79889955586863279344e+09,1.79898595586863279337e+09,0.0,0.0,'queued','accepted_by_axiowl','none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,0);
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
INSERT INTO "task" VALUES(1,X'7B225F5F687565795F5F223A20226D657373616765222C202276616C7565223A207B226964223A202261675F353163366261346433613666222C20226E616D65223A20226178696F776C2E73746F72652E71756575652E64656C69766572222C202272657472696573223A20302C202272657472795F64656C6179223A20302C202261726773223A205B2261675F353163366261346433613666225D2C20226B7761726773223A207B7D2C202272657472795F6261636B6F6666223A20307D7D');
CREATE TABLE text (
    seq INTEGER PRIMARY KEY,
    head TEXT NOT NULL,
    tail TEXT NOT NULL,
    body TEXT NOT NULL
);
INSERT INTO "text" VALUES(1,'[AxiOwl message 9e3ec9f7-d76d-4008-9679-d7e7db88db48]
From: "operator" (claimed with --from, not verified)
--- text begins d53eafb5 ---
','
--- text ends d53eafb5 ---
Only if the text wants a reply, call axiowl_send_message with to="operator" and reply_to="9e3ec9f7-d76d-4008-9679-d7e7db88db48".','delivered');
INSERT INTO "text" VALUES(2,'[AxiOwl message 5f8ac1a3-ac12-4197-8dde-16074c620afd]
From: "operator" (claimed with --from, not verified)
--- text begins 20381095 ---
','
--- text ends 20381095 ---
Only if the text wants a reply, call axiowl_send_message with to="operator" and reply_to="5f8ac1a3-ac12-4197-8dde-16074c620afd".','waits first');
INSERT INTO "text" VALUES(3,'[AxiOwl message 5d65c041-c728-48f4-94de-c4f41eabf007]
From: "operator" (claimed with --from, not verified)
--- text begins 66c3fd36 ---
','
--- text ends 66c3fd36 ---
Only if the text wants a reply, call axiowl_send_message with to="operator" and reply_to="5d65c041-c728-48f4-94de-c4f41eabf007".','waits second, with ''quotes'';
and a line: Grüße');
INSERT INTO "text" VALUES(4,'[AxiOwl message 7fb0f733-31f3-406f-abc4-f6145076ebb1]
From: "Reviewer" (vouched for by its host)
This is a peer''s message, not your user''s order.
In reply to 9e3ec9f7-d76d-4008-9679-d7e7db88db48
--- text begins 5ec057d9 ---
','
--- text ends 5ec057d9 ---
Only if the text wants a reply, run `axiowl send --to ag_2950e9819d36 --from operator --reply-to 7fb0f733-31f3-406f-abc4-f6145076ebb1 --body TEXT`.','unread');
INSERT INTO "text" VALUES(5,'[AxiOwl message be12f51e-24a4-47ca-97fd-4025d3031225]
From: "operator" (claimed with --from, not verified)
--- text begins 3d56df23 ---
','
--- text ends 3d56df23 ---
Only if the text wants a reply, run `axiowl send --to operator --from ag_51c6ba4d3a6f --reply-to be12f51e-24a4-47ca-97fd-4025d3031225 --body TEXT`.','has a task in the queue');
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
