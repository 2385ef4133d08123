// The address holds the one choice of data set, method and K, and the page follows the address.

const articles = [...document.querySelectorAll("article")];
const selector = document.querySelector(".selector");
const unpacked = new Map();
let shown;

function unpack(article) {
  const packed = article.querySelector(":scope > script");
  if (packed && !unpacked.has(article)) {
    const stream = new Blob([bytes(packed.textContent)]).stream();
    const inflated = stream.pipeThrough(new DecompressionStream("deflate"));
    unpacked.set(article, new Response(inflated).json());
  }
  return unpacked.get(article);
}

// What the page has of what is asked for. Anything else gives way to the nearest that it has.
function resolve(asked) {
  const article = articles.find((each) => each.dataset.dataset === asked.get("data")) ?? articles[0];
  const choices = JSON.parse(article.dataset.choices);
  const named = (name) => choices.methods.find((each) => each.name === name);
  const method = named(asked.get("method")) ?? named(choices.method);
  const wanted = Number(asked.get("k")) || choices.k;
  const k = method.ks.reduce((a, b) => (Math.abs(b - wanted) < Math.abs(a - wanted) ? b : a));
  return { article, choices, method, k, data: article.dataset.dataset, sql: asked.get("sql") ?? "" };
}

function address({ data, method, k, sql }) {
  return `#${new URLSearchParams({ data, method: method.name, k, ...(sql && { sql }) })}`;
}

function anchor() {
  return [...document.querySelectorAll("[id]")].find(({ id }) =>
    [id, encodeURIComponent(id)].includes(location.hash.slice(1)));
}

// Each entry of the history keeps the reader's place, for Back and for a reload.
const folds = () => [...document.querySelectorAll("details")];

function remember() {
  const open = folds().flatMap((fold, place) => (fold.open ? [place] : []));
  if (shown) history.replaceState({ y: scrollY, open }, "");
}

function restore({ y, open }) {
  folds().forEach((fold, place) => (fold.open = open.includes(place)));
  scrollTo(0, y);
}

async function go(changes, target) {
  const asked = new URLSearchParams(address(shown).slice(1));
  for (const [name, value] of Object.entries(changes)) asked.set(name, value);
  remember();
  history.pushState(null, "", address(resolve(asked)));
  await follow();
  target?.scrollIntoView();
  remember();
}

// The heading that the reader is at stays in place, though what is above it changes length.
function keepingPlace(article, change) {
  const tops = () =>
    [...article.querySelectorAll("section > h2, .statistics h3, .methods h3")]
      .filter((heading) => !heading.closest("details:not([open])"))
      .map((heading) => [heading.textContent, heading.getBoundingClientRect().top]);
  const before = scrollY && tops().findLast(([, top]) => top < innerHeight / 2);
  change();
  const after = before && tops().find(([text]) => text === before[0]);
  if (after) scrollBy(0, after[1] - before[1]);
}

function fillSelector({ data, choices, method, k }) {
  const { elements } = selector;
  const suggested = (each) => (each === choices.suggested && method.ks.length > 1 ? " (suggested)" : "");
  elements.method.replaceChildren(...choices.methods.map(({ title, name }) => new Option(title, name)));
  elements.k.replaceChildren(...method.ks.map((each) => new Option(each + suggested(each), each)));
  [elements.data.value, elements.method.value, elements.k.value] = [data, method.name, k];
}

async function follow() {
  const hash = location.hash, place = history.state, target = anchor();
  const asked = new URLSearchParams(hash.slice(1));
  if (target) asked.set("data", target.closest("article")?.dataset.dataset);
  const choice = resolve(asked), { article, choices, method, k } = choice;
  const packed = await unpack(article);
  if (hash !== location.hash) return;

  const key = `${method.name}/${k}`, parts = Object.entries(packed ?? {});
  const view = packed && Object.fromEntries(parts.map(([name, byKey]) => [name, byKey[key]]));
  const top = document.getElementById("tables");
  if (shown && shown.article !== article && top.getBoundingClientRect().top < 0) top.scrollIntoView();
  for (const each of articles) each.hidden = each !== article;
  if (view && key !== (article.dataset.shown ?? `${choices.method}/${choices.k}`)) {
    keepingPlace(article, () => {
      for (const box of article.querySelectorAll("[data-part]")) box.innerHTML = view[box.dataset.part];
    });
  }
  for (const row of article.querySelectorAll("[data-k]")) {
    row.classList.toggle("chosen", Number(row.dataset.k) === k);
  }
  if (view?.sql && article.querySelector(".sql")) {
    if (!Object.hasOwn(view.sql, choice.sql)) choice.sql = "";
    showSql(article.querySelector(".sql"), choice.sql, view.sql[choice.sql]);
  }
  fillSelector(choice);
  article.dataset.shown = key;
  if (articles.length === 1) document.title = `${choices.file}: ${article.querySelector("h1").textContent}`;
  shown = { ...choice, view };
  if (hash && !target && hash !== address(choice)) history.replaceState(place, "", address(choice));
  place ? restore(place) : target?.scrollIntoView();
}

function singleOut(button) {
  const map = button.closest(".map"), pressed = button.ariaPressed !== "true";
  for (const each of map.querySelectorAll(".legend button")) each.ariaPressed = pressed && each === button;
  for (const mark of map.querySelectorAll("[data-label]")) {
    mark.classList.toggle("faint", pressed && mark.dataset.label !== button.value);
  }
}

const named = (name) => `${shown.data}-${shown.method.name}-k${shown.k}-${name}`;
const ACTIONS = {
  print: () => print(),
  single: singleOut,
  copy: (button) => copy(button.closest(".sql")),
  download: async ({ value }) => download(await fileOf(shown.view, value), named(value)),
  save: (button) => {
    const text = new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
    download(svgFile(text), `${button.closest("article") ? named(button.value) : button.value}.svg`);
  },
};

addEventListener("change", ({ target }) => go({ [target.name]: target.value }));
addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]"), link = event.target.closest("a[href^='#']");
  if (button) ACTIONS[button.dataset.do](button);
  if (link && shown) {
    event.preventDefault(); // The address keeps the choice.
    const { dataset } = link.dataset;
    go(dataset ? { data: dataset } : {}, document.getElementById(dataset ? "tables" : link.hash.slice(1)));
  }
});

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details.prints:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

document.body.classList.add("live");
if (selector) {
  let pause;
  const soon = () => (clearTimeout(pause), (pause = setTimeout(remember, 150)));
  history.scrollRestoration = "manual";
  addEventListener("scroll", soon);
  addEventListener("toggle", soon, true);
  addEventListener("popstate", () => (clearTimeout(pause), follow()));
  follow();
}
