// The decisions as the CSV that `code --corrections` merges and `adapt` trains on.

const csvCell = (text) => (/[",\r\n]|^\s/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

function decisionRow(entry) {
  const { codes, underlying } = answerOf(entry);
  // `formulas` names the fields that a spreadsheet would run.
  const fields = report.columns.map((name) => (entry.formulas.includes(name) ? "'" : "") + (entry.fields[name] ?? ""));
  return [String(entry.row), ...fields, codes.join(" "), underlying ?? "", stateOf(entry)];
}

function downloadDecisions() {
  const header = ["row", ...report.columns, "gold_codes", "gold_underlying", "decision"];
  const decided = report.queue.filter(isDecided).sort((first, second) => first.row - second.row);
  const lines = [header, ...decided.map(decisionRow)].map((cells) => cells.map(csvCell).join(",") + "\n");
  // Excel reads UTF-8 only after a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: `${report.source.replace(/\.\w+$/, "")}-decisions.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
