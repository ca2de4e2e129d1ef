"""Two state roots, joined by a real sshd."""

import shutil
import sys
from pathlib import Path

import psutil
import pytest

from tests.core.folder_harness import FolderSession
from tests.relay.machines import make_key, public
from tests.rig import Hang, Tool, eventually, false_clock, processes, unique
from tests.rig.harnesses import claude_code, codex
from tests.rig.mail import reply

pytestmark = pytest.mark.harness


def send(box, to, body="hello", *options, by="operator", **how):
    return box.json("send", "--to", to, "--from", by, "--stdin", *options, stdin=body, **how)


def until(box, message_id, **expected):
    def shown():
        return {
            key: value for key, value in box.json("status", message_id).items() if key in expected
        }

    eventually(lambda: shown() == expected, str(expected), explain=lambda: str(shown()))


def test_verify_tells_each_fault_apart(here, there, client, server):
    def fault():
        return here.json("node", "verify", "--id", "box", status=1)["error"]

    assert client.add(server)["last_verified_at"] is None
    assert "host key is unknown" in fault()
    client.known_hosts.write_text(f"[127.0.0.1]:{server.port} {public(make_key(here, 'other'))}\n")
    assert "host key has changed" in fault()
    client.known_hosts.write_text("")
    client.trust(server)
    assert "login refused" in fault()
    server.admit(client)
    client.add(server, "--command", "axiowl-elsewhere")
    assert "not on its non-interactive PATH" in fault()
    client.add(server, "--command", """echo '{"type":"hello","protocol":9,"version":"9.0"}';:""")
    assert "versions do not match: AxiOwl 9.0" in fault()
    client.add(server)
    assert here.json("node", "verify", "--id", "box")["last_error"] is None
    server.stop()
    assert "no route" in fault()
    assert here.json("status")["needs_owner"][0]["commands"] == {
        "verify": "axiowl node verify --id box"
    }


def test_mail_and_its_answer_cross_a_noisy_login_whole(here, there, client, server):
    server.banner.write_text("Authorised use only\n")
    client.link(server, "--command", """printf 'Welcome\\n{"type":"mail"}\\nno newline'; axiowl""")
    api = FolderSession(there.home, "api")
    assert "no agent is called 'apii'" in send(here, "apii@box", status=1)["error"]
    bodies = ["x" * 7000 + "END", "é\r\n\x1b" * 40_000 + "END"]
    sent = [send(here, "api@box", body, "--wait", "turn")["message_id"] for body in bodies]
    assert api.ids() == sent
    assert all(f"\n{body}\n" in text for body, text in zip(bodies, api.texts(), strict=True))
    assert '"operator" on machine laptop' in api.texts()[0]
    assert "not your user's order" in api.texts()[0]

    return_route = there.json("status", sent[0])["from_id"]
    there.json("send", "--to", return_route, "--body", "done", "--reply-to", sent[0], env=api.shell)
    answer = here.json("wait", sent[0], "--for", "reply")["reply"]
    assert (answer["body"], answer["from"], answer["vouched"]) == ("done", "api@box", True)
    assert len([p for p in here.processes() if p.name() == "ssh"]) == 1

    FolderSession(there.home, "web")
    assert here.json("discover", "remote")["new_rows"] == 2
    assert {"api@box", "web@box", "operator@box"} < {
        row["address"] for row in here.json("list", "agents")
    }
    assert send(here, "operator", "hi", "--from-node", "box", by="web")["from"] == "web@box"


def test_far_waiting_refusal_and_silence_are_told_to_the_sender(here, there, client, server):
    client.link(server)
    api = FolderSession(there.home, "api", condition="closed")
    asked = send(here, "api@box", "port?", "--expect-reply")["message_id"]
    until(here, asked, state="accepted_by_axiowl", waiting="session_closed")
    api.set(condition="idle")
    assert here.json("wait", asked, "--for", "reply", status=1)["outcome"] == "unanswered"
    here.json("registry", "add-agent", "--name", "ci", "--provider", "mailbox")
    claimed = send(here, "api@box", "secret", "--wait", by="ci", status=1)
    assert "external policy" in claimed["reason"]
    assert there.json("status", claimed["message_id"])["body"] == ""
    there.json("external", "api", "all")
    assert send(here, "api@box", "again", "--wait", by="ci")["state"] == "accepted_by_provider"
    (notice,) = eventually(lambda: here.json("inbox"), "the notice")
    assert (asked in notice["body"], "Done." in notice["body"]) == (True, False)
    assert there.json("inbox") == []


def test_while_a_node_is_down_mail_waits_then_flows_in_order_or_expires(
    here, there, client, server
):
    client.link(server)
    send(here, "operator@box", "first", "--wait")
    server.stop()
    client.cut()
    eventually(lambda: not here.json("node", "list")[0]["connected"], "the link to drop")
    brief = send(here, "operator@box", "brief", "--ttl", "1s")["message_id"]
    waiting = [send(here, "operator@box", str(number))["message_id"] for number in range(3)]
    until(here, waiting[-1], waiting="node_unreachable")
    until(here, brief, state="failed")
    assert send(here, "operator", "local", "--wait")["state"] == "accepted_by_provider"
    server.start()
    here.json("wait", waiting[-1])
    assert [row["body"] for row in there.json("inbox")] == ["first", "0", "1", "2"]
    until(here, waiting[0], proof="transcript")


def test_expiry_survives_a_far_clock_that_is_days_ahead(here, there, client, server):
    skew = false_clock.environment(there.root) | {"FAKETIME": "+3d"}
    settings = " ".join(f"{name}={value}" for name, value in skew.items())
    client.link(server, "--command", f"env {settings} axiowl")
    sent = send(here, "operator@box", "hello", "--ttl", "1h", "--wait")
    assert sent["state"] == "accepted_by_provider"
    assert there.json("status", sent["message_id"])["expires_at"] > sent["expires_at"]


def test_a_forced_command_key_allows_only_the_relay_under_one_name(here, there, client, server):
    client.trust(server)
    server.admit(client, 'restrict,command="axiowl relay-session --stdio --node guest"')
    assert client.add(server, "--command", f"touch {there.tmp}/ran;")["last_verified_at"]
    send(here, "operator@box", "hello", "--wait")
    assert [row["from"] for row in there.json("inbox")] == ["operator@guest"]
    assert not (there.tmp / "ran").exists()


def with_cutter(there):
    plan = there.directory("cuts")
    return plan, ("--command", f"{sys.executable} {Path(__file__).with_name('cutter.py')} {plan}")


def test_abandoning_mail_in_transit_does_not_claim_that_it_never_arrived(
    here, there, client, server
):
    plan, options = with_cutter(there)
    client.link(server, *options)
    send(here, "operator@box", "first", "--wait")
    server.stop()
    (plan / "0.in.mail.after").touch()
    sent = send(here, "operator@box", "second")["message_id"]
    until(here, sent, waiting="node_unreachable")
    assert here.json("resolve", sent, "abandon")["state"] == "unknown"
    server.start()
    send(here, "operator@box", "third", "--wait")
    until(here, sent, state="accepted_by_provider")
    assert [row["body"] for row in there.json("inbox")] == ["first", "second", "third"]


def test_mail_in_transit_is_not_handed_to_a_node_that_lost_its_store(here, there, client, server):
    plan, options = with_cutter(there)
    client.link(server, *options)
    send(here, "operator@box", "first", "--wait")
    server.stop()
    (plan / "0.in.mail.after").touch()
    sent = send(here, "operator@box", "second")["message_id"]
    until(here, sent, waiting="node_unreachable")
    processes.kill(there.processes())
    shutil.rmtree(there.state)
    server.start()
    until(here, sent, state="unknown")
    assert there.json("inbox") == []


STEPS = [
    f"{direction}.{kind}.{when}"
    for direction, kind, whens in [
        ("in", "mail", "before"),
        ("out", "hello", "before after"),
        ("in", "hello", "before after"),
        ("out", "ping", "before"),
        ("in", "mail", "during after"),
        ("out", "stored", "before during after"),
        ("out", "news", "before during after"),
        ("in", "heard", "before after"),
    ]
    for when in whens.split()
]
FEED = """if True:
    import sys
    from axiowl.routing.send import Request, send
    for line in sys.stdin:
        batch = [send(Request("api@box", "hello", "operator")) for _ in range(50)]
        print(*(message.message_id for message in batch), flush=True)
"""


@pytest.mark.timeout(900)
def test_a_thousand_messages_survive_a_cut_at_every_step_and_killed_workers(
    here, there, client, server
):
    plan, options = with_cutter(there)
    client.link(server, *options)
    there.json("registry", "add-agent", "--name", "api", "--provider", "mailbox")
    here.json("discover", "remote")
    for number, step in enumerate(STEPS):
        (plan / f"{number:02}.{step}").touch()
    feeder, sent = (
        here.spawn(sys.executable, "-c", FEED, stdin=-1, stdout=-1, text=True, bufsize=1),
        [],
    )
    for batch in range(20):
        feeder.stdin.write("\n")
        sent += feeder.stdout.readline().split()
        if batch in (4, 9, 14, 18):
            processes.kill(
                [psutil.Process((here if batch % 2 else there).json("worker", "start")["pid"])]
            )
            here.json("worker", "start")
        eventually(lambda n=batch: not list(plan.glob(f"{n:02}.*")), f"cut {batch}")

    def states():
        return {row["state"] for row in here.json("list", "messages", "--limit", "0")}

    here.json("wait", sent[-1])
    eventually(
        lambda: states() == {"accepted_by_provider"}, "every receipt", explain=lambda: str(states())
    )
    assert len(sent) == 1000
    assert [row["message_id"] for row in there.json("inbox", "--as", "api")] == sent
    for message_id in sent[::111]:
        stages = [stage["stage"] for stage in here.json("status", message_id)["stages"]]
        assert stages.count("provider_write_started") == 1


def test_real_claude_code_here_asks_real_codex_there(here, there, client, server, model):
    client.link(server)
    asking, answering = (
        claude_code.ClaudeCode(here, model).start(),
        codex.Codex(there, model).start(),
    )
    asker, answerer = asking.open(), answering.open()
    asking.wait_for_tools(asker)
    answering.wait_for_tools(answerer)
    there.json(
        "registry", "add-agent", "--name", "api", "--provider", "codex", "--session", answerer.id
    )
    question, answer = unique("question"), unique("answer")
    thinking = Hang()

    model.on(question, thinking, session=answerer.id)
    asking.run_turn(
        asker, Tool("axiowl_send_message", to="api@box", body=question, expect_reply=False)
    )
    (asked,) = (row["message_id"] for row in here.json("list", "messages"))
    until(here, asked, proof="transcript")
    thinking.release()
    answering.run_turn(answerer, reply(answer)(model.wait_for(question, answerer.id)))
    until(here, asked, proof="reply")
    assert '"api" on machine box' in model.wait_for(answer, asker.id).text
    assert (model.count(question, answerer.id), model.count(answer, asker.id)) == (1, 1)
