// Keys for the grading page, which also saves each grade as it is given.
"use strict";

const desk = document.querySelector(".desk");
const criteria = all(".criterion");
const saved = document.getElementById("saved");
const documents = document.getElementById("documents");
let saving = Promise.resolve();

const focusOn = (criterion) => (criterion?.querySelector(":checked") ?? criterion?.querySelector("input"))?.focus();

// One after another, so that an earlier grade never arrives last.
function save() {
  saved.textContent = "Saving…";
  const mine = (saving = saving.then(async () => {
    const body = new URLSearchParams([...new FormData(desk), ["stay", "yes"]]);
    const response = await fetch(desk.action, { method: "POST", body }).catch(() => null);
    const refusal = response && new DOMParser().parseFromString(await response.text(), "text/html");
    const reason = refusal?.querySelector("[role=alert]")?.textContent.trim() ?? "Is the workbench running?";
    if (mine !== saving) return;
    saved.textContent = response?.ok ? "Saved" : `Not saved. ${reason}`;
    saved.className = response?.ok ? "PASS" : "FAIL";
  }));
}

desk.addEventListener("change", save);
desk.addEventListener("submit", (event) => {
  event.preventDefault();
  saving.then(() => desk.submit());
});
on("click", "[rel=prev]", (link, event) => {
  event.preventDefault();
  saving.then(() => location.assign(link.href));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const at = criteria.indexOf(event.target.closest(".criterion"));
  const key = event.key.toLowerCase();
  const level = at >= 0 && all("input", criteria[at]).find((each) => each.ariaKeyShortcuts.toLowerCase() === key);
  if (event.repeat && !key.startsWith("arrow")) return;
  if (level) {
    level.click();
    focusOn(criteria[at + 1] ?? criteria[at]);
  } else if (at >= 0 && (key === "arrowdown" || key === "arrowup")) focusOn(criteria[at + (key === "arrowup" ? -1 : 1)]);
  else if (key === "d") documents.toggleAttribute("open") && documents.scrollIntoView({ block: "nearest" });
  else if (key === "p") document.querySelector("[rel=prev]")?.click();
  else if (key === "enter" && !event.target.closest("a, button, summary")) desk.requestSubmit();
  else return;
  event.preventDefault();
});

if (matchMedia("(min-width: 901px)").matches) focusOn(criteria.find((each) => !each.querySelector(":checked")) ?? criteria[0]);
