// What leaves the page: tables that are safe in a spreadsheet, and pictures.

// As in io/writers.py.
const FORMULA = /^(?:[\t\r]|[\s\x1c-\x1f\x85]*[=+\-@＝＋－＠])/;
const NUMBER = /^\s*[+-]?([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?\s*$/;
const PNG_SCALE = 2;

const rounded = (share) => (Number.isFinite(share) ? Number(share.toFixed(6)) : "");

/** UTF-8 with the mark that Excel needs. An apostrophe keeps a formula from being run. */
function csv(lines) {
  const cell = (value) => {
    const text = `${value ?? ""}`;
    return `"${FORMULA.test(text) && !NUMBER.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  return new Blob(["\ufeff", ...lines.map((line) => `${line.map(cell).join(",")}\r\n`)], { type: "text/csv" });
}

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const fileName = (words, suffix) => `${[...words.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")].slice(0, 70).join("").replace(/^-|-$/g, "") || "report"}.${suffix}`;
const markup = (picture) => new XMLSerializer().serializeToString(picture);

function saveSvg(name, picture) {
  download(fileName(name, "svg"), new Blob([markup(picture)], { type: "image/svg+xml" }));
}

async function savePng(name, picture) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(markup(picture))}` });
  await image.decode();
  const canvas = element("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  saveCanvas(name, canvas);
}

const saveCanvas = (name, canvas) => canvas.toBlob((blob) => download(fileName(name, "png"), blob));
