"""Who may use the page, and what becomes of bad input."""

import psutil

from axiowl.team import history
from tests.web.staging import add_mailboxes, post, stored

LETTER = {"to": "operator", "body": "hello", "key": "draft-1"}


def test_no_key_a_foreign_host_or_a_foreign_origin_is_refused(service):
    secret_mail = post("operator", "operator", "for my eyes only")
    neighbour = f"http://127.0.0.1:{service.port + 1}"
    refusals = [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer \xe9"}, 401),
        ({"Authorization": None, "Cookie": f"key={service.key}"}, 401),
        ({"Host": "example.test"}, 403),
        (
            {
                "Host": f"example.test:{service.port}",
                "Origin": f"http://example.test:{service.port}",
            },
            403,
        ),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": neighbour}, 403),
        ({"Origin": "null"}, 403),
    ]
    requests = [
        (f"/?message={secret_mail}", None),
        ("/change", None),
        ("/send", LETTER),
        ("/act", {"action": "mark_read", "message": secret_mail}),
    ]
    for headers, status in refusals:
        for path, data in requests:
            answer = service.request(path, data, **headers)
            assert answer.status == status, (path, headers)
            assert "for my eyes only" not in answer.text
            assert service.key not in answer.text
    assert service.request("/send", LETTER, Origin=None).status == 403
    assert len(history.find(history.Filters())) == 1

    assert "for my eyes only" in service.request(requests[0][0]).text
    assert stored(secret_mail).unread, "drawing the page reads nothing"
    assert service.request(Host=f"localhost:{service.port}").status == 200


def test_it_listens_on_loopback_and_every_answer_carries_the_policy(service):
    sockets = psutil.Process(service.process.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == "LISTEN"] == [
        ("127.0.0.1", service.port)
    ]
    for path, status in (("/", 401), ("/static/main.js", 200), ("/static/../server.py", 401)):
        answer = service.request(path, Authorization=None)
        policy = answer.headers["Content-Security-Policy"]
        assert answer.status == status
        assert policy.startswith("default-src 'none'")
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
    assert service.request("/static/../server.py").status == 404


def test_bad_input_gets_its_cause_and_no_traceback(service, sandbox):
    add_mailboxes("docs")
    not_mine = post("operator", "docs", "hello")
    for path, data, status, words in [
        ("/?before=99999999999999999999", None, 400, "before"),
        ("/?message=zzz", None, 200, "no message has the id"),
        ("/?agent=nobody%00%ff", None, 200, "no agent is called"),
        ("/?state=lost", None, 200, "unknown state"),
        ("/?since=soon", None, 200, "is not a duration"),
        ("/?search=%25_%5C", None, 200, "Nothing matches"),
        ("/send", b"\xff{", 400, "Invalid JSON"),
        ("/send", LETTER | {"body": "\ud800"}, 400, "Invalid JSON"),
        ("/send", LETTER | {"body": " "}, 400, "message body is empty"),
        ("/send", LETTER | {"body": "x" * 300_000}, 400, "max_body_bytes"),
        ("/send", LETTER | {"from": "docs"}, 400, "from"),
        ("/send", {"to": "docs", "body": "no key"}, 400, "key"),
        ("/act", {"action": "explode"}, 400, "unknown action"),
        ("/act", {"action": "abandon"}, 400, "name one message or one agent"),
        ("/act", {"action": "accept"}, 400, "no agent is called"),
        ("/act", {"action": "release", "message": not_mine}, 400, "under no hold"),
        ("/act", {"action": "mark_read", "message": not_mine}, 400, "not yours"),
    ]:
        answer = service.request(path, data)
        assert (answer.status, words in answer.text) == (status, True), (path, answer.text[:300])
    assert service.request().status == 200, "rejected mail can be drawn too"
    assert (sandbox.root / "axiowl.log").read_text() == ""
