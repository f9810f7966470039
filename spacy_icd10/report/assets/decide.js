// Editing, saving and undoing.

const undoable = []; // each step is the entries that it decided, with their earlier work
let justDecided = false; // the coder has done nothing since the last step, so Undo means that step
let offered; // the entry whose correction is on offer as an override
let refused; // the entry on which an edit was just refused, and why

function refuse(reason) {
  refused = { entry: current(), reason };
  say(reason, true);
}

function change(action, code) {
  if (action === "underlying" && !about(code).mayBeUnderlying) return refuse(`${code} may not be an underlying cause.`);
  refused = undefined;
  const entry = current();
  if (action === "remove") removeCode(entry, code);
  else addCode(entry, code, action === "underlying");
  justDecided = false;
  const outcome = { remove: "is removed", add: "is added", underlying: "is the underlying cause" }[action];
  const standing = entry.verdict && entry.work.draft ? " Until then, your earlier decision stands." : "";
  say(`${code} ${outcome}.${needsWork(entry) ? " Press a to save." : ""}${standing}`);
  drawQueue();
}

// A missing cause takes a key of its own, so that a run of `a` cannot pass over it.
function askForCause(withSame) {
  say("There is no underlying cause. Choose one, or press n to save without.", true);
  const onclick = () => save({ withSame, withoutCause: true });
  byId("message").append(" ", element("button", { id: "without-cause", onclick }, "Save without a cause"));
}

function save({ withSame = false, withoutCause = false } = {}) {
  const entry = current();
  const decision = answerOf(entry);
  if (!decision.underlying && !withoutCause) return askForCause(withSame);
  // A quick "2, a" must not save the model's answer because the 2 was refused.
  const refusal = refused?.entry === entry && !withoutCause && refused.reason;
  refused = undefined;
  if (refusal) return say(`Not saved. ${refusal} Save again to keep ${decision.underlying}.`, true);
  const entries = [entry, ...(withSame ? waitingLike(entry) : [])];
  undoable.push(entries.map((each) => [each, workOn(each)]));
  for (const each of entries) {
    const { override } = workOn(each);
    const isStillMeant = override?.codes.every((code) => decision.codes.includes(code));
    setWork(each, { decision: { ...decision }, override: isStillMeant ? override : undefined });
  }
  const others = entries.length > 1 ? ` and ${number(entries.length - 1)} more` : "";
  const outcome = `${nameOf(entry)}${others} ${verdictOf(entry)}: ${decision.underlying ?? "no underlying cause"}.`;
  offerOverride(entry);
  say(`${outcome} ${goToNextWaiting() ? "Press u to undo." : "Nothing in this list is waiting: download your decisions."}`);
  justDecided = true;
}

function undoLastStep() {
  const step = undoable.pop();
  for (const [entry, work] of step) setWork(entry, work);
  const [[entry]] = step;
  reveal(entry);
  justDecided = !entry.work.draft;
  const others = step.length > 1 ? ` and ${number(step.length - 1)} more` : "";
  say(`Undid the decision on ${nameOf(entry)}${others}.${entry.work.draft ? " Press u again to drop the edits too." : ""}`);
}

// Undoes the decision just made; else the open certificate's edits; else its decision; else the last one made.
function undo() {
  const entry = current();
  if (undoable.length && (justDecided || !worked.has(entry))) undoLastStep();
  else if (!worked.has(entry)) say("There is nothing to undo.");
  else {
    const { draft, ...saved } = entry.work;
    setWork(entry, draft ? saved : {});
    if (!draft) forgetSteps(entry);
    goTo(position);
    say(draft ? `Dropped the edits to ${nameOf(entry)}.` : `Withdrew the decision on ${nameOf(entry)}.`);
  }
  offerOverride(undefined);
}

function forgetSteps(entry) {
  const steps = undoable.map((step) => step.filter(([other]) => other !== entry));
  undoable.splice(0, Infinity, ...steps.filter((step) => step.length));
}

function forgetAll() {
  if (!confirm("Clear every decision in this report? Files that you have downloaded are kept.")) return;
  for (const entry of [...worked]) setWork(entry, {});
  undoable.length = 0;
  offerOverride(undefined);
  applyFilters();
}

function offerOverride(entry) {
  const times = timesRepeated(entry);
  offered = times > 1 ? entry : undefined;
  byId("offer").hidden = !offered;
  if (offered) byId("offer-text").textContent = `You coded ${overrideText(entry, lessonOf(entry).override)} on ${number(times)} certificates.`;
}

function takeOffer() {
  const entry = offered;
  offerOverride(undefined);
  if (!entry || !lessonOf(entry)) return say("An override is offered once you have corrected a phrase twice in the same way.");
  makeOverride(entry);
  drawQueue();
  say(`The download now carries the override ${overrideText(entry, entry.work.override)}.`);
}
