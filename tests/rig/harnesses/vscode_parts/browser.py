"""Headless Chromium, driven over its DevTools protocol."""

import itertools
import json
import os
import shutil

from websockets.sync.client import connect

from tests.rig.waiting import PATIENCE, eventually

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-port=0 "
    "--disable-background-timer-throttling --disable-renderer-backgrounding "
    "--disable-backgrounding-occluded-windows --force-prefers-reduced-motion --window-size=1100,800"
)


class Browser:
    def __init__(self, sandbox):
        profile = sandbox.root / "chromium"
        shutil.rmtree(profile, ignore_errors=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        sandbox.spawn(
            "chromium", *FLAGS.split(), *as_root, f"--user-data-dir={profile}", "about:blank"
        )
        announcement = profile / "DevToolsActivePort"
        eventually(lambda: announcement.exists() and "\n" in announcement.read_text(), "Chromium")
        port, path = announcement.read_text().split()
        options = {"max_size": None, "max_queue": None, "ping_interval": None}
        # It ends with the browser, which the sandbox kills.
        self._link = connect(f"ws://127.0.0.1:{port}{path}", **options).__enter__()
        self._numbers = itertools.count(1)

    def call(self, method, session=None, **params):
        number = next(self._numbers)
        where = {"sessionId": session} if session else {}
        self._link.send(json.dumps({"id": number, "method": method, "params": params, **where}))
        while (reply := json.loads(self._link.recv(PATIENCE))).get("id") != number:
            pass
        assert "error" not in reply, reply
        return reply["result"]


class Page:
    """A tab. All are in one browser window, so only the one in front has the focus."""

    def __init__(self, browser, url):
        self._browser = browser
        self._target = browser.call("Target.createTarget", url=url)["targetId"]
        attached = browser.call("Target.attachToTarget", targetId=self._target, flatten=True)
        self._session = attached["sessionId"]

    def call(self, method, **params):
        return self._browser.call(method, self._session, **params)

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def click(self, selector):
        """Click the first match that is on show, and say whether there was one."""
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        boxes = f"{matches}.map(element => element.getBoundingClientRect())"
        point = self.evaluate(f"{boxes}.filter(b => b.width).map(b => [b.x + 5, b.y + 5])[0]")
        for kind in ("mousePressed", "mouseReleased") if point else ():
            where = {"x": point[0], "y": point[1], "button": "left", "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type=kind, **where)
        return bool(point)

    def bring_to_front(self):
        self.call("Page.bringToFront")

    def close(self):
        self._browser.call("Target.closeTarget", targetId=self._target)
