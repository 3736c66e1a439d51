// Pages are rendered on the server. This sends their forms to /v1, watches jobs and binds keys.

const POLL_MS = 500;
const DISCOVER_AFTER = "discover-after";

function call(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.open(method, url);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onerror = () => reject(new Error("The server did not answer. Check that it runs."));
    request.onload = () =>
      request.status < 300
        ? resolve(request.response)
        : reject(new Error(request.response?.detail ?? `The server answered HTTP ${request.status}.`));
    if (body && !(body instanceof FormData)) {
      request.setRequestHeader("Content-Type", "application/json");
      body = JSON.stringify(body);
    }
    request.send(body);
  });
}

function complain(element, message) {
  element.querySelector(":scope > .note.error")?.remove();
  if (!message) return;
  const note = Object.assign(document.createElement("p"), { className: "note error", role: "alert" });
  note.textContent = message;
  element.append(note);
}

// A field named `a.0.b` fills body.a[0].b, and one named `a[]` adds to a list.
function asJson(form, submitter) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.elements) {
    const passedOver = field.type === "submit" ? field !== submitter : field.checked === false && /checkbox|radio/.test(field.type);
    if (!field.name || passedOver || (field.value === "" && !("nullable" in field.dataset))) continue;
    const value = field.type === "number" ? field.valueAsNumber
      : "json" in field.dataset ? JSON.parse(field.value) : field.value || null;
    const path = field.name.replace("[]", "").split(".");
    const last = path.pop();
    const parent = path.reduce((at, key, i) => (at[key] ??= /^\d+$/.test(path[i + 1] ?? last) ? [] : {}), body);
    if (field.name.endsWith("[]")) (parent[last] ??= []).push(value);
    else parent[last] = value;
  }
  return body;
}

const jobPage = (job) => `/projects/${job.project}/jobs/${job.id}`;

async function send(form, submitter) {
  const [method, url] = (submitter?.dataset.api ?? form.dataset.api).split(" ");
  const multipart = form.enctype === "multipart/form-data";
  const answer = await call(method, url, multipart ? new FormData(form) : asJson(form, submitter));
  if (form.dataset.then === "watch") location.assign(jobPage(answer));
  else if (form.dataset.then === "turn") answered(form, answer);
  else if (form.dataset.then) location.assign(form.dataset.then);
  else location.reload();
}

// A deck shows one question at a time, and loads the next ones after its last.
function turn(form, next) {
  if (!next) return location.reload();
  Object.assign(form, { hidden: true, ariaBusy: null });
  next.hidden = false;
}

function answered(form, { catalogue_version }) {
  for (const other of catalogue_version ? form.parentElement.children : []) {
    other.dataset.body = JSON.stringify({ ...JSON.parse(other.dataset.body), base_version: catalogue_version });
  }
  turn(form, form.nextElementSibling);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-turn]");
  if (!button || button.form.ariaBusy) return;
  turn(button.form, button.form[button.dataset.turn === "back" ? "previousElementSibling" : "nextElementSibling"]);
});

async function upload(form) {
  const fields = new FormData(form);
  const take = (name) => [fields.get(name), fields.delete(name)][0];
  const [project, preset, discover] = ["project", "preset", "discover"].map(take);
  for (const [name, value] of [...fields]) if (value === "") fields.delete(name);
  if (preset) await call("PUT", `/v1/projects/${project}`, { preset });
  const bar = form.querySelector("progress");
  bar.hidden = false;
  const job = await call("POST", `/v1/projects/${project}/imports`, fields, (done) => (bar.value = done))
    .finally(() => (bar.hidden = true));
  if (discover) sessionStorage.setItem(DISCOVER_AFTER, job.id);
  location.assign(jobPage(job));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const action = "upload" in form.dataset ? upload : form.dataset.api ? send : null;
  if (!action) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  complain(form, null);
  try {
    await action(form, event.submitter);
  } catch (error) {
    complain(form, error.message);
    form.ariaBusy = null;
  }
});

// The back button restores a page as it was left: in the middle of sending.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A new project is named after its file, and never after a project that exists.
document.addEventListener("change", ({ target }) => {
  const name = target.type === "file" && target.form.querySelector("[data-taken]");
  if (!name || name.value || !target.files.length) return;
  const stem = target.files[0].name.replace(/\..*/, "").replace(/[^a-z0-9]+/gi, "-").replace(/^-|-$/g, "").slice(0, 60) || "ads";
  const taken = name.dataset.taken.split(" ");
  name.value = stem;
  for (let n = 2; taken.includes(name.value); n++) name.value = `${stem}-${n}`;
});

for (const author of document.querySelectorAll("[name=author]")) {
  author.value = localStorage.getItem("author") ?? "";
  author.addEventListener("input", () => localStorage.setItem("author", author.value));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  document.querySelector(`form:not([hidden]) [data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

async function watch(panel) {
  for (;;) {
    try {
      const job = await call("GET", `/v1/jobs/${panel.dataset.job}`);
      if (!["queued", "running"].includes(job.status)) return location.reload();
      panel.querySelector("progress").value = job.progress;
      panel.querySelector("[role=status]").textContent = `${job.stage} · ${Math.round(job.progress * 100)}%`;
      complain(panel, null);
    } catch (error) {
      complain(panel, `${error.message} Trying again.`);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

document.querySelectorAll("[data-job]").forEach(watch);

document.querySelectorAll("[data-later]").forEach(async (placeholder) => {
  const response = await fetch(placeholder.dataset.later).catch(() => null);
  if (response?.ok) placeholder.outerHTML = await response.text(); // the server's own, escaped markup
  else complain(placeholder, "This section could not be loaded. Reload the page to try again.");
});

// Only the tab that uploaded a file goes on to discover: a link alone never starts a job.
const next = document.querySelector("[data-after-import]");
if (next && sessionStorage.getItem(DISCOVER_AFTER) === next.dataset.afterImport) {
  sessionStorage.removeItem(DISCOVER_AFTER);
  next.requestSubmit();
}

const phone = matchMedia("(max-width: 56rem)");
phone.onchange = () => document.querySelectorAll("[data-shut-on-phones]").forEach((one) => (one.open = !phone.matches));
phone.onchange();

document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
