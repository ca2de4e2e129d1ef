// One visit to one chat: open it, make sure that it is that chat, write, and leave all as it was.

const vscode = require("vscode");
const { NotNow } = require("./bridge.cjs");
const { Layout } = require("./layout.js");
const { exportedRequests, inspectedModel, run, until } = require("./workbench.js");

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

  // The plain "open" command would go to the side panel. A mode's own stays with the chat in front.
  async #draftCommand() {
    const wanted = `workbench.action.chat.open${this.#model.inputState?.mode?.id}`;
    return (await vscode.commands.getCommands(true)).find((command) => command.toLowerCase() === wanted);
  }

  /** Open the chat, and return its `obstacle`. */
  async arrive(session) {
    try {
      const model = await this.#find(session);
      if (model?.sessionId !== session) return { unseen: true, detail: "VS Code showed another chat in its place" };
      this.#model = model;
      return await this.obstacle();
    } catch (error) {
      return { unseen: true, detail: `this VS Code's chat commands failed: ${error.message.slice(0, 200)}` };
    }
  }

  async openNew() {
    await this.#layout.showAtHome("workbench.action.openChat");
    this.#model = await inspectedModel();
    if (!this.#layout.hasNewTab || this.#model?.requests.length !== 0 || this.#model.customTitle) {
      throw new NotNow("VS Code did not open a new chat");
    }
    delete this.#model.inputState?.inputText; // a copy of the draft in some other blank chat
  }

  /** Why a submit now would harm the chat: `{condition}` or `{detail, unseen}`, or nothing. */
  async obstacle() {
    const requests = await until(() => this.#ownRequests(), 2);
    if (!requests) return { unseen: true, detail: "another chat took the focus" };
    const condition = unfinishedTurn(this.#model.requests, requests);
    if (condition) return { condition };
    if (this.#model.inputState?.attachments?.length) {
      return { detail: "its draft has attachments, which a message would carry off" };
    }
    if (this.#draft && !(await this.#draftCommand())) {
      return { detail: "it has a draft, which cannot be put back in a chat with a custom agent" };
    }
    if (requests.some((request) => request.shouldBeRemovedOnSend)) {
      return { detail: "it is rewound to a checkpoint, and a message would discard the later turns" };
    }
  }

  /** The fields that tell how the turn of that message went, if it is over. */
  endingOf(id, lastTurnIsOver) {
    const requests = this.#model?.requests ?? [];
    const request = requests.find(({ message }) => message.text.includes(id));
    if (!request || (request === requests.at(-1) && !lastTurnIsOver)) return undefined;
    const prose = request.response?.filter((part) => !part.kind).slice(-1);
    return { modelState: request.modelState, result: { errorDetails: request.result?.errorDetails }, response: prose };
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

  // Opening a chat drags its tab out of any other group, and a tab does not say which chat it is.
  async #find(session) {
    for (const place of this.#layout.chatTabsElsewhere()) {
      await this.#layout.showTab(place);
      const model = await inspectedModel();
      if (model?.sessionId === session) return model;
    }
    await this.#layout.showAtHome("vscode.open", uriOf(session), { preview: false });
    return inspectedModel();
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
    let draft = await draftShown();
    if (draft === "") {
      await run(await this.#draftCommand(), { query: this.#draft, isPartialQuery: true });
      draft = await draftShown();
    }
    return draft === this.#draft;
  }
}

module.exports = { Visit };
