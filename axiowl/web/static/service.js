// Talking to `axiowl ui`. The key lives in localStorage, which unlike a cookie is for this port alone.

const KEY = "axiowl.key";
const VERSION = "AxiOwl-Version";

// The only markup ever parsed is the service's own, in which every value is escaped.
const own = { createHTML: (html) => html };
const policy = window.trustedTypes?.createPolicy("page", own) ?? own;

/** The service answered, and said no. */
export class Refusal extends Error {
  constructor(status, { error, next_step }) {
    super([`${error[0].toUpperCase()}${error.slice(1)}.`, next_step].join(" ").trim());
    this.status = status;
  }
}

export function setKey(key) {
  localStorage.setItem(KEY, key.replace(/[^\w-]/g, ""));
}

/** Take the key out of the address, where the sign-in file put it. */
export function adoptKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  setKey(key);
  history.replaceState(null, "", location.pathname + location.search);
}

async function request(address, options) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(KEY)}`, ...options.headers };
  // Under the page's own no-referrer policy, some browsers would send a null Origin.
  const response = await fetch(address, { ...options, headers, referrerPolicy: "same-origin" });
  if (!response.ok && response.headers.get("Content-Type") === "application/json") {
    throw new Refusal(response.status, await response.json());
  }
  return response;
}

/** The page at `address`. Without the right key it is the locked one, which has no version. */
export async function load(address, signal) {
  const response = await request(address, { signal });
  const version = response.headers.get(VERSION);
  if (!version && response.status !== 401) throw new Error("another program has the port");
  const html = policy.createHTML(await response.text());
  return { page: new DOMParser().parseFromString(html, "text/html"), version };
}

/** Resolves when the service has something newer than `version`, or after a while. */
export function change(version, signal) {
  return request("/change", { headers: { [VERSION]: version }, signal });
}

export async function post(address, values) {
  const headers = { "Content-Type": "application/json" };
  return (await request(address, { method: "POST", headers, body: JSON.stringify(values) })).json();
}
