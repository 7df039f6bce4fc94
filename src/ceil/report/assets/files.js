// What leaves the page: tables that are safe in a spreadsheet, and pictures.

// As in io/writers.py.
const FORMULA = /^(?:[\t\r]|[\s\x1c-\x1f\x85]*[=+\-@＝＋－＠])/;
const NUMBER = /^\s*[+-]?([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?\s*$/;
const PNG_SCALE = 2;
const NAME_BYTES = 140;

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

/** A name that has to be cut, or that loses a sign such as "<", ends in a checksum of all the words. */
function fileName(words, suffix) {
  const name = words.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-");
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(NAME_BYTES));
  const kept = name.slice(0, read);
  const checksum = [...words].reduce((hash, letter) => (Math.imul(hash, 31) + letter.codePointAt(0)) >>> 0, 0).toString(36);
  const isLossy = kept !== name || /[\p{S}*#]/u.test(words);
  return `${kept.replace(/^-|-$/g, "") || "report"}${isLossy ? `-${checksum}` : ""}.${suffix}`;
}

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
