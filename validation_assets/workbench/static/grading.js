// The grading page: its keys, and each grade saved by itself as it is given.
import { adopt, all, ask, inTurn, on, one, refusalIn, unsent, warn } from "./page.js";

const RETRY_MS = 1500;
const valueOf = (name) => one(`#desk [name="${name}"]`).value;
const grades = unsent(`assay.grades.${location.pathname}.${valueOf("grader")}`);
const criteria = () => all(".criterion");
let current = 0;
let retry;
let keys = Promise.resolve(); // A key waits for the page that the key before it asked for.

function moveTo(position, options) {
  current = Math.max(0, Math.min(position, criteria().length - 1));
  criteria().forEach((each, at) => each.classList.toggle("current", at === current));
  const criterion = criteria()[current];
  (criterion.querySelector(":checked") ?? criterion.querySelector("[type=radio]")).focus(options);
}

function begin() {
  moveTo(criteria().findIndex((each) => !each.querySelector(":checked")), { preventScroll: true });
}

// True once the server has every grade.
async function save() {
  clearTimeout(retry);
  try {
    for (const [key, grade] of Object.entries(grades.read())) {
      const { response, page } = await ask(location.pathname, new URLSearchParams({ ...grade, stay: "yes" }));
      grades.update((now) => {
        const [score, was] = ["score", "was"].map((name) => `${name}.${key.split(" ")[1]}`);
        if (!response.ok || now[key]?.[score] === grade[score]) delete now[key];
        else if (now[key]) now[key][was] = grade[score];
      });
      if (response.ok) continue;
      if (page.querySelector("#desk")) show(page, addressOf(grade.at));
      else warn(`Not saved. ${refusalIn(page)}`);
      one("#saved").textContent = "";
      return false;
    }
  } catch {
    retry = setTimeout(() => inTurn(save), RETRY_MS);
    one("#saved").textContent = "";
    warn("Not saved yet: no answer from the workbench. Your grades are kept in this browser, and sent once it runs again.");
    return false;
  }
  warn("");
  if (!grades.any() && one("#saved").textContent) one("#saved").textContent = "Saved";
  return true;
}

const addressOf = (at) => `${location.pathname}?${new URLSearchParams({ grader: valueOf("grader"), at })}`;

function show(page, address) {
  if (!page.querySelector("#desk")) return location.assign(address);
  if (new URL(address, location).href !== location.href) history.pushState(null, "", address);
  adopt(page);
  scrollTo(0, 0);
  one(".reading").scrollTo(0, 0);
  begin();
}

function turnTo(address, body) {
  return inTurn(async () => {
    if (!(await save())) return;
    const { response, page } = await ask(address, body);
    show(page, response.url);
  }).catch(() => warn("No answer from the workbench. Your grades are saved. Try again once it runs."));
}

const place = () => Object.fromEntries(["grader", "at", "output"].map((name) => [name, valueOf(name)]));
const forward = () => turnTo(location.pathname, new URLSearchParams(place()));
const backward = () => one("[rel=prev]") && turnTo(one("[rel=prev]").href);

on("change", ".criterion [type=radio]", (level) => {
  const number = level.name.split(".")[1];
  const shown = one(`[name="was.${number}"]`);
  grades.update((now) => {
    const key = `${valueOf("output")} ${number}`;
    now[key] = { ...place(), [shown.name]: shown.value, ...now[key], [level.name]: level.value };
  });
  shown.value = level.value;
  one("#saved").textContent = "Saving…";
  inTurn(save);
});
on("focusin", ".criterion", (criterion) => {
  current = criteria().indexOf(criterion);
  criteria().forEach((each) => each.classList.toggle("current", each === criterion));
});
on("submit", "#desk", (_, event) => (event.preventDefault(), (keys = keys.then(forward))));
on("click", "[rel=prev]", (_, event) => (event.preventDefault(), (keys = keys.then(backward))));

function grade(key) {
  const level = all("[type=radio]", criteria()[current]).find((each) => each.ariaKeyShortcuts.toLowerCase().split(" ").includes(key));
  level?.click();
  if (level) moveTo(current + 1);
}

function scrollOn(back) {
  const reading = one(".reading");
  const pane = reading.scrollHeight > reading.clientHeight ? reading : document.documentElement;
  pane.scrollBy(0, (back ? -0.8 : 0.8) * pane.clientHeight);
}

const ACTIONS = {
  arrowdown: () => moveTo(current + 1),
  arrowup: () => moveTo(current - 1),
  d: () => one("#documents").toggleAttribute("open") && one("#documents").scrollIntoView({ block: "nearest" }),
  p: backward,
  enter: forward,
  " ": (event) => scrollOn(event.shiftKey),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const act = /^[0-9fh]$/.test(key) ? () => grade(key) : ACTIONS[key];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  if ((key === "enter" || key === " ") && event.target.closest("a, button, summary")) return;
  event.preventDefault();
  if (!event.repeat || key === " " || key.startsWith("arrow")) keys = keys.then(() => act(event));
});
// Some browsers tick a radio button when Space is let go.
on("keyup", "[type=radio]", (_, event) => event.key === " " && event.preventDefault());

addEventListener("popstate", () => (keys = keys.then(() => turnTo(location.href))));
addEventListener("pageshow", ({ persisted }) => persisted && turnTo(location.href));
addEventListener("beforeunload", (event) => grades.any() && event.preventDefault());
begin();
if (grades.any()) keys = turnTo(location.href);
