// Going from answer to answer. The screen moves on only once the server has stored the mark.
const url = location.pathname;
const onlyChanged = new URLSearchParams(location.search).has("changed");
const seat = sessionStorage.getItem("seat") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
sessionStorage.setItem("seat", seat);

// All of this outlasts a reload: the answers seen, what can be undone, and a mark that is not saved yet.
const memory = JSON.parse(sessionStorage.getItem(url)) ?? {seen: [], undo: [], unsaved: null};
const remember = () => sessionStorage.setItem(url, JSON.stringify(memory));
const say = (text) => ($("#said").textContent = text);
let busy = false;
let lastKey = Date.now();

const asSaved = ({choice, note, status}) => ({...choice, note, decided: status !== "waiting"});
const isUnsaved = () => Boolean(view?.answer) && JSON.stringify(draft) !== JSON.stringify(asSaved(view.answer));

function choosing(change) {
  if (busy || !view?.answer) return;
  change();
  memory.unsaved = isUnsaved() ? {...view.answer, draft} : null;
  remember();
  drawPanel();
}

function show(reply) {
  const {answer} = (view = reply);
  const isSame = answer && ["owner", "version", "work"].every((key) => memory.unsaved?.[key] === answer[key]);
  if (!isSame) memory.unsaved = null;
  if (answer && !memory.seen.includes(answer.owner)) memory.seen.push(answer.owner);
  remember();
  history.replaceState(null, "", `${url}${onlyChanged ? "?changed" : ""}${answer ? `#${answer.owner}` : ""}`);
  $("#answer").innerHTML = reply.html;
  $("#answer").dataset.owner = answer?.owner ?? "";
  $("#answer").scrollTop = 0;
  $("#answer").focus({preventScroll: true});
  $("#progress").innerHTML = reply.progress;
  $("#marks").hidden = !answer;
  search = "";
  draft = answer && (isSame ? memory.unsaved.draft : asSaved(answer));
  if (answer) drawPanel();
}

// Returns the reply, or nothing if the request was not carried out.
async function ask(request, failed) {
  if (busy) return;
  busy = true;
  const slow = setTimeout(() => say("Waiting for the server…"), 1000);
  try {
    const reply = await post(url, {seat, only_changed: onlyChanged, ...request});
    $("#editor").close();
    fail(reply.refused ? `${failed} ${reply.refused}` : "");
    show(reply);
    return reply.refused ? undefined : reply;
  } catch (error) {
    if ($("#editor").open) editor.querySelector("[role=alert]").textContent = `${failed} ${error.message}`;
    else fail(`${failed} ${error.message}`);
  } finally {
    clearTimeout(slow);
    say("");
    busy = false;
  }
}

function done(text, undo) {
  if (undo) memory.undo.push(undo);
  remember();
  say(text);
}

async function save() {
  if (!view) return skip();
  if (!view.answer) return location.assign($("main").dataset.onward);
  const {owner, version, work, status} = view.answer;
  if (!draft.decided) return fail(`Not saved. Choose items, F for full marks, 0 for zero, or a score from 0 to ${shown(view.worth)}.`);
  if (status !== "changed" && !isUnsaved()) return skip();
  const {items, full, adjustment, note} = draft;
  const given = `Saved ${shown(score())} of ${shown(view.worth)}.`;
  const verdict = {owner, version, work, note, choice: {items, full, adjustment}};
  if (await ask({save: verdict, after: owner}, "Not saved.")) done(given, {undo: owner, open: owner});
}

async function changeItem(item, was) {
  const reply = await ask({item, was, open: view.answer.owner}, "Not saved.");
  if (!reply) return;
  if (!was) choosing(() => tick(items().at(-1)));
  const reached = `Updated ${reply.updated} marked ${reply.updated === 1 ? "answer" : "answers"}.`;
  done(was ? reached : "Added the item.", {item: was ?? {...reply.item, removed: true}, was: reply.item});
}

async function undo() {
  if (isUnsaved()) return choosing(() => (draft = asSaved(view.answer)));
  if (!memory.undo.length) return say("There is nothing to undo.");
  const [before, last] = [view, memory.undo.at(-1)];
  const reply = await ask({open: view?.answer?.owner, ...last}, "Not undone.");
  if (view !== before) memory.undo.pop(); // the server has answered, so asking again would not help
  done(reply ? "Undone." : "");
}

function leaving(request) {
  if (isUnsaved()) return fail("This mark is not saved yet. Enter saves it, and U clears it.");
  return ask(request, "Could not open the answer.");
}

function skip() {
  const place = memory.seen.indexOf(view?.answer?.owner);
  const wentBack = view?.answer && view.answer.status !== "waiting" && view.answer.status !== "changed";
  return leaving({open: wentBack ? memory.seen[place + 1] : undefined, after: view?.answer?.owner});
}

function back() {
  const place = view?.answer ? memory.seen.indexOf(view.answer.owner) : memory.seen.length;
  return place > 0 ? leaving({open: memory.seen[place - 1]}) : say("This is the first answer that you opened.");
}

async function toggleNotebook() {
  if ($("#notebook").open) return $("#notebook").close();
  try {
    $("#notebook div").innerHTML = (await post(url, {seat, notebook: view.answer.owner})).html;
    $("#notebook").showModal();
    $("#notebook div").focus();
    $("#notebook .here")?.scrollIntoView({block: "center"});
  } catch (error) {
    fail(error.message);
  }
}

const anyTime = {Enter: save, u: undo, z: undo, ArrowLeft: back, ArrowRight: skip};
const onAnAnswer = {
  f: () => choosing(giveFullMarks),
  0: () => choosing(giveZero),
  c: () => $("#note").focus(),
  s: () => $("#score").select(),
  a: () => openEditor(null),
  n: toggleNotebook,
};

function actionFor(key, shifted) {
  if (!view?.answer) return anyTime[key];
  const item = /^[1-9]$/.test(key) && items()[key - 1 + (shifted && items().length > 9 ? 9 : 0)];
  return item ? () => choosing(() => tick(item)) : anyTime[key] ?? onAnAnswer[key];
}

document.addEventListener("keydown", (event) => {
  lastKey = Date.now();
  // By its place on the keyboard, since on some layouts a digit needs Shift.
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  if ($("#editor").open || event.isComposing || event.altKey || ($("#notebook").open && key !== "n")) return;
  if (event.target.matches("input, textarea")) {
    if (key === "Escape" || (key === "Enter" && event.target.id === "marker")) return $("#answer").focus();
    if (key !== "Enter" || event.shiftKey) return;
  } else if ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "Enter") return;
  else if (key === "Enter" && event.target.matches(":is(a, button, summary):focus-visible")) return;
  const action = actionFor(key, event.shiftKey);
  if (action) event.preventDefault();
  if (action && !busy && !event.repeat) action();
});

// A click leaves the keys working as before.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button, summary") && !$("#editor").open) event.preventDefault();
});
for (const button of document.querySelectorAll("[data-key]")) {
  button.addEventListener("click", () => busy || actionFor(button.dataset.key)?.());
}

// The answer stays this marker's while they are at the screen.
setInterval(() => {
  if (view?.answer && !busy && Date.now() - lastKey < 15 * 60_000) post(url, {seat, keep: view.answer.owner}).catch(() => {});
}, 45_000);

const start = () => ask({open: location.hash.slice(1) || undefined}, "Could not open the answer.");
window.addEventListener("hashchange", start);
start();
