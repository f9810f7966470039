// What the keys and buttons do.

let isRemoving = false; // x was pressed, and a number is awaited

function move(index) {
  justDecided = false;
  goTo(index);
}

function filter() {
  justDecided = false;
  const isClearing = !shown.length && !byId("search").value;
  applyFilters(isClearing ? lastOpen : undefined);
}

function findPhrase(phrase) {
  byId("search").value = phrase;
  byId("reason").value = byId("state").value = "";
  filter();
  showQueue();
}

function pressNumber(key, action) {
  const code = listedCodes(current())[key - 1];
  if (code) change(action, code);
  else refuse(`No code has the number ${key}.`);
}

const KEYS = {
  j: () => move(position + 1),
  k: () => move(position - 1),
  a: () => save(),
  s: () => save({ withSame: true }),
  n: () => (byId("without-cause") ? byId("without-cause").click() : say("Press a to save. It asks for n if there is no underlying cause.")),
  o: takeOffer,
  u: undo,
  c: () => byId("lookup").focus(),
  x: () => {
    isRemoving = true;
    say("Remove which code? Press its number.");
  },
  "/": () => byId("search").select(),
};

const showQueue = () => byId("queue").scrollIntoView({ block: "end" });

function leaveBox(event) {
  const isSearch = event.target.id === "search";
  if (event.key !== "Escape" && !(event.key === "Enter" && isSearch)) return;
  event.preventDefault(); // Escape would empty a search that found something
  if (event.key === "Escape" && isSearch && !shown.length) clearSearch();
  focusCertificate();
}

function clearSearch() {
  byId("search").value = "";
  filter();
}

function focusCertificate() {
  document.activeElement.blur();
  byId("sheet").focus({ preventScroll: true });
}

// The digit on a key, also where the layout needs Shift for it, as in French.
const keyOf = (event) => (/^Digit[1-9]$/.test(event.code) && event.key !== "/" ? event.code.at(-1) : event.key.toLowerCase());

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift" || event.isComposing) return;
  if (event.target.matches("input")) return leaveBox(event);
  const key = keyOf(event);
  const numberAction = isRemoving ? "remove" : "underlying";
  if (isRemoving && !event.repeat) {
    say("");
    isRemoving = false;
  }
  if (key === "escape" && !shown.length) return clearSearch();
  const action = /^[1-9]$/.test(key) ? () => pressNumber(key, numberAction) : Object.hasOwn(KEYS, key) && KEYS[key];
  if (!action) return;
  event.preventDefault(); // in a filter, a letter would choose an option
  // A key that is held down may move through the queue, but must not accept it.
  if (event.repeat && !"jk".includes(key)) return;
  showQueue();
  focusCertificate();
  if (current() || "/u".includes(key)) action();
  else say("No certificate is open, so that key did nothing.", true);
}

// The first click of two may have put another certificate or button under the pointer.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button") || event.target.closest("nav")) return;
  event.stopPropagation();
  focusCertificate();
}

const BUTTONS = {
  earlier: () => move(pageStart() - PAGE),
  later: () => move(pageStart() + PAGE),
  save: KEYS.a,
  same: KEYS.s,
  undo,
  forget: forgetAll,
  download: downloadDecisions,
  "offer-yes": takeOffer,
  "offer-no": () => offerOverride(undefined),
  "downloaded-close": () => (byId("downloaded").hidden = true),
};

for (const [id, action] of Object.entries(BUTTONS)) {
  byId(id).onclick = () => {
    action();
    if (id !== "earlier" && id !== "later") focusCertificate(); // or Space, to scroll, would press the button again
  };
}
byId("search").oninput = byId("reason").onchange = byId("state").onchange = filter;
byId("list").onclick = ({ target }) => target.closest("li") && move(shown.indexOf(target.closest("li").entry));
byId("codes").onclick = ({ target: { dataset } }) => dataset.action && change(dataset.action, dataset.code);
for (const button of byId("phrases").querySelectorAll("button")) button.onclick = () => findPhrase(button.textContent);
setUpLookup((code, asUnderlying) => change(asUnderlying ? "underlying" : "add", code));
addEventListener("keydown", onKey);
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("click", () => (isRemoving = false));
addEventListener("storage", onStorage);

loadWork();
listReasons();
returnToPlace();
inSpareTime([prepareLookup, ...searchPreparations()]);
