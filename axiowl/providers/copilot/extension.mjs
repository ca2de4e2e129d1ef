// AxiOwl's bridge for one Copilot CLI session. Stdout carries the SDK's RPC: print nothing.

import { joinSession } from "@github/copilot-sdk/extension";

const bridge = loadBridge(); // `axiowl install` appends it
const SOURCE = "agent-axiowl"; // so that Copilot does not take a message for its user's word
const ASKING_TOOLS = ["ask_user", "exit_plan_mode"];
const SHOWN_CHARACTERS = 4000;
const SETTLE_MS = 2000; // a text is in neither the queue nor the history for a moment

const session = await joinSession({});
const { metadata, name, permissions, queue } = session.rpc;
const questions = new Set();
const entered = new Set();
const missingSince = new Map();

// Copilot keeps an agent's messages off the screen, and the user should see what woke it.
function show(text) {
  const plain = text.slice(0, SHOWN_CHARACTERS).replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
  session.log(text.length > SHOWN_CHARACTERS ? `${plain}…` : plain, { ephemeral: true }).catch(() => {});
}

session.on(({ type, data }) => {
  if (type === "tool.execution_start" && ASKING_TOOLS.includes(data.toolName)) questions.add(data.toolCallId);
  if (type === "tool.execution_complete") questions.delete(data.toolCallId);
  if (type === "session.idle") questions.clear();
  if (type === "user.message" && data.source === SOURCE) {
    entered.add(data.messageId);
    show(data.content);
  }
});

const isBusy = async () => (await metadata.isProcessing()).processing;
const queued = async (id) => (await queue.pendingItems()).items.find((item) => item.messageId === id);

async function condition() {
  if (!(await isBusy())) return "idle";
  const approvals = await permissions.pendingRequests().catch(() => {});
  return questions.size || approvals?.items.length ? "blocked" : "busy";
}

async function sessions() {
  const [now, approvals] = await Promise.all([condition(), permissions.getMode().catch(() => {})]);
  const found = {
    id: session.sessionId,
    condition: now,
    bypassed: approvals && approvals.mode === "allow-all",
    pid: Number(process.env.COPILOT_EXTENSION_PARENT_PID) || process.ppid,
  };
  return { sessions: [found] };
}

function ready(request) {
  if (request.session !== session.sessionId) throw new bridge.Refused("this is another session's bridge");
}

async function send(request) {
  ready(request);
  const behindATurn = await isBusy();
  const prompt = await session.send({ prompt: request.text, mode: "enqueue", source: SOURCE });
  if (typeof prompt !== "string") return { outcome: "unverified", detail: "Copilot gave it no id" };
  const detail = behindATurn ? "Copilot queued it behind the running turn" : "Copilot took it";
  return { outcome: "accepted", detail, mark: { queued_as: prompt, behind_a_turn: behindATurn } };
}

async function discarded({ prompt }) {
  if ((await queued(prompt)) || (await isBusy()) || entered.has(prompt)) {
    missingSince.delete(prompt);
    return { yes: false };
  }
  if (!missingSince.has(prompt)) missingSince.set(prompt, performance.now());
  return { yes: performance.now() - missingSince.get(prompt) > SETTLE_MS };
}

async function withdraw({ prompt }) {
  const item = await queued(prompt);
  return { yes: Boolean(item) && (await queue.removeAt({ id: item.id })).removed };
}

async function rename(request) {
  ready(request);
  await name.set({ name: request.name });
}

bridge.serve("copilot", { sessions, ready, send, discarded, withdraw, rename });
process.on("SIGTERM", () => process.exit());
