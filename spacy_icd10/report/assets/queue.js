// The list of certificates: its filters and the one that is open.

let shown = []; // changes with the filters only, so a certificate stays in reach after it is decided
let position = 0;
let lastOpen; // to return to after a search that found nothing

const current = () => shown[position];
const reasonNames = report.sentences.map((sentence) => sentence.split(":")[0]);
const reasonsOf = (entry) => (entry.review.length ? entry.review.map((index) => reasonNames[index]) : ["accepted by the model"]);

function listReasons() {
  const counts = new Map();
  for (const entry of queued()) {
    for (const reason of new Set(reasonsOf(entry))) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  for (const [reason, count] of [...counts].sort((first, second) => second[1] - first[1])) {
    byId("reason").append(element("option", { value: reason }, `${reason} (${number(count)})`));
  }
}

// Opens `wanted` if the filters let it through, and otherwise the first certificate that is waiting.
function applyFilters(wanted) {
  const [query, reason, state] = ["search", "reason", "state"].map((id) => byId(id).value);
  shown = holdingWords(queued(), query);
  if (reason) shown = shown.filter((entry) => reasonsOf(entry).includes(reason));
  if (state) shown = shown.filter((entry) => stateOf(entry) === state || verdictOf(entry) === state);
  const index = shown.indexOf(wanted);
  goTo(index >= 0 ? index : shown.findIndex(needsWork));
}

function reveal(entry) {
  if (shown.includes(entry)) return goTo(shown.indexOf(entry));
  byId("search").value = byId("reason").value = byId("state").value = "";
  applyFilters(entry);
}

function goTo(index) {
  position = Math.max(0, Math.min(index, shown.length - 1));
  say("");
  drawQueue();
  if (current() !== lastOpen) byId("sheet").scrollTop = 0;
  lastOpen = current() ?? lastOpen;
  rememberPlace();
}

// Returns whether any is left.
function goToNextWaiting() {
  const later = shown.findIndex((entry, index) => index > position && needsWork(entry));
  const next = later >= 0 ? later : shown.findIndex(needsWork);
  goTo(next >= 0 ? next : position);
  return next >= 0;
}

// A search may quote a certificate, so it is kept only as long as the tab.
function rememberPlace() {
  const place = { row: current()?.row, reason: byId("reason").value, state: byId("state").value };
  writeKey(`${report.store}place`, place);
  writeKey(`${report.store}place`, { ...place, search: byId("search").value }, "sessionStorage");
}

function returnToPlace() {
  const place = readKey(`${report.store}place`, "sessionStorage") ?? readKey(`${report.store}place`) ?? {};
  for (const id of ["search", "reason", "state"]) byId(id).value = place[id] ?? "";
  if (byId("reason").selectedIndex < 0) byId("reason").value = "";
  applyFilters(entryByRow.get(place.row));
}
