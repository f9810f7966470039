// The browser's storage. A browser may give all local files one store, so each key starts with the report's own
// name for it. A key for each row lets two tabs work side by side.

function withStorage(action) {
  try {
    return action();
  } catch {
    byId("not-stored").hidden = false;
  }
}

const storedKeys = () => withStorage(() => Object.keys(localStorage)) ?? [];
const readKey = (key, place = "localStorage") => withStorage(() => JSON.parse(window[place].getItem(key)));
const writeKey = (key, value, place = "localStorage") => withStorage(() => window[place].setItem(key, JSON.stringify(value)));

// The work on a certificate is {decision, draft, override}, each if there is one. None holds a certificate's text.
// The first two are answers: {codes, underlying}.
const packed = (answer) => (answer ? [answer.codes.join(" "), answer.underlying] : 0);
const unpacked = (stored) => (stored ? { codes: wordsOf(stored[0]), underlying: stored[1] } : undefined);

function writeWork(row, { decision, draft, override }) {
  writeKey(report.store + row, [packed(decision), packed(draft), override ?? 0]);
}

function readWork(store, row) {
  const stored = readKey(store + row) ?? [];
  if (Array.isArray(stored)) {
    return { decision: unpacked(stored[0]), draft: unpacked(stored[1]), override: stored[2] || undefined };
  }
  const { codes, underlying, saved } = stored; // as version 0.2 wrote it
  return { [saved ? "decision" : "draft"]: { codes, underlying } };
}

// The rows that each store holds work on.
function storedRows() {
  const stores = new Map();
  for (const key of storedKeys()) {
    const [, store, row] = key.match(/^((?:spacy-)?icd10:[\da-f]+:)(\d+)$/) ?? [];
    if (store) stores.set(store, (stores.get(store) ?? new Set()).add(Number(row)));
  }
  return stores;
}
