// The list of certificates: its filters, its pages and the one that is open.

const PAGE = 50;
let shown = []; // changes with the filters only, so a certificate stays in reach after it is decided
let position = 0;

const current = () => shown[position];
const reasonsOf = (entry) => (entry.review.length ? entry.review.map((reason) => reason.split(":")[0]) : ["accepted by the model"]);
const causesOf = (entry) => [...report.lines, "part2", "injury"].map((name) => entry.fields[name]).filter(Boolean);

function listReasons() {
  const counts = new Map();
  for (const entry of report.queue) {
    for (const reason of new Set(reasonsOf(entry))) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  for (const [reason, count] of [...counts].sort((first, second) => second[1] - first[1])) {
    byId("reason").append(element("option", { value: reason }, `${reason} (${number(count)})`));
  }
}

function holdsWords(entry, words) {
  entry.searchText ??= searchable([nameOf(entry), ...causesOf(entry)].join(" "));
  const codes = answerOf(entry).codes.join(" ").toLowerCase();
  return words.every((word) => entry.searchText.includes(word) || codes.includes(word) || codes.replaceAll(".", "").includes(word));
}

function applyFilters() {
  const words = searchable(byId("search").value).split(" ").filter(Boolean);
  const reason = byId("reason").value;
  const state = byId("state").value;
  shown = report.queue.filter(
    (entry) =>
      (!reason || reasonsOf(entry).includes(reason)) &&
      (!state || stateOf(entry) === state) &&
      (!words.length || holdsWords(entry, words)),
  );
  goTo(shown.findIndex((entry) => !isDecided(entry)));
}

function goTo(index) {
  position = Math.max(0, Math.min(index, shown.length - 1));
  byId("message").textContent = "";
  drawQueue();
}

// Returns whether any is left.
function goToNextUndecided() {
  const later = shown.findIndex((entry, index) => index > position && !isDecided(entry));
  const next = later >= 0 ? later : shown.findIndex((entry) => !isDecided(entry));
  goTo(next >= 0 ? next : position);
  return next >= 0;
}

const pageStart = () => position - (position % PAGE);
const turnPage = (step) => goTo(pageStart() + step * PAGE);

function listItem(entry, index) {
  const state = stateOf(entry);
  const button = element(
    "button",
    { ariaCurrent: index === position ? "true" : null, tabIndex: -1, onclick: () => goTo(index) },
    element("b", {}, nameOf(entry)),
    element("span", {}, state === "waiting" ? "" : badge(state)),
    element("span", { className: "quiet" }, entry.underlying ? `${entry.underlying} · ${percent(entry.confidence)}` : "no cause"),
    element("span", { className: "text" }, causesOf(entry).join(" / ").slice(0, 200) || "(blank)"),
  );
  return element("li", {}, button);
}

function drawList() {
  const list = byId("list");
  const first = pageStart();
  const page = shown.slice(first, first + PAGE);
  list.replaceChildren(...page.map((entry, index) => listItem(entry, first + index)));
  byId("range").textContent = `${number(first + 1)}–${number(first + page.length)} of ${number(shown.length)}`;
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + PAGE >= shown.length;
  // scrollIntoView would move the page as well.
  const { offsetTop, offsetHeight } = list.children[position - first];
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}

function drawProgress() {
  const counts = { accepted: 0, corrected: 0, unsaved: 0 };
  for (const row of answers.keys()) counts[stateOf(entryByRow.get(row))] += 1;
  const decided = counts.accepted + counts.corrected;
  const unsaved = counts.unsaved ? ` (${number(counts.unsaved)} edited but not saved)` : "";
  byId("progress").textContent =
    `${number(report.queue.length - decided)} waiting${unsaved}, ` +
    `${number(counts.accepted)} accepted, ${number(counts.corrected)} corrected`;
  byId("download").disabled = !decided;
  byId("forget").disabled = !answers.size;
}

function drawQueue() {
  drawProgress();
  byId("empty").hidden = shown.length > 0;
  byId("desk").hidden = !shown.length;
  if (!shown.length) return;
  drawCertificate(current());
  drawList();
}
