"""The Agent Host Protocol, against a stand-in that has the real host's traps."""

import json
import time

import pytest

from axiowl.providers.edge import Caller, Letter, Problem, Seen, Session, Target
from axiowl.providers.vscode.agent_host import mail as hosted_mail
from axiowl.providers.vscode.copilot_backed import CopilotBackedEdge
from tests.rig import Fail, Say, Tool, eventually, unique
from tests.rig.harnesses.vscode_agent_host import AgentHost
from tests.rig.mail import Mail, writes


@pytest.fixture
def host(sandbox, model):
    return AgentHost(sandbox, model).start(install=False)


@pytest.fixture
def mail(sandbox):
    return Mail(sandbox)


def listed(sandbox):
    sandbox.json("discover", "vscode-copilot")
    rows = sandbox.json("list", "agents", "--provider", "vscode-copilot")
    return {row["provider_session_id"]: row for row in rows}


def live(kind):
    edge = CopilotBackedEdge()
    return [found for found in edge.live(edge.home()) if isinstance(found, kind)]


def problems():
    return [problem.cause for problem in live(Problem)]


def test_every_page_is_listed_without_external_archived_or_other_agents_sessions(host, sandbox):
    ours = [host.open() for _ in range(3)]
    host.open(_meta={"vscode.external": True})
    host.open(provider="claude")
    host.act(host.open(), "session/isArchivedChanged", isArchived=True)
    rows = listed(sandbox)
    assert set(rows) == {session.id for session in ours}
    assert {(r["condition"], r["workspace_path"]) for r in rows.values()} == {
        ("idle", str(sandbox.workspace))
    }


def test_an_external_or_unknown_session_is_never_written_to(host, sandbox, mail):
    external = host.open(_meta={"vscode.external": True})
    for name, session_id in (("external", external.id), ("unknown", "copilotcli:/none")):
        where = ("--provider", "vscode-copilot", "--session", session_id)
        sandbox.json("registry", "add-agent", "--name", name, *where)
        status = mail.wait_until(
            mail.send(name, "hello"), lambda s: s["waiting"] == "session_closed", "a wait"
        )
        assert writes(status) == 0


def test_an_echo_is_no_proof(host, mail):
    session = host.open()
    host.set(fault="lose")
    receipt = mail.send(session.id, "hello")
    status = mail.wait_until(receipt, lambda s: s["state"] != "accepted_by_axiowl", "the write")
    assert (status["state"], status["proof"]) == ("unknown", "none")
    host.set(fault=None)
    mail.wait_for_proof(mail.send(session.id, "next"), "turn")
    status = mail.status(receipt)
    assert (status["state"], writes(status)) == ("unknown", 1)


def test_a_rejection_fails_the_message_with_the_hosts_reason(host, mail):
    session = host.open()
    host.set(fault="reject")
    status = mail.wait_until(mail.send(session.id, "hi"), lambda s: s["state"] == "failed", "it")
    assert "read-only" in status["reason"]


def test_a_write_with_no_echo_is_settled_by_the_chat_and_not_repeated(host, mail, model):
    session, text = host.open(), unique()
    host.set(fault="mute")
    status = mail.wait_for_proof(mail.send(session.id, text), "turn")
    assert "provider_write_cut_off" in [stage["stage"] for stage in status["stages"]]
    assert (writes(status), model.count(text)) == (1, 1)


def test_queued_mail_that_the_user_removes_has_failed(host, mail, model):
    session, text = host.open(), unique()
    with host.busy(session):
        receipt = mail.send(session.id, text)
        assert mail.wait_for_proof(receipt, "provider")["proof"] == "provider"
        host.act(session, "chat/pendingMessageRemoved", kind="queued", id=receipt["message_id"])
        mail.wait_until(receipt, lambda s: s["state"] == "failed", "the removal to show")
    assert model.count(text) == 0


def test_mail_that_the_host_sits_on_is_held_and_can_be_withdrawn(host, mail):
    session = host.open()
    host.set(fault="stall")
    receipt = mail.send(session.id, "hello")
    mail.wait_until(receipt, lambda s: s["waiting"] == "provider_hold", "the hold to show")
    edge = CopilotBackedEdge()
    target = Target(host.provider, session.id, edge.home())
    letter = Letter(receipt["message_id"], mail.status(receipt)["visible_body"], None, "")
    mark = {"chat": host.state(session)["defaultChat"]}
    assert edge.withdraw(target, letter, mark)
    assert host.chat(session)["queuedMessages"] == []
    assert not edge.withdraw(target, letter, mark)


def test_a_failed_turn_is_told_to_a_sender_who_expects_a_reply(host, mail, model):
    session, text = host.open(), unique()
    model.on(text, Fail())
    status = mail.wait_for_proof(mail.send(session.id, text, "--expect-reply"), "turn")
    assert "failed" in status["unanswered"]


def test_a_session_that_bypasses_approvals_is_known_for_it_and_a_prompt_is_noticed(host):
    edge, before = CopilotBackedEdge(), time.time() - 1
    sessions = host.open(), host.open(config={"autoApprove": "autoApprove"})
    targets = [Target(host.provider, session.id, edge.home()) for session in sessions]
    assert [edge.look(target).bypassed for target in targets] == [False, True]
    assert edge.prompted_since(targets[0], before)
    assert not edge.prompted_since(targets[0], time.time() + 1)


def test_a_changed_schema_keeps_the_mail_unwritten_and_says_why(host, mail):
    session = host.open()
    host.set(fault="reshape")
    receipt = mail.send(session.id, "hello")
    status = mail.wait_until(receipt, lambda s: s["waiting"] == "session_not_ready", "a wait")
    assert writes(status) == 0
    assert "does not know" in json.dumps(status)
    host.set(fault=None)
    mail.wait_for_proof(receipt, "turn")


def test_another_protocol_version_is_reported_with_both_versions(host):
    host.open()
    host.set(version="7.0.0")
    (cause,) = problems()
    assert "7.0.0" in cause
    assert "0.10.0" in cause


def test_bad_entries_are_reported_without_their_token_and_hide_no_good_one(host, sandbox):
    session = host.open()
    entries = host.data / "agent-host" / "local-endpoint" / "entries"
    (good,) = entries.iterdir()
    (entries / "0-damaged.json").write_text("{")
    (entries / "1-newer.json").write_text(json.dumps(host.entry | {"schemaVersion": 3}))
    (entries / "2-dead.json").write_text(json.dumps(host.entry | {"pid": 2**31 - 1}))
    assert len(problems()) == 2
    assert session.id in {s.session_id for s in live(Session)}
    good.write_text(json.dumps(host.entry | {"connectionToken": "outdated-token"}))
    assert sum("403" in cause for cause in problems()) == 1
    assert "outdated-token" not in " ".join(problems())


@pytest.mark.parametrize("settings", [{}, {"version": "1.0.0", "tcp": True}], ids=["0.10", "1.0"])
def test_a_session_is_created_written_to_and_renamed(host, sandbox, mail, model, settings):
    host.set(**settings)
    host.reopen()
    sandbox.json("create", "--provider", "vscode-copilot", "--name", "builder")
    (session,) = live(Session)
    assert (session.title, session.workspace) == ("builder", str(sandbox.workspace))
    mail.wait_for_proof(mail.send("builder", text := unique()), "turn")
    assert model.count(text, session.session_id) == 1
    assert sandbox.json("rename", "builder", "reviewer")["renamed_in_harness"]
    assert [session.title for session in live(Session)] == ["reviewer"]


def test_create_without_a_host_says_what_to_do(sandbox):
    done = sandbox.axiowl("create", "--provider", "vscode-copilot", "--name", "builder")
    assert done.returncode == 1
    assert "no VS Code agent host is running" in done.stderr


def test_a_reply_over_mcp_comes_from_the_hosted_session(host, sandbox, mail, model):
    host.install()
    _, session, question = host.open(), host.open(), unique("question")

    def reply(request):
        message_id = request.text.partition("[AxiOwl message ")[2][:36]
        return Tool("axiowl_send_message", to="operator", body="42", reply_to=message_id)

    model.on(question, reply, Say())
    mail.wait_for_proof(mail.send(session.id, question), "reply")
    (answer,) = eventually(lambda: sandbox.json("inbox"), "the answer")
    status = mail.status(answer)
    assert (status["from_id"], status["vouched"]) == (mail.agent(session)["agent_id"], True)


def test_the_workbenchs_name_for_a_hosted_session_identifies_it(host, sandbox):
    session = host.open()

    def identify(conversation):
        meta = {"vscode.conversationId": conversation}
        return CopilotBackedEdge().identify(Caller("Visual Studio Code", sandbox.env, meta, "", {}))

    assert identify(f"agent-host-{session.id}") == session.id
    assert identify("agent-host-copilotcli:/another") is None


def test_a_letter_between_the_queue_and_its_turn_is_not_called_removed(host, monkeypatch):
    edge, letter = CopilotBackedEdge(), Letter("id-1", "hello", None, "operator")
    target = Target("vscode_copilot_backed", host.open().id, edge.home())
    with edge.route(target, edge.look(target)) as route:
        mark = route.mark

    def seen_after(seconds_in_transit):
        monkeypatch.setattr(hosted_mail, "IN_TRANSIT_SECONDS", seconds_in_transit)
        mark["queued_at"] = time.time()
        return [report.seen for report in edge.observe(target, letter, mark)]

    assert seen_after(3600) + seen_after(3600) == []
    assert seen_after(0) == [Seen.REFUSED]
