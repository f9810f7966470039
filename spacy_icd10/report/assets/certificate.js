// Drawing one certificate: the form with its evidence, then the codes.

const STATE_NAMES = { waiting: "Waiting", unsaved: "Not saved", accepted: "Accepted", corrected: "Corrected" };
const FORM_LINES = 4;
const NUMBER_KEYS = 9;

const badge = (state) => element("span", { className: `badge ${state}` }, STATE_NAMES[state]);
const nameOf = (entry) => entry.fields.id ?? `Row ${entry.row}`;

// The codes on show, in the order of their number keys. A removed code keeps its place, so keys do not shift.
function listedCodes(entry) {
  const own = [...new Set([...modelAnswer(entry).codes, ...answerOf(entry).codes])];
  return { own, others: entry.runnersUp.map(([code]) => code).filter((code) => !own.includes(code)) };
}

function highlighted(entry, name) {
  const kept = answerOf(entry).codes;
  const evidence = entry.codes
    .map(([code, , , field, start, end]) => ({ code, field, start, end }))
    .filter(({ code, field }) => field === name && kept.includes(code));
  const uncoded = entry.uncoded.filter(([field]) => field === name).map(([, start, end]) => ({ start, end }));
  const characters = [...(entry.fields[name] ?? "")]; // offsets count code points, as Python does
  const edges = [0, characters.length, ...[...evidence, ...uncoded].flatMap(({ start, end }) => [start, end])];
  const cuts = [...new Set(edges)].sort((first, second) => first - second);
  return cuts.slice(1).map((end, index) => {
    const text = characters.slice(cuts[index], end).join("");
    const covers = (passage) => passage.start < end && end <= passage.end;
    const covering = evidence.filter(covers);
    if (!covering.length) {
      return uncoded.some(covers) ? element("mark", { className: "uncoded", title: "No code" }, text) : text;
    }
    const mark = element("mark", {}, text);
    mark.style.background = about(covering[0].code).color;
    const ending = covering.filter((passage) => passage.end === end).map(({ code }) => code);
    if (ending.length) mark.dataset.codes = ending.join(" ");
    return mark;
  });
}

function formRows(entry) {
  const row = (name, interval, ...headings) =>
    element(
      "tr",
      {},
      ...headings,
      element("td", {}, element("div", { className: "text" }, ...highlighted(entry, name))),
      element("td", { className: "interval" }, interval ?? ""),
    );
  const depth = Math.max(FORM_LINES, report.lines.findLastIndex((name) => entry.fields[name]) + 1);
  const rows = report.lines.slice(0, depth).map((name, index) => {
    const letter = name.replace("line_", "");
    const part = index ? [] : [element("th", { rowSpan: depth }, "Part I")];
    return row(name, entry.fields[`interval_${letter}`], ...part, element("th", {}, letter));
  });
  rows.push(row("part2", "", element("th", { colSpan: 2 }, "Part II")));
  if (entry.fields.injury) rows.push(row("injury", "", element("th", { colSpan: 2 }, "Injury")));
  return rows;
}

// Buttons say what they do in data-action and data-code, for the controls to act on.
function codeButton(action, code, label, ariaLabel) {
  const button = element("button", { ariaLabel }, label);
  Object.assign(button.dataset, { action, code });
  return button;
}

function codeRow(entry, code, index, strength) {
  const { codes, underlying } = answerOf(entry);
  const isKept = codes.includes(code);
  const isRemoved = !isKept && modelAnswer(entry).codes.includes(code);
  const asUnderlying = new Map([...entry.runnersUp, [entry.underlying, entry.confidence]]);
  const chance = asUnderlying.has(code) ? ` · ${percent(asUnderlying.get(code))}` : "";
  let choice = "";
  if (code === underlying) choice = element("span", { className: "chosen" }, `Underlying${chance}`);
  else if (about(code).mayBeUnderlying) {
    choice = codeButton("underlying", code, `Choose${chance}`, `Make ${code} the underlying cause`);
  }
  const toggle = isKept ? codeButton("remove", code, "Remove", `Remove ${code}`) : codeButton("add", code, "Add", `Add ${code}`);
  return element(
    "tr",
    { className: code === underlying ? "underlying" : isRemoved ? "removed" : "" },
    element("td", { className: "narrow" }, index < NUMBER_KEYS ? element("kbd", {}, index + 1) : ""),
    element("td", { className: "narrow" }, codeChip(code)),
    element("td", { className: "title" }, about(code).title),
    element("td", { className: "narrow number" }, strength),
    element("td", { className: "narrow" }, choice),
    element("td", { className: "narrow number" }, toggle),
  );
}

function codeRows(entry) {
  const { own, others } = listedCodes(entry);
  const strengths = new Map(entry.codes.map(([code, chance, source]) => [code, source === "override" ? source : percent(chance)]));
  const heading = (text, ...rest) => element("tr", { className: "heading" }, element("th", { colSpan: rest.length ? 3 : 6 }, text), ...rest);
  const columns = [element("th", { className: "narrow number" }, "Probability"), element("th", { colSpan: 2, className: "narrow" }, "Underlying cause")];
  return [
    own.length ? heading("Codes", ...columns) : heading("No codes"),
    ...own.map((code, index) => codeRow(entry, code, index, strengths.get(code) ?? "added")),
    ...(others.length ? [heading("Other runners-up for the underlying cause")] : []),
    ...others.map((code, index) => codeRow(entry, code, own.length + index, "")),
  ];
}

function drawCertificate(entry) {
  const details = ["age", "sex", "manner", "year"].filter((name) => entry.fields[name]);
  byId("name").textContent = nameOf(entry);
  byId("details").textContent = details.map((name) => `${name} ${entry.fields[name]}`).join(" · ");
  byId("status").replaceChildren(badge(stateOf(entry)));
  byId("reasons").replaceChildren(...entry.review.map((reason) => element("li", {}, reason)));
  byId("form").replaceChildren(...formRows(entry));
  byId("codes").replaceChildren(...codeRows(entry));
  byId("save").textContent = isChanged(entry) ? "Save correction" : "Accept";
  byId("undo").disabled = stateOf(entry) === "waiting";
}
