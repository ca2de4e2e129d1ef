"""The model server is the judge of "exactly once", so its counting is tested too."""

import threading

import httpx

from tests.rig import Fail, Hang, Say, Shell, Tool

TOOLS = [{"type": "function", "function": {"name": "axiowl-axiowl_whoami"}}]
ANSWER = {"role": "assistant", "content": "ok"}


def user(text):
    return {"role": "user", "content": text}


def ask(model, *messages, session="one", tools=TOOLS):
    body = {"model": "m", "messages": messages, "tools": tools}
    headers = {"x-session-id": session}
    return httpx.post(f"{model.url}/v1/chat/completions", json=body, headers=headers, timeout=90)


def test_history_is_not_counted_again_but_a_second_delivery_is(model):
    ask(model, user("mail"))
    ask(model, user("mail"), ANSWER, user("other"))
    assert model.count("mail") == 1
    ask(model, user("mail"), ANSWER, user("other"), ANSWER, user("mail"))
    assert model.count("mail") == 2


def test_input_left_unanswered_by_a_failure_counts_once_for_each_copy(model):
    model.on("mail", Fail(), times=None)
    assert ask(model, user("mail")).status_code == 400
    model.reset()
    ask(model, user("mail"), user("other"))
    assert model.received() == ["mail", "other"]
    ask(model, user("mail"), user("other"), user("mail"))
    assert model.count("mail") == 2


def test_sessions_are_told_apart_and_title_requests_are_ignored(model):
    ask(model, user("mail"), session="two")
    ask(model, user("mail"), tools=[])
    assert (model.count("mail", "one"), model.count("mail", "two")) == (0, 1)


def test_a_rule_takes_one_step_for_each_request_and_collects_tool_results(model):
    rule = model.on("go", Tool("axiowl_whoami"), Shell("ls"), Say("finished"))
    history = [user("go")]
    for expected, result in (("axiowl-axiowl_whoami", "me"), ('"bash"', "files")):
        assert expected in ask(model, *history).text
        history += [ANSWER, {"role": "tool", "content": result}]
    assert "finished" in ask(model, *history).text
    assert rule.results == ["me", "files"]


def test_a_hang_holds_one_session_and_no_other(model):
    hang = Hang()
    model.on("go", hang, session="one")
    held = threading.Thread(target=ask, args=(model, user("go")))
    held.start()
    hang.wait()
    assert ask(model, user("go"), session="two").is_success
    assert held.is_alive()
    hang.release()
    held.join()
