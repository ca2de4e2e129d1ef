// AxiOwl's bridge in one VS Code window. `ready` or `create` begins a visit to a chat, and holds
// the window until `send` or `leave` ends it, or the connection closes.

const { EventEmitter } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { serve, NotNow, Refused } = require("./bridge.cjs");
const { Setbacks } = require("./setbacks.js");
const { Visit } = require("./visit.js");
const { receiveExports, run, until } = require("./workbench.js");

const IN_USE = "its VS Code window is in use; mail goes when you switch away, or pause for about a minute";
const BYPASSING_LEVELS = ["autoApprove", "autopilot"];
const LOCK_SECONDS = 20;
const PING_SECONDS = 1.5;

// No event reports keys pressed in a terminal or a chat, so any recent activity counts as typing.
const inUse = () => vscode.window.state.focused && vscode.window.state.active;

// In a browser, the workbench saves a chat that is on show only while its window has the focus.
const inBrowser = vscode.env.uiKind === vscode.UIKind.Web;
const notSaving = () => inBrowser && !vscode.window.state.focused;

function chatsFolder({ storageUri, globalStorageUri }) {
  if (!storageUri) return path.join(globalStorageUri.fsPath, "..", "emptyWindowChatSessions");
  // A second window on one workspace gets storage of its own, "<id>-1", but not chats of its own.
  const storage = path.dirname(storageUri.fsPath);
  return path.join(storage, "..", path.basename(storage).replace(/(?<=.)-\d+$/, ""), "chatSessions");
}

class Window {
  #chats;
  #setbacks = new Setbacks((session) => this.#savedAt(session));
  #openedAt = Date.now() / 1000 - process.uptime();
  #held; // {connection, visit, delivering, leaving}: the lock
  #endings = new Map();
  #ping;

  constructor(chats) {
    this.#chats = chats;
  }

  async describe() {
    if (!(await this.#workbenchAnswers())) return { sessions: [] };
    return {
      sessions: [], // AxiOwl reads them from `chats`
      chats: this.#chats,
      folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
      opened_at: this.#openedAt,
      approves_all: vscode.workspace.getConfiguration("chat.tools.global").get("autoApprove") === true,
      in_use: inUse() ? IN_USE : undefined,
      not_saving: notSaving(),
      seen: this.#setbacks.current(),
    };
  }

  /** `asked` is true when the user's own command waits for this, perhaps in this very window. */
  ready({ session, bypassed, asked }, connection) {
    return this.#begin(connection, async (visit) => {
      if (!asked && inUse()) throw new NotNow(IN_USE);
      // Given an id that it lacks, VS Code opens a new chat and says nothing.
      if (!session.includes(":") && !this.#savedAt(session)) throw new NotNow("this window has no such chat");
      const obstacle = await visit.arrive(session);
      const ungated = !asked && !bypassed && BYPASSING_LEVELS.includes(visit.permissionLevel);
      if (!obstacle && !ungated) return this.#setbacks.forget(session);
      this.#setbacks.note(session, obstacle, visit.permissionLevel);
      throw new NotNow(obstacle ? reasonOf(obstacle) : "it turned out to bypass approvals");
    });
  }

  async send({ session, text }, connection) {
    let result;
    try {
      // After a leading "/" or "@", even behind spaces, VS Code runs the text as a command.
      if (/^\s*[/@]/.test(text)) throw new Refused("VS Code would run this text as a command");
      const visit = await this.#stillReady(connection, session);
      if (inUse()) throw new NotNow(IN_USE);
      this.#held.delivering = true; // a connection that closes now must not end the visit
      result = await visit.deliver(text);
      result.mark = { ...result.mark, may_go_unsaved: inBrowser };
    } finally {
      result = { ...result, ...(await this.leave({}, connection)) };
    }
    return result;
  }

  /** How a message's turn ended, when its file will not tell. It never waits: ask again. */
  ending({ session, id }) {
    const request = this.#endings.get(id);
    this.#endings.delete(id);
    const seen = this.#setbacks.current()[session];
    if (!request && notSaving() && !this.#held && !seen?.condition && !seen?.detail && this.#savedAt(session)) {
      this.#glance(session, id).catch(() => {});
    }
    return { request };
  }

  async #glance(session, id) {
    const nobody = new EventEmitter(); // in the place of a connection
    await this.#begin(nobody, async (visit) => {
      const obstacle = await visit.arrive(session);
      const request = visit.endingOf(id, !obstacle?.condition && !obstacle?.unseen);
      if (request) this.#endings.set(id, request);
      else this.#setbacks.note(session, obstacle ?? { condition: "open" }, visit.permissionLevel);
    });
    await this.leave({}, nobody);
  }

  async create(_request, connection) {
    requireRenaming();
    return this.#begin(connection, async (visit) => {
      await visit.openNew();
      if (BYPASSING_LEVELS.includes(visit.permissionLevel)) {
        throw new Refused("a new chat in this window would bypass approvals");
      }
      return { session: visit.session };
    });
  }

  async rename({ session, name }, connection) {
    requireRenaming();
    const visit = await this.#stillReady(connection, session);
    await visit.submit(`/rename ${name}`);
  }

  async leave(_request, connection) {
    const held = this.#held;
    if (held?.connection !== connection) return {};
    held.leaving ??= held.visit.leave().finally(() => (this.#held = undefined));
    return { degraded: await held.leaving };
  }

  async #begin(connection, arrive) {
    const take = () => !this.#held && (this.#held = { connection, visit: new Visit() });
    const held = await until(take, LOCK_SECONDS);
    if (!held) throw new NotNow("its VS Code window is busy with another message");
    try {
      const result = await arrive(held.visit);
      if (connection.destroyed) throw new NotNow("AxiOwl stopped waiting");
      connection.once("close", () => held.delivering || this.leave({}, connection).catch(() => {}));
      return result;
    } catch (error) {
      await this.leave({}, connection);
      throw error;
    }
  }

  /** The last look before a submit. */
  async #stillReady(connection, session) {
    const held = this.#held;
    if (held?.connection !== connection || held.leaving || held.visit.session !== session) {
      throw new Refused("that chat was not made ready on this connection");
    }
    const obstacle = await held.visit.obstacle();
    if (obstacle) throw new NotNow(reasonOf(obstacle));
    if (connection.destroyed) throw new NotNow("AxiOwl stopped waiting");
    return held.visit;
  }

  #savedAt(session) {
    const files = [".jsonl", ".json"].map((suffix) => path.join(this.#chats, path.basename(session) + suffix));
    return files.map((file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs).find(Boolean);
  }

  // A served window's extensions outlive its browser by hours.
  async #workbenchAnswers() {
    const ping = (this.#ping ??= {
      ends: Date.now() + PING_SECONDS * 1000,
      answered: run("noop").then(() => !(this.#ping = undefined)),
    });
    const late = new Promise((resolve) => setTimeout(resolve, Math.max(0, ping.ends - Date.now()), false));
    return Promise.race([ping.answered, late]);
  }
}

function reasonOf({ condition, detail }) {
  return detail ?? (condition === "busy" ? "the chat is in a turn" : "the chat waits for an answer");
}

function requireRenaming() {
  if (vscode.version.localeCompare("1.114", "en", { numeric: true }) < 0) {
    throw new Refused("naming a chat needs VS Code 1.114 or later");
  }
}

exports.activate = (context) => {
  const window = new Window(chatsFolder(context));
  const operations = ["ready", "send", "create", "ending", "rename", "leave"].map((op) => [op, window[op].bind(window)]);
  const { close } = serve("vscode", { sessions: () => window.describe(), ...Object.fromEntries(operations) });
  context.subscriptions.push(receiveExports(), { dispose: close });
};
