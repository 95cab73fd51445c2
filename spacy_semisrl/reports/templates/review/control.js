// Filters, keys and clicks.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const filters = byId("filters").elements;
// The rows that passed the filters when those were last set, so that none vanishes as it is decided.
let shown = [];
let current = 0;
// Offsets: where the selection began and where it ends, and the role whose name was clicked.
let anchor = null;
let selection = null;
let clickedRole = null;

function passes(row) {
  const [frame, show] = [frameOf(row), filters.show.value];
  const kinds = [frame?.status ?? "bare", row.original?.error && "error"];
  return (!show || kinds.includes(show))
    && (!filters.frame.value || frame?.frame === filters.frame.value)
    && (!filters.least.value || (row.original?.score ?? -Infinity) >= +filters.least.value)
    && (!filters.lemma.value || lemmaOf(row).startsWith(filters.lemma.value.trim().toLowerCase()));
}

function frameNames() {
  return [...new Set(rows.map((row) => frameOf(row)?.frame))].filter((name) => name).sort();
}

function fill(list, names) {
  list.replaceChildren(...names.map((name) => new Option(name, name)));
}

function listFrames() {
  const chosen = filters.frame.value;
  fill(filters.frame, [...new Set([...frameNames(), chosen])].filter((name) => name));
  filters.frame.prepend(new Option("all", ""));
  filters.frame.value = chosen;
}

// Applies the filters. The row `id` is shown and chosen even if it does not pass them.
function filter(id) {
  shown = rows.filter((row) => row.id === id || passes(row));
  choose(shown.findIndex((row) => row.id === id));
}

function choose(number, scrolls = true) {
  current = Math.max(0, Math.min(number, shown.length - 1));
  anchor = selection = clickedRole = null;
  draw();
  if (scrolls) byId("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function drawnRow(number) {
  const item = drawRow(shown[number], number === current && selection);
  item.dataset.row = number;
  if (number === current) item.setAttribute("aria-current", "true");
  return item;
}

function draw() {
  const first = current - (current % PAGE);
  const last = Math.min(first + PAGE, shown.length);
  byId("rows").replaceChildren(...shown.slice(first, last).map((_, at) => drawnRow(first + at)));
  byId("range").textContent = shown.length ? `${first + 1} to ${last} of ${shown.length}` : "No rows";
  byId("earlier").disabled = !first;
  byId("later").disabled = last === shown.length;
  const count = (status) => rows.filter((row) => frameOf(row)?.status === status).length;
  byId("counts").textContent = `${count("open")} undecided, ${count("accepted")} accepted, ${count("rejected")} rejected.`;
}

function showMessage(message = "") {
  byId("message").textContent = message;
}

function currentWords() {
  const row = shown[current];
  return wordsOf(row.record, row.record.passages[row.passage], frameOf(row));
}

function select(word, extend) {
  anchor = (extend && anchor?.[0]) ? [anchor[0], word] : [word, word];
  selection = [Math.min(anchor[0][0], word[0]), Math.max(anchor[0][1], word[1])];
  clickedRole = null;
  byId("rows").querySelector("[aria-current]").replaceWith(drawnRow(current));
}

function moveSelection(step, extend) {
  const words = currentWords();
  const at = anchor ? words.findIndex(([, end]) => end >= anchor[1][1]) + step : step > 0 ? 0 : words.length - 1;
  if (words[at]) select(words[at], extend);
}

// Stores a row's new frame, and warns if the browser cannot keep it.
function keep(id, frame) {
  if (!store(id, frame)) showMessage("This browser does not keep your work: download it before you leave.");
}

// Applies changed fields to the current row's frame, as a step that can be undone.
function change(changed, id = shown[current].id) {
  const { frame, lemma, target, roles, rest, passage } = { ...frameOf(shown[current]), ...changed };
  const status = changed.status ?? (frame === "?" ? "open" : "accepted");
  undoable.push([id, changes.get(id)]);
  keep(id, { frame, lemma, target, roles: roles.map((role) => ({ ...role, wrong: undefined })), rest, passage, status });
  listFrames();
}

// Calls `done` with a name, unless the dialog is dismissed.
function ask(question, names, given, done) {
  const [dialog, input] = [byId("asking"), byId("asking").querySelector("input")];
  dialog.querySelector("span").textContent = question;
  fill(byId("names"), names);
  input.value = given;
  dialog.querySelector("form").onsubmit = () => {
    const name = input.value.replace(/[\p{C}\p{Z}]+/gu, " ").trim();
    if (name) done(name);
  };
  dialog.showModal();
  input.select();
}

function rolesOf(name) {
  const frames = rows.map(frameOf).filter((frame) => frame?.frame === name);
  return [...new Set(frames.flatMap((frame) => frame.roles.map((role) => role.role)))].sort();
}

// Returns the role whose name was clicked, or that has just the selected words, or the smallest around them.
function selectedRole(frame, exactly) {
  if (clickedRole !== null) return frame.roles[clickedRole];
  const slack = ([start, end]) => (start <= selection[0] && selection[1] <= end ? end - start - (selection[1] - selection[0]) : Infinity);
  const fits = frame.roles.map((role) => [Math.min(...role.spans.map(slack)), role]).sort((a, b) => a[0] - b[0]);
  return fits.find(([extra]) => (exactly ? !extra : extra < Infinity))?.[1];
}

function setRoles(roles) {
  change({ roles: roles.sort((a, b) => (a.spans[0]?.[0] ?? Infinity) - (b.spans[0]?.[0] ?? Infinity)) });
  choose(current);
}

// Changes the current row, and moves to the next.
function decide(changed) {
  change(changed);
  choose(current + 1);
}

// These wrap an action that needs a frame in the current row, or selected words too.
const onFrame = (action) => () => {
  const frame = shown[current] && frameOf(shown[current]);
  frame ? action(frame) : showMessage("This row has no frame: select its target and press t.");
};
const onWords = (action) => onFrame((frame) => {
  if (frame.frame === "-") showMessage("A word that evokes no frame has no roles: name a frame first.");
  else selection || clickedRole !== null ? action(frame) : showMessage("Select words first.");
});

function addFrame(name) {
  const row = shown[current];
  const id = `${row.number}.new.${selection.join(".")}`;
  const same = rows.find((other) => other.number === row.number && `${frameOf(other)?.target}` === `${selection}`);
  if (same) {
    filter(same.id);
    return showMessage("These words are a target already: press f to rename its frame.");
  }
  change({ frame: name, lemma: null, target: [selection], roles: [], rest: "{}", passage: row.passage }, id);
  filter(id);
}

const overlaps = (pieces) => pieces.some(([start, end]) => start < selection[1] && selection[0] < end);
const isOnTarget = () => overlaps(frameOf(shown[current])?.target ?? []);

const actions = {
  accept: onFrame((frame) => (frame.frame === "?" ? actions.nameFrame() : decide({}))),
  reject: onFrame(() => decide({ status: "rejected" })),
  noFrame: () => (selection && !isOnTarget() ? addFrame("-") : onFrame(() => decide({ frame: "-", roles: [] }))()),
  nameFrame: onFrame((frame) => {
    const isNamed = (name) => name !== "?" && name !== "-";
    ask("Frame", frameNames().filter(isNamed), isNamed(frame.frame) ? frame.frame : "", (name) => {
      change({ frame: name, roles: name === "-" ? [] : frame.roles });
      choose(current);
    });
  }),
  nameRole: onWords((frame) => {
    const old = selectedRole(frame, true);
    ask(old ? "Rename the role" : "New role", rolesOf(frame.frame), old?.role ?? "", (role) =>
      setRoles([...frame.roles.filter((other) => other !== old), { spans: [selection], ...old, role, score: null }]));
  }),
  addPiece: onWords((frame) => {
    ask("A further piece of the role, or of @, the target", ["@", ...frame.roles.map((role) => role.role)], "", (name) => {
      const old = frame.roles.findLast((role) => role.role === name);
      if (!selection || !(old || name === "@")) return showMessage("The frame has no such role.");
      if (overlaps(old?.spans ?? frame.target)) return showMessage("It has some of these words already.");
      const pieces = [...(old?.spans ?? frame.target), selection].sort((a, b) => a[0] - b[0]);
      if (old) return setRoles(frame.roles.map((role) => (role === old ? { ...old, spans: pieces } : role)));
      change({ target: pieces });
      choose(current);
    });
  }),
  removeRole: onWords((frame) => {
    const old = selectedRole(frame, false);
    old ? setRoles(frame.roles.filter((other) => other !== old)) : showMessage("No role holds these words.");
  }),
  addTarget: () => (selection ? ask("Frame", frameNames().filter((name) => name !== "?"), "", addFrame) : showMessage("Select words first.")),
  undo() {
    if (!undoable.length) return showMessage("There is nothing to undo.");
    const [id, frame] = undoable.pop();
    keep(id, frame);
    listFrames();
    filter(rows.some((row) => row.id === id) ? id : rows.find((row) => row.number === parseInt(id))?.id);
  },
  download() {
    const link = element("a");
    link.href = URL.createObjectURL(new Blob([seeds()], { type: "application/jsonl" }));
    link.download = "reviewed.jsonl";
    link.click();
  },
};

const keys = {
  j: () => choose(current + 1),
  k: () => choose(current - 1),
  ArrowDown: () => choose(current + 1),
  ArrowUp: () => choose(current - 1),
  ArrowRight: (event) => shown.length && moveSelection(1, event.shiftKey),
  ArrowLeft: (event) => shown.length && moveSelection(-1, event.shiftKey),
  Escape: () => choose(current),
  Delete: actions.removeRole,
  "/": () => filters.lemma.focus(),
};
for (const button of byId("actions").children) {
  const action = actions[button.dataset.action];
  keys[button.getAttribute("aria-keyshortcuts")] = action;
  button.onclick = () => {
    showMessage();
    action();
  };
}

document.onkeydown = (event) => {
  if (byId("asking").open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("#filters")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
  } else if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    showMessage();
    keys[event.key](event);
  }
};

byId("rows").onmousedown = (event) => {
  const item = event.target.closest("[data-row]");
  if (!item || event.button) return;
  document.activeElement.blur();
  const { word, role, piece } = event.target.closest(".own") ? event.target.dataset : {};
  if (+item.dataset.row !== current || !(word || role)) choose(+item.dataset.row, false);
  if (word) select(currentWords()[word], event.shiftKey);
  if (role) {
    const span = frameOf(shown[current]).roles[role].spans[piece];
    if (span) select(span, false);
    clickedRole = +role;
  }
};
byId("rows").onmousemove = (event) => {
  const word = event.buttons === 1 && anchor && event.target.closest("[aria-current] .own") && event.target.dataset.word;
  if (word && currentWords()[word][0] !== anchor[1][0]) select(currentWords()[word], true);
};
byId("filters").oninput = () => filter();
byId("filters").onsubmit = (event) => event.preventDefault();
byId("earlier").onclick = () => choose(current - (current % PAGE) - PAGE);
byId("later").onclick = () => choose(current - (current % PAGE) + PAGE);
filters.lemma.onfocus = () => fill(byId("lemmas"), [...new Set(rows.map(lemmaOf))].filter((name) => name).sort());
// Another tab has changed something.
addEventListener("storage", () => {
  restore();
  filter(shown[current]?.id);
});

restore();
listFrames();
// If there is earlier work, resume at the first undecided row.
filter(changes.size ? rows.find((row) => frameOf(row)?.status === "open")?.id : undefined);
