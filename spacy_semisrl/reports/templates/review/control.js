// The buttons and keys.
// A letter that could not be a command was probably the start of a name, so the letters after it are
// ignored until the typing pauses for this many milliseconds.
const TYPING_PAUSE = 1200;
let typingUntil = 0;

function refuse(message) {
  typingUntil = performance.now() + TYPING_PAUSE;
  showMessage(message);
}

// These wrap an action that needs a row in sight, one with a frame, or selected words.
const onRow = (action) => () => {
  if (!currentRow()) return refuse("There is no row.");
  noteSeen();
  if (isInSight()) return action(currentRow());
  reveal();
  showMessage("This is the chosen row. It was out of sight, so nothing was done to it.");
};
const onFrame = (action) => onRow((row) => (row.frame ? action(row) : refuse("This sentence has no frame. To add one, select the word that evokes it.")));
const onWords = (action) => onRow((row) => (selection ? action(row) : refuse("Select words first.")));

const actions = {
  accept: onRow((row) => {
    const indexOf = (matches) => shown.findIndex((other) => store.unitOf(other) === store.unitOf(row) && matches(other));
    const [unseen, unnamed] = [indexOf(({ id }) => !seen.has(id)), indexOf(({ frame }) => frame?.frame === UNNAMED)];
    if (unseen >= 0) {
      choose(unseen);
      return showMessage("The sentence has this frame too, which was out of sight. Accept again if it is right.");
    }
    if (unnamed >= 0) {
      choose(unnamed);
      palette.open("frame");
      return showMessage("Name this frame first.");
    }
    const step = store.accept(row);
    step ? decide(step) : refuse("This sentence has no frame to accept. To add one, select the word that evokes it.");
  }),
  // Where a decision covers a whole sentence, these two only edit it.
  reject: onFrame((row) => (store.advance ? commit : decide)(store.reject(row))),
  noFrame: onRow((row) => {
    if (selection && !row.frame?.target.some((piece) => overlap(piece, selection.span))) return addFrame(NO_FRAME, selection.span);
    if (!row.frame) return refuse("Select the word that evokes no frame.");
    store.advance ? nameFrame(NO_FRAME) : decide(store.edit(row, edited(row.frame, { frame: NO_FRAME })));
  }),
  nameFrame: onFrame(() => palette.open("frame")),
  nameRole: onWords(() => palette.open("role")),
  addTarget: onWords(() => palette.open("target")),
  addPiece: onWords(() => palette.open("piece")),
  removeRole: onFrame(({ frame }) => {
    const clicked = palette.request?.role;
    const role = clicked ? frame.roles.find((other) => isSame(other, clicked)) : selection && roleAround(selection.span);
    role ? removeRole(role) : refuse("Select the words of a role first.");
  }),
  undo: () => stepThroughHistory("undo"),
  redo: () => stepThroughHistory("redo"),
  reset: onRow((row) => {
    const step = store.reset(row);
    step ? commit(step) : showMessage("This row is as it came.");
  }),
  help: () => showHelp(byId("help").hidden),
};

const KEYS = {
  f: actions.nameFrame,
  e: actions.nameRole,
  t: actions.addTarget,
  p: actions.addPiece,
  x: actions.removeRole,
  Delete: actions.removeRole,
  Backspace: actions.removeRole,
  j: () => choose(current + 1),
  k: () => choose(current - 1),
  ArrowDown: () => choose(current + 1),
  ArrowUp: () => choose(current - 1),
  ArrowRight: (event) => currentRow() && (reveal(), moveSelection(1, event.shiftKey)),
  ArrowLeft: (event) => currentRow() && (reveal(), moveSelection(-1, event.shiftKey)),
  Escape: deselect,
  "/": () => (byId("query") ?? filters.lemma).select(),
};

function showHelp(isShown) {
  byId("help").hidden = !isShown;
  inBrowser.set(`semisrl:help:${store.constructor.name}`, isShown);
  if (isShown) scrollTo(0, 0);
}

// A number names the selection, or else the row's unnamed frame, as it would in the open palette.
function pressNumber(key) {
  if (!selection && currentRow().frame?.frame !== UNNAMED) return refuse("Select words first, and then press the number of their role.");
  palette.open(selection ? "any" : "frame");
  palette.pick(NUMBER_KEYS.indexOf(key));
}

function onKey(event) {
  const { key, target } = event;
  if (palette.request) return palette.onKey(event);
  if (target.closest("input, select")) {
    // Enter leaves the cursor in the field, so that what is typed next runs no command.
    if (key === "Escape") (event.preventDefault(), target.blur());
    return;
  }
  if (event.ctrlKey || event.metaKey) {
    const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
    if (action && !event.altKey) (event.preventDefault(), showMessage(), actions[action]());
    return;
  }
  const isCharacter = [...key].length === 1;
  if (event.altKey || (target.closest("button, summary, a") && (key === " " || key === "Enter"))) return;
  if (isCharacter && performance.now() < typingUntil) {
    typingUntil = performance.now() + TYPING_PAUSE;
    return event.preventDefault();
  }
  const command = Object.hasOwn(KEYS, key) && KEYS[key];
  if (!command && !(isCharacter && key !== " ") && !(key === "Enter" && selection)) return;
  event.preventDefault();
  // A key that is held down may move, but must not decide row after row.
  if (event.repeat && !/^(j|k|Arrow.*)$/.test(key)) return;
  typingUntil = 0;
  showMessage();
  if (command) command(event);
  else if (NUMBER_KEYS.includes(key)) onRow(() => pressNumber(key))();
  else if (selection) palette.open("any", { typed: isCharacter ? key : "" });
  else refuse("To name words, select them first. Press ? for the keys.");
}

// Starts the page on an open store. `ownActions` are for the buttons that only its kind of page has.
function startPage(openStore, ownActions) {
  store = openStore;
  [inventory, undoHistory] = [new Inventory(store), new UndoHistory(store)];
  store.onChange = () => refresh();
  Object.assign(actions, ownActions);
  for (const button of document.querySelectorAll("[data-action]")) {
    const action = actions[button.dataset.action];
    if (button.ariaKeyShortcuts) KEYS[button.ariaKeyShortcuts] = action;
    button.onclick = () => (showMessage(), action());
  }
  for (const pages of document.querySelectorAll(".pages")) {
    const [earlier, , later] = pages.children;
    earlier.onclick = () => choose(current - (current % store.pageSize) - store.pageSize);
    later.onclick = () => choose(current - (current % store.pageSize) + store.pageSize);
  }
  // A click leaves no button focused, where Space or Enter would press it again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
  document.addEventListener("pointerdown", () => (typingUntil = 0));
  document.addEventListener("keydown", onKey);
  addEventListener("scroll", noteSeen);
  byId("filters").oninput = applyFilters;
  byId("filters").onsubmit = (event) => event.preventDefault();
  filters.lemma.onfocus = () => {
    const lemmas = new Set(store.rows().map((row) => lemmasOf(row)[0]));
    byId("lemmas").replaceChildren(...[...lemmas].filter(Boolean).sort().map((lemma) => new Option(lemma)));
  };
  addEventListener("beforeunload", (event) => store.hasUnsaved() && event.preventDefault());
  byId("help").hidden = inBrowser.get(`semisrl:help:${store.constructor.name}`) === false;
  const isWide = matchMedia("(min-width: 60rem)");
  (isWide.onchange = () => (byId("overview").open = isWide.matches))();
  restorePlace();
  document.body.dataset.ready = "";
}
