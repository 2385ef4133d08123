// The map of the rows.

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
