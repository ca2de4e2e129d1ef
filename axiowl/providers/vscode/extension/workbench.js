// Single steps in the workbench. Its chat commands name no chat: each acts on the one that
// had the focus last, so whoever calls these must check which that is.

const vscode = require("vscode");

const EXPORT_SCHEME = "axiowl-export";
const INSPECTION = "# Chat Model Inspection";
const FULL_MODEL = "\n## Full Chat Model\n";

const run = vscode.commands.executeCommand;
const groups = vscode.window.tabGroups;
const exported = new Map();
let exportCount = 0;

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("a chat is not JSON"); // the parser's own words would quote the chat
  }
}

/** The first truthy answer of `ask`, or undefined when the time is up. */
async function until(ask, seconds) {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    const answer = await ask();
    if (answer || Date.now() > deadline) return answer || undefined;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Exports go to memory, so that no copy of a conversation is ever left on a disk. */
function receiveExports() {
  const missing = (uri) => {
    throw vscode.FileSystemError.FileNotFound(uri);
  };
  return vscode.workspace.registerFileSystemProvider(EXPORT_SCHEME, {
    onDidChangeFile: new vscode.EventEmitter().event,
    watch: () => new vscode.Disposable(() => {}),
    stat(uri) {
      if (uri.path !== "/" && !exported.has(uri.path)) missing(uri);
      return { type: vscode.FileType[uri.path === "/" ? "Directory" : "File"], ctime: 0, mtime: 0, size: 0 };
    },
    writeFile: (uri, content) => void exported.set(uri.path, content),
    readFile: missing,
    readDirectory: missing,
    createDirectory: missing,
    delete: missing,
    rename: missing,
  });
}

/** The requests of the chat that had the focus last, if there is one. Moves nothing. */
async function exportedRequests() {
  const path = `/${++exportCount}.json`;
  await run("workbench.action.chat.export", vscode.Uri.from({ scheme: EXPORT_SCHEME, path }));
  const content = exported.get(path);
  exported.delete(path);
  return content && parse(new TextDecoder().decode(content)).requests;
}

/** That chat's whole model, with its id and its draft. A tab shows it for a moment. */
async function inspectedModel() {
  const untitled = () => vscode.workspace.textDocuments.filter((d) => d.isUntitled);
  const before = new Set(untitled());
  await run("workbench.action.chat.inspectChatModel");
  const document = await until(() => untitled().find((d) => !before.has(d) && d.lineAt(0).text === INSPECTION), 5);
  if (!document) return undefined;
  const text = document.getText();
  await discard(document);
  const section = text.slice(text.lastIndexOf(FULL_MODEL));
  return parse(section.slice(section.indexOf("{"), section.lastIndexOf("}") + 1));
}

// "Revert and close" acts on whatever is active, which after one click is the user's unsaved
// work. An emptied document closes without a question, and by name.
async function discard(document) {
  const emptying = new vscode.WorkspaceEdit();
  emptying.delete(document.uri, new vscode.Range(0, 0, document.lineCount, 0));
  await vscode.workspace.applyEdit(emptying);
  await until(() => tabsOf(document).every((tab) => !tab.isDirty), 5);
  await groups.close(tabsOf(document));
}

function tabsOf(document) {
  const tabs = groups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => tab.input?.uri?.toString() === document.uri.toString());
}

module.exports = { exportedRequests, inspectedModel, receiveExports, run, tabsOf, until };
