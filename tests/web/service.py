"""A running `axiowl ui`, and a real Chromium to look at it with."""

import contextlib
import http.client
import json
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.rig import programs
from tests.rig.waiting import PATIENCE


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Service:
    def __init__(self, sandbox, port=0):
        command = ("axiowl", "ui", "--port", port, "--no-browser", "--json")
        self.process = sandbox.spawn(*command, stdout=subprocess.PIPE)
        printed = self.process.stdout.readline()
        self.shown = json.loads(printed)
        assert "url" in self.shown, printed
        self.url, self.sign_in = self.shown["url"], self.shown["sign_in"]
        self.port = urlsplit(self.url).port
        self.key = Path(self.shown["key_file"]).read_text()

    def request(self, path="/", data=None, **changes):
        """What the page itself would send, but for `changes` to its headers. None drops one."""
        host = f"127.0.0.1:{self.port}"
        headers = {"Host": host, "Authorization": f"Bearer {self.key}"}
        headers |= {} if data is None else {"Origin": f"http://{host}"}
        headers = {name: value for name, value in (headers | changes).items() if value is not None}
        body = json.dumps(data) if isinstance(data, dict) else data
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        with contextlib.closing(link):
            link.request("GET" if data is None else "POST", path, body, headers)
            response = link.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)


@contextlib.contextmanager
def chromium(sandbox):
    from playwright.sync_api import sync_playwright  # the run under Wine has none

    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=programs.CHROMIUM.path(),
            env=sandbox.env,
            args=["--disable-gpu", "--disable-quic"],
            timeout=PATIENCE * 1000,
        )
        with contextlib.closing(browser):
            yield browser
