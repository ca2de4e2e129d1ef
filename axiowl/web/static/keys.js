// The keyboard. An element says which key is its own with data-key.

export function press(event) {
  const { target, key, ctrlKey, metaKey, altKey } = event;
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (key === "Enter" && (ctrlKey || metaKey) && target.form?.matches(".composer")) {
    target.form.requestSubmit();
  } else if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key === "Enter" && target.id === "to") target.form.elements.body.focus();
    else if (key === "Escape") target.blur();
    else return;
  } else if (ctrlKey || metaKey || altKey) {
    return;
  } else if (key === "j" || key === "k") {
    step(key === "j" ? 1 : -1);
  } else {
    const owner = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (!owner) return;
    if (owner.matches("a")) owner.click();
    else owner.focus();
  }
  event.preventDefault();
}

function step(by) {
  const entries = [...document.querySelectorAll(".entry")];
  const focused = entries.indexOf(document.activeElement);
  const from = focused >= 0 ? focused : entries.findIndex((entry) => entry.ariaCurrent === "true");
  entries[Math.min(Math.max(from + by, 0), entries.length - 1)]?.focus();
}
