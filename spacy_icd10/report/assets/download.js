// The decisions as the CSV that `code --corrections` merges, `--overrides` reads and `adapt` trains on.

const csvCell = (text) => (/[",\r\n]|^\s/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function decisionRow(entry) {
  const { decision, override } = entry.work;
  // `formulas` names the fields that a spreadsheet would run.
  const field = (name) => (entry.formulas?.includes(name) ? "'" : "") + (entry.fields[name] ?? "");
  return [
    String(entry.row),
    ...report.columns.map(field),
    decision.codes.join(" "),
    decision.underlying ?? "",
    verdictOf(entry),
    ...report.laterColumns.map(field),
    override ? phraseOf(entry, override).replace(/^[^\p{L}\d(]+/u, "") : "", // so never a formula
    override?.codes.join(" ") ?? "",
  ];
}

function downloadDecisions() {
  const header = [
    ...["row", ...report.columns, "gold_codes", "gold_underlying", "decision"],
    ...[...report.laterColumns, "override_phrase", "override_codes"],
  ];
  const decided = [...worked].filter((entry) => entry.work.decision).sort((first, second) => first.row - second.row);
  const lines = [header, ...decided.map(decisionRow)].map((cells) => cells.map(csvCell).join(",") + "\n");
  // Excel reads UTF-8 only after a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  element("a", { href, download: report.downloadName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);

  const drafts = [...worked].filter((entry) => entry.work.draft).length;
  const leftOut = drafts ? ` It lacks the unsaved edits on ${counted(drafts, "certificate")}.` : "";
  byId("downloaded-count").textContent = `The download holds ${counted(decided.length, "decision")}.${leftOut}`;
  byId("downloaded").hidden = false;
}
