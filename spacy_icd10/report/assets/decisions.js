// The coder's answers: {codes, underlying, saved} by row. The browser stores these, and no certificate's text.

// A browser may give all local files one store, and a key for each row lets two tabs work side by side.
const storagePrefix = `spacy-icd10:${report.fingerprint}:`;
const entryByRow = new Map(report.queue.map((entry) => [entry.row, entry]));
const answers = new Map();

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    byId("not-stored").hidden = false;
  }
}

function loadAnswers() {
  withStorage((storage) => {
    const keys = Object.keys(storage).filter((key) => key.startsWith(storagePrefix));
    answers.clear();
    for (const key of keys) {
      const row = Number(key.slice(storagePrefix.length));
      if (entryByRow.has(row)) answers.set(row, JSON.parse(storage.getItem(key)));
    }
  });
}

function setAnswer(entry, answer) {
  answers.set(entry.row, answer);
  withStorage((storage) => storage.setItem(storagePrefix + entry.row, JSON.stringify(answer)));
}

function forgetAnswer(entry) {
  answers.delete(entry.row);
  withStorage((storage) => storage.removeItem(storagePrefix + entry.row));
}

const modelAnswer = (entry) => ({ codes: entry.codes.map(([code]) => code), underlying: entry.underlying });
const answerOf = (entry) => answers.get(entry.row) ?? modelAnswer(entry);

function isChanged(entry, { codes, underlying } = answerOf(entry)) {
  const model = modelAnswer(entry);
  return underlying !== model.underlying || String(codes) !== String(model.codes);
}

function stateOf(entry) {
  const answer = answers.get(entry.row);
  if (!answer) return "waiting";
  if (!answer.saved) return "unsaved";
  return isChanged(entry) ? "corrected" : "accepted";
}

const isDecided = (entry) => answers.get(entry.row)?.saved === true;

function edit(entry, codes, underlying) {
  // The model's codes keep the order of the form, and the coder's own follow.
  const ordered = [...new Set([...modelAnswer(entry).codes, ...codes])].filter((code) => codes.includes(code));
  const answer = { codes: ordered, underlying, saved: false };
  const earlier = answerOf(entry);
  if (underlying === earlier.underlying && String(ordered) === String(earlier.codes)) return;
  if (isChanged(entry, answer)) setAnswer(entry, answer);
  else forgetAnswer(entry);
}

function addCode(entry, code, asUnderlying) {
  const { codes, underlying } = answerOf(entry);
  edit(entry, [...codes, code], asUnderlying ? code : underlying);
}

function removeCode(entry, code) {
  const { codes, underlying } = answerOf(entry);
  edit(entry, codes.filter((other) => other !== code), underlying === code ? null : underlying);
}

function lacksUnderlying(entry) {
  const { codes, underlying } = answerOf(entry);
  return report.picksUnderlying && !underlying && codes.some((code) => about(code).mayBeUnderlying);
}
