"""The real Claude Code, through the real command line. The tests share one installation."""

import json
import re
import time

import psutil
import pytest

from axiowl.providers.claude.edge import ClaudeEdge
from axiowl.providers.edge import Target
from tests.rig import (
    Call,
    Fail,
    Hang,
    ModelServer,
    Sandbox,
    Say,
    Session,
    Shell,
    Tool,
    eventually,
    unique,
)
from tests.rig.harness import write_json
from tests.rig.harnesses.claude_code import ClaudeCode
from tests.rig.mail import Mail, writes

pytestmark = [pytest.mark.harness, pytest.mark.posix, pytest.mark.xdist_group("claude-code")]


class Desk:
    def __init__(self, box, model):
        self.box, self.model, self.mail = box, model, Mail(box)
        self.claude = ClaudeCode(box, model).start()
        self.opened = []

    def open(self, *args, **where):
        self.opened.append(self.claude.open(*args, **where))
        return self.opened[-1]

    def workspace_with(self, **settings):
        workspace = self.box.directory(unique("workspace"))
        write_json(workspace / ".claude" / "settings.json", settings)
        return workspace

    def name(self, session):
        name = unique("api")
        where = ("--provider", "claude", "--session", session.id)
        self.box.axiowl("registry", "add-agent", "--name", name, *where, check=True)
        return name

    def mailbox(self):
        name = unique("box")
        self.box.axiowl(
            "registry", "add-agent", "--name", name, "--provider", "mailbox", check=True
        )
        return name

    def inbox(self, name):
        return self.box.json("inbox", "--as", name, "--all")

    def row(self, name):
        return self.mail.agent(Session(name, self.box.workspace))

    def deliver(self, to, session_id, *options):
        text = unique()
        status = self.mail.wait_for_proof(self.mail.send(to, text, *options), "turn")
        assert self.model.count(text) == self.model.count(text, session_id) == 1
        return status

    def until(self, receipt, **wanted):
        return self.mail.wait_until(receipt, lambda s: wanted.items() <= s.items(), str(wanted))

    def restart_worker(self):
        sockets = list(self.box.runtime.glob("cc-socks/axiowl-*.sock"))
        for address in sockets:
            address.unlink()  # so that their return shows
        old = self.box.json("worker", "status")["pid"]
        psutil.Process(old).kill()
        eventually(lambda: self.box.json("worker", "start", status=None).get("pid", old) != old)
        eventually(lambda: all(path.exists() for path in sockets), "the new worker to listen")

    def switch(self, session, command):
        """Type a command that changes the window's conversation. Returns the one that it left."""
        left = session.id
        self.claude.type_prompt(session, command)
        eventually(lambda: self.claude.record(session).get("sessionId", left) != left)
        session.id = eventually(lambda: self.claude.record(session))["sessionId"]
        return left


@pytest.fixture(scope="module")
def _desk():
    with Sandbox() as box, ModelServer() as model:
        yield Desk(box, model)


@pytest.fixture
def desk(_desk):
    yield _desk
    _desk.model.reset()
    while _desk.opened:
        if not (session := _desk.opened.pop()).pane.has_ended():
            _desk.claude.kill(session)


def test_claude_code_lists_the_installed_server_and_only_messaging_is_pre_approved(desk):
    assert re.search(r"axiowl: .*Connected", desk.box.run("claude", "mcp", "list").stdout)
    settings = json.loads((desk.claude.home / "settings.json").read_text())
    assert "crossSessionInbound" not in settings
    session = desk.open()
    desk.claude.wait_for_tools(session)
    desk.model.on("make one", Tool("axiowl_create_agent", provider="claude", name="new"))
    desk.claude.type_prompt(session, "make one")
    session.pane.wait_for(desk.claude.permission_text)
    eventually(lambda: desk.mail.agent(session)["condition"] == "blocked")


def test_forty_quick_messages_all_arrive_in_order(desk):
    session, tag = desk.open(), unique()
    name = desk.name(session)
    desk.box.axiowl("policy", name, "hold", check=True)
    receipts = [desk.mail.send(name, f"{tag} number {n}.") for n in range(40)]
    desk.box.axiowl("policy", name, "accept", check=True)  # so they all go at once
    desk.mail.wait_for_proof(receipts[-1], "turn")
    numbers = re.findall(rf"{tag} number (\d+)", "".join(desk.claude.received(session)))
    assert numbers == [str(n) for n in range(40)]
    states = [row["state"] for row in desk.mail.history("--search", tag)]
    assert states == ["accepted_by_provider"] * 40


def test_a_refusing_session_fails_the_message_open_or_closed(desk):
    workspace = desk.workspace_with(crossSessionInbound="refuse")
    session, text = desk.open(workspace=workspace), unique()
    assert "refused" in desk.until(desk.mail.send(session.id, text), state="failed")["reason"]
    desk.claude.close(session)
    status = desk.until(desk.mail.send(session.id, text, "--resume"), state="failed")
    assert "refused" in status["reason"]
    eventually(lambda: desk.mail.agent(session)["condition"] == "closed")
    assert desk.model.count(text) == 0


def test_a_hold_shows_and_fails_with_its_session_even_after_a_worker_restart(desk):
    session, text = desk.open(workspace=desk.workspace_with(crossSessionInbound="hold")), unique()
    receipt = desk.mail.send(session.id, text)
    desk.until(receipt, waiting="provider_hold")
    desk.restart_worker()
    desk.claude.close(session)
    assert writes(desk.until(receipt, state="failed")) == 1
    assert desk.model.count(text) == 0


def test_a_held_message_arrives_when_the_user_lifts_the_hold(desk):
    workspace = desk.workspace_with(crossSessionInbound="hold")
    session, text = desk.open(workspace=workspace), unique()
    receipt = desk.mail.send(session.id, text)
    desk.until(receipt, waiting="provider_hold")

    def lift():  # more than once if need be: it starts watching the file in its own time
        write_json(workspace / ".claude" / "settings.json", {})
        return desk.model.count(text)

    eventually(lift, interval=2)
    status = desk.mail.wait_for_proof(receipt, "turn")
    assert (status["state"], status["waiting"], writes(status)) == ("accepted_by_provider", None, 1)


def test_a_hold_is_not_sidestepped_by_resuming(desk):
    workspace = desk.workspace_with(crossSessionInbound="hold")
    session, text = desk.open(workspace=workspace), unique()
    receipt = desk.mail.send(session.id, text)
    desk.until(receipt, waiting="provider_hold")
    desk.claude.close(session)
    desk.until(receipt, state="failed")
    status = desk.until(desk.mail.send(session.id, text, "--resume"), state="failed")
    assert "without a window" in status["reason"]
    eventually(lambda: desk.mail.agent(session)["condition"] == "closed")
    assert desk.model.count(text) == 0


def test_a_native_reply_reaches_the_sender_that_it_answers_even_after_a_worker_restart(desk):
    session, web, docs = desk.open(), desk.mailbox(), desk.mailbox()

    def answer(request):
        address = re.search(r'<cross-session-message from="([^"]+)"', request.text)[1]
        return Call("SendMessage", {"to": address, "message": "All pass.", "summary": "tests"})

    rule = desk.model.on("Do they pass?", hang := Hang(), answer)
    desk.mail.wait_for_proof(desk.mail.send(session.id, "Hello.", sender=docs), "turn")
    desk.mail.send(session.id, "Do they pass?", sender=web)
    hang.wait()
    desk.restart_worker()
    hang.release()
    assert json.loads(rule.result())["success"]
    (reply,) = eventually(lambda: desk.inbox(web))
    assert (reply["body"], reply["from"]) == ("All pass.", desk.mail.agent(session)["display_name"])
    assert desk.inbox(docs) == []


def test_a_turn_that_ends_in_silence_fails_or_is_interrupted_gives_one_notice(desk):
    session, web, hang = desk.open(), desk.mailbox(), Hang()

    def ask(question, count):
        desk.mail.send(session.id, question, "--expect-reply", sender=web)
        if question == "Third?":
            hang.wait()
            session.pane.press("Escape")
        return eventually(lambda: desk.inbox(web)[count - 1 :])[0]["body"]

    desk.model.on("First?", Say("I would rather not."))
    desk.model.on("Third?", hang)
    assert "I would rather not." in ask("First?", 1)
    failing = desk.model.on(lambda request: True, Fail(), times=None)
    assert "scripted failure" in ask("Second?", 2)
    failing.times = 0
    assert "interrupted" in ask("Third?", 3)
    assert len(desk.inbox(web)) == 3


def test_resuming_says_that_the_permission_mode_was_reset(desk):
    session = desk.open("--permission-mode", "acceptEdits")
    desk.claude.close(session)
    status = desk.deliver(session.id, session.id, "--resume")
    assert status["state"] == "degraded"
    assert "acceptEdits" in status["reason"]


def test_a_resumed_turn_stays_in_plan_mode_and_outlives_the_worker(desk):
    session, text, hang = desk.open("--permission-mode", "plan"), unique(), Hang()
    desk.claude.close(session)
    desk.model.on(text, hang)
    first = desk.mail.send(session.id, text, "--resume")
    desk.mail.wait_for_proof(first, "transcript")
    desk.restart_worker()
    second = desk.mail.send(session.id, "And then this.", "--resume")
    assert writes(desk.until(second, waiting="session_not_ready")) == 0
    hang.release()
    for receipt in (first, second):
        assert desk.mail.wait_for_proof(receipt, "turn")["state"] == "accepted_by_provider"
    assert desk.claude.settings(session)["permission_mode"] == "plan"
    assert desk.model.count(text) == 1


def test_mail_queued_behind_a_typed_clear_is_unknown_and_names_where_it_went(desk):
    session, text = desk.open(), unique()
    with desk.claude.busy(session):
        desk.claude.type_prompt(session, "/clear")
        eventually(lambda: "/clear" in [r.get("content") for r in desk.claude.transcript(session)])
        receipt = desk.mail.send(session.id, text)
        desk.mail.wait_for_proof(receipt, "provider")
    other = desk.model.wait_for(text).session
    assert other != session.id
    assert other in desk.until(receipt, state="unknown")["reason"]


def test_a_name_follows_clear_without_older_mail_and_resume_is_a_conflict(desk):
    session, older = desk.open(), unique()
    name = desk.name(session)
    desk.box.axiowl("policy", name, "hold", check=True)
    waiting = desk.mail.send(name, older, sender=desk.mailbox())
    first = desk.switch(session, "/clear")
    desk.box.axiowl("policy", name, "accept", check=True)
    desk.deliver(name, session.id)
    assert desk.row(name)["provider_session_id"] == session.id
    desk.until(waiting, state="accepted_by_axiowl")
    assert desk.model.count(older) == 0

    other = desk.open()
    desk.claude.close(other)
    bound = desk.switch(session, f"/resume {other.id}")
    eventually(lambda: desk.row(name)["condition"] == "binding-conflict")
    held = desk.mail.send(name, text := unique(), "--resume")
    assert writes(desk.until(held, waiting="binding_conflict")) == 0
    desk.switch(session, f"/resume {bound}")
    desk.mail.wait_for_proof(held, "turn")
    assert desk.model.count(text) == desk.model.count(text, bound) == 1
    assert desk.model.count(older) == desk.model.count(older, first)


def test_a_named_session_that_restarts_with_a_new_title_stays_one_row(desk):
    session = desk.open()
    name = desk.name(session)
    desk.claude.close(session)
    desk.claude.reopen(session)
    desk.claude.type_prompt(session, "/rename Something else")
    eventually(lambda: desk.claude.record(session).get("name") == "Something else")
    desk.box.json("discover", "claude")
    assert desk.mail.agent(session)["display_name"] == name
    desk.deliver(name, session.id)


def test_a_created_agent_answers_is_renamed_and_opens_with_launch(desk):
    name, closed_name, open_name = unique("made"), unique("-naïve name"), unique("open")
    requests = len(desk.model.requests)
    desk.box.axiowl("create", "--provider", "claude", "--name", name, check=True)
    session = Session(desk.row(name)["provider_session_id"], desk.box.workspace)
    assert len(desk.model.requests) == requests

    def answer(request):
        reply_to = re.search(r"[0-9a-f-]{36}", request.text[request.text.index("[AxiOwl") :])[0]
        return Tool("axiowl_send_message", to="operator", body="Forty-two.", reply_to=reply_to)

    desk.model.on("How many?", answer, Say("I have answered."))
    status = desk.mail.send(name, "How many?", "--wait", "reply", "--timeout", "90")
    assert status["reply"]["body"] == "Forty-two."
    eventually(lambda: desk.row(name)["condition"] == "closed")
    desk.box.axiowl("rename", "--", name, closed_name, check=True)
    assert closed_name in [row.get("customTitle") for row in desk.claude.transcript(session)]

    launch = ("axiowl", "launch", "claude", f"-n{closed_name}")
    assert desk.box.run(*launch, "--", "--resume", "another").returncode == 2
    session.pane = desk.claude.tmux.open(*launch)
    desk.opened.append(session)
    session.pane.wait_for("I have answered.")
    assert desk.deliver(session.id, session.id)["method"].endswith("claude_inbox")
    desk.box.axiowl("rename", session.id, open_name, check=True)
    eventually(lambda: desk.claude.record(session).get("name") == open_name)


def test_a_typed_prompt_counts_as_a_persons_and_mail_does_not(desk):
    edge, before = ClaudeEdge(), time.time()
    session = desk.open()
    target, between = Target("claude_code_cli", session.id, edge.home(desk.box.env)), time.time()
    desk.deliver(session.id, session.id)
    assert edge.prompted_since(target, before)
    assert not edge.prompted_since(target, between)


def whoami(desk, session):
    (result,) = desk.claude.run_turn(session, Tool("axiowl_whoami"))
    return result


def test_a_tool_call_speaks_as_the_present_conversation_even_from_a_sub_agent(desk):
    session = desk.open()
    desk.claude.wait_for_tools(session)
    assert session.id in whoami(desk, session)
    desk.switch(session, "/clear")
    assert session.id in whoami(desk, session)
    inner = desk.model.on(errand := unique("errand"), Tool("axiowl_whoami"))
    desk.model.on("delegate", Call("Agent", {"description": "Ask", "prompt": errand}))
    desk.claude.type_prompt(session, "delegate")
    assert session.id in inner.result()


def test_a_session_started_from_anothers_shell_speaks_as_itself(desk):
    outer, errand = desk.open("--allowedTools=Bash"), unique("errand")
    inner = desk.model.on(errand, Tool("axiowl_whoami"))
    desk.claude.run_turn(outer, Shell(f"echo {errand} | CODEX_SESSION_ID=inherited claude -p"))
    assert inner.fired[0].session != outer.id
    assert inner.fired[0].session in inner.result()
