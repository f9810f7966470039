// Finding codes by their first characters, by the coder's own terms, or by words of their titles.

const SMALL_WORDS = / (?:of|the|an|to|in|on|at|by|for|and|or|nos|unspecified|de|du|des|la|le|les)(?= )/g;
const LONGEST_QUERY = 12; // words
const EXACT = 30; // the least that a term scores which says just what was asked
let vocabulary;

// British and US spellings meet, as do "B12" and "B 12".
const termSpelling = (text) =>
  spelled(text)
    .replace(SMALL_WORDS, "")
    .replace(/([a-z])(\d)/g, "$1 $2")
    .replace(/[ao]e(?=[a-rt-z]|s[a-z])/g, "e")
    .replace(/(tum|lab|behavi)our/g, "$1or");

function loadVocabulary() {
  if (vocabulary) return;
  const { terms, counts, synonyms, events } = JSON.parse(byId("vocabulary").textContent);
  const sources = [
    ...Object.entries(terms).map(([codes, joined]) => ({ codes: codes.split(" "), joined, isTitle: false })),
    ...[...knownCodes.values()].map(({ code, title }) => ({ codes: [code], joined: title, isTitle: true })),
  ];
  vocabulary = {
    unread: slices(sources, 500),
    terms: [],
    counts,
    synonyms: new Map(Object.entries(synonyms)),
    events: new Map(Object.entries(events).flatMap(([row, codes]) => wordsOf(codes).map((code) => [code, wordsOf(row)]))),
  };
}

function readSomeTerms() {
  for (const { codes, joined, isTitle } of vocabulary.unread.pop() ?? []) {
    for (const term of joined.split("|")) {
      // ICD-10 puts in brackets the words that do not narrow a code.
      const narrowing = isTitle ? term.replace(/\(.*?\)|\[.*?\]/g, "") : term;
      const text = termSpelling(term);
      const core = narrowing === term ? text : termSpelling(narrowing);
      vocabulary.terms.push({ text, core, codes, isTitle, length: wordsOf(core).length });
    }
  }
}

function prepareLookup() {
  loadVocabulary();
  inSpareTime(vocabulary.unread.map(() => readSomeTerms));
}

const commonness = (code) => Math.log(1 + (vocabulary.counts[code] ?? 0));

// A term may hold a word in another form, or as a stem: "diabet" for "diabetes", "coronari" for "coronary".
function wordPatterns(word) {
  const stem = word.replace(/(?<=...)(?:s|es|e|ed|ing|y|ies|al|ic|ive|ion|ation|ity|icity|ia|ous|ant|ancy|ary|ence|ency|ent|ism)$/, "");
  const forms = [word, word.replace(/(?<=...)[se]$/, ""), word.replace(/y$/, "i"), stem, `${stem}e`, `${word}s`];
  const whole = ` (?:${forms.join("|")}) `;
  const start = word.replace(/(?<=^h|an|isch|leuk)ae?$/, "[ae]"); // half of a British "ae"
  return { whole: new RegExp(whole), begun: new RegExp(word.length > 1 ? ` ${start}|${whole}` : whole) };
}

// Spellings that sound alike: any vowels for others, a letter single or doubled, and "h" or none after it.
function soundPatterns(word) {
  if (word.length < 5 || /\d/.test(word)) return wordPatterns(word);
  const sounds = word.replace(/(?<=.)h/g, "").replace(/(?<=.{4})[aeiouy]+s?$/, "").match(/[aeiouy]+|(.)\1*/gu);
  const start = sounds.map(([letter]) => ("aeiouy".includes(letter) ? "[aeiouy]+" : `${letter}+h?`)).join("");
  return { whole: new RegExp(` ${start}[aeiouy]*s? `), begun: new RegExp(` ${start}`) };
}

// Scores the codes of each term that has all the words. The term that says just that comes first. Among the
// others a common code rises, and each word that was not asked for counts against it.
function scoreTerms(words, scores, handicap = 0, patternsOf = wordPatterns) {
  const patterns = [...words].sort((first, second) => second.length - first.length).map((word) => patternsOf(word));
  for (const { text, core, codes, isTitle, length } of vocabulary.terms) {
    if (!patterns.every(({ begun }) => begun.test(text))) continue;
    const unfinished = patterns.filter(({ whole }) => !whole.test(text)).length;
    const extra = Math.max(0, length - (core === text ? patterns : patterns.filter(({ begun }) => begun.test(core))).length);
    // Of a longer term's several codes, some are for its other words.
    const shortfall = 3.5 * Math.sqrt(extra) + 2 * unfinished + (extra ? 7 : 3) * (codes.length - 1);
    const fit = extra || unfinished ? -shortfall : isTitle ? EXACT : EXACT + 10;
    codes.forEach((code, index) => {
      const score = fit + commonness(fit > 0 ? codes[0] : code) - index - handicap;
      if (!(scores.get(code) >= score)) scores.set(code, score);
    });
  }
}

function findByWords(query, manner) {
  const undotted = query.replace(/\b(\p{L})\.(?=\p{L}\b)/gu, "$1");
  const words = wordsOf(spelled(undotted).replace(" self inflicted ", " suicide ")).slice(0, LONGEST_QUERY);
  const asTerm = (some) => wordsOf(termSpelling(some.join(" ")));
  const expand = (some) => asTerm(some.map((word) => vocabulary.synonyms.get(word) ?? word));
  if (asTerm(words).join("").length < 2) return { codes: [] };
  const rest = withoutIntent(words);
  const scores = new Map(asTerm(rest).length ? [] : [[UNSPECIFIED_EVENT, EXACT]]);
  const wordings = new Set([asTerm(words), expand(words), asTerm(rest), expand(rest)].map((each) => each.join(" ")));
  const score = (patternsOf) =>
    [...wordings].filter(Boolean).forEach((wording, index) => scoreTerms(wordsOf(wording), scores, Math.min(index, 1), patternsOf));
  score(wordPatterns);
  const isLoose = !scores.size;
  if (isLoose) score(soundPatterns);
  if (!scores.size) scoreLoosely(expand(rest), scores);
  return { codes: withEvents(ranked(scores), words, manner), isLoose };
}

// Forgives the ends of the words, or else leaves out one word.
function scoreLoosely(words, scores) {
  if (words.some((word) => word.length > 4)) scoreTerms(words.map((word) => word.slice(0, 4)), scores);
  if (scores.size || words.length < 2 || words.length > 6) return;
  words.forEach((_, left) => scoreTerms(words.filter((_, index) => index !== left), scores));
}

// Codes that start like the best match, or an exact one, rise above common ones that only shared a term with the words.
function ranked(scores) {
  const good = Math.min(EXACT / 2, Math.max(...scores.values()));
  const letters = new Set([...scores].filter(([, score]) => score >= good).map(([code]) => code[0]));
  const score = (code) => scores.get(code) + 4 * letters.has(code[0]);
  return [...scores.keys()].sort((first, second) => score(second) - score(first));
}

function findByCode(start) {
  const longer = [...knownCodes.keys()].filter((code) => code.startsWith(start) && code !== start);
  longer.sort((first, second) => commonness(second) - commonness(first));
  return knownCodes.has(start) || (report.takesAnyCode && start.length >= 3) ? [start, ...longer] : longer;
}

// The codes, likeliest first. `isLoose` says that nothing matched the query as it was typed.
function findCodes(query, manner) {
  loadVocabulary();
  const [, category, rest] = query.trim().toUpperCase().match(/^([A-Z]\d\d?)\.?(\d{0,4})$/) ?? [];
  const codes = category ? findByCode(rest ? `${category}.${rest}` : category) : [];
  if (codes.length || rest) return { codes };
  while (vocabulary.unread.length) readSomeTerms();
  return findByWords(query, manner);
}
