// The coder's terms name a substance or a mechanism, and no intent. The look-up adds that, as the edits do.

// In the order of each row of `vocabulary.events`. `apart` narrows the words to search without, as "accident" is in terms too.
const INTENTS = [
  { name: "accident", said: /^accident/, apart: /^accidental/ },
  { name: "suicide", said: /^(?:suicid|intentional)/, apart: /^suicid/ },
  { name: "homicide", said: /^(?:homicid|murder|assault)/ },
  { name: "undetermined", said: /^undetermined/ },
];
const UNSPECIFIED_EVENT = "X59.9";

const saidIntent = (words) => INTENTS.findIndex(({ said }) => words.some((word) => said.test(word)));
const withoutIntent = (words) => words.filter((word) => !INTENTS.some(({ said, apart = said }) => apart.test(word)));
const isSubstance = (code) => code[0] === "T";

// Puts each event's code for the intent ahead of it, and the first substance's event after that substance.
// An intent in the query counts for more than the certificate's manner, and asks for an event.
function withEvents(codes, words, manner) {
  const said = saidIntent(words);
  const intent = said >= 0 ? said : INTENTS.findIndex(({ name }) => name === manner);
  const eventOf = (code) => vocabulary.events.get(code)?.[Math.max(intent, 0)];
  const substance = codes.find((code) => isSubstance(code) && eventOf(code));
  const placed = codes.flatMap((code) => {
    if (code === substance) return [code, eventOf(code)];
    if (!eventOf(code) || intent < 0 || isSubstance(code)) return [code];
    return said >= 0 ? [eventOf(code)] : [eventOf(code), code];
  });
  const asked = said >= 0 && /^[STV-Y]/.test(placed[0]) && placed.find((code) => code >= "V");
  return [...new Set([asked, ...placed])].filter((code) => knownCodes.has(code));
}

// The edits give a substance its event under each certificate's own manner, which an override must leave to them.
function withoutImpliedEvents(codes) {
  loadVocabulary();
  const implied = codes.filter(isSubstance).flatMap((code) => vocabulary.events.get(code) ?? []);
  return codes.filter((code) => !implied.includes(code));
}
