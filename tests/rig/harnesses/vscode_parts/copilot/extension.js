// Stands in for Copilot Chat. The workbench around it is the real one.

const { exec } = require("node:child_process");
const crypto = require("node:crypto");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const vscode = require("vscode");

const AsyncFunction = (async () => {}).constructor;
const folder = () => vscode.workspace.workspaceFolders[0].uri.fsPath;

function sessionId(resource) {
  if (resource.scheme !== "vscode-chat-session") return resource.toString();
  return Buffer.from(resource.path.slice(1), "base64url").toString();
}

async function askModel(session, model, messages, token) {
  const abort = new AbortController();
  token.onCancellationRequested(() => abort.abort());
  const tools = vscode.lm.tools.map(({ name }) => ({ type: "function", function: { name } }));
  const response = await fetch(`${process.env.SCRIPTED_MODEL}/v1/chat/completions`, {
    method: "POST",
    headers: { "x-session-id": session },
    body: JSON.stringify({ model, messages, tools }),
    signal: abort.signal,
  });
  if (!response.ok) throw new Error(`the model answered ${response.status}`);
  return JSON.parse((await response.text()).split("\n")[0].slice("data: ".length)).choices[0].delta;
}

async function answer(request, context, stream, token) {
  const session = sessionId(request.sessionResource);
  const messages = context.history.map((turn) =>
    turn.prompt === undefined ? { role: "assistant", content: "" } : { role: "user", content: turn.prompt },
  );
  messages.push({ role: "user", content: request.prompt });
  for (;;) {
    const said = await askModel(session, request.model.id, messages, token);
    messages.push(said);
    if (!said.tool_calls) {
      stream.markdown(said.content);
      return { metadata: { said: said.content } };
    }
    const { name, arguments: input } = said.tool_calls[0].function;
    const { toolInvocationToken } = request;
    const result = await vscode.lm.invokeTool(name, { input: JSON.parse(input), toolInvocationToken }, token);
    messages.push({ role: "tool", content: result.content.map((part) => part.value).join("\n") });
  }
}

const shell = {
  prepareInvocation: ({ input }) =>
    input.command.startsWith("touch") ? { confirmationMessages: { title: "Run it?", message: "A command" } } : {},
  invoke: ({ input }) =>
    new Promise((resolve) =>
      exec(input.command, { cwd: folder() }, (_, out, err) =>
        resolve(new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(out + err)])),
      ),
    ),
};

const models = {
  provideLanguageModelChatInformation: () =>
    ["m1", "m2"].map((id) => ({
      id,
      name: id,
      family: id,
      version: "1",
      maxInputTokens: 1e6,
      maxOutputTokens: 1e6,
      isDefault: id === "m1",
      isUserSelectable: true,
      capabilities: { toolCalling: true },
    })),
  async provideLanguageModelChatResponse() {},
  provideTokenCount: async () => 1,
};

// Sessions on Copilot's runtime, as they were before the agent host: the history is in Copilot's
// own store, and VS Code keeps no file.
const eventsFile = (resource) => path.join(process.env.HOME, ".copilot/session-state", resource.path, "events.jsonl");

async function answerOnRuntime(request, context, stream, token) {
  const log = (type, data) => {
    const event = { type, data, id: crypto.randomUUID(), timestamp: new Date().toISOString() };
    fs.appendFileSync(eventsFile(request.sessionResource), JSON.stringify(event) + "\n");
  };
  const messageId = crypto.randomUUID();
  log("user.message", { messageId, content: request.prompt });
  const result = await answer(request, context, stream, token);
  log("assistant.message", { originatingMessageId: messageId, content: result.metadata.said, toolRequests: [] });
  log("assistant.turn_end", {});
  return result;
}

function runtimeSession(resource) {
  const events = fs.readFileSync(eventsFile(resource), "utf8").split("\n").filter(Boolean).map(JSON.parse);
  const history = events.flatMap(({ type, data }) => {
    if (type === "user.message") return [new vscode.ChatRequestTurn(data.content, undefined, [], "copilotcli", [])];
    if (type !== "assistant.message") return [];
    return [new vscode.ChatResponseTurn2([new vscode.ChatResponseMarkdownPart(data.content)], {}, "copilotcli")];
  });
  return { history, requestHandler: undefined };
}

/** A test sends the body of an async function on one line, and gets back what it returns. */
function obeyTests() {
  const address = path.join(process.env.XDG_RUNTIME_DIR, `window-${path.basename(folder())}`);
  fs.rmSync(address, { force: true });
  const server = net.createServer({ allowHalfOpen: true }, (connection) => {
    const pieces = [];
    connection.on("error", () => {});
    connection.on("data", (piece) => pieces.push(piece));
    connection.on("end", async () => {
      const { code, args } = JSON.parse(Buffer.concat(pieces));
      const body = new AsyncFunction("vscode", "run", "args", code);
      const reply = await body(vscode, vscode.commands.executeCommand, args).then(
        (value) => ({ value }),
        (error) => ({ error: String(error.stack ?? error) }),
      );
      connection.end(JSON.stringify(reply));
    });
  });
  server.listen(address);
}

exports.activate = () => {
  vscode.lm.registerLanguageModelChatProvider("copilot", models);
  vscode.lm.registerTool("bash", shell);
  vscode.chat.createChatParticipant("tests.default", answer);
  const runtime = vscode.chat.createChatParticipant("copilotcli", answerOnRuntime);
  vscode.chat.registerChatSessionContentProvider("copilotcli", { provideChatSessionContent: runtimeSession }, runtime);
  obeyTests();
};
