// Sends each change to the draft as it is made, and shows the page that follows from it.
import { adopt, all, ask, goToField, inTurn, on, one, refusalIn, unsent, warn } from "./page.js";

const KEPT = "#draft :is(input, select, textarea)[name]:not([type=file], [data-once] *)";
const PAUSE_MS = 250;
const RETRY_MS = 1500;
const LAST_SAVE = "assay.lastSave";
const form = one("#draft");
const valueOf = (name) => form.querySelector(`[name=${name}]`).value;
const changes = unsent(`assay.draft.${valueOf("draft")}`);
let timer;
let isBehind = false; // The page does not yet show what follows from its latest change.

function note(control) {
  const { name, value, type, checked } = control;
  changes.update((entries) => {
    if (type === "checkbox") entries[`${name}=${value}`] = [checked ? [name, value] : ["was", `${name}=${value}`]];
    else if (type === "radio") entries[name] = [[name, value]];
    else entries[name] = all(`[name="${name}"]`, form).map((each) => [name, each.value]);
  });
  isBehind = true;
}

// Half-typed text is saved but not judged, unless `show` is set. True if the server has every change.
async function save(show) {
  try {
    const sent = changes.read();
    if (changes.any()) {
      const { response, page } = await ask("/drafts", new URLSearchParams([["draft", valueOf("draft")], ...Object.values(sent).flat()]));
      if (!response.ok) return fail(`Not saved. ${refusalIn(page)}`);
      sessionStorage.setItem(LAST_SAVE, Date.now());
      changes.update((now) => Object.keys(sent).forEach((key) => JSON.stringify(now[key]) === JSON.stringify(sent[key]) && delete now[key]));
    }
    if (show || form.classList.contains("unchecked")) await refresh();
    return true;
  } catch {
    later(true, RETRY_MS);
    return fail("No answer from the workbench, so your last change is not checked. It is kept in this browser until the workbench runs again.");
  }
}

async function refresh() {
  const { response, page } = await ask(location.href);
  if (changes.any()) return later(true);
  if (response.redirected) return location.assign(response.url);
  if (!page.querySelector("#draft")) return fail(refusalIn(page));
  adopt(page);
  warn("");
  isBehind = false;
}

function fail(text) {
  form.classList.add("unchecked");
  form.removeAttribute("aria-busy");
  warn(text);
  return false;
}

function later(show, wait = PAUSE_MS) {
  clearTimeout(timer);
  timer = setTimeout(() => inTurn(() => save(show)), wait);
}

function check(wait = 0) {
  form.setAttribute("aria-busy", "true");
  later(true, wait);
}

on("input", KEPT, (control) => {
  note(control);
  if (control.closest("#decisions") || form.hasAttribute("aria-busy")) check(PAUSE_MS);
  else later(false);
});
on("change", KEPT, (control) => (note(control), check()));
on("input", "[data-sets]", (slider) => {
  const field = document.getElementById(slider.dataset.sets);
  field.value = slider.value;
  note(field);
  check(60);
});

async function press(button) {
  clearTimeout(timer);
  if (!(await save(isBehind))) return;
  const own = [button, ...all("[data-once] :checked", form)].filter((each) => each.name).map((each) => [each.name, each.value]);
  const body = new URLSearchParams([["draft", valueOf("draft")], ["edition", valueOf("edition")], ...own]);
  const { response, page } = await ask(button.getAttribute("formaction") ?? "/drafts", body);
  const step = body.get("step") ?? new URLSearchParams(body.get("change") ?? "").get("step") ?? "";
  const field = step.split("#")[1];
  if (response.redirected && response.url !== location.href.split("#")[0]) {
    location.assign(response.url + (field ? `#${field}` : ""));
    return true;
  }
  if (!page.querySelector("#draft")) return fail(refusalIn(page));
  if (changes.any()) return check();
  adopt(page);
  if (!button.hidden) goToField(field) || one(button.name === "change" ? "#mistakes a" : "#mistakes a, #summary a")?.click();
}

let isPressed = false; // A second click would start a second experiment, or pay for a second draft.
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (button.hidden) return check();
  if (isPressed) return;
  isPressed = true;
  button.classList.add("working");
  isPressed = await inTurn(() => press(button)).catch(() => (later(true, RETRY_MS), fail("No answer from the workbench. Your draft is kept.")));
  button.classList.toggle("working", Boolean(isPressed));
});

// Another tab may have changed the draft while this one was out of sight.
document.addEventListener("visibilitychange", () => (document.hidden ? inTurn(() => save(false)) : isPressed || check()));

// A page can be older than changes that were on their way when it was asked for.
function catchUp(isRestored) {
  for (const [key, pairs] of Object.entries(changes.read())) {
    const controls = all(KEPT).filter(({ name, value, type }) => key === (type === "checkbox" ? `${name}=${value}` : name));
    controls.forEach((control, at) => {
      if (control.type === "checkbox") control.checked = pairs[0][0] !== "was";
      else if (control.type === "radio") control.checked = control.value === pairs[0][1];
      else control.value = pairs[at]?.[1] ?? "";
    });
  }
  isPressed = false;
  isBehind = isRestored || changes.any() || Number(sessionStorage.getItem(LAST_SAVE)) >= performance.timeOrigin;
  if (isBehind) check();
}
addEventListener("pageshow", ({ persisted }) => persisted && catchUp(true));
catchUp(false);
