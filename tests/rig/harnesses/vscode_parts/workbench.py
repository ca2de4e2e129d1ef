"""The real VS Code workbench: code-server, with its windows in headless Chromium."""

import contextlib
import json
import re
import socket
from contextlib import closing
from pathlib import Path

import psutil

from axiowl.providers.plumbing.bridge.client import Connection, DeclinedError, Done
from axiowl.providers.vscode.extension import vsix
from tests.rig import processes, programs
from tests.rig.harness import write_json
from tests.rig.harnesses.vscode_parts.browser import Browser, Page
from tests.rig.stand_ins.files import write_launcher
from tests.rig.waiting import PATIENCE, eventually

SERVER_FLAGS = (
    "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check "
    "--disable-workspace-trust"
)
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.reduceMotion": "on",
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "markdown.validate.enabled": False,
    "extensions.autoCheckUpdates": False,
    "chat.tips.enabled": False,
}

HAS_MODELS = "return (await vscode.lm.selectChatModels({vendor: 'copilot'})).length"
TABS = """return vscode.window.tabGroups.all.map((group) =>
    group.tabs.map((tab) => tab.label + (tab.isActive ? (group.isActive ? "**" : "*") : "")))"""


class Workbench:
    def __init__(self, sandbox, model):
        self.sandbox = sandbox
        self.model = model
        self.user = sandbox.home / ".local" / "share" / "code-server" / "User"
        self._browser = self._url = self.elsewhere = None

    def configure(self):
        # conda-forge's own launcher would install extensions into the shared copy of the program.
        prefix = programs.CODE_SERVER.path().parents[1]
        launcher = self.sandbox.bin / "code-server"
        launcher.unlink(missing_ok=True)
        entry = prefix / "share" / "code-server" / "out" / "node" / "entry.js"
        write_launcher(launcher, prefix / "bin" / "node", entry)
        write_json(self.user / "settings.json", SETTINGS)
        sources = (Path(__file__).parent / "copilot").iterdir()
        package = self.sandbox.root / "copilot.vsix"
        package.write_bytes(vsix.pack({file.name: file.read_bytes() for file in sources}))
        self.sandbox.run("code-server", "--install-extension", package, check=True)

    def page(self, folder):
        if not self._url:
            model = {"SCRIPTED_MODEL": self.model.url}
            self.sandbox.spawn("code-server", *SERVER_FLAGS.split(), env=model)
            self._browser = Browser(self.sandbox)
            self.elsewhere = Page(self._browser, "about:blank")
            log = self.sandbox.root / "code-server.log"
            self._url = eventually(
                lambda: re.search(r"listening on (http://\S+)", log.read_text()),
                "code-server to listen",
                explain=log.read_text,
            )[1]
        return Page(self._browser, f"{self._url}?folder={folder}")


class Window:
    """One window. It has the focus only within `in_use`: otherwise its user is elsewhere."""

    def __init__(self, workbench, folder):
        self.folder = folder
        self._workbench = workbench
        self._address = workbench.sandbox.runtime / f"window-{folder.name}"
        self._address.unlink(missing_ok=True)
        self.page = workbench.page(folder)
        eventually(self._address.exists, "the window's extensions to start", explain=self.text)
        self.pid = self.script("return process.pid")
        eventually(lambda: self.script(HAS_MODELS), "the models to be offered")
        self._give_focus(workbench.elsewhere)

    def script(self, code, *args):
        """Run the body of an async function in the extension host, with `vscode`, `run`, `args`."""
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(PATIENCE)
            link.connect(str(self._address))
            link.sendall(json.dumps({"code": code, "args": args}).encode())
            link.shutdown(socket.SHUT_WR)
            reply = json.loads(link.makefile("rb").read())
        assert "error" not in reply, reply["error"]
        return reply.get("value")

    def run(self, command, *args):
        self.script("await run(...args)", command, *args)

    @contextlib.contextmanager
    def in_use(self):
        """The user is at this window and has just pressed a key, so no new delivery begins."""
        self.take_focus()
        self.wait_for_delivery_to_end()
        try:
            yield self
        finally:
            self._give_focus(self._workbench.elsewhere)

    def take_focus(self):
        self._give_focus(self.page)
        for kind in ("keyDown", "keyUp"):
            self.page.call("Input.dispatchKeyEvent", type=kind, key="Shift")
        eventually(lambda: self.script("return vscode.window.state.active"), "activity to show")

    def show_file(self, name, column, **options):
        options |= {"viewColumn": column, "preview": False}
        script = "await vscode.window.showTextDocument(vscode.Uri.file(args[0]), args[1])"
        self.script(script, str(self.folder / name), options)

    def wait_for_delivery_to_end(self):
        """Ask for a chat that does not exist: the bridge declines only once the window is free."""
        for bridge in self._workbench.sandbox.state.glob(f"run/bridge-vscode-{self.pid}-*"):
            with contextlib.suppress(DeclinedError), closing(Connection(str(bridge))) as link:
                link.ask("ready", Done, PATIENCE, session="none")

    def tabs(self):
        """The labels in each group. `*` marks the tab in front, and `**` the one with the focus."""
        return self.script(TABS)

    def text(self):
        return self.page.evaluate("document.body?.innerText ?? ''").replace("\xa0", " ")

    def close(self):
        extension_host = psutil.Process(self.pid)
        self.page.call("Page.navigate", url="about:blank")  # unlike a closed tab, this unloads it
        eventually(lambda: not processes.is_alive(extension_host), "the window to close")
        self.page.close()

    def _give_focus(self, page):
        def has_followed():
            page.bring_to_front()
            return self.script("return vscode.window.state.focused") == (page is self.page)

        eventually(has_followed, "the window's focus to change")
