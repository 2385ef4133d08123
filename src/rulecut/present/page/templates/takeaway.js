// What a reader takes away: pictures, the workbook and the SQL.

function bytes(base64) {
  return Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
}

function paint({ width, height, scale, boxes, texts }) {
  const canvas = document.createElement("canvas");
  canvas.width = Math.round(width * scale);
  canvas.height = Math.round(height * scale);
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  for (const [x, y, across, down, fill] of [[0, 0, width + 1, height + 1, "#fff"], ...boxes]) {
    pen.fillStyle = fill;
    pen.fillRect(x, y, across, down);
  }
  pen.textBaseline = "middle";
  for (const [x, y, text, size, fill, bold, centred] of texts) {
    pen.font = `${bold ? "bold " : ""}${size}px system-ui, sans-serif`;
    pen.fillStyle = fill;
    pen.textAlign = centred ? "center" : "left";
    pen.fillText(text, x, y);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function download(file, name) {
  const blob = typeof file === "string" ? new Blob([bytes(file)]) : await paint(file);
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
