// The coder's work on each certificate. An edit is a draft until it is saved, and leaves the decision as it was.

const worked = new Set(); // the entries with a decision or a draft
let unspared; // the queue without the certificates that it holds only in case they were worked on

const queued = () => (unspared ??= report.queue.filter((entry) => !entry.isSpare));
const modelAnswer = (entry) => ({ codes: entry.codes.map(([code]) => code), underlying: entry.underlying });
const workOn = (entry) => entry.work ?? {};
const savedAnswer = (entry) => workOn(entry).decision ?? modelAnswer(entry);
const answerOf = (entry) => workOn(entry).draft ?? savedAnswer(entry);

// "waiting", "accepted" or "corrected", whatever the draft.
const verdictOf = (entry) => entry.verdict ?? "waiting";
const stateOf = (entry) => (entry.work?.draft ? "unsaved" : verdictOf(entry));
const needsWork = (entry) => !entry.work?.decision || entry.work.draft !== undefined;

function isSameAnswer(first, second) {
  const codes = new Set(first.codes);
  return first.underlying === second.underlying && codes.size === new Set(second.codes).size && second.codes.every((code) => codes.has(code));
}

function holdWork(entry, work) {
  entry.work = work;
  entry.verdict = work.decision && (isSameAnswer(work.decision, modelAnswer(entry)) ? "accepted" : "corrected");
  if (work.decision || work.draft) worked.add(entry);
  else worked.delete(entry);
  if (entry.isSpare && worked.has(entry)) {
    entry.isSpare = false;
    unspared = undefined;
  }
}

function setWork(entry, work) {
  holdWork(entry, work);
  writeWork(entry.row, work); // even if empty, or a decision from an earlier page would come back
}

function edit(entry, codes, underlying) {
  // The model's codes keep the order of the form, and the coder's own follow.
  const ordered = [...new Set([...modelAnswer(entry).codes, ...codes])].filter((code) => codes.includes(code));
  const draft = { codes: ordered, underlying };
  setWork(entry, { ...workOn(entry), draft: isSameAnswer(draft, savedAnswer(entry)) ? undefined : draft });
}

function addCode(entry, code, asUnderlying) {
  const { codes, underlying } = answerOf(entry);
  edit(entry, [...codes, code], asUnderlying ? code : underlying);
}

function removeCode(entry, code) {
  const { codes, underlying } = answerOf(entry);
  edit(entry, codes.filter((other) => other !== code), underlying === code ? null : underlying);
}

const byReading = [];
for (const entry of report.queue) (byReading[entry.reading] ??= []).push(entry);

// The other certificates that read the same, and that nobody has decided or edited.
const waitingLike = (entry) => byReading[entry.reading].filter((other) => other !== entry && !other.isSpare && !worked.has(other));
