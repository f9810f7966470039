// Finding a code by its first characters or by words of its title.

const MOST_FOUND = 8;
let titleIndex;

const wordsOf = (text) => searchable(text).replace(/['’]s\b/g, "").match(/[\p{L}\d]+/gu) ?? [];

// The titles are in British spelling, and seldom say "cancer" or "tumour".
function indexed({ code, title }) {
  const british = wordsOf(title).join(" ").replace("malignant neoplasm", "cancer $&").replace("neoplasm", "$& tumour");
  const american = british.replace(/[ao]e/g, "e").replace(/our\b/g, "or");
  // ICD-10 puts in brackets the words that do not narrow a code.
  const narrowing = wordsOf(title.replace(/\(.*?\)|\[.*?\]|unspecified/gi, ""));
  return { code, text: ` ${british} ${american}`, length: narrowing.length };
}

function findByCode(start) {
  const found = [...knownCodes.keys()].filter((code) => code.startsWith(start));
  const isUnlisted = report.takesAnyCode && start.length >= 3 && !knownCodes.has(start);
  return isUnlisted ? [start, ...found] : found;
}

function findByTitle(query) {
  titleIndex ??= [...knownCodes.values()].map(indexed);
  const starts = wordsOf(query).map((word) => ` ${word}`);
  // The shortest title that holds the words is the most general.
  return titleIndex
    .filter(({ text }) => starts.length && starts.every((start) => text.includes(start)))
    .sort((first, second) => first.length - second.length)
    .map(({ code }) => code);
}

function findCodes(query) {
  const [, category, rest] = query.trim().toUpperCase().match(/^([A-Z]\d\d?)\.?(\d{0,4})$/) ?? [];
  const found = category ? findByCode(rest ? `${category}.${rest}` : category) : findByTitle(query);
  return found.slice(0, MOST_FOUND);
}

// `onChoice(code, asUnderlying)` is called with the code that the coder picks.
function setUpLookup(onChoice) {
  const input = byId("lookup");
  const list = byId("found");
  let found = [];
  let active = 0;

  function draw() {
    const options = found.map((code, index) =>
      element(
        "li",
        { id: `found-${index}`, role: "option", ariaSelected: String(index === active), onclick: (event) => choose(code, event) },
        codeChip(code),
        about(code).title,
      ),
    );
    const hint = found.length ? "Enter adds it. Shift+Enter makes it the underlying cause." : "No code matches.";
    list.replaceChildren(...options, element("li", { className: "quiet", role: "presentation" }, hint));
    list.hidden = !input.value.trim();
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
    list.scrollIntoView({ block: "nearest" });
  }

  function search() {
    found = findCodes(input.value);
    active = 0;
    draw();
  }

  function choose(code, event) {
    input.blur();
    onChoice(code, event.shiftKey);
  }

  input.oninput = search;
  input.onblur = () => {
    input.value = "";
    search();
  };
  list.onmousedown = (event) => event.preventDefault(); // or the list would close before the click
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!found.length || !(step || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!step) return choose(found[active], event);
    active = (active + step + found.length) % found.length;
    draw();
  };
}
