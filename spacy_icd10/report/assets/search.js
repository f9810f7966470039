// Searching the queue by id, text and code.

const SHORTEST_START = 4; // so that "fall" finds "falls", but "MI" does not find "mild"

// "I21.9" and "I219" are one word.
const searchable = (text) => spelled(text.replace(/\b([a-z]\d\d)\.(?=\d)/gi, "$1"));
const codeWords = (codes) => codes.map((code) => `${code.slice(0, 3)} ${code.replace(".", "")} `).join("").toLowerCase();

function searchText(entry) {
  const answer = entry.work?.draft ?? entry.work?.decision;
  if (!entry.searchText || entry.searchedAnswer !== answer) {
    const codes = [...answerOf(entry).codes, ...Object.values(entry.lineCodes ?? {}).flat()];
    entry.searchText = [searchable([nameOf(entry), ...causesOf(entry)].join(" ")), codeWords(codes)].join("");
    entry.searchedAnswer = answer;
  }
  return entry.searchText;
}

// The entries with every word of the query. A short word or a number must stand whole, if any entry has it so.
function holdingWords(entries, query) {
  for (const word of wordsOf(searchable(query))) {
    const [start, whole] = [new RegExp(` ${word}`), new RegExp(` ${word} `)];
    const prefersWhole = word.length < SHORTEST_START || /\d/.test(word);
    const [begun, exact] = [[], []];
    for (const entry of entries) {
      const text = searchText(entry);
      if (!start.test(text)) continue;
      (prefersWhole && whole.test(text) ? exact : begun).push(entry);
    }
    entries = exact.length ? exact : begun;
  }
  return entries;
}

const searchPreparations = () => slices(report.queue, 1000).map((entries) => () => entries.forEach(searchText));
