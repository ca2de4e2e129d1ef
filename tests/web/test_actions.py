"""The buttons that the browser's tests leave out, pressed as the page's script presses them."""

import json
from concurrent.futures import ThreadPoolExecutor

from axiowl.routing.send import Request, accept
from axiowl.team import controls
from tests.core.folder_harness import FolderSession
from tests.rig import eventually
from tests.web.staging import add_mailboxes, stored


def test_sessions_are_found_and_a_draft_posted_many_times_at_once_arrives_once(service, sandbox):
    api = FolderSession(sandbox.home, "api")
    assert "Found 1 new session." in service.request("/act", {"action": "discover"}).text
    letter = {"to": "api", "body": "once", "key": "draft"}
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: service.request("/send", letter), range(6)))
    (sent,) = {json.loads(answer.text)["message_id"] for answer in answers}
    sandbox.json("wait", sent, "--for", "turn")
    assert api.ids() == [sent]


def test_a_missing_worker_is_started_and_a_disabled_agent_enabled(service, monkeypatch):
    monkeypatch.setattr("axiowl.delivery.posting.revive_worker", lambda: None)
    add_mailboxes("docs")
    waiting = accept(Request("docs", "hello", claimed="operator")).message_id
    controls.set_enabled("docs", enabled=False)
    assert all(f'data-action="{a}"' in service.request().text for a in ("start", "enable"))
    service.request("/act", {"action": "start"})
    assert "Worker running" in eventually(
        lambda: "No worker" not in (page := service.request().text) and page, "the worker"
    )
    service.request("/act", {"action": "enable", "agent": "docs"})
    eventually(lambda: stored(waiting).state == "accepted_by_provider", "the delivery")
