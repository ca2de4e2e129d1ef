"""Bad input gets an error that names the cause, and nothing is delivered or lost."""

import pytest

TO, FROM, BODY = ("--to", "operator"), ("--from", "operator"), ("--body", "hi")


@pytest.mark.parametrize(
    ("args", "stdin", "status", "words"),
    [
        ((*FROM, *BODY), None, 2, "target is required"),
        ((*TO, *FROM, "--body", " \n"), None, 1, "message body is empty"),
        ((*TO, *FROM), None, 1, "message body is empty"),
        ((*TO, *BODY), None, 2, "send requires explicit --from sender identity"),
        ((*TO, *BODY, "--from", "ci"), None, 1, "add-agent --name ci --provider mailbox"),
        ((*TO, *FROM, "--stdin"), b"x" * (256 * 1024 + 1), 1, "262144 bytes (max_body_bytes)"),
        ((*TO, *FROM, "--stdin"), b"caf\xe9", 1, "not UTF-8"),
        ((*TO, *FROM, "--stdin"), "hi".encode("utf-16"), 1, "not UTF-8"),
        ((*TO, *FROM, "--body", "caf\udce9"), None, 1, "not UTF-8"),
        (("--to", "caf\udce9", *FROM, *BODY), None, 1, "no agent is called"),
        ((*TO, *FROM, *BODY, "--stdin"), b"hi", 2, "both --body and --stdin"),
        ((*TO, *FROM, *BODY, "--ttl", "soon"), None, 2, "not a duration"),
        ((*TO, *FROM, *BODY, "--ttl", "8d"), None, 2, "at most 7d (max_ttl)"),
        ((*TO, *FROM, *BODY, "--reply-to", "%"), None, 1, "no message has the id"),
        ((*TO, *FROM, *BODY, "--from-node", "mars"), None, 1, "no node is called"),
        ((*TO, *FROM, *BODY, "--wait", "forever"), None, 2, "is not one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_send_is_rejected_by_name(desk, args, stdin, status, words):
    done = desk.run("send", *args, stdin=stdin)
    assert (done.exit_code, words in done.stderr) == (status, True), done.output
    desk.work()
    assert desk.json("inbox") == []


def test_a_body_at_the_limit_and_one_from_powershell_arrive_whole(desk):
    for piped in (b"x" * 256 * 1024, b"\xef\xbb\xbfcaf\xc3\xa9\r\n"):
        desk.json("send", *TO, *FROM, "--stdin", stdin=piped)
    assert [row["body"] for row in desk.json("inbox")] == ["x" * 256 * 1024, "café\r\n"]


def test_a_near_miss_suggests_the_name_and_leaves_evidence_but_no_row(desk):
    api = desk.session("api")
    receipt = desk.receipt("apii", "worth keeping", status=1)
    assert "Did you mean api?" in receipt["reason"]
    shown = desk.status(receipt["message_id"])
    assert [(s["stage"], s["result"]) for s in shown["stages"]] == [
        ("accepted", "ok"),
        ("target_resolved", "error"),
    ]
    assert shown["body"] == "worth keeping"
    assert [row["event"] for row in desk.log("events.jsonl")] == [
        "registry_target_miss",
        "send_rejected",
    ]
    desk.work()
    assert (api.received(), len(desk.json("list", "agents", "--all"))) == ([], 2)


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (("discover", "emacs"), 2, "Known: mailbox, remote, codex_cli"),
        (("list", "agents", "--provider", "emacs"), 2, "unknown provider"),
        (("list", "messages", "--since", "5"), 2, "not a duration"),
        (("list", "messages", "--state", "sent"), 2, "unknown state"),
        (("policy", "api", "maybe"), 2, "is not one of"),
        (("policy", "api", "hold", "--max-hops", "0"), 2, "--max-hops"),
        (("resolve", "nope", "abandon"), 1, "no message has the id"),
        (("resolve", "abandon"), 2, "name one message or one agent"),
        (("resolve", "--agent", "api", "drop"), 2, "abandon or release"),
        (("status", "0123"), 1, "no message has the id"),
        (("inbox", "--as", "api"), 1, "not a mailbox"),
        (("rename", "api", "x" * 201), 2, "200 characters"),
        (("rename", "api", "a\x1b[2Jb"), 2, "control characters"),
        (("rename", "api", "Operator"), 1, "belongs to another agent"),
        (("registry", "remove", "operator"), 1, "always exists"),
        (("registry", "disable", "operator"), 1, "always takes mail"),
        (
            ("registry", "add-agent", "--name", "b", "--provider", "folder"),
            2,
            "needs its session id",
        ),
        (("node", "add", "--id", "b", "--host", "-oProxyCommand=x"), 2, "cannot be a host"),
        (
            ("node", "add", "--id", "b", "--host", "h", "--ssh-user", "-F"),
            2,
            "cannot be a ssh_user",
        ),
    ],
    ids=lambda value: " ".join(value)[:40] if isinstance(value, tuple) else "",
)
def test_a_bad_command_changes_nothing(desk, args, status, words):
    desk.session("api")
    before = desk.json("list", "agents", "--all"), desk.json("node", "list")
    done = desk.run(*args)
    assert (done.exit_code, words in done.stderr) == (status, True), done.output
    assert (desk.json("list", "agents", "--all"), desk.json("node", "list")) == before


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("max_hops = 3\ndefault_ttl = 2h\n", "line 2"),
        ("max_hops =\u00a03\n", "plain spaces"),
        ('max_hops = "3"', "without quotes"),
        ("max_hop = 3", "unknown setting 'max_hop'"),
        ('max_hops = "many"', "max_hops must be a whole number"),
        ("default_ttl = 60", "default_ttl must be a duration"),
    ],
)
def test_a_broken_config_is_named_and_stops_the_send(desk, config, words):
    desk.configure(config)
    shown = desk.receipt("operator", status=1)
    assert "config.toml" in shown["error"]
    assert words in shown["error"] + shown["next_step"]


def test_a_config_as_notepad_saves_it_is_read(desk):
    desk.configure("")
    (desk.sandbox.state / "config.toml").write_bytes(b"\xef\xbb\xbf\r\nMax-Body-Bytes = 3\r\n")
    assert "limit of 3 bytes" in desk.receipt("operator", "four", status=1)["error"]


def test_a_damaged_session_is_reported_and_stops_no_other(desk):
    desk.session(title="good")
    (desk.session(title="bad").folder / "state.jsonl").write_bytes(b"\xff{")
    report = desk.json("discover", "folder", status=1)
    assert (report["new_rows"], "damaged" in report["failure_reason"]) == (1, True)


def test_nothing_printed_can_drive_the_terminal(desk):
    hostile = "\x1b]0;x\x07\x1b[2J\x9b31m\r[bold red]\u202eevil"
    desk.session(title=hostile, workspace=hostile)
    desk.json("discover", "all")
    sent = desk.send("operator", hostile)
    commands = [
        ("list", "agents"),
        ("list", "messages"),
        ("status", sent),
        ("inbox",),
        ("status", hostile),
    ]
    for command in commands:
        printed = desk.run(*command).output
        assert "[bold red]" in printed
        assert not set(printed) & set("\x1b\x07\x9b\r\u202e")
    assert desk.status(sent)["body"] == hostile
