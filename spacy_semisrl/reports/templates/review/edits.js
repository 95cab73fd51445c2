// What can be done to the chosen row. Each change is one step of the undo history.
let lastFrameName = null;

// Applies a [key, value] of the store, and chooses the row that `isWanted`.
function commit([key, value], isWanted) {
  undoHistory.apply(key, value, currentRow()?.id);
  deselect();
  refresh(isWanted);
  inventory.keep();
}

function onTarget(record, target) {
  return (row) => row.record.id === record.id && isSame(row.frame?.target, target);
}

function change(changed) {
  const row = currentRow();
  const frame = edited(row.frame, changed);
  if (isNamed(frame)) lastFrameName = frame.frame;
  commit(store.edit(row, frame), (other) => onTarget(row.record, frame.target)(other) && other.frame.frame === frame.frame);
}

// Applies a decision, and moves on to what comes after the rows that it covers.
function decide(step) {
  const row = currentRow();
  const following = shown.slice(current).find((other) => store.unitOf(other) !== store.unitOf(row));
  undoHistory.apply(...step, row.id);
  deselect();
  refresh(store.advance?.(row, following, isFiltered()) ?? ((other) => other.id === following?.id));
  inventory.keep();
  reveal();
}

// The frame whose roles the palette offers. An unnamed target takes the frame that was used last.
function frameNameFor(frame) {
  if (frame?.frame !== UNNAMED) return isNamed(frame) ? frame.frame : null;
  const names = inventory.frameNames();
  return names.includes(lastFrameName) ? lastFrameName : names.length === 1 ? names[0] : null;
}

// Returns the roles that give way when some words are named: those on any of these words, and the
// other filler of that name unless the role is known to repeat.
function displacedBy(name, span) {
  const { frame } = currentRow();
  const repeats = inventory.oftenRepeats(frameNameFor(frame), name);
  return frame.roles.filter((role) => role.spans.some((piece) => overlap(piece, span)) || (role.role === name && !repeats));
}

function describe(role) {
  const words = wordsAt(currentRow().record, role.spans).replace(/\s+/g, " ");
  return words ? `${role.role} “${words.length > 30 ? `${words.slice(0, 29)}…` : words}”` : `∅ ${role.role}`;
}

function addRole(name, span, keepsOthers) {
  const { frame } = currentRow();
  const displaced = keepsOthers ? [] : displacedBy(name, span);
  const rest = displaced.find((role) => role.role === name)?.rest;
  const others = frame.roles.filter((role) => !displaced.includes(role) && !(role.role === name && isSame(role.spans, [span])));
  const message = displaced.length ? `Replaced ${displaced.map(describe).join(" and ")}.` : "";
  change({ frame: frameNameFor(frame) ?? frame.frame, roles: [...others, { role: name, spans: [span], rest }] });
  showMessage(message);
}

function renameRole(role, name) {
  change({ roles: currentRow().frame.roles.map((other) => (other === role ? { ...role, role: name } : other)) });
}

function removeRole(role) {
  const roles = currentRow().frame.roles.filter((other) => other !== role);
  change({ roles, hasNoRoles: !roles.length });
}

// Returns the smallest role that has all the selected words in one piece.
function roleAround(span) {
  const slack = (role) => Math.min(...role.spans.map((piece) => (holds(piece, span) ? piece[1] - piece[0] : Infinity)));
  return (currentRow().frame?.roles ?? []).filter((role) => slack(role) < Infinity).sort((one, other) => slack(one) - slack(other))[0];
}

// Returns the row, of any that the filters hide too, whose target holds these words.
function rowWithTarget(span) {
  const rows = [currentRow(), ...store.rows().filter((row) => row.record.id === currentRow().record.id)];
  return rows.find((row) => row.frame?.target.some((piece) => holds(piece, span)));
}

function nameFrame(name) {
  const { frame } = currentRow();
  change({ frame: name, hasNoRoles: frame.hasNoRoles && isNamed(frame) });
  store.onNewTarget?.(currentRow());
}

function addFrame(name, span) {
  const [row, taken] = [currentRow(), rowWithTarget(span)];
  if (taken) {
    deselect();
    refresh((other) => other.id === taken.id);
    return showMessage("These words are a target already. Press f to rename its frame.");
  }
  if (name !== NO_FRAME && name !== UNNAMED) lastFrameName = name;
  commit(store.add(row, newFrame(name, span)), onTarget(row.record, [span]));
  store.onNewTarget?.(currentRow());
  reveal();
}

// Gives other pieces to a role, or to the target if `role` is null.
function setPieces(role, pieces) {
  const row = currentRow();
  const changed = withPieces(row.frame, role, pieces);
  if (role) return change(changed);
  if (store.rows().some((other) => other.id !== row.id && onTarget(row.record, changed.target)(other))) {
    deselect();
    return showMessage("These words are the target of another row.");
  }
  // The lemma was that of the old words.
  const isMoved = !changed.target.some((piece) => row.frame.target.some((old) => overlap(piece, old)));
  change({ ...changed, lemma: isMoved ? null : row.frame.lemma });
}

function stepThroughHistory(direction) {
  const step = undoHistory[direction]();
  if (!step) return showMessage(`There is nothing to ${direction}.`);
  if (step.isStale) {
    drawList();
    return showMessage(`Another tab has changed that row since, so the step is left as it is.`);
  }
  deselect();
  store.bringForward?.(step.key);
  const recordId = step.key.split(".")[0];
  const ofRecord = store.rows().filter((row) => `${row.record.id}` === recordId);
  const wanted = ofRecord.find((row) => row.id === step.key) ?? ofRecord.find((row) => row.id === step.rowId) ?? ofRecord[0];
  refresh((row) => row.id === wanted?.id);
  reveal();
}
