// Drawing the open certificate: its facts, form, codes, rules and queries.

const STATE_NAMES = { waiting: "Waiting", unsaved: "Not saved", accepted: "Accepted", corrected: "Corrected" };
const NUMBER_KEYS = 9;

const badge = (state) => element("span", { className: `badge ${state}` }, STATE_NAMES[state]);
const items = (texts) => texts.map((text) => element("li", {}, text));

// The codes on show, in the order of their number keys. A code keeps its place through edits, so keys do not shift.
function listedCodes(entry) {
  const runnersUp = (entry.runnersUp ?? []).map(([code]) => code);
  const codes = [...(entry.listed ?? [...modelAnswer(entry).codes, ...runnersUp]), ...savedAnswer(entry).codes, ...answerOf(entry).codes];
  return (entry.listed = [...new Set(codes)]);
}

// Buttons say what they do in data-action and data-code, for the controls to act on.
function codeButton(action, code, label, ariaLabel) {
  const button = element("button", { ariaLabel }, label);
  Object.assign(button.dataset, { action, code });
  return button;
}

// The only figure is a code's chance of being the underlying cause. It goes once the coder has chosen another.
function chanceOf(entry, code) {
  const chance = code === entry.underlying ? entry.confidence : new Map(entry.runnersUp).get(code);
  return typeof chance === "number" && answerOf(entry).underlying === entry.underlying ? ` · ${percent(chance)}` : "";
}

function codeRow(entry, code, index) {
  const { codes, underlying } = answerOf(entry);
  const isKept = codes.includes(code);
  const given = entry.codes.find(([other]) => other === code);
  const isRunnerUp = !given && !isKept && new Map(entry.runnersUp).has(code);
  const note = isRunnerUp ? "runner-up" : !isKept ? "removed" : given ? given[1] : "added";
  let choice = "";
  if (code === underlying) choice = element("span", { className: "chosen" }, `Underlying${chanceOf(entry, code)}`);
  else if (about(code).mayBeUnderlying) {
    choice = codeButton("underlying", code, `Choose${chanceOf(entry, code)}`, `Make ${code} the underlying cause`);
  }
  const toggle = isKept ? codeButton("remove", code, "Remove", `Remove ${code}`) : codeButton("add", code, "Add", `Add ${code}`);
  return element(
    "tr",
    { className: code === underlying ? "underlying" : note },
    element("td", { className: "narrow" }, index < NUMBER_KEYS ? element("kbd", {}, index + 1) : ""),
    element("td", { className: "narrow" }, codeChip(code)),
    element("td", {}, element("span", { className: "title" }, about(code).title), " ", note && element("span", { className: "badge" }, note)),
    element("td", { className: "narrow" }, choice),
    element("td", { className: "narrow number" }, toggle),
  );
}

function drawNotes(id, texts) {
  byId(id).hidden = !texts.length;
  byId(id).lastElementChild.replaceChildren(...items(texts));
}

function drawActions(entry) {
  const answer = answerOf(entry);
  const isCorrection = !isSameAnswer(answer, modelAnswer(entry));
  const others = waitingLike(entry).length;
  byId("save").textContent = isCorrection ? "Save correction" : "Accept";
  byId("same").textContent = `${isCorrection ? "Save for" : "Accept"} all ${number(others + 1)} that read the same`;
  byId("same").hidden = !others;
}

function drawCertificate(entry) {
  const { underlying } = answerOf(entry);
  const details = report.details.filter((name) => entry.fields[name]);
  byId("name").textContent = nameOf(entry);
  byId("details").textContent = details.map((name) => `${name.replace("_", " ")} ${entry.fields[name]}`).join(" · ");
  byId("cause").replaceChildren(...(underlying ? ["Underlying cause ", codeChip(underlying)] : ["No underlying cause"]));
  byId("status").replaceChildren(badge(stateOf(entry)));
  byId("reasons").replaceChildren(...items(sentences(entry.review)));
  byId("form").replaceChildren(...formRows(entry));
  const rows = listedCodes(entry).map((code, index) => codeRow(entry, code, index));
  byId("codes").replaceChildren(...(rows.length ? rows : [element("tr", {}, element("td", { className: "quiet" }, "No codes."))]));
  byId("rule").textContent = `Why the model chose ${entry.underlying ?? "no cause"}${entry.rule ? ` (${entry.rule})` : ""}`;
  drawNotes("trace", sentences(entry.trace));
  drawNotes("queries", sentences(entry.queries));
  drawActions(entry);
}
