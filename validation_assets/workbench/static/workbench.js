// Every page works without its scripts. They save as you type, and spare you reloading.
import { adopt, all, ask, goToField, on, one, warn } from "./page.js";

async function poll() {
  try {
    const { page } = await ask(location.href);
    if (!page.querySelector("[data-poll]")) return location.reload();
    adopt(page);
  } catch {
    one(".doing b").textContent = "No answer from the workbench. The experiment does not need it.";
  }
  setTimeout(poll, 1000);
}

on("change", "input[data-limit]", (input) => {
  const [file] = input.files;
  const objection = file ? objectionTo(file, input) : "";
  warn(objection);
  if (file && !objection) input.form.requestSubmit();
});

function objectionTo({ name, size }, { accept, dataset }) {
  if (size > Number(dataset.limit)) return dataset.refusal;
  const isTable = accept.split(",").some((suffix) => name.toLowerCase().endsWith(suffix));
  return isTable ? "" : `“${name}” is not a table, so it was not uploaded. Choose a CSV, TSV, Parquet or Excel file.`;
}

on("submit", "form:not(#draft, #desk)", (form, event) => {
  if (form.classList.contains("sent") || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.classList.add("sent");
  event.submitter?.classList.add("working");
});
addEventListener("pageshow", () => all(".sent, .working").forEach((each) => each.classList.remove("sent", "working")));

on("click", ".bar a[href^='#']", (link, event) => goToField(link.getAttribute("href").slice(1)) && event.preventDefault());

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.closest(".listing").querySelector("pre").textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

on("click", "[data-back]", () => history.back());

function countTicks() {
  all("[data-needs-two]").forEach((button) => (button.disabled = all(":checked", button.form).length !== 2));
}
on("change", ".past", countTicks);
addEventListener("pageshow", countTicks);
countTicks();

if (one("[data-poll]")) setTimeout(poll, 1000);
if (one("#draft")) goToField(location.hash.slice(1));
else goToField(one("[aria-invalid]")?.id) || one("#grader")?.focus();
