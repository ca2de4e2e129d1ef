"""Finding stored sessions, with no VS Code running."""

import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from axiowl.providers.edge import Caller, Problem, Session
from axiowl.providers.plumbing.folders import path_of
from axiowl.providers.vscode import editions
from axiowl.providers.vscode.copilot_backed import CopilotBackedEdge
from axiowl.providers.vscode.native import NativeEdge
from tests.providers.vscode.chats import append, lines, push, put, request, snapshot, store


def discover(edge=None, since=0):
    edge = edge or NativeEdge()
    found = list(edge.stored(edge.home(), since))
    sessions = {s.session_id: s for s in found if isinstance(s, Session)}
    return sessions, [Path(p.where).name for p in found if isinstance(p, Problem)]


@pytest.mark.parametrize(
    ("platform", "env", "expected"),
    [
        ("linux", {"HOME": "/h"}, "/h/.config/Code/User"),
        ("linux", {"HOME": "/h", "XDG_CONFIG_HOME": "/x"}, "/x/Code/User"),
        ("linux", {"HOME": "/h", "VSCODE_PORTABLE": "/p"}, "/p/user-data/User"),
        ("darwin", {"HOME": "/h"}, "/h/Library/Application Support/Code/User"),
        ("win32", {"USERPROFILE": "/u", "APPDATA": "/roaming"}, "/roaming/Code/User"),
    ],
)
def test_each_platform_has_its_own_user_folder(platform, env, expected):
    assert editions.editions(env, platform)[0].user == Path(expected)


def test_every_edition_and_windows_without_a_folder_are_searched(sandbox):
    count = len(editions.editions(sandbox.env))
    for edition in range(count):
        store(sandbox, f"{edition}.jsonl", snapshot(request("hi")), edition=edition)
    folderless = editions.editions(sandbox.env)[0].user / "globalStorage/emptyWindowChatSessions"
    folderless.mkdir(parents=True)
    (folderless / "loose.jsonl").write_text(lines(snapshot(request("hi"))))
    assert set(discover()[0]) == {"loose", *map(str, range(count))}


def test_the_title_is_the_latest_given_else_the_first_line_of_the_first_request(sandbox):
    first, second = (push("requests", items=[request(text)]) for text in ("Fix it\nnow", "later"))
    store(sandbox, "plain.jsonl", snapshot(), first, second)
    store(sandbox, "named.jsonl", snapshot(customTitle="a"), first, put("customTitle", to="b"))
    store(sandbox, "empty.jsonl", snapshot(), put("customTitle", to="waiting"))
    store(sandbox, "blank.jsonl", snapshot())
    titles = {name: session.title for name, session in discover()[0].items()}
    assert titles == {"plain": "Fix it", "named": "b", "empty": "waiting"}


def test_an_old_json_chat_is_read_unless_a_log_has_replaced_it(sandbox):
    for name in ("old", "both"):
        store(sandbox, f"{name}.json").write_text(
            json.dumps(snapshot(request("old"))["v"], indent=1)
        )
    store(sandbox, "both.jsonl", snapshot(request("new")))
    assert {n: s.title for n, s in discover()[0].items()} == {"old": "old", "both": "new"}


@pytest.mark.parametrize(
    ("described", "expected"),
    [
        ({"folder": "file:///srv/my%20app"}, "/srv/my app"),
        ({"workspace": "file:///srv/all/all.code-workspace"}, "/srv/all"),
        ({"folder": "vscode-remote://wsl%2Bdebian/srv"}, "vscode-remote://wsl%2Bdebian/srv"),
        ({"folder": 3}, None),
    ],
)
def test_the_workspace_comes_from_the_file_beside_the_chats(sandbox, described, expected):
    file = store(sandbox, "a.jsonl", snapshot(request("hi")))
    (file.parents[1] / "workspace.json").write_text(json.dumps(described))
    assert discover()[0]["a"].workspace == expected


def test_windows_uris_become_windows_paths():
    assert path_of("file:///c%3A/Users/me/app") == r"C:\Users\me\app"
    assert path_of("file://server/share/app") == r"\\server\share\app"


def test_a_damaged_or_reshaped_file_is_reported_and_stops_nothing_else(sandbox):
    store(sandbox, "good.jsonl", snapshot(request("hi")))
    store(sandbox, "cut.jsonl").write_text('{"kind":0,"v":{"requ')
    store(sandbox, "reshaped.jsonl", {"kind": 0, "v": {"turns": []}})
    store(sandbox, "binary.json").write_bytes(b"\xff\x00")
    with store(sandbox, "growing.jsonl", snapshot(request("hi"))).open("a") as log:
        log.write('{"kind":1,"k":["customTitle"],"v":"hal')
    sessions, problems = discover()
    assert set(sessions) == {"good", "growing"}
    assert sorted(problems) == ["binary.json", "cut.jsonl", "reshaped.jsonl"]


def test_an_archived_chat_is_retired_and_a_damaged_database_hides_no_chat(sandbox):
    for name in ("kept", "archived"):
        file = store(sandbox, f"{name}.jsonl", snapshot(request("hi")))
    states = [
        {"resource": "vscode-chat-session://local/a2VwdA", "archived": False, "read": 1},
        {"resource": "vscode-chat-session://local/YXJjaGl2ZWQ", "archived": True},
        {"resource": "copilotcli:/kept", "archived": True},
    ]
    path = file.parents[1] / "state.vscdb"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)")
        row = ("agentSessions.state.cache", json.dumps(states))
        database.execute("INSERT INTO ItemTable VALUES (?, ?)", row)
    later = time.time() + 3600
    os.utime(path, (later, later))
    retired = {name: session.retired for name, session in discover(since=later - 60)[0].items()}
    assert retired == {"kept": False, "archived": True}
    path.write_text("no database")
    sessions, problems = discover()
    assert (set(sessions), problems) == ({"kept", "archived"}, ["state.vscdb"])


def test_a_rescan_reads_only_what_has_changed(sandbox):
    append(store(sandbox, "a.jsonl", snapshot()), push("requests", items=[request("hi")]))
    assert set(discover(since=time.time() - 3600)[0]) == {"a"}
    assert discover(since=time.time() + 3600) == ({}, [])


def test_a_stored_chat_with_no_window_is_closed_and_its_mail_waits(sandbox):
    store(sandbox, "abc.jsonl", snapshot(request("Review the parser", state=0)))
    receipt = sandbox.json("send", "--to", "review the parser", "--from", "operator", "--body", "x")
    sandbox.axiowl("wait", receipt["message_id"], "--timeout", "0.1")
    (row,) = sandbox.json("list", "agents", "--provider", "vscode")
    assert (row["provider_session_id"], row["condition"]) == ("abc", "closed")
    assert sandbox.json("status", receipt["message_id"])["state"] == "accepted_by_axiowl"


def copilot_session(sandbox, name, client, **notes):
    folder = sandbox.directory(f"home/.copilot/session-state/{name}")
    (folder / "workspace.yaml").write_text(f"cwd: /tree\nname: Tidy up\nclient_name: {client}\n")
    (folder / "events.jsonl").touch()
    (folder / "vscode.metadata.json").write_text(json.dumps(notes))


def test_of_copilots_store_only_what_its_extension_made_is_an_older_session(sandbox):
    copilot_session(sandbox, "plain", "vscode")
    worktree = {"repositoryPath": r"c:\repository"}
    copilot_session(sandbox, "apart", "vscode", customTitle="Named", worktreeProperties=worktree)
    copilot_session(sandbox, "hosted", "vscode-agent-host")
    copilot_session(sandbox, "terminal", "github/cli")
    sessions, _ = discover(CopilotBackedEdge())
    assert {name: (s.title, s.workspace) for name, s in sessions.items()} == {
        "copilotcli:/plain": ("Tidy up", "/tree"),
        "copilotcli:/apart": ("Named", r"C:\repository"),
    }


@pytest.mark.parametrize(
    ("client", "conversation", "variable", "native", "backed"),
    [
        ("Visual Studio Code", "1234", None, "1234", None),
        ("Visual Studio Code", "1234", "older", "1234", None),
        ("Visual Studio Code", "copilotcli:/older", None, None, "copilotcli:/older"),
        ("Visual Studio Code", "claude-code:/1234", None, None, None),
        ("Visual Studio Code", None, "older", None, None),
        ("copilot-cli", None, "older", None, "copilotcli:/older"),
        ("copilot-cli", None, "terminal", None, None),
    ],
)
def test_a_caller_is_known_by_its_own_clients_rule(
    sandbox, client, conversation, variable, native, backed
):
    copilot_session(sandbox, "older", "vscode")
    copilot_session(sandbox, "terminal", "github/cli")
    env = sandbox.env | ({"COPILOT_AGENT_SESSION_ID": variable} if variable else {})
    claim = {"vscode.conversationId": "claimed"}
    caller = Caller(client, env, {"vscode.conversationId": conversation}, "axiowl_whoami", claim)
    assert (NativeEdge().identify(caller), CopilotBackedEdge().identify(caller)) == (native, backed)
