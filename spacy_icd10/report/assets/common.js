// The report's data, and small tools. Text reaches the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const entryByRow = new Map(report.queue.map((entry) => [entry.row, entry]));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(message, isWarning = false) {
  byId("message").textContent = message;
  byId("message").className = isWarning ? "warning" : "";
}

// Calls each job in a task of its own, so that keys are answered in between.
function inSpareTime(jobs) {
  if (!jobs.length) return;
  setTimeout(() => {
    jobs[0]();
    inSpareTime(jobs.slice(1));
  });
}

const slices = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Rounding must not turn a doubt into a certainty.
const percent = (share) => (share < 0.005 ? "<1%" : share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`);

// The words of a text without case, accents or possessives, with a space between them and at each end.
function spelled(text) {
  const plain = /[^\0-\x7f]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text;
  return ` ${plain.toLowerCase()} `.replace(/['’]s\b/g, "").replace(/[^\p{L}\d]+/gu, " ");
}

const wordsOf = (spelledText) => spelledText.split(" ").filter(Boolean);
const sentences = (numbers = []) => numbers.map((index) => report.sentences[index]);
const nameOf = (entry) => entry.fields.id ?? `Row ${entry.row}`;
const CAUSE_FIELDS = [...report.lines, "part2", "injury"];
const causesOf = (entry) => CAUSE_FIELDS.map((name) => entry.fields[name]).filter(Boolean);

// Offsets count code points, as Python does.
const charactersOf = (entry, field) => [...(entry.fields[field] ?? "")];
const evidenceOf = (entry) =>
  entry.codes.flatMap(([code, , ...passages]) => passages.map(([field, start, end]) => ({ code, field, start, end })));
const uncodedOf = (entry) => (entry.uncoded ?? []).map(([field, start, end]) => ({ field, start, end }));

const knownCodes = new Map(
  report.codes.map(([code, title, mayBeUnderlying, color]) => [code, { code, title, mayBeUnderlying, color }]),
);

function about(code) {
  return knownCodes.get(code) ?? { code, title: "", mayBeUnderlying: !report.neverUnderlying.includes(code[0]), color: "#ddd" };
}

function codeChip(code) {
  const chip = element("span", { className: "code", title: about(code).title }, code);
  chip.style.background = about(code).color;
  return chip;
}
