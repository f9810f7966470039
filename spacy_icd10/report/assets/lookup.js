// The box in which a coder looks up a code.

const FOUND_AT_A_TIME = 40;

// `onChoice(code, asUnderlying)` is called with the code that the coder picks.
function setUpLookup(onChoice) {
  const input = byId("lookup");
  const list = byId("found");
  let found = [];
  let active = 0;

  function drawMore() {
    const first = list.children.length;
    const option = (code, index) =>
      element("li", { id: `found-${first + index}`, role: "option", onclick: (event) => choose(code, event) }, codeChip(code), about(code).title);
    list.append(...found.slice(first, first + FOUND_AT_A_TIME).map(option));
  }

  function activate(index) {
    list.children[active]?.removeAttribute("aria-selected");
    active = Math.max(0, Math.min(index, found.length - 1));
    if (active >= list.children.length) drawMore();
    const option = list.children[active];
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  function search() {
    const query = input.value.trim();
    const { codes, isLoose } = query ? findCodes(query, current()?.manner) : { codes: [] };
    found = codes;
    const summary = isLoose ? "No code matches exactly. These come close." : `${counted(found.length, "code")}.`;
    byId("found-hint").textContent = found.length ? `${summary} Enter adds one. Shift+Enter makes it the underlying cause.` : "No code matches.";
    byId("found-box").hidden = !query;
    input.ariaExpanded = String(Boolean(query));
    list.replaceChildren();
    activate(0);
  }

  function choose(code, event) {
    input.blur();
    onChoice(code, event.shiftKey);
  }

  input.oninput = search;
  input.onblur = () => {
    if (document.activeElement === input) return; // the coder is only looking at another window
    input.value = "";
    search();
  };
  byId("found-box").onmousedown = (event) => event.preventDefault(); // or the list would close before the click
  list.onscroll = () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && drawMore();
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
    if (!found.length || event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (step) activate(active + step);
    else choose(found[active], event);
  };
}
