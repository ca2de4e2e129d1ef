// Writing and sending. A draft outlives a reload or a look elsewhere, and is sent at most once.

import { go, withMessage } from "./places.js";
import { Refusal, post } from "./service.js";

const NO_ANSWER =
  "The service did not answer. Send again when it is back: this message cannot go twice.";

const drafts = new WeakMap(); // form -> its idempotency key

const slot = (form) => `axiowl.draft.${form.id}`;
const fields = (form) => [...form.elements].filter((field) => field.name);
const property = (field) => (field.type === "checkbox" ? "checked" : "value");
const newKey = () => `page-${crypto.randomUUID()}`;

function letterOf(form) {
  const entries = fields(form).map((field) => [field.name, field[property(field)]]);
  return { ...Object.fromEntries(entries), key: drafts.get(form) };
}

export function save(form) {
  try {
    sessionStorage.setItem(slot(form), JSON.stringify(letterOf(form)));
  } catch {
    // The browser's store is full; the text is still in the box.
  }
}

export function restore() {
  for (const form of document.querySelectorAll(".composer")) {
    if (drafts.has(form)) continue;
    const saved = JSON.parse(sessionStorage.getItem(slot(form)));
    drafts.set(form, saved?.body ? saved.key : newKey());
    for (const field of saved ? fields(form) : []) {
      if (field.type !== "hidden") field[property(field)] = saved[field.name];
    }
  }
}

export async function send(form) {
  if (form.ariaBusy) return;
  const letter = letterOf(form);
  const problem = form.querySelector(".problem");
  form.ariaBusy = "true";
  problem.textContent = "";
  try {
    const receipt = await post("/send", letter);
    drafts.set(form, newKey());
    const { body } = form.elements;
    if (body.value.startsWith(letter.body)) body.value = body.value.slice(letter.body.length);
    form.elements.resume.checked = false;
    go(withMessage(receipt.message_id), letter.reply_to ? undefined : ".opened");
  } catch (error) {
    // Only a rejection shows that the key is free. After anything else the message may be stored.
    if (error.status === 400) drafts.set(form, newKey());
    problem.textContent = error instanceof Refusal ? error.message : NO_ANSWER;
  } finally {
    form.ariaBusy = null;
    save(form);
  }
}
