// Single steps in the workbench. Its chat commands name no chat: each acts on the one that
// had the focus last, so whoever calls these must check which that is.

const vscode = require("vscode");

const EXPORT_SCHEME = "axiowl-export";
const INSPECTION = "# Chat Model Inspection";
const FULL_MODEL = "\n## Full Chat Model\n";
const ORDINALS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

const run = vscode.commands.executeCommand;
const groups = vscode.window.tabGroups;
const exported = new Map();
let exportCount = 0;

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
    stat: (uri) => (uri.path === "/" ? { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 } : missing(uri)),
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
  return content && JSON.parse(new TextDecoder().decode(content)).requests;
}

/** That chat's whole model, with its id and its draft. A tab shows it for a moment. */
async function inspectedModel() {
  const untitled = () => vscode.workspace.textDocuments.filter((d) => d.isUntitled);
  const before = new Set(untitled());
  await run("workbench.action.chat.inspectChatModel");
  const document = await until(() => untitled().find((d) => !before.has(d) && d.lineAt(0).text === INSPECTION), 1);
  if (!document) return undefined;
  const text = document.getText();
  await discard(document);
  const section = text.slice(text.lastIndexOf(FULL_MODEL));
  return JSON.parse(section.slice(section.indexOf("{"), section.lastIndexOf("}") + 1));
}

// "Revert and close" acts on whatever is active, which after one click is the user's unsaved
// work. An emptied document closes without a question, and by name.
async function discard(document) {
  const emptying = new vscode.WorkspaceEdit();
  emptying.delete(document.uri, new vscode.Range(0, 0, document.lineCount, 0));
  await vscode.workspace.applyEdit(emptying);
  const tabs = () => allTabs().filter((tab) => tab.input?.uri?.toString() === document.uri.toString());
  await until(() => tabs().every((tab) => !tab.isDirty), 5);
  await groups.close(tabs());
}

function allTabs() {
  return groups.all.flatMap((group) => group.tabs);
}

/** Which tabs there are, and which are in front. */
class Layout {
  #tabs = new Set(allTabs());
  #inFront = groups.all.map((group) => group.activeTab).filter(Boolean);
  #activeColumn = groups.activeTabGroup.viewColumn;
  #ours;

  /** Run a command that shows a chat as a tab, and note the tab if it is a new one. */
  async show(...command) {
    await run(...command);
    const tab = groups.activeTabGroup.activeTab;
    if (tab && !this.#tabs.has(tab) && allTabs().length > this.#tabs.size) this.#ours = tab;
  }

  /** Put all back as it was, and say whether that worked. */
  async restore() {
    if (allTabs().includes(this.#ours)) await groups.close(this.#ours);
    const kept = this.#inFront.filter((tab) => allTabs().includes(tab));
    for (const tab of kept.filter((tab) => !tab.isActive)) {
      await focusColumn(tab.group.viewColumn);
      await run("workbench.action.openEditorAtIndex", tab.group.tabs.indexOf(tab));
    }
    await focusColumn(this.#activeColumn);
    const asItWas = () =>
      allTabs().length === this.#tabs.size &&
      groups.activeTabGroup.viewColumn === this.#activeColumn &&
      kept.every((tab) => tab.isActive);
    return Boolean(await until(asItWas, 2));
  }
}

async function focusColumn(column) {
  if (groups.activeTabGroup.viewColumn !== column && ORDINALS[column - 1]) {
    await run(`workbench.action.focus${ORDINALS[column - 1]}EditorGroup`);
  }
}

module.exports = { Layout, exportedRequests, inspectedModel, receiveExports, run, until };
