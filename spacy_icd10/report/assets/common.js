// The report's data, and small tools. Text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const number = (count) => count.toLocaleString("en");

// Rounding must not turn a doubt into a certainty.
const percent = (share) => (share < 0.005 ? "<1%" : share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`);

const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ");

const knownCodes = new Map(
  report.codes.map(([code, title, mayBeUnderlying, color]) => [code, { code, title, mayBeUnderlying, color }]),
);

function about(code) {
  const mayBeUnderlying = !report.neverUnderlying.includes(code[0]);
  return knownCodes.get(code) ?? { code, title: "", mayBeUnderlying, color: "#ddd" };
}

function codeChip(code) {
  const chip = element("span", { className: "code" }, code);
  chip.style.background = about(code).color;
  return chip;
}
