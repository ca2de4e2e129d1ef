"""The real VS Code workbench. An extension stands in for Copilot Chat within it."""

import base64
import contextlib
import json
import uuid

from tests.rig import processes, programs
from tests.rig.harness import Harness, Session
from tests.rig.harnesses.vscode_parts.workbench import Window, Workbench
from tests.rig.model.script import Say, Shell
from tests.rig.waiting import eventually, unique

INSPECT = """
await run("workbench.action.chat.inspectChatModel");
for (let tries = 0; tries < 500 && !vscode.window.activeTextEditor?.document.isUntitled; tries++) {
    await new Promise((resolve) => setTimeout(resolve, 20));
}
const text = vscode.window.activeTextEditor.document.getText();
await run("workbench.action.revertAndCloseActiveEditor");
const model = text.slice(text.lastIndexOf("\\n## Full Chat Model"));
return model.slice(model.indexOf("{"), model.lastIndexOf("}") + 1);
"""


class VSCode(Harness):
    """Its user closes a chat's tab after each thing they do, and then looks elsewhere."""

    provider = "vscode_native"
    resumes = False
    programs = (programs.CODE_SERVER, programs.CHROMIUM)

    def __init__(self, sandbox, model):
        super().__init__(sandbox, model)
        self.workbench = Workbench(sandbox, model)
        self._windows = {}

    def configure(self):
        self.workbench.configure()

    def window(self, folder=None):
        folder = folder or self.sandbox.workspace
        if folder not in self._windows:
            self._windows[folder] = Window(self.workbench, folder)
        return self._windows[folder]

    def open(self, *, workspace=None, **choices):
        """`choices` are options of the command that submits the first prompt."""
        window, prompt = self.window(workspace), unique("hello")
        with window.in_use():
            window.run("workbench.action.openChat")
            first = {"query": prompt, "blockOnResponse": True, "mode": "agent"}
            window.run(
                "workbench.action.chat.open", first | {"modelSelector": {"id": "m1"}} | choices
            )
            window.run("workbench.action.closeActiveEditor")
        session = Session(self.model.wait_for(prompt).session, window.folder)
        eventually(lambda: "completedAt" in self.stored(session), "the chat to be saved")
        return session

    def open_customised(self):
        return self.open(mode="ask", modelSelector={"id": "m2"})

    def open_older_copilot_session(self, workspace=None):
        """One that Copilot's extension made before the agent host. It has no turn yet."""
        window = self.window(workspace)
        folder = self.sandbox.directory(f"home/.copilot/session-state/{uuid.uuid4()}")
        record = f"id: {folder.name}\ncwd: {window.folder}\nclient_name: vscode\n"
        (folder / "workspace.yaml").write_text(record)
        (folder / "events.jsonl").touch()
        return Session(f"copilotcli:/{folder.name}", window.folder)

    def stored(self, session):
        files = self.workbench.user.glob(f"workspaceStorage/*/chatSessions/{session.id}.jsonl")
        return "".join(file.read_text() for file in files)

    def show(self, session):
        """Open the chat's tab. Call it while the window is in use."""
        encoded = base64.urlsafe_b64encode(session.id.encode()).decode().rstrip("=")
        uri = session.id if ":" in session.id else f"vscode-chat-session://local/{encoded}"
        script = "await run('vscode.open', vscode.Uri.parse(args[0]), {preview: false})"
        self.window(session.workspace).script(script, uri)

    @contextlib.contextmanager
    def looking_at(self, session):
        with self.window(session.workspace).in_use() as window:
            tabs = sum(map(len, window.tabs()))
            self.show(session)
            yield window
            if sum(map(len, window.tabs())) > tabs:
                window.run("workbench.action.closeActiveEditor")

    def inspect(self, session):
        """The chat's model, as the workbench has it now."""
        with self.looking_at(session) as window:
            return json.loads(window.script(INSPECT))

    def close(self, session):
        self._windows.pop(session.workspace).close()

    def kill(self, session):
        window = self._windows.pop(session.workspace)
        window.page.call("Debugger.enable")
        window.page.call("Debugger.pause")  # or the workbench would start its extensions again
        processes.kill_tree(window.pid)
        window.page.close()

    def reopen(self, session):
        self.window(session.workspace)

    def type_prompt(self, session, text):
        with self.looking_at(session) as window:
            window.run("workbench.action.chat.open", {"query": text})
            self.model.wait_for(text, session.id)

    def type_draft(self, session, text):
        with self.looking_at(session) as window:
            window.page.call("Input.insertText", text=text)
            eventually(lambda: text in window.text(), "the draft to show")

    def clear_draft(self, session):
        with self.looking_at(session) as window:
            window.run("editor.action.selectAll")
            window.run("deleteLeft")

    def screen(self, session):
        """What the chat shows, whatever the size of the window: its turns and its draft."""
        chat = self.inspect(session)
        turns = [[turn["message"]["text"], turn.get("response")] for turn in chat["requests"]]
        return json.dumps([turns, chat.get("inputState", {}).get("inputText")], ensure_ascii=False)

    def settings(self, session):
        chosen = self.inspect(session)["inputState"]
        last = self.model.last_request(session.id).model
        return (
            chosen["mode"],
            chosen["selectedModel"]["identifier"],
            chosen["permissionLevel"],
            last,
        )

    def tools(self, session):
        """The tools that its model is offered in a new turn, which starts the MCP servers."""
        self.run_turn(session)
        return self.model.last_request(session.id).tools

    def approve(self, session, has_run):
        """Answer the chat's permission prompt with "Allow"."""
        with self.looking_at(session) as window:
            eventually(
                lambda: has_run() or window.run("workbench.action.chat.acceptTool"),
                "the approved tool to run",
                interval=0.2,
                explain=window.text,
            )

    @contextlib.contextmanager
    def at_permission_prompt(self, session):
        prompt, approved = unique("prompt"), session.workspace / unique("approved")
        self.model.on(prompt, Shell(f"touch {approved}"), Say())
        self.type_prompt(session, prompt)
        self.wait_for_screen(session, "toolInvocationSerialized")
        try:
            yield
            assert not approved.exists(), "something other than the user answered the prompt"
        finally:
            self.approve(session, approved.exists)
