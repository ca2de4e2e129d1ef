// AxiOwl's plugin in every OpenCode process: it vouches for the session behind each tool call
// and shell command, and says in which sessions this process has run turns.

import { randomUUID } from "node:crypto";
import { isMainThread } from "node:worker_threads";

const bridge = loadBridge(); // `axiowl install` appends it
const MAX_TICKETS = 1000; // a call that is denied or fails never hands its ticket back

const tickets = new Map();
const conditions = new Map();
let server; // one for the process, though OpenCode starts the plugin for each directory

const handlers = {
  sessions: () => ({
    sessions: [...conditions].map(([id, condition]) => ({ id, condition, pid: process.pid })),
    complete: isMainThread && !process.argv.includes("--mini"), // a terminal may show any other
  }),
  caller: ({ ticket }) => ({ session: tickets.get(ticket) ?? null }),
};

export const AxiOwl = async ({ client }) => {
  server ??= bridge.serve("opencode-host", handlers);

  // A failure here must not break the user's tool call; that call then has no identity.
  async function rootOf(id) {
    const { data } = await client.session.get({ path: { id } }).catch(() => ({}));
    return data?.parentID ? rootOf(data.parentID) : data?.id;
  }

  return {
    async event({ event: { type, properties } }) {
      if (type !== "session.status") return;
      conditions.set(properties.sessionID, properties.status.type === "idle" ? "idle" : "busy");
    },

    // Arguments end up in the transcript, so they carry a ticket that is good for this call only.
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (!tool.startsWith(INSTALLED.toolPrefix)) return;
      const ticket = (args[INSTALLED.ticketArgument] = randomUUID());
      tickets.set(ticket, await rootOf(sessionID));
      if (tickets.size > MAX_TICKETS) tickets.delete(tickets.keys().next().value);
    },

    async "tool.execute.after"({ args }) {
      tickets.delete(args?.[INSTALLED.ticketArgument]);
    },

    async "shell.env"({ sessionID }, { env }) {
      env[INSTALLED.shellVariable] = (sessionID && (await rootOf(sessionID))) ?? "";
    },
  };
};
