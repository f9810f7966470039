// Drawing the list of certificates, and the progress above it.

const PAGE = 50;
const pageStart = () => position - (position % PAGE);

function listItem(entry) {
  const state = stateOf(entry);
  const { underlying } = answerOf(entry);
  const button = element(
    "button",
    { tabIndex: -1 },
    element("b", {}, nameOf(entry)),
    element("span", {}, state === "waiting" ? "" : badge(state)),
    element("span", { className: "quiet" }, underlying ? underlying + (state === "waiting" ? chanceOf(entry, underlying) : "") : "no cause"),
    element("span", { className: "text" }, causesOf(entry).join(" / ").slice(0, 200) || "(blank)"),
  );
  return element("li", { entry, work: entry.work }, button);
}

function drawList() {
  const list = byId("list");
  const first = pageStart();
  const page = shown.slice(first, first + PAGE);
  while (list.children.length > page.length) list.lastChild.remove();
  page.forEach((entry, index) => {
    const drawn = list.children[index];
    if (!drawn) list.append(listItem(entry));
    else if (drawn.entry !== entry || drawn.work !== entry.work) drawn.replaceWith(listItem(entry));
    list.children[index].firstChild.ariaCurrent = first + index === position ? "true" : null;
  });
  byId("range").textContent = `${number(first + 1)}–${number(first + page.length)} of ${number(shown.length)}`;
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + PAGE >= shown.length;
  // scrollIntoView would move the page as well.
  const { offsetTop, offsetHeight } = list.children[position - first];
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}

function drawProgress() {
  const counts = { waiting: queued().length - worked.size, accepted: 0, corrected: 0 };
  let drafts = 0;
  for (const entry of worked) {
    counts[verdictOf(entry)] += 1;
    if (entry.work.draft) drafts += 1;
  }
  byId("progress").textContent =
    Object.entries(counts).map(([verdict, count]) => `${number(count)} ${verdict}`).join(", ") +
    (drafts ? ` (${number(drafts)} edited but not saved)` : "");
  byId("download").disabled = !(counts.accepted + counts.corrected);
  byId("forget").disabled = !worked.size;
}

function drawOverrides() {
  const made = overriding().map((entry) => {
    const onclick = () => {
      dropOverride(entry);
      drawQueue();
    };
    return element("li", {}, overrideText(entry, entry.work.override), " ", element("button", { className: "link", onclick }, "Withdraw"));
  });
  byId("overrides").replaceChildren(...made);
  for (const note of document.querySelectorAll(".if-overrides")) note.hidden = !made.length;
}

function drawQueue() {
  drawProgress();
  drawOverrides();
  byId("empty").hidden = shown.length > 0;
  byId("desk").hidden = !shown.length;
  if (!shown.length) return;
  drawCertificate(current());
  drawList();
}
