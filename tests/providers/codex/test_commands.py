"""The real Codex through the real command line, worker and MCP server."""

import json

import psutil
import pytest

from tests.providers.codex.direct import look
from tests.rig import Hang, ModelServer, Sandbox, Say, Session, Tool, eventually, unique
from tests.rig.harnesses.codex import Codex
from tests.rig.mail import Mail

pytestmark = [pytest.mark.harness, pytest.mark.xdist_group("codex-commands")]


@pytest.fixture(scope="module")
def _shared_codex():
    with Sandbox() as box, ModelServer() as model:
        codex = Codex(box, model)
        codex.unload_delay = 60  # as shipped: a thread outlasts the terminal that left it
        yield codex.start()


@pytest.fixture
def mail(codex):
    return Mail(codex.sandbox)


def test_a_created_agents_turn_outlives_the_worker(sandbox, model):
    codex, mail = Codex(sandbox, model).start(install=False), Mail(sandbox)
    name, hang = unique("builder"), Hang()
    codex.sandbox.json("create", "--provider", "codex", "--name", name)
    rule = codex.model.on("build it", hang, Say("built"))
    receipt = mail.send(name, "build it")
    hang.wait()
    psutil.Process(codex.sandbox.json("worker", "status")["pid"]).kill()
    hang.release()

    session = Session(rule.fired[0].session, codex.sandbox.workspace)
    eventually(lambda: mail.agent(session)["condition"] == "closed", "the turn to end")
    codex.sandbox.json("wait", receipt["message_id"], "--for", "turn")
    assert codex.model.count("build it") == 1

    codex.trust(session.workspace)
    codex.start_daemon()
    codex.tmux.open("axiowl", "launch", "codex", "-n", name).wait_for("built")


def test_discover_list_send_and_status_by_the_name_given_in_codex(codex, mail):
    session, name = codex.open(), unique("api")
    codex.wait_for_screen(session, "Untitled")
    codex.type_prompt(session, f"/rename {name}")

    def is_listed():
        assert codex.sandbox.json("discover", "codex")["ok"]
        return name in codex.sandbox.axiowl("list", "agents").stdout

    eventually(is_listed)
    receipt = mail.send(name, "run the tests")
    status = mail.wait_for_proof(receipt, "turn")
    assert (status["state"], status["provider"]) == ("accepted_by_provider", "codex_cli")
    stages = [stage["stage"] for stage in status["stages"]]
    assert {"provider_write_succeeded", "seen_in_transcript", "turn_ended"} <= set(stages)
    assert codex.model.count(status["visible_body"], session.id) == 1


def test_codex_itself_lists_the_installed_server(codex):
    entry = json.loads(codex.sandbox.run("codex", "mcp", "get", "axiowl", "--json").stdout)
    assert entry["enabled"]
    assert entry["transport"]["env"]["AXIOWL_HOME"] == str(codex.sandbox.state)


def test_a_sub_agent_speaks_as_its_root_with_no_approval_asked(codex, mail):
    session, task = codex.open(), unique("subtask")
    codex.wait_for_tools(session)
    rule = codex.model.on(task, Tool("axiowl_send_message", to="operator", body=task))
    codex.run_turn(session, Tool("spawn_agent", message=task))
    assert "accepted_by" in rule.result()
    assert rule.fired[0].session != session.id
    (row,) = mail.history("--agent", session.id)
    assert row["body"] == task

    codex.sandbox.json("discover", "codex")
    assert rule.fired[0].session not in json.dumps(codex.sandbox.json("list", "agents", "--all"))


def test_a_name_follows_clear_and_a_resume_is_a_conflict(codex, mail):
    cleared, switched = codex.open(), codex.open()
    names = {cleared: unique("cleared"), switched: unique("switched")}
    for session, name in names.items():
        where = ("--provider", "codex_cli", "--session", session.id)
        codex.sandbox.json("registry", "add-agent", "--name", name, *where)
    other = codex.open()
    codex.quit(other)

    def row(session):
        rows = codex.sandbox.json("list", "agents", "--all")
        return next(row for row in rows if row["display_name"] == names[session])

    old = cleared.id
    # A terminal is known only once Codex has flushed its log.
    eventually(lambda: all(look(session.id).seat for session in names), "both terminals")
    row(cleared)
    codex.type_prompt(cleared, "/clear")
    codex.type_prompt(switched, f"/resume {other.id}")
    eventually(lambda: row(cleared)["provider_session_id"] != old, "the name to follow")
    eventually(lambda: row(switched)["condition"] == "binding-conflict", "a conflict")

    for_old, for_name = unique("old"), unique("new")
    waiting = mail.send(old, for_old)
    codex.model.on(for_name, Say("in the new conversation"))
    mail.send(names[cleared], for_name)
    codex.wait_for_screen(cleared, "in the new conversation")
    mail.wait_until(waiting, lambda status: status["waiting"], "a reason to wait")
    assert codex.model.count(for_old) == 0
