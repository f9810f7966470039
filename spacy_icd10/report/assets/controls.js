// What the keys and buttons do.

let isRemoving = false; // x was pressed, and a number is awaited

function say(message) {
  byId("message").textContent = message;
}

function change(action, code) {
  const isRefused = action === "underlying" && !about(code).mayBeUnderlying;
  if (action === "remove") removeCode(current(), code);
  else if (!isRefused) addCode(current(), code, action === "underlying");
  drawQueue();
  say(isRefused ? `${code} may not be an underlying cause.` : "");
  byId("certificate").focus({ preventScroll: true });
}

function save() {
  const entry = current();
  if (lacksUnderlying(entry)) return say("Choose an underlying cause first.");
  setAnswer(entry, { ...answerOf(entry), saved: true });
  const outcome = `${nameOf(entry)} ${stateOf(entry)}.`;
  say(goToNextUndecided() ? outcome : `${outcome} Nothing in this list is waiting: download your decisions.`);
}

function undo() {
  forgetAnswer(current());
  goTo(position);
}

function forgetAll() {
  if (!confirm("Clear every decision in this report? Files that you have downloaded are kept.")) return;
  for (const row of [...answers.keys()]) forgetAnswer(entryByRow.get(row));
  applyFilters();
}

function findPhrase(phrase) {
  byId("search").value = phrase;
  byId("reason").value = byId("state").value = "";
  applyFilters();
  byId("queue").scrollIntoView();
}

function pressNumber(key, action) {
  const { own, others } = listedCodes(current());
  const code = [...own, ...others][key - 1];
  if (code) change(action, code);
}

const KEYS = {
  j: () => goTo(position + 1),
  k: () => goTo(position - 1),
  a: save,
  u: undo,
  c: () => byId("lookup").focus(),
  x: () => {
    isRemoving = true;
    say("Remove which code? Press its number.");
  },
};

function isFormInView() {
  const { top } = byId("form").getBoundingClientRect();
  return top < innerHeight - 100 && byId("certificate").getBoundingClientRect().bottom > 100;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) {
    if (key === "escape" || (key === "enter" && event.target.id === "search")) {
      event.preventDefault(); // Escape would empty the search
      event.target.blur();
    }
    return;
  }
  const numberAction = isRemoving ? "remove" : "underlying";
  if (isRemoving) say("");
  isRemoving = false;
  if (key === "/") {
    event.preventDefault();
    return byId("search").select();
  }
  const action = /^[1-9]$/.test(key) ? () => pressNumber(key, numberAction) : KEYS[key];
  // A key that is held down may move through the queue, but must not accept it.
  if (!action || !current() || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  if (isFormInView()) action();
  else byId("certificate").scrollIntoView({ block: "nearest" }); // nothing is decided unseen
}

byId("search").oninput = applyFilters;
byId("reason").onchange = byId("state").onchange = applyFilters;
byId("earlier").onclick = () => turnPage(-1);
byId("later").onclick = () => turnPage(1);
byId("save").onclick = save;
byId("undo").onclick = undo;
byId("forget").onclick = forgetAll;
byId("download").onclick = downloadDecisions;
byId("codes").onclick = ({ target: { dataset } }) => dataset.action && change(dataset.action, dataset.code);
for (const button of byId("phrases").querySelectorAll("button")) button.onclick = () => findPhrase(button.textContent);
setUpLookup((code, asUnderlying) => change(asUnderlying ? "underlying" : "add", code));
addEventListener("keydown", onKey);
addEventListener("storage", () => {
  loadAnswers();
  drawQueue();
});

loadAnswers();
listReasons();
applyFilters();
