// Moving about without reloading. The address holds the filters and the open message.

import { refresh } from "./live.js";

const TYPING_PAUSE = 200;

const placed = new WeakSet();
let typing;

/** Go to `address`. `focus` selects what takes the keyboard there. */
export function go(address, focus) {
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  arrive(focus);
}

export function arrive(focus) {
  clearTimeout(typing);
  typing = null;
  const take = (selector) => document.querySelector(selector)?.focus({ preventScroll: true });
  if (focus) take(focus); // if it is there already, so that the next key is not lost
  const focused = document.activeElement;
  refresh(() => {
    if (!typing) document.querySelectorAll("[data-value]").forEach(setFromAddress);
    document.querySelector(".opened")?.scrollIntoView({ block: "nearest" });
    const now = document.activeElement;
    if (now === document.body || !now.checkVisibility()) take(focus ?? ".opened");
    else if (focus && now === focused) take(focus);
  });
}

// An update never touches a field that is on show, because the operator may be typing in it.
export function fillNewFields() {
  for (const field of document.querySelectorAll("[data-value]")) {
    if (!placed.has(field)) setFromAddress(field);
  }
}

function setFromAddress(field) {
  placed.add(field);
  if (field.type === "checkbox") field.checked = Boolean(field.dataset.value);
  else field.value = field.dataset.value;
}

export function filter(form, { soon = false } = {}) {
  clearTimeout(typing);
  typing = setTimeout(apply, soon ? TYPING_PAUSE : 0, form);
}

function apply(form) {
  const query = new URLSearchParams(location.search);
  const chosen = new FormData(form);
  query.delete("before");
  for (const { name } of form.elements) {
    if (chosen.get(name)) query.set(name, chosen.get(name));
    else query.delete(name);
  }
  history.replaceState(null, "", query.size ? `/?${query}` : "/");
  refresh();
}

export function withMessage(id) {
  const query = new URLSearchParams(location.search);
  for (const name of ["pane", "to"]) query.delete(name);
  query.set("message", id);
  return `/?${query}`;
}
