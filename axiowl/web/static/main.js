// Wiring. Every listener is on the document, so what an update brings needs none of its own.

import { act, markRead, say } from "./actions.js";
import * as drafts from "./drafts.js";
import { press } from "./keys.js";
import { refresh } from "./live.js";
import * as places from "./places.js";
import { adoptKey, setKey } from "./service.js";

const THEME = "axiowl.theme";
const on = (name, listener) => document.addEventListener(name, listener);

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
}

// Switching back to the system's own theme goes back to following it.
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem(THEME) === other) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, other);
  applyTheme();
}

function unlock(key) {
  setKey(key);
  refresh(() => say(document.getElementById("locked") ? "That is not the key." : "", "bad"));
}

on("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  const button = event.target.closest("button");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    places.go(link.getAttribute("href"), link.dataset.focus);
  } else if (button?.id === "theme") {
    switchTheme();
  } else if (button?.dataset.action && event.detail < 2) {
    act(button); // a second click might land on the button that took its place
  }
});

on("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.id === "unlock") unlock(form.elements.key.value);
  else if (form.matches(".composer")) drafts.send(form);
  else places.filter(form);
});

on("input", ({ target }) => {
  if (target.form.matches(".composer")) drafts.save(target.form);
  if (target.form.matches(".filters")) places.filter(target.form, { soon: target.id === "search" });
});

on("drawn", () => {
  drafts.restore();
  places.fillNewFields();
  markRead();
});

on("keydown", press);
on("visibilitychange", () => document.hidden || refresh());

function start() {
  adoptKey();
  applyTheme();
  places.arrive();
}

addEventListener("popstate", start);
addEventListener("storage", () => {
  applyTheme();
  refresh(); // another tab may have signed in
});
start();
