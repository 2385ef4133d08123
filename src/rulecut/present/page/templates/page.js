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

function choose(changes) {
  const asked = new URLSearchParams(address(shown).slice(1));
  for (const [name, value] of Object.entries(changes)) asked.set(name, value);
  if ("data" in changes) for (const name of ["method", "k"]) asked.delete(name);
  location.hash = address(resolve(asked));
}

// The heading that the reader is at stays in place, though what is above it changes length.
function keepingPlace(article, change) {
  const tops = () =>
    [...article.querySelectorAll("section > h2, .statistics h3")]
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
  const hash = location.hash, target = anchor();
  const asked = new URLSearchParams(hash.slice(1));
  if (target) asked.set("data", target.closest("article")?.dataset.dataset);
  const choice = resolve(asked), { article, choices, method, k } = choice;
  const packed = await unpack(article);
  if (hash !== location.hash) return;

  const key = `${method.name}/${k}`, parts = Object.entries(packed?.parts ?? {});
  const view = packed && Object.fromEntries(parts.map(([name, byKey]) => [name, byKey[key]]));
  if (shown && shown.article !== article) scrollTo(0, 0);
  for (const each of articles) each.hidden = each !== article;
  if (view && key !== (article.dataset.shown ?? `${choices.method}/${choices.k}`)) {
    keepingPlace(article, () => {
      article.querySelector(".view").innerHTML = view.html;
      article.querySelector(".measures").innerHTML = view.statistics;
    });
  }
  for (const row of article.querySelectorAll("[data-k]")) {
    row.classList.toggle("chosen", Number(row.dataset.k) === k);
  }
  if (view?.labels) drawMap(article.querySelector(".map svg"), packed.x, packed.y, view.labels);
  if (view?.sql) {
    if (!Object.hasOwn(view.sql, choice.sql)) choice.sql = "";
    showSql(article.querySelector(".sql"), choice.sql, view.sql[choice.sql]);
  }
  fillSelector(choice);
  article.dataset.shown = key;
  document.title = `${choices.file}: ${article.querySelector("h1").textContent}`;
  shown = { ...choice, files: { ...view?.pictures, "segments.xlsx": view?.workbook } };
  if (hash && !target && hash !== address(choice)) location.replace(address(choice));
  target?.scrollIntoView();
}

const ACTIONS = {
  print: () => print(),
  single: singleOut,
  copy: (button) => copy(button.closest(".sql")),
  download: ({ value }) =>
    download(shown.files[value], `${shown.data}-${shown.method.name}-k${shown.k}-${value}`),
};

addEventListener("change", ({ target }) => choose({ [target.name]: target.value }));
addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]"), link = event.target.closest("a[href^='#']");
  if (button) ACTIONS[button.dataset.do](button);
  if (link && shown) {
    event.preventDefault(); // The address keeps the choice.
    if (link.dataset.dataset) choose({ data: link.dataset.dataset }), scrollTo(0, 0);
    else document.getElementById(link.hash.slice(1)).scrollIntoView();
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

if (selector) {
  document.body.classList.add("live");
  addEventListener("hashchange", follow);
  follow();
}
