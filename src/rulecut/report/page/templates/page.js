const articles = [...document.querySelectorAll("article")];
const datasetSelector = document.querySelector("#dataset");
const unpacked = new Map();
let current = articles[0];

function unpack(explorer) {
  if (!unpacked.has(explorer)) {
    const text = atob(explorer.querySelector("script").textContent);
    const stream = new Blob([Uint8Array.from(text, (char) => char.charCodeAt(0))]).stream();
    const inflated = stream.pipeThrough(new DecompressionStream("deflate"));
    unpacked.set(explorer, new Response(inflated).json());
  }
  return unpacked.get(explorer);
}

function median(values) {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

function drawMap(svg, x, y, labels) {
  const width = 440, height = 340, margin = 14;
  const across = (step) => margin + (step / x.steps) * (width - 2 * margin);
  const up = (step) => height - margin - (step / y.steps) * (height - 2 * margin);
  const radius = labels.length > 500 ? 2.2 : 4;
  const clusters = new Map();
  labels.forEach((label, row) => {
    if (!clusters.has(label)) clusters.set(label, []);
    clusters.get(label).push([across(x.values[row]), up(y.values[row])]);
  });

  let marks = "", names = "";
  // The small clusters come last, so that the large ones do not hide them.
  for (const [label, points] of [...clusters].sort((a, b) => b[1].length - a[1].length)) {
    const shape = SHAPES[label % SHAPES.length], colour = COLOURS[label % COLOURS.length];
    const corners = ([a, b]) =>
      shape.map(([u, v]) => `${(a + radius * u).toFixed(1)} ${(b - radius * v).toFixed(1)}`);
    const outline = points.map(corners).join("ZM");
    marks += `<path class="marks" data-label="${label}" fill="${colour}" d="M${outline}Z"/>`;
    const [a, b] = [0, 1].map((axis) => median(points.map((point) => point[axis])));
    const baseline = points.length < 10 && b > 2 * margin ? b - 6 : b + 4;
    names += `<text data-label="${label}" x="${a}" y="${baseline}">${label}</text>`;
  }
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const axes = `<path class="axes" d="M0 ${up(y.zero)}H${width}M${across(x.zero)} 0V${height}"/>`;
  svg.innerHTML = axes + marks + names;
}

function singleOut(button) {
  const map = button.closest(".map"), pressed = button.ariaPressed !== "true";
  for (const each of map.querySelectorAll("button")) each.ariaPressed = pressed && each === button;
  for (const mark of map.querySelectorAll("[data-label]")) {
    mark.classList.toggle("faint", pressed && mark.dataset.label !== button.value);
  }
}

async function update(explorer, { swap }) {
  const { views, x, y } = await unpack(explorer);
  const [method, k] = [...explorer.querySelectorAll("select")].map((select) => select.value);
  const { html, labels } = views[`${method}/${k}`];
  const view = explorer.querySelector(".view");
  if (swap) {
    // The heading that the reader is at stays in place, though what is above it changes length.
    const tops = () =>
      [...view.querySelectorAll("h3")].map((h) => [h.textContent, h.getBoundingClientRect().top]);
    const anchor = tops().findLast(([, top]) => top < innerHeight / 2);
    view.innerHTML = html;
    const moved = anchor && tops().find(([text]) => text === anchor[0]);
    if (moved) scrollBy(0, moved[1] - anchor[1]);
  }
  drawMap(view.querySelector(".map svg"), x, y, labels);
}

function show(name) {
  current = articles.find((article) => article.dataset.dataset === name) ?? current;
  for (const article of articles) article.hidden = article !== current;
  if (datasetSelector) datasetSelector.value = current.dataset.dataset;
  const explorer = current?.querySelector(".explorer");
  if (explorer) update(explorer, { swap: false });
}

for (const explorer of document.querySelectorAll(".explorer")) {
  explorer.addEventListener("change", () => update(explorer, { swap: true }));
  explorer.addEventListener("click", ({ target }) => {
    if (target.closest("button")) singleOut(target.closest("button"));
  });
}
datasetSelector?.addEventListener("change", () => show(datasetSelector.value));
for (const link of document.querySelectorAll("a[data-dataset]")) {
  link.addEventListener("click", () => show(link.dataset.dataset));
}

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll(".answer details:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

document.body.classList.add("live");
const linked = document.getElementById(decodeURIComponent(location.hash.slice(1)));
show(linked?.closest("article")?.dataset.dataset);
