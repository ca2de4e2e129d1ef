// Moving among a window's tabs, and putting them and the keyboard focus back.
//
// A window in the background gets no blur events. An editor that is given the focus there goes on
// believing that it has it, and later takes the keys that the user types into another. A text
// editor forgets when its tab is covered; a chat's input, when it is asked to focus while covered.

const vscode = require("vscode");
const { run, tabsOf, until } = require("./workbench.js");

const ORDINALS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

const groups = vscode.window.tabGroups;
const tabCount = () => groups.all.reduce((count, group) => count + group.tabs.length, 0);
const activeColumn = () => groups.activeTabGroup.viewColumn;
const resetCoveredChat = () => run("workbench.action.chat.focusInput");

// A tab object does not outlive a change to its group, so tabs are known by their places.
function frontPlace(group) {
  return { column: group.viewColumn, index: group.tabs.findIndex((tab) => tab.isActive) };
}

function tabAt({ column, index }) {
  return groups.all.find((group) => group.viewColumn === column)?.tabs[index];
}

// The stable API has no name for a chat's tab. It and a terminal's are the two that say nothing.
function isChat(tab) {
  return Boolean(tab?.input) && !Object.keys(tab.input).length && !(tab.input instanceof vscode.TabInputTerminal);
}

async function focusColumn(column) {
  if (activeColumn() !== column && ORDINALS[column - 1]) {
    await run(`workbench.action.focus${ORDINALS[column - 1]}EditorGroup`);
  }
}

async function bringForward({ column, index }) {
  await focusColumn(column);
  await run("workbench.action.openEditorAtIndex", index);
}

class Layout {
  #count = tabCount();
  #inFront = groups.all.map(frontPlace).filter(tabAt);
  #home = activeColumn();
  #entered; // the column in which a chat of ours has the focus
  #added; // the place of the tab that we opened
  #covers = [];

  get hasNewTab() {
    return Boolean(this.#added);
  }

  chatTabsElsewhere() {
    return groups.all
      .filter((group) => group.viewColumn !== this.#home)
      .flatMap((group) => group.tabs.map((_, index) => ({ column: group.viewColumn, index })))
      .filter((place) => isChat(tabAt(place)));
  }

  async showTab(place) {
    if (this.#entered !== place.column) await this.#leaveGroup();
    this.#entered = place.column;
    await bringForward(place);
  }

  /** Run a command that shows a chat in the group that the user left active. */
  async showAtHome(...command) {
    await this.#leaveGroup();
    await focusColumn(this.#home);
    const before = tabCount();
    await run(...command);
    this.#entered = activeColumn(); // another, if that group is locked
    if (tabCount() === before + 1) this.#added = frontPlace(groups.activeTabGroup);
  }

  /** Put all back as it was, and say whether that worked. */
  async restore() {
    if (this.#entered === undefined && !this.#covers.length) return true;
    await this.#leaveGroup();
    await focusColumn(this.#home);
    for (const cover of this.#covers) await groups.close(tabsOf(cover), true);
    const asItWas = () =>
      tabCount() === this.#count &&
      activeColumn() === this.#home &&
      this.#inFront.every((place) => tabAt(place)?.isActive);
    return Boolean(await until(asItWas, 2));
  }

  async #leaveGroup() {
    const column = this.#entered;
    if (column === undefined) return;
    this.#entered = undefined;
    const added = this.#added && tabAt(this.#added);
    if (isChat(added) && tabCount() === this.#count + this.#covers.length + 1) await groups.close(added);
    const front = this.#inFront.find((place) => place.column === column);
    if (front && tabAt(front)?.isActive === false) await bringForward(front);
    if (column !== this.#home && front) {
      this.#covers.push(await vscode.workspace.openTextDocument());
      await vscode.window.showTextDocument(this.#covers.at(-1), { viewColumn: column, preview: false });
      await resetCoveredChat();
    } else if (column === this.#home && !isChat(groups.activeTabGroup.activeTab)) {
      await resetCoveredChat();
    }
  }
}

module.exports = { Layout };
