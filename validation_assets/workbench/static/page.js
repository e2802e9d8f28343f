// What the scripts share: listening, asking the server, and taking in its answer without losing the reader's place.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const one = (selector) => document.querySelector(selector);
export const on = (type, selector, act) =>
  document.addEventListener(type, (event) => event.target.closest?.(selector) && act(event.target.closest(selector), event));

// Throws if the server does not answer.
export async function ask(address, body) {
  const response = await fetch(address, body && { method: "POST", body });
  return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

export const refusalIn = (page) => page.querySelector("[role=alert]")?.textContent.trim() ?? "";

export function warn(text) {
  if (one("#unsaved").textContent !== text) one("#unsaved").textContent = text;
}

// Changes that the server has yet to confirm. They outlive a reload, and are sent when it answers again.
export const unsent = (key) => ({
  read: () => JSON.parse(localStorage.getItem(key) ?? "{}"),
  any: () => localStorage.getItem(key) !== null,
  update(change) {
    const entries = this.read();
    change(entries);
    if (Object.keys(entries).length) localStorage.setItem(key, JSON.stringify(entries));
    else localStorage.removeItem(key);
  },
});

// One task after another, so that an earlier change never arrives last.
let last = Promise.resolve();
export const inTurn = (task) => (last = last.then(task, task));

export function adopt(page) {
  const focused = document.activeElement?.getAttribute("id");
  morph(one("main"), page.querySelector("main"));
  document.title = page.title;
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
}

const identity = (node) => `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`;

// Keeps every node that it can, and with it the focus, the caret, an open list and a click that is under way.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data !== fresh.data && (old.data = fresh.data));
  if (old.matches("noscript, [data-once] input, #unsaved")) return;
  const { value, checked } = fresh;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const twin = twinOf(child, next);
    if (!twin) {
      if (child.nodeName !== "NOSCRIPT") old.insertBefore(child, next);
      continue;
    }
    while (next !== twin) (next = next.nextSibling).previousSibling.remove();
    next = twin.nextSibling;
    morph(twin, child);
  }
  while (next) [next] = [next.nextSibling, next.remove()];
  if (old.matches("[type=checkbox], [type=radio]")) old.checked = checked;
  else if (old.matches("input:not([type=file]), select, textarea") && old.value !== value) old.value = value;
}

// An element with an id is looked for among all that follow; any other only matches the next of its kind.
function twinOf(fresh, old) {
  for (; old; old = old.nextSibling) {
    if (identity(old) === identity(fresh)) return old;
    if (fresh.nodeType !== Node.ELEMENT_NODE || (old.nodeType === Node.ELEMENT_NODE && !fresh.hasAttribute("id"))) break;
  }
  return null;
}

export function goToField(id) {
  const field = id && document.getElementById(id);
  if (!field) return false;
  field.closest("details")?.setAttribute("open", "");
  field.focus({ preventScroll: true });
  field.scrollIntoView({ block: field.matches("section") ? "start" : "center" });
  return true;
}
