// AxiOwl's bridge in an OpenCode terminal: only here is it known which session is on screen.

const bridge = loadBridge(); // `axiowl install` appends it
const LOOK_MS = 250; // OpenCode has no event for a change of screen
const LEFT = "its terminal has left it with /new, and has yet to begin another conversation";
const SEAT = `${process.pid}-${Date.now()}`;

async function tui(api) {
  const state = api.state.session;
  const working = new Set(); // sessions with a turn running here, sub-agents included
  let agents = [];
  let fresh = {}; // the conversation that this terminal began last, until the user leaves it
  let lastShown;

  function rootOf(id) {
    const parent = state.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  }

  function onScreen() {
    const { name, params } = api.route.current;
    if (name === "session") return (lastShown = rootOf(params.sessionID));
  }

  function condition(root) {
    const family = [root, ...[...working].filter((id) => rootOf(id) === root)];
    if (family.some((id) => state.permission(id).length || state.question(id).length)) return "blocked";
    return (state.status(root)?.type ?? "idle") === "idle" ? "idle" : "busy";
  }

  // The mode can be toggled, and shows only in the title of the command that toggles it.
  function approvesEverything() {
    const toggle = api.keymap.getCommands?.({ visibility: "registered" }).find((c) => c.name === "permission.mode");
    if (toggle) return toggle.title.startsWith("Disable");
  }

  // A turn goes on after the user has moved to another session.
  const held = () => new Set([onScreen(), ...[...working].map(rootOf)].filter(Boolean));

  function sessions() {
    const shown = onScreen();
    if (fresh.id === shown) fresh.shown = true;
    else if (fresh.shown) fresh = {};
    const bypassed = approvesEverything();
    const describe = (id) => ({
      id,
      condition: condition(id),
      bypassed,
      pid: process.pid,
      ...(id === shown && { seat: SEAT, fresh_since: id === fresh.id ? fresh.since : undefined }),
    });
    const found = [...held()].map(describe);
    // No conversation takes its place until the first prompt. Meanwhile it must not be resumed.
    if (lastShown && !held().has(lastShown)) {
      found.push({ id: lastShown, condition: "closed", waiting: "session_closed", detail: LEFT });
    }
    return { sessions: found, complete: api.state.ready };
  }

  function requireHeld({ session }) {
    if (!held().has(session)) throw new bridge.NotNow("OpenCode has just left the session");
    if (state.get(session)?.revert) throw new bridge.NotNow("an undo is pending");
  }

  // OpenCode would answer 204 to these, and then lose the text or never answer it.
  async function ready(request) {
    requireHeld(request);
    const { agent, model } = request.settings;
    if (!api.state.ready) throw new bridge.NotNow("OpenCode is still starting");
    if (model && !api.state.provider.find((p) => p.id === model.providerID)?.models[model.modelID]) {
      throw new bridge.NotNow(`its model ${model.providerID}/${model.modelID} is not available; prompt it with another`);
    }
    if (agent && !agents.includes(agent)) agents = (await api.client.app.agents()).data.map((a) => a.name);
    if (agent && !agents.includes(agent)) {
      throw new bridge.NotNow(`its agent ${agent} no longer exists; prompt it with another`);
    }
  }

  async function send(request) {
    requireHeld(request);
    const { response } = await api.client.session.promptAsync({
      sessionID: request.session,
      ...request.settings,
      parts: [{ type: "text", text: request.text, metadata: { axiowl: request.id } }],
    });
    const detail = `OpenCode answered ${response.status}`;
    if (response.ok) return { outcome: "unverified", detail };
    return { outcome: response.status < 500 ? "refused" : "uncertain", detail };
  }

  async function rename({ session, name }) {
    await api.client.session.update({ sessionID: session, title: name }, { throwOnError: true });
  }

  api.event.on("session.status", ({ properties: { sessionID, status } }) => {
    if (status.type === "idle") working.delete(sessionID);
    else working.add(sessionID);
  });
  api.event.on("session.created", ({ properties: { info } }) => {
    if (!info.parentID) fresh = { id: info.id, since: info.time.created / 1000 };
  });
  const looking = setInterval(onScreen, LOOK_MS).unref();
  api.lifecycle.onDispose(() => clearInterval(looking));
  api.lifecycle.onDispose(bridge.serve("opencode", { sessions, ready, send, rename }).close);
}

export default { id: "axiowl", tui };
