// One visit to one chat: open it, make sure that it is that chat, write, and leave all as it was.

const vscode = require("vscode");
const { NotNow } = require("./bridge.cjs");
const { Layout, exportedRequests, inspectedModel, run, until } = require("./workbench.js");

const READ_BACK_SECONDS = 20;
const UNFINISHED = [0, 4]; // running, and waiting for the user

function uriOf(session) {
  if (session.includes(":")) return vscode.Uri.parse(session);
  return vscode.Uri.parse(`vscode-chat-session://local/${Buffer.from(session).toString("base64url")}`);
}

function awaitsAnswer(part) {
  if (part.kind === "toolInvocationSerialized") return part.isConfirmed === undefined;
  return ["confirmation", "questionCarousel"].includes(part.kind) && !part.isUsed;
}

/** "busy", "blocked" or nothing, from two looks at a chat's requests. */
function unfinishedTurn(earlier, later) {
  const [before, now] = [earlier.at(-1), later.at(-1)];
  const parts = now?.response ?? [];
  // A running turn is exported as one that was cancelled at this very moment.
  const running =
    UNFINISHED.includes(now?.modelState?.value) || before?.modelState?.completedAt !== now?.modelState?.completedAt;
  if (running) return parts.some(awaitsAnswer) ? "blocked" : "busy";
  return parts.some((part) => part.kind === "confirmation" && !part.isUsed) ? "blocked" : undefined;
}

class Visit {
  #layout = new Layout();
  #model;
  #draftErased = false;
  #submitPending = false;

  get session() {
    return this.#model.sessionId;
  }

  get permissionLevel() {
    return this.#model?.inputState?.permissionLevel;
  }

  get #draft() {
    return this.#model.inputState?.inputText ?? "";
  }

  async open(session) {
    await this.#layout.show("vscode.open", uriOf(session), { preview: false });
    this.#model = await inspectedModel();
    if (this.#model?.sessionId !== session) {
      this.#model = undefined;
      throw new NotNow("VS Code showed another chat in its place");
    }
  }

  async openNew() {
    await this.#layout.show("workbench.action.openChat");
    this.#model = await inspectedModel();
    if (!this.#layout.hasNewTab || this.#model?.requests.length !== 0 || this.#model.customTitle) {
      throw new NotNow("VS Code did not open a new chat");
    }
    delete this.#model.inputState?.inputText; // a copy of the draft in some other blank chat
  }

  /** Why a submit now would harm the chat: `{condition}` or `{detail}`, or nothing. */
  async obstacle() {
    const requests = await until(() => this.#ownRequests(), 2);
    if (!requests) return { detail: "another chat took the focus" };
    const condition = unfinishedTurn(this.#model.requests, requests);
    if (condition) return { condition };
    if (this.#model.inputState?.attachments?.length) {
      return { detail: "its draft has attachments, which a message would carry off" };
    }
    if (requests.some((request) => request.shouldBeRemovedOnSend)) {
      return { detail: "it is rewound to a checkpoint, and a message would discard the later turns" };
    }
  }

  async submit(text) {
    this.#draftErased = true;
    await run("workbench.action.chat.submit", { inputValue: text });
  }

  /** Submit, and read back where it landed: a submit has no acknowledgement. */
  async deliver(text) {
    this.#submitPending = true;
    await this.submit(text);
    const holdsText = (request) => request.message.text === text;
    const requests = await until(async () => {
      const shown = await exportedRequests();
      return shown?.some(holdsText) && shown;
    }, READ_BACK_SECONDS);
    if (!requests) return { outcome: "uncertain", detail: "the chat did not show it" };
    this.#submitPending = false;
    const place = requests.findIndex(holdsText);
    // Only its id tells one chat that was empty from another.
    const certain = place > 0 && requests[0].requestId === this.#model.requests[0]?.requestId;
    const holder = certain ? this.session : (await inspectedModel())?.sessionId;
    if (holder === this.session) return { outcome: "entered", mark: { place } };
    if (!holder) return { outcome: "uncertain", detail: "VS Code did not say which chat took it" };
    return { outcome: "misdelivered", detail: holder };
  }

  /** Returns what could not be put back, if anything. */
  async leave() {
    const lost = [];
    if (this.#draftErased && this.#draft && !(await this.#restoreDraft().catch(() => false))) {
      const document = await vscode.workspace.openTextDocument({ content: this.#draft });
      await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
      lost.push("the user's draft could not be put back, and is open in an untitled editor");
    }
    // Tabs share one chat widget: a submit still under way would follow it to the next chat.
    if (this.#submitPending || !(await this.#layout.restore().catch(() => false))) {
      lost.push("the window's tabs and focus could not be put back");
    }
    return lost.join("; ") || undefined;
  }

  async #ownRequests() {
    const requests = await exportedRequests();
    const ids = (list) => list.map((request) => request.requestId).join();
    return requests && ids(requests) === ids(this.#model.requests) && requests;
  }

  async #restoreDraft() {
    if (this.#submitPending) return false;
    const draftShown = async () => {
      const model = await inspectedModel();
      return model?.sessionId === this.session ? (model.inputState?.inputText ?? "") : undefined;
    };
    await this.#layout.show("vscode.open", uriOf(this.session), { preview: false });
    let draft = await draftShown();
    if (draft === "") {
      await run("workbench.action.chat.open", { query: this.#draft, isPartialQuery: true });
      draft = await draftShown();
    }
    return draft === this.#draft;
  }
}

module.exports = { Visit };
