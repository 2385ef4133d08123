// Sends steps and shows views. The address's # part says which view, so a reload keeps it.
"use strict";
const root = document.getElementById("page");
const token = new URLSearchParams(location.search).get("token");
let state = {}, asked = 0, timer, ended = false, queue = Promise.resolve();

const where = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (path, query) => `${path}?${new URLSearchParams({ ...query, token })}`;

// Only what differs is touched, so focus and scrolling stay. So does what is being typed or
// ticked, unless `reset` says that a step has made it out of date.
function morph(old, fresh, reset) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (!reset && old.matches("form.cut")) return;
  const { value, checked } = fresh;
  if (!old.matches("details")) {
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const each of fresh.attributes) {
      if (old.getAttribute(each.name) !== each.value) old.setAttribute(each.name, each.value);
    }
  }
  const olds = [...old.childNodes], news = [...fresh.childNodes];
  news.forEach((node, i) => (olds[i] ? morph(olds[i], node, reset) : old.append(node)));
  olds.slice(news.length).forEach((node) => node.remove());
  if (reset && old.matches("input, select, textarea")) {
    // After a reset, a field follows its default again, as when a suggested name arrives.
    if (old.form?.matches("[data-at-once]")) resets.add(old.form);
    else if (old.type !== "file") Object.assign(old, { value, checked });
  }
}
const resets = new Set();

async function refresh({ reset = false, poll = false } = {}) {
  if (ended) return;
  clearTimeout(timer);
  const own = ++asked;
  state.stale ||= reset;
  try {
    const stamp = poll && !state.stale ? state.stamp : "";
    const answer = await fetch(address("view", { ...where(), stamp }));
    if (!answer.ok) throw new Error(await answer.text());
    const view = answer.status === 204 ? null : await answer.json();
    if (own !== asked) return;
    if (view) show(view);
  } catch (error) {
    if (own !== asked || ended) return;
    state.stamp = "";
    const again = state.folder ? `Every step was saved. To go on, run: rulecut open "${state.folder}"` : "To go on, run: rulecut open";
    tell(error instanceof TypeError ? `rulecut has stopped. ${again}` : error.message);
  }
  timer = setTimeout(refresh, state.busy || root.querySelector(".pending") ? 200 : 1000, { poll: true });
}

function show(view) {
  const fresh = Object.assign(document.createElement("div"), { id: root.id, innerHTML: view.html });
  const typing = document.activeElement.matches?.("input[name=name]") && document.activeElement;
  const typed = typing && typing.value !== typing.defaultValue && typing.value !== typing.sent && typing.value;
  morph(root, fresh, !view.busy && (state.stale || state.busy || view.version !== state.version));
  resets.forEach((form) => form.reset());
  resets.clear();
  if (typed && typing.isConnected) typing.value = typed;
  if (state.busy && !view.busy && state.then && view.version !== state.version) location.hash = state.then;
  document.title = view.title;
  state = { ...view, then: view.busy && state.then };
}

function tell(text, failed = true) {
  const status = root.querySelector(".status") ?? root;
  status.textContent = text;
  status.classList.toggle("failed", failed);
}

// Steps go one at a time, each on the segments that the one before it left.
function send(path, query, body, then) {
  queue = queue.then(async () => {
    root.querySelector("main").setAttribute("aria-busy", "true");
    clearTimeout(timer);
    asked++;
    state.then = null;
    const from = location.hash;
    const answer = await fetch(address(path, query), { method: "POST", body: body() }).catch(() => null);
    Object.assign(state, { busy: true, then: location.hash === from && then });
    await refresh({ reset: true });
    if (answer && !answer.ok) tell(await answer.text());
  });
}

async function take(element, fields = {}) {
  const step = { ...JSON.parse(element.dataset.do), ...fields };
  if (step.do !== "finish") {
    return send("do", {}, () => JSON.stringify({ ...step, version: state.version }), element.dataset.then);
  }
  await queue;
  ended = true;
  tell("Writing the results…", false);
  await fetch(address("do"), { method: "POST", body: JSON.stringify(step) }).catch(() => null);
  const last = root.querySelector(".status");
  root.replaceChildren(last);
  tell(`Finished. You can close this tab. The results are in ${state.folder}.`, false);
}

function submit(form) {
  const fields = {};
  for (const field of form.elements) {
    if (field.type === "checkbox") (fields[field.name] ??= []).push(...(field.checked ? [field.value] : []));
    else if (field.name) fields[field.name] = field.sent = field.value;
  }
  take(form, fields);
}

function upload(use, file) {
  if (!file) return;
  tell(`Reading ${file.name}…`, false);
  location.hash = use === "table" ? "tab=segments" : "tab=take";
  send(`upload/${use}`, { name: file.name }, () => file);
}

// The bars carry what each place of the handle would give.
function slide(range) {
  const bars = [...range.form.querySelectorAll(".histogram i")];
  range.value = Math.max(1, Math.min(range.value, bars.length - 1));
  const { at, yes, no } = bars[range.value - 1].dataset;
  bars.forEach((bar, i) => bar.classList.toggle("yes", i < range.value));
  range.form.elements.at.value = at;
  range.setAttribute("aria-valuetext", at);
  range.form.querySelector("output.yes").textContent = yes;
  range.form.querySelector("output.no").textContent = no;
}

let keyed = false, pause;
const on = (name, listener) => addEventListener(name, (event) => listener(event.target, event));
on("pointerdown", () => (keyed = false));
on("input", (target) => target.type === "range" && slide(target));
on("click", (target, event) => {
  const button = target.closest("button");
  // A double click must not split or merge twice.
  if (button?.dataset.do) {
    if (event.detail < 2 || button.id) take(button);
  } else if (button?.dataset.tick) {
    const names = JSON.parse(button.dataset.tick);
    for (const box of root.querySelectorAll("[name=columns]:enabled")) box.checked = names.includes(box.value);
  } else if (button?.matches("[data-copy]")) {
    navigator.clipboard.writeText(root.querySelector(".sql code").textContent).then(() => tell("Copied.", false));
  }
});
on("submit", (form, event) => {
  event.preventDefault();
  if (!form.matches("[data-at-once]")) submit(form);
});
on("change", (target) => {
  if (target.dataset.upload) {
    upload(target.dataset.upload, target.files[0]);
    target.value = "";
  } else if (target.dataset.ask) {
    location.hash = new URLSearchParams({ ...where(), [target.dataset.ask]: target.value });
  } else if (target.form?.matches("[data-at-once]")) {
    clearTimeout(pause);
    // Arrow keys pass through values on their way, and those are no steps.
    if (keyed && target.matches("select, [type=range]")) pause = setTimeout(submit, 700, target.form);
    else submit(target.form);
  }
});
on("keydown", (target, event) => {
  keyed = true;
  const key = event.key.toLowerCase();
  const typing = target.matches("textarea, input:not([type])") && target.value !== target.defaultValue;
  if (key === "escape" && typing) target.value = target.defaultValue;
  else if (key === "escape" && root.querySelector(".close")) location.hash = "tab=segments";
  else if ((event.ctrlKey || event.metaKey) && ["z", "y"].includes(key) && !typing) {
    event.preventDefault();
    document.getElementById(key === "y" || event.shiftKey ? "redo" : "undo")?.click();
  }
});
on("dragover", (_, event) => event.preventDefault());
on("drop", (_, event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  upload(root.querySelector("#start") ? "table" : "new-rows", event.dataTransfer.files[0]);
});
on("hashchange", async () => {
  state.then = null;
  // The best splits or the candidates can take seconds. The next view ends both signs of that.
  root.querySelector("main")?.setAttribute("aria-busy", "true");
  const slow = setTimeout(() => state.stale && tell("Working…", false), 600);
  await refresh({ reset: true });
  clearTimeout(slow);
  if (!where().tab) document.getElementById("panel")?.focus({ preventScroll: true });
});
refresh();
