// Drawing the form: each line with its evidence marked, its interval and its own codes.

const FORM_LINES = 4;

function highlighted(entry, name) {
  const kept = answerOf(entry).codes;
  const evidence = evidenceOf(entry).filter(({ code, field }) => field === name && kept.includes(code));
  const uncoded = uncodedOf(entry).filter(({ field }) => field === name);
  const characters = charactersOf(entry, name);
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
    const ending = new Set(covering.filter((passage) => passage.end === end).map(({ code }) => code));
    if (ending.size) mark.dataset.codes = [...ending].join(" ");
    return mark;
  });
}

function formRow(entry, name, heading) {
  const lineCodes = (entry.lineCodes?.[name] ?? []).flatMap((code) => [element("span", { title: about(code).title }, code), " "]);
  return element(
    "tr",
    { className: entry.fields[name] || lineCodes.length ? "" : "blank" },
    element("th", {}, heading),
    element("td", {}, element("div", { className: "text" }, ...highlighted(entry, name))),
    element("td", { className: "interval" }, entry.fields[name.replace(/^line_|^/, "interval_")] ?? ""),
    element("td", { className: "line-codes", title: "The line's own codes, before merging" }, ...lineCodes),
  );
}

function formRows(entry) {
  const depth = Math.max(FORM_LINES, report.lines.findLastIndex((name) => entry.fields[name]) + 1);
  return [
    ...report.lines.slice(0, depth).map((name, index) => formRow(entry, name, name.replace("line_", index ? "" : "Part I  "))),
    formRow(entry, "part2", "Part II"),
    ...(entry.fields.injury ? [formRow(entry, "injury", "Injury")] : []),
  ];
}
