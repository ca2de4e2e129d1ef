// Keeping the page equal to the service's drawing of the current address.

import { morph } from "./morph.js";
import { Refusal, change, load } from "./service.js";

const LEAST_PAUSE = 100;
const RETRY_PAUSE = 2000;
const HIDDEN_PAUSE = 15000; // a hidden tab keeps its title's count, but holds no connection
const STOPPED = "Not connected, so this may be out of date. Run axiowl ui to start the page again.";

let watching = new AbortController();
let arrivals = [];

/** Draw now, and go on drawing. `arrive` runs once, after the next drawing that succeeds. */
export function refresh(arrive) {
  if (arrive) arrivals.push(arrive);
  watching.abort();
  watching = new AbortController();
  watch(watching.signal);
}

async function watch(signal) {
  while (!signal.aborted) {
    try {
      const started = performance.now();
      const version = await draw(signal);
      if (!version) return; // locked, until a key comes
      // However busy the agents or slow the search, drawing takes a fifth of the time at most.
      const rest = Math.max(LEAST_PAUSE, 4 * (performance.now() - started));
      await pause(document.hidden ? Math.max(rest, HIDDEN_PAUSE) : rest);
      await change(document.hidden ? "" : version, signal);
    } catch (error) {
      if (signal.aborted) return;
      showTrouble(error instanceof Refusal ? error.message : STOPPED);
      await pause(RETRY_PAUSE);
    }
  }
}

async function draw(signal) {
  const { page, version } = await load(location.pathname + location.search, signal);
  signal.throwIfAborted();
  document.title = page.title;
  const thread = document.querySelector(".thread");
  const following = thread?.scrollTop && thread.scrollHeight - thread.scrollTop - thread.clientHeight < 16;
  morph(document.getElementById("page"), page.getElementById("page"));
  if (following) thread.scrollTop = thread.scrollHeight;
  showTrouble("");
  document.dispatchEvent(new Event("drawn"));
  for (const arrive of arrivals.splice(0)) arrive();
  return version;
}

function showTrouble(text) {
  const line = document.getElementById("trouble");
  if (line.textContent !== text) line.textContent = text;
  document.body.className = text ? "stale" : "drawn";
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
