// Turning a repeated correction into an override: {field, start, end, codes}, kept with one of the decisions.

const PHRASE_END = /[,;\n]|\b(?:and|with|due to|secondary to|following)\b/giu;
const lessons = new WeakMap(); // by decision

const phraseOf = (entry, { field, start, end }) => charactersOf(entry, field).slice(start, end).join("").trim();
const overlap = (first, second) => first.field === second.field && first.start < second.end && second.start < first.end;

// The whole phrase around a passage. An override for "lung" alone would do harm where "black lung" was meant.
function wholePhrase(entry, { field, start, end }) {
  const characters = charactersOf(entry, field);
  const before = characters.slice(0, start).join("").split(PHRASE_END).at(-1);
  const after = characters.slice(end).join("").split(PHRASE_END)[0];
  return { field, start: start - [...before].length, end: end + [...after].length };
}

// The override that would have given a decision's codes, if the correction is plainly about one phrase.
function findLesson(entry, { codes }) {
  const evidence = evidenceOf(entry);
  const added = codes.filter((code) => !modelAnswer(entry).codes.includes(code));
  const wrong = evidence.filter(({ code }) => !codes.includes(code));
  const isNewCode = added.some((code) => !new Map(entry.runnersUp).has(code)); // else the coder only selected
  const suspects = [wrong, ...(isNewCode ? [uncodedOf(entry), evidence] : [])].find((passages) => passages.length);
  if (!suspects) return null;
  const phrase = wholePhrase(entry, suspects[0]);
  if (!suspects.every((passage) => overlap(passage, phrase))) return null;
  const kept = evidence.filter((passage) => overlap(passage, phrase) && codes.includes(passage.code));
  const own = withoutImpliedEvents([...new Set([...kept.map(({ code }) => code), ...added])]);
  const before = withoutImpliedEvents(evidence.filter((passage) => overlap(passage, phrase)).map(({ code }) => code));
  if (isSameAnswer({ codes: own }, { codes: before })) return null;
  const words = spelled(phraseOf(entry, phrase));
  if (!own.length || !/\p{L}/u.test(words)) return null;
  return { override: { ...phrase, codes: own }, words, key: words + [...own].sort() };
}

function lessonOf(entry) {
  if (verdictOf(entry) !== "corrected") return null;
  const { decision } = entry.work;
  if (!lessons.has(decision)) lessons.set(decision, findLesson(entry, decision));
  return lessons.get(decision);
}

const overriding = () => [...worked].filter((entry) => entry.work.override);
const overrideText = (entry, override) => `“${phraseOf(entry, override)}” as ${override.codes.join(" ")}`;

// On how many certificates the entry's correction was made. 0 if it teaches nothing, or is an override already.
function timesRepeated(entry) {
  const lesson = entry && lessonOf(entry);
  if (!lesson) return 0;
  const alike = [...worked].filter((other) => lessonOf(other)?.key === lesson.key);
  return alike.some((other) => other.work.override) ? 0 : alike.length;
}

const dropOverride = (entry) => setWork(entry, { ...entry.work, override: undefined });

// A phrase has one override, so this replaces any other.
function makeOverride(entry) {
  const { override, words } = lessonOf(entry);
  overriding().filter((other) => spelled(phraseOf(other, other.work.override)) === words).forEach(dropOverride);
  setWork(entry, { ...entry.work, override });
}
