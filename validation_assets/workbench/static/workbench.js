// Every page works without this script. It only saves reloading, clicking and reaching for the mouse.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const on = (type, selector, act) =>
  document.addEventListener(type, (event) => event.target.closest?.(selector) && act(event.target.closest(selector), event));

async function load(address, options) {
  const response = await fetch(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Takes over the parts marked data-fresh. False if `page` is another kind of page.
function adopt(page) {
  const pairs = all("[data-fresh]").map((old) => [old, page.getElementById(old.id)]);
  if (pairs.some(([, fresh]) => !fresh)) return false;
  const { name, value, type } = document.activeElement;
  for (const [old, fresh] of pairs) old.replaceChildren(...fresh.childNodes);
  const twins = document.activeElement === document.body && name ? document.getElementsByName(name) : [];
  [...twins].find((twin) => type !== "checkbox" || twin.value === value)?.focus({ preventScroll: true });
  all("[data-copy]").forEach((button) => (button.hidden = false));
  return true;
}

const typed = (form) => new URLSearchParams([...new FormData(form)].filter(([name, value]) => value || name === "name"));

// A link to the step before takes along what has been typed since the page was loaded.
on("click", "a[href]", (link) => {
  const form = document.querySelector("form[data-step-before]");
  if (form && link.pathname === form.dataset.stepBefore) link.search = typed(form);
});

let latest;
on("change", "form[data-live]", async (form, { target }) => {
  for (const name of target.dataset.resets?.split(" ") ?? []) form.elements[name].value = "";
  const address = `${form.getAttribute("action")}?${typed(form)}`;
  latest?.abort();
  const { signal } = (latest = new AbortController());
  form.setAttribute("aria-busy", "true");
  try {
    const page = await load(address, { signal });
    const head = (root) => root.querySelector("#head thead")?.textContent;
    if (head(page) === head(document) && adopt(page)) history.replaceState(null, "", address);
    else location.assign(address);
  } catch {
    if (signal.aborted) return;
    const notice = Object.assign(document.createElement("p"), { className: "notice FAIL", role: "alert" });
    notice.textContent = "No answer from the workbench, so your last change is not checked. Start it again, and reload.";
    document.querySelector("#problems, #plan").replaceChildren(notice);
    history.replaceState(null, "", address);
  }
  form.removeAttribute("aria-busy");
});

async function poll() {
  try {
    if (!adopt(await load(location.href))) return location.reload();
  } catch {
    document.querySelector(".doing b").textContent = "No answer from the workbench. The experiment does not need it.";
  }
  setTimeout(poll, 1000);
}

on("change", "input[data-limit]", (input) => {
  const tooLarge = input.files[0]?.size > Number(input.dataset.limit);
  input.form.querySelector(".refused").textContent = tooLarge ? input.dataset.refusal : "";
  if (input.files.length && !tooLarge) input.form.requestSubmit();
});

on("submit", "form", (form, event) => {
  // A second click would start a second experiment, or pay for a second draft.
  if (form.classList.contains("sent") || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  latest?.abort();
  form.classList.add("sent");
  event.submitter?.classList.add("working");
});
addEventListener("pageshow", () => all(".sent, .working").forEach((each) => each.classList.remove("sent", "working")));

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.closest(".listing").querySelector("pre").textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

on("input", "[name='field.name']", (input) => {
  const position = all("[name='field.name']").indexOf(input);
  all(`[data-fields] option[value="${position}"]`).forEach((option) => (option.textContent = input.value || "(no name)"));
});

on("click", "[data-back]", () => history.back());
all("[data-back]").forEach((button) => (button.hidden = history.length < 2));

function countTicks() {
  all("[data-needs-two]").forEach((button) => (button.disabled = all(":checked", button.form).length !== 2));
}
on("change", ".past", countTicks);
addEventListener("pageshow", countTicks);

all("[data-copy]").forEach((button) => (button.hidden = false));
if (document.querySelector("[data-poll]")) setTimeout(poll, 1000);
