// The list of rows: its pages, the chosen row and the selected words.
let store, inventory, undoHistory;
let shown = [];
let current = 0;
// The units of the rows that have passed the filters since those were set, so that none vanishes as it is decided
let passed = new Set();
// The selected words of the chosen row, as { span, anchor, focus }. The last two are where it began and ends.
let selection = null;
// The element of each drawn row, with what it was drawn from
let drawn = new Map();
// The ids of the rows that have been in sight
const seen = new Set();

const currentRow = () => shown[current];
const currentItem = () => byId("rows").querySelector("[aria-current]");

function showMessage(message = "") {
  byId("message").textContent = message;
}

// Lists the store's rows anew. The first row that `isWanted` is shown and chosen, even if no filter lets it pass.
function refresh(isWanted) {
  const [before, rows] = [currentRow(), store.rows()];
  const wanted = isWanted && rows.find(isWanted);
  shown = rows;
  if (isFiltered()) {
    const passes = rowFilter();
    for (const row of rows) if (row === wanted || passes(row)) passed.add(store.unitOf(row));
    // Rows that are decided together are shown together, so that none is accepted unseen.
    shown = rows.filter((row) => passed.has(store.unitOf(row)));
  }
  const isBeside = (row) => row.sentence === before?.sentence;
  const isAfter = (row) => isBeside(row) && row.frame?.target[0][0] >= before.frame?.target[0][0];
  const candidates = [(row) => row === wanted, (row) => row.id === before?.id, isAfter, isBeside];
  const at = candidates.reduce((found, matches) => (found < 0 ? shown.findIndex(matches) : found), -1);
  current = Math.max(0, at < 0 ? Math.min(current, shown.length - 1) : at);
  if (currentRow()?.id !== before?.id && palette.request?.mode !== "rename") palette.request ? interruptPalette() : deselect();
  inventory.update();
  drawFilters(rows);
  byId("counts").textContent = store.summary();
  drawList();
  palette.update();
}

function applyFilters() {
  [passed, shown, current] = [new Set(), [], 0];
  deselect();
  refresh();
}

function choose(number, scrolls = true) {
  current = Math.max(0, Math.min(number, shown.length - 1));
  deselect();
  drawList();
  if (scrolls) reveal();
}

function keepBelowBar() {
  document.documentElement.style.scrollPaddingTop = `${byId("bar").offsetHeight + 8}px`;
}

// Scrolls to the chosen row and, as far as they fit, to those that are decided with it.
function reveal() {
  keepBelowBar();
  for (const item of [[...byId("rows").querySelectorAll(".chosen")].at(-1), currentItem()]) item?.scrollIntoView({ block: "nearest" });
}

// Notes which of the rows that are decided with the chosen one are in sight.
function noteSeen() {
  for (const item of byId("rows").querySelectorAll(".chosen")) if (isInSight(item)) seen.add(shown[item.dataset.row].id);
}

function isInSight(item = currentItem()) {
  const { top, bottom } = item.querySelector(".own").getBoundingClientRect();
  const margin = 16;
  return bottom - margin > Math.max(0, byId("bar").getBoundingClientRect().bottom) && top + margin < innerHeight;
}

// Draws the page of the chosen row. A row that has not changed keeps its element.
function drawList() {
  const first = current - (current % store.pageSize);
  const rows = shown.slice(first, first + store.pageSize);
  const before = drawn;
  drawn = new Map(rows.map((row, at) => {
    const previous = rows[at - 1];
    const heading = store.headingOf?.(row);
    const look = {
      state: store.stateOf(row),
      saving: store.savingOf(row),
      heading: previous && store.headingOf?.(previous) === heading ? undefined : heading,
      continues: Boolean(previous) && store.unitOf(previous) === store.unitOf(row),
      student: store.studentOf(row),
    };
    const old = before.get(row.id);
    const item = old && old.frame === row.frame && isSame(old.look, look) ? old.item : drawRow(row, look);
    item.dataset.row = first + at;
    item.ariaCurrent = row === currentRow() ? "true" : null;
    item.classList.toggle("chosen", store.unitOf(row) === store.unitOf(currentRow()));
    return [row.id, { frame: row.frame, look, item }];
  }));
  const items = [...drawn.values()].map(({ item }) => item);
  const list = byId("rows");
  for (const item of [...list.children]) if (!items.includes(item)) item.remove();
  items.forEach((item, at) => list.children[at] === item || list.insertBefore(item, list.children[at] ?? null));

  for (const pages of document.querySelectorAll(".pages")) {
    const [earlier, range, later] = pages.children;
    range.textContent = shown.length ? `${first + 1} to ${first + rows.length} of ${shown.length.toLocaleString("en")}` : "No rows";
    [earlier.disabled, later.disabled] = [!first, first + store.pageSize >= shown.length];
    pages.classList.toggle("single", shown.length <= store.pageSize);
  }
  byId("empty").textContent = !shown.length && isFiltered() ? "No row passes these filters." : store.whatIsMissing();
  byId("warning").textContent = store.warning();
  document.querySelector("[data-action=undo]").disabled = !undoHistory.done.length;
  document.querySelector("[data-action=redo]").disabled = !undoHistory.undone.length;
  drawInventory(currentRow()?.frame?.frame);
  highlight(selection?.span);
  inTab.set(`${store.key}:place`, { row: currentRow()?.id, filters: FILTERS.map((name) => [name, filters[name].value]) });
}

function currentWords() {
  return [...currentItem().querySelectorAll(".own .word")].map(spanOf);
}

function spanOf({ dataset }) {
  return [+dataset.start, +dataset.end];
}

// Returns the words from one stretch to another. Either may be a space, which is then left out.
function wordsBetween(one, other) {
  const whole = [Math.min(one[0], other[0]), Math.max(one[1], other[1])];
  const words = currentWords().filter((word) => holds(whole, word));
  return words.length ? [words[0][0], words.at(-1)[1]] : null;
}

function highlight(span) {
  for (const stretch of byId("rows").querySelectorAll(".selected")) stretch.classList.remove("selected");
  for (const stretch of (span && currentItem()?.querySelectorAll(".own [data-start]")) || []) {
    if (holds(span, spanOf(stretch))) stretch.classList.add("selected");
  }
}

function select(anchor, focus = anchor) {
  const span = wordsBetween(anchor, focus);
  selection = span && { span, anchor, focus };
  highlight(span);
}

function deselect() {
  selection = null;
  palette.close();
  highlight(null);
}

function moveSelection(step, extend) {
  const words = currentWords();
  const edge = selection?.focus;
  const next = step > 0 ? words.find(([start]) => !edge || start >= edge[1]) : words.findLast(([, end]) => !edge || end <= edge[0]);
  if (next) select(extend && selection ? selection.anchor : next, next);
}

// Shows the filters and the row that this tab had before a reload.
function restorePlace() {
  const place = inTab.get(`${store.key}:place`);
  const values = new Map(place?.filters);
  for (const name of ["frame", "role"]) listNames(filters[name], [], values.get(name) ?? "");
  for (const [name, value] of values) if (filters[name]) filters[name].value = value;
  refresh();
  const id = place?.row ?? store.firstRow()?.id;
  const at = shown.findIndex((row) => row.id === id);
  if (at > 0) choose(at);
}
