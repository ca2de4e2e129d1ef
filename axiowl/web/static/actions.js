// The buttons that change something, and marking the open message read.

import { refresh } from "./live.js";
import { Refusal, post } from "./service.js";

const NO_ANSWER = "The service did not answer. Look whether it was done before you try again.";
const READING_TIME = 60; // milliseconds a character

const element = (id) => document.getElementById(id);
let fading;
let reading;

export function say(text, tone = "") {
  const line = element("said");
  line.textContent = text;
  line.className = tone;
  clearTimeout(fading);
  fading = setTimeout(() => (line.textContent = ""), 4000 + text.length * READING_TIME);
}

function agrees(button) {
  const dialog = element("question");
  element("question-title").textContent = `${button.textContent}?`;
  element("question-about").textContent = button.dataset.about;
  element("question-text").textContent = button.dataset.question;
  dialog.querySelector(".primary").textContent = button.textContent;
  dialog.returnValue = "";
  dialog.onclick = ({ target }) => target.matches("button") && dialog.close(target.value);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export async function act(button) {
  const { action, message, agent, node, question } = button.dataset;
  if (button.ariaBusy || (question && !(await agrees(button)))) return;
  button.ariaBusy = "true";
  try {
    say((await post("/act", { action, message, agent, node })).said);
  } catch (error) {
    say(error instanceof Refusal ? error.message : NO_ANSWER, "bad");
  }
  refresh(() => (button.ariaBusy = null));
}

/** Only the open message counts as read, and only while somebody can see it. */
export function markRead() {
  const opened = document.querySelector("[data-unread]");
  if (!opened?.checkVisibility() || document.hidden || reading === opened) return;
  reading = opened;
  const order = { action: "mark_read", message: opened.dataset.unread };
  post("/act", order).catch(() => (reading = null)); // the next drawing tries again
}
