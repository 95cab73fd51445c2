// The buttons and keys.
// A letter that could not be a command was probably the start of a name, so the letters after it are
// ignored until the typing pauses for this many milliseconds.
const TYPING_PAUSE = 1200;
let typingUntil = 0;
// These commands often follow a number key at once. Any other character continues a name that began with the digit.
const AFTER_A_NUMBER = "ajkuv";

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
      palette.open({ mode: "frame" });
      return showMessage("Name this frame first.");
    }
    if (store.accept) return decide(store.accept(row));
    if (!row.frame) return refuse("This sentence has no frame to accept. To add one, select the word that evokes it.");
    decide(putFrame(row, changedFrame(row, row.frame)));
  }),
  // Where a decision covers a whole sentence, these two only edit it.
  reject: onFrame((row) => {
    if (store.advance || !row.original) showMessage(`Took out ${describeRow(row)}. Undo brings it back.`);
    (store.advance ? commit : decide)(store.replace([[row, null]]));
  }),
  noFrame: onRow((row) => {
    if (selection && !row.frame?.target.some((piece) => overlap(piece, selection.span))) return addFrame(NO_FRAME, selection.span);
    if (!row.frame) return refuse("Select the word that evokes no frame.");
    store.advance ? nameFrame(NO_FRAME) : decide(putFrame(row, changedFrame(row, row.frame, { frame: NO_FRAME })));
  }),
  nameFrame: onFrame(() => palette.open({ mode: "frame" })),
  setValues: onFrame(({ frame }) => (isNamed(frame) ? palette.open({ mode: "values" }) : refuse("Name the frame first."))),
  removeRole: onFrame(({ frame }) => {
    const clicked = palette.request?.role;
    const role = clicked ? frame.roles.find((other) => isSame(other, clicked)) : selection && roleAround(selection.span);
    role ? removeRole(role) : refuse("Select the words of a role first.");
  }),
  undo: () => stepThroughHistory("undo"),
  redo: () => stepThroughHistory("redo"),
  reset: onRow((row) => {
    const values = store.reset(row);
    if (!values) return showMessage("This row is as it came.");
    commit(values);
    store.bringForward?.(row.record.id);
    refresh((other) => other.id === row.id);
    reveal();
    showMessage(`The ${store.unitName} is as it came again, without your changes. Undo brings them back.`);
  }),
  help: () => showHelp(byId("help").hidden),
};

const KEYS = {
  f: actions.nameFrame,
  v: actions.setValues,
  Delete: actions.removeRole,
  Backspace: actions.removeRole,
  j: () => choose(current + 1),
  k: () => choose(current - 1),
  ArrowDown: () => choose(current + 1),
  ArrowUp: () => choose(current - 1),
  ArrowRight: () => selectByKey(1),
  ArrowLeft: () => selectByKey(-1),
  Escape: deselect,
  "/": () => (byId("query") ?? filters.lemma).select(),
};

function showHelp(isShown) {
  byId("help").hidden = !isShown;
  inBrowser.set(`semisrl:help:${store.constructor.name}`, isShown);
  if (isShown) scrollTo(0, 0);
}

// The palette opens with the first word, and takes all further keys.
function selectByKey(step) {
  if (!currentRow()) return;
  reveal();
  moveSelection(step, false);
  if (selection) palette.open({ mode: "any" });
}

// A number names the row's unnamed frame, as it would in the open palette.
function pressNumber(key) {
  if (currentRow().frame?.frame !== UNNAMED) return refuse("Select words first, and then press the number of their role.");
  palette.open({ mode: "frame" });
  if (!palette.pickNumber(key)) palette.open({ mode: "frame" }, { typed: key });
}

function onHistoryKey(event) {
  const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
  if (action && !event.altKey) (event.preventDefault(), showMessage(), actions[action]());
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Shift" || key === "AltGraph") return;
  const isCharacter = [...key].length === 1;
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
  if (palette.request) return palette.onKey(event);
  const continuesName = isCharacter && isPlain && !event.repeat && event.timeStamp < palette.lastNumber?.until && !AFTER_A_NUMBER.includes(key);
  if (continuesName) (event.preventDefault(), palette.continueNumber(key));
  palette.lastNumber = null;
  if (continuesName || drag) return;
  if (target.closest("input, select")) {
    // Enter leaves the cursor in the field, so that what is typed next runs no command.
    if (key === "Escape") (event.preventDefault(), target.blur());
    return;
  }
  if (!isPlain) return onHistoryKey(event);
  if (target.closest("button, summary, a") && (key === " " || key === "Enter")) return event.repeat && event.preventDefault();
  if (isCharacter && performance.now() < typingUntil) {
    typingUntil = performance.now() + TYPING_PAUSE;
    return event.preventDefault();
  }
  const command = Object.hasOwn(KEYS, key) && KEYS[key];
  if (!command && !(isCharacter && key !== " ")) return;
  event.preventDefault();
  // A key that is held down may move, but must not decide row after row.
  if (event.repeat && !/^(j|k|Arrow.*)$/.test(key)) return;
  typingUntil = 0;
  showMessage();
  if (command) command();
  else if (NUMBER_KEYS.includes(key)) onRow(() => pressNumber(key))();
  else refuse("To name words, select them first. Press ? for the keys.");
}

// A decision moves on, so the second click of a double one would decide a row that nobody has read.
function onButton(button, action) {
  let lastClick = -Infinity;
  const decides = ["accept", "reject", "noFrame", "skip"].includes(button.dataset.action);
  button.onclick = ({ detail, timeStamp }) => {
    // Two taps are not always counted as a double one.
    if (decides && (detail > 1 || (detail && timeStamp < lastClick + DOUBLE_CLICK))) return;
    lastClick = timeStamp;
    showMessage();
    action();
  };
}

// Starts the page on an open store. `ownActions` are for the buttons that only its kind of page has.
function startPage(openStore, definitions, ownActions) {
  store = openStore;
  [inventory, undoHistory] = [new Inventory(store, definitions), new UndoHistory(store)];
  store.onChange = () => refresh();
  Object.assign(actions, ownActions);
  for (const button of document.querySelectorAll("[data-action]")) {
    const action = actions[button.dataset.action];
    if (button.ariaKeyShortcuts) KEYS[button.ariaKeyShortcuts] = action;
    onButton(button, action);
  }
  for (const pages of document.querySelectorAll(".pages")) {
    const [earlier, , later] = pages.children;
    earlier.onclick = () => choose(current - (current % store.pageSize) - store.pageSize);
    later.onclick = () => choose(current - (current % store.pageSize) + store.pageSize);
  }
  // A click leaves no button focused, where Space or Enter would press it again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
  document.addEventListener("pointerdown", () => ([typingUntil, palette.lastNumber] = [0, null]));
  document.addEventListener("keydown", onKey);
  addEventListener("scroll", noteSeen);
  addEventListener("beforeunload", (event) => store.hasUnsaved() && event.preventDefault());
  byId("help").hidden = inBrowser.get(`semisrl:help:${store.constructor.name}`) === false;
  const isWide = matchMedia("(min-width: 60rem)");
  (isWide.onchange = () => {
    byId("overview").open = isWide.matches;
    if (palette.request) palette.place();
  })();
  restorePlace();
  document.body.dataset.ready = "";
}
