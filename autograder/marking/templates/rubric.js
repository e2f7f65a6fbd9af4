// The rubric panel: what the marker has chosen for the answer on the screen, and the score that it comes to.
let view = null; // the server's last reply
let draft = null; // {items, full, adjustment, note, decided}

const shown = (points) => String(Math.round(points * 1000) / 1000).replace("-", "−");
const typedNumber = (text) => (text.trim() ? Number(text.replace("−", "-").replace(",", ".")) : NaN);
const total = (items) => items.reduce((sum, item) => sum + item.points, 0);
const items = () => view.items.map((each) => each.item).filter((item) => !item.removed);
const gains = () => items().filter((item) => item.points > 0);
const isTicked = (item) => draft.items.includes(item.id);
// Where one item is worth everything, the items are levels to choose between, not parts to add up.
const areLevels = () => gains().length > 1 && gains().some((item) => item.points >= view.worth);

function byItems() {
  const earned = draft.full ? view.worth : Math.min(total(gains().filter(isTicked)), view.worth);
  return Math.max(earned + total(items().filter((item) => item.points < 0 && isTicked(item))), 0);
}

const score = () => Math.min(Math.max(byItems() + draft.adjustment, 0), view.worth);

function tick(item) {
  const on = !isTicked(item);
  const rivals = item.points >= 0 && areLevels() ? items().filter((each) => each.points >= 0) : [item];
  draft.items = draft.items.filter((id) => !rivals.some((rival) => rival.id === id)).concat(on ? [item.id] : []);
  if (item.points > 0 || rivals.length > 1) draft.full = false;
  // Where no item adds points, deductions come off full marks.
  else if (on && item.points < 0 && !gains().length && !draft.adjustment) draft.full = true;
  // An item that is worth nothing says nothing about the score.
  draft.decided = draft.full || draft.adjustment !== 0 || items().some((each) => isTicked(each) && (each.points || areLevels()));
}

function giveFullMarks() {
  // An item that a marker added may describe a partly right answer, so it is included only if the points need it.
  const isOriginal = (item) => view.items.some((each) => each.item === item && each.original);
  const parts = gains().filter((item) => isOriginal(item) || Math.abs(total(gains()) - view.worth) < 1e-6);
  const earned = areLevels() ? gains().filter((item) => item.points >= view.worth).slice(0, 1) : parts;
  Object.assign(draft, {items: earned.map((item) => item.id), full: true, adjustment: 0, decided: true});
}

function giveZero() {
  Object.assign(draft, {items: [], full: false, adjustment: 0, decided: true});
}

function itemRow({item, html}) {
  if (item.removed) {
    const restore = element("button", {onclick: () => changeItem({...item, removed: false}, item)}, "Put back");
    return element("div", {className: "item removed"}, element("s", {innerHTML: html}), restore);
  }
  const place = items().indexOf(item);
  const key = place < 9 ? `${place + 1}` : place < 18 ? `⇧${place - 8}` : "";
  const points = `${item.points > 0 ? "+" : ""}${shown(item.points)}`;
  const choose = element(
    "button",
    {className: "choose", ariaPressed: String(isTicked(item)), onclick: () => choosing(() => tick(item))},
    element("kbd", {hidden: !key}, key),
    element("b", {className: item.points < 0 ? "bad" : "good"}, points),
    element("span", {innerHTML: html}),
  );
  const edit = element("button", {className: "edit", title: "Change this item", onclick: () => openEditor(item)}, "Edit");
  return element("div", {className: "item"}, choose, edit);
}

function drawPanel() {
  $("#items").replaceChildren(...view.items.map(itemRow));
  $("#hint").textContent = !items().length ? "has no items yet" : areLevels() ? "choose one" : "press all that apply";
  const sum = total(gains());
  $("#sum").hidden = !sum || areLevels() || Math.abs(sum - view.worth) < 1e-6;
  $("#sum").textContent = `The items add up to ${shown(sum)}, and full marks are ${shown(view.worth)}.`;
  $("#adjusted").hidden = !(draft.adjustment && draft.items.length);
  $("#adjusted").textContent = `The items give ${shown(byItems())}, adjusted to ${shown(score())}.`;
  $("#full").ariaPressed = String(draft.decided && score() === view.worth);
  $("#zero").ariaPressed = String(draft.decided && score() === 0);
  $("#worth").textContent = shown(view.worth);
  if (document.activeElement !== $("#score")) $("#score").value = draft.decided ? shown(score()) : "";
  if ($("#note").value !== draft.note) $("#note").value = draft.note;
  drawEarlier();
}

// Earlier comments, narrowed down by what has been typed. The arrow keys step through them.
let search = "";
const matches = () => view.notes.filter((note) => note.toLowerCase().includes(search.toLowerCase())).slice(0, 5);

function drawEarlier() {
  const rows = matches().map((note) =>
    element("button", {title: note, ariaPressed: String(note === draft.note), onclick: () => reuse(note)}, note),
  );
  const heading = element("p", {className: "soft small"}, "Earlier comments: click one, or press C and then ↓");
  $("#earlier").replaceChildren(...(rows.length ? [heading, ...rows] : []));
}

function reuse(note) {
  if (note !== undefined) choosing(() => (draft.note = note));
}

$("#note").addEventListener("input", (event) => choosing(() => (search = draft.note = event.target.value)));
$("#note").addEventListener("keydown", (event) => {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  const note = step && matches()[matches().indexOf(draft.note) + step];
  if (note) {
    event.preventDefault();
    reuse(note);
  }
});

const typedScoreIsValid = () => typedNumber($("#score").value) >= 0 && typedNumber($("#score").value) <= view.worth;

$("#score").addEventListener("input", (event) =>
  choosing(() => {
    draft.decided = typedScoreIsValid();
    draft.adjustment = draft.decided ? Math.round((typedNumber(event.target.value) - byItems()) * 1e9) / 1e9 : 0;
  }),
);

let editing = null; // the item in the editor, or null for a new one
const editor = $("#editor form");

function openEditor(item) {
  editing = item;
  editor.querySelector("h2").textContent = item ? "Change this item" : "Add an item";
  editor.points.value = item ? item.points : "";
  editor.words.value = item ? item.text : "";
  editor.querySelector("[role=alert]").textContent = "";
  editor.discard.hidden = $("#reach").hidden = !item;
  $("#editor").showModal();
  editor.points.select();
}

editor.cancel.onclick = () => $("#editor").close();
editor.discard.onclick = () => changeItem({...editing, removed: true}, editing);
editor.addEventListener("submit", (event) => {
  event.preventDefault();
  const points = typedNumber(editor.points.value);
  if (Number.isFinite(points)) changeItem({id: "", text: editor.words.value, points, removed: false}, editing);
  else editor.querySelector("[role=alert]").textContent = "The points must be a number, such as 1 or -0.5.";
});
