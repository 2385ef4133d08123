// What a reader takes away: pictures, the workbook and the SQL.

function bytes(base64) {
  return Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
}

const svgFile = (text) => new Blob([text], { type: "image/svg+xml" });

// At twice the size of the screen's, but within what every browser's canvas holds.
async function pngFile(text) {
  const image = new Image(), canvas = document.createElement("canvas");
  image.src = URL.createObjectURL(svgFile(text));
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(2, Math.sqrt(12e6 / (width * height)), 16e3 / Math.max(width, height));
  [canvas.width, canvas.height] = [Math.round(width * scale), Math.round(height * scale)];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function fileOf(view, name) {
  if (name.endsWith(".xlsx")) return new Blob([bytes(view.workbook)]);
  const text = view.pictures[name.replace(".svg", ".png")];
  return name.endsWith(".svg") ? svgFile(text) : pngFile(text);
}

function download(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function copy(box) {
  const code = box.querySelector("code"), status = box.querySelector("[role=status]");
  try {
    await navigator.clipboard.writeText(code.textContent);
    status.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(code);
    status.textContent = "This browser does not let the page copy. The SQL is selected: press Ctrl+C.";
  }
}

function showSql(box, dialect, { text, note }) {
  box.querySelector("select").value = dialect;
  box.querySelector("code").textContent = text;
  box.nextElementSibling.textContent = note;
  box.querySelector("button").disabled = !text;
  box.querySelector("[role=status]").textContent = "";
}
