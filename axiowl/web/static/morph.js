// Making the document match a new drawing with as few changes as can be, so that focus, scroll,
// selection and half-typed text survive. An element with an id only ever becomes its namesake.

export function morph(old, fresh) {
  const focused = document.activeElement;
  patch(old, fresh);
  if (focused?.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true }); // its row moved
  }
}

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  patchAttributes(old, fresh);
  if (!old.matches("textarea, select, [data-keep]")) patchChildren(old, fresh);
}

function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy") continue; // these are the operator's doing
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
}

function patchChildren(old, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  const named = new Map();
  for (const child of [...old.children].filter((child) => child.id)) {
    if (wanted.has(child.id)) named.set(child.id, child);
    else child.remove();
  }
  let cursor = old.firstChild;
  const drop = () => {
    const dropped = cursor;
    cursor = cursor.nextSibling;
    dropped.remove();
  };
  for (const child of [...fresh.childNodes]) {
    const alike = cursor && !cursor.id && cursor.nodeName === child.nodeName;
    const match = child.id ? named.get(child.id) : alike && cursor;
    if (!match) {
      old.insertBefore(child, cursor);
      continue;
    }
    while (child.id && cursor && !cursor.id) drop();
    if (match === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(match, cursor);
    patch(match, child);
  }
  while (cursor) drop();
}
