// Loading the stored work: this page's own, and what earlier pages for the same certificates left.

const CHOICES = `${report.store}earlier`; // for each store of version 0.2, whether the coder said it belongs here

function loadWork() {
  const stores = storedRows();
  const choices = readKey(CHOICES) ?? {};
  const forAllRows = [report.storeOfVersion2, ...Object.keys(choices).filter((store) => choices[store])];
  const own = stores.get(report.store) ?? new Set();
  for (const entry of stores.size ? report.queue : []) {
    if (own.has(entry.row)) holdWork(entry, readWork(report.store, entry.row));
    else {
      const inherited = [...(entry.stores ?? []).map((index) => report.stores[index]), ...forAllRows];
      const store = inherited.find((each) => stores.get(each)?.has(entry.row));
      if (store) setWork(entry, readWork(store, entry.row));
    }
  }
  countAbsent([report.store, ...forAllRows], stores);
  const settled = [report.storeOfVersion2, ...report.stores, ...Object.keys(choices)];
  const unknown = [...stores].filter(([store]) => store.startsWith("spacy-") && !settled.includes(store));
  offerStore(unknown.find(([store, rows]) => seemsToFit(store, [...rows])), choices);
}

function countAbsent(ours, stores) {
  const decidedRows = (store) => [...(stores.get(store) ?? [])].filter((row) => !entryByRow.has(row) && readWork(store, row).decision);
  const absent = new Set(ours.flatMap(decidedRows)).size;
  byId("absent").hidden = !absent;
  byId("absent-count").textContent = counted(absent, "decision");
}

// Version 0.2 stored rows and codes alone, under a name that its model's codes went into. So only the codes can
// tell which file a store is for, and the coder has the last word.
function seemsToFit(store, rows) {
  const entries = rows.map((row) => entryByRow.get(row)).filter(Boolean);
  const coded = entries.filter((entry) => entry.codes.length);
  const agreeing = coded.filter((entry) => {
    const { decision, draft } = readWork(store, entry.row);
    return (decision ?? draft).codes.some((code) => entry.codes.some(([own]) => own.slice(0, 3) === code.slice(0, 3)));
  });
  return entries.length > 0 && rows.every((row) => row <= report.rows) && 2 * agreeing.length >= coded.length;
}

function offerStore([store, rows] = [], choices) {
  byId("older").hidden = !store;
  if (!store) return;
  const entry = [...rows].map((row) => entryByRow.get(row)).find(Boolean);
  const { decision, draft } = readWork(store, entry.row);
  byId("older-text").textContent =
    `This browser holds ${counted(rows.size, "decision")} from a report of version 0.2 that may be for this file. ` +
    `One would code ${nameOf(entry)} (“${causesOf(entry).join(" / ").slice(0, 80)}”) as ${(decision ?? draft).codes.join(" ") || "nothing"}.`;
  const choose = (belongs) => () => {
    writeKey(CHOICES, { ...choices, [store]: belongs });
    loadWork();
    applyFilters();
  };
  byId("older-yes").onclick = choose(true);
  byId("older-no").onclick = choose(false);
}

// Another tab has changed something.
function onStorage({ key }) {
  const entry = key?.startsWith(report.store) && entryByRow.get(Number(key.slice(report.store.length)));
  if (!entry) return;
  holdWork(entry, readWork(report.store, entry.row));
  forgetSteps(entry);
  cancelAnimationFrame(onStorage.redraw);
  onStorage.redraw = requestAnimationFrame(drawQueue);
}
