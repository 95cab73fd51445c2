// What can be done to the chosen row. Each change is one step of the undo history.
let lastFrameName = null;

// Sets some [key, value] of the store, and chooses the row that `isWanted`.
function commit(values, isWanted) {
  undoHistory.apply(values, currentRow()?.id);
  deselect();
  refresh(isWanted);
  inventory.keep();
}

// Applies a decision, and moves on to what comes after the rows that it covers.
function decide(values) {
  const row = currentRow();
  const following = shown.slice(current).find((other) => store.unitOf(other) !== store.unitOf(row));
  undoHistory.apply(values, row.id);
  deselect();
  refresh(store.advance?.(row, following, isFiltered()) ?? ((other) => other.id === following?.id));
  inventory.keep();
  reveal();
}

function quoted(record, pieces) {
  const words = Array.from(wordsAt(record, pieces).replace(/\s+/g, " "));
  return `“${words.length > 30 ? `${words.slice(0, 29).join("")}…` : words.join("")}”`;
}

const describe = (role) => (role.spans.length ? `${role.role} ${quoted(currentRow().record, role.spans)}` : `∅ ${role.role}`);
const describeRow = ({ record, frame }) => `${isNamed(frame) ? frame.frame : frame.frame === NO_FRAME ? "“no frame”" : "the target"} on ${quoted(record, frame.target)}`;

// Returns the values that give a row a frame, and take out the rows which contradict that. It says which those are.
// A row that has no `frame` is a new one.
function putFrame(row, frame) {
  const rivals = store.rowsOf(row.record).filter((other) => other.frame && other.frame !== row.frame && isKept(other.frame) && contradict(other.frame, frame));
  if (rivals.length) showMessage(`Took out ${rivals.map(describeRow).join(" and ")}.`);
  if (isNamed(frame)) lastFrameName = frame.frame;
  return store.replace([[row, frame], ...rivals.map((other) => [other, null])]);
}

function changedFrame(row, frame, changed) {
  const made = edited(frame, changed);
  if (made.frame !== frame.frame) {
    // The old frame's attributes go with it, unless the new one has them too.
    const choices = new Map(made.frame === NO_FRAME ? [] : inventory.choicesOf(made.frame));
    for (const [name] of inventory.choicesOf(frame.frame)) {
      const value = valuesOf(made).get(name);
      const isOurs = value !== undefined && (name !== "status" || STATUSES.has(value));
      if (isOurs && !choices.get(name)?.includes(value)) made.rest = withValue(made.rest, name, undefined);
    }
  }
  return { ...made, status: made.frame !== UNNAMED && store.acceptsChangesTo(row) ? "accepted" : "open" };
}

function change(changed) {
  const row = currentRow();
  const frame = changedFrame(row, row.frame, changed);
  commit(putFrame(row, frame), (other) => other.frame === frame);
}

function addFrame(name, span, fields = {}) {
  const row = currentRow();
  const made = newFrame(name, span);
  const unnamed = store.rowsOf(row.record).find(({ frame }) => frame?.frame === UNNAMED && isKept(frame) && isSame(frame.target, [span]));
  const frame = changedFrame(row, unnamed?.frame ?? made, { frame: name, ...fields });
  commit(putFrame(unnamed ?? { record: row.record }, frame), (other) => other.frame === frame);
  store.onNewTarget?.(currentRow());
  reveal();
}

function nameFrame(name) {
  const { frame } = currentRow();
  change({ frame: name, hasNoRoles: frame.hasNoRoles && isNamed(frame) });
  store.onNewTarget?.(currentRow());
}

// Returns the frames that a role of the row may belong to. For an unnamed target, those are the frames that have all
// its roles so far, with the one that was used last in front.
function framesForRoles({ frame, roles }) {
  if (frame !== UNNAMED) return [frame];
  const fits = (name) => inventory.isAllowed(name) && roles.every(({ role }) => inventory.frames.get(name).roles.has(role));
  return inventory.frameNames().filter(fits).sort((one, other) => (other === lastFrameName) - (one === lastFrameName));
}

// Returns the roles that the row has once some words are named, the `owner` that is corrected by that, and what is `lost`.
// Words that are just a piece of a role rename it, and words that overlap a piece of the same name move its edges.
// Otherwise they take the place of the pieces that they overlap, and of the name's other filler unless that often repeats.
function rolesWith(name, span, frameName, keepsOthers) {
  const { roles } = currentRow().frame;
  const isPiece = (role) => role.spans.some((piece) => isSame(piece, span));
  const isTouched = (role, words = span) => role.spans.some((piece) => overlap(piece, words));
  const namesakes = roles.filter((role) => role.role === name);
  const owner = namesakes.find(isPiece) ?? (keepsOthers ? undefined : roles.find(isPiece) ?? namesakes.find((role) => isTouched(role)));
  const replacesNamesakes = !keepsOthers && owner?.role !== name && !inventory.oftenRepeats(frameName, name);
  // What lay within the corrected role, or around it, stays so.
  const givesWay = (piece) => !keepsOthers && overlap(piece, span) && !(owner && isTouched(owner, piece));
  const [kept, lost] = [[], []];
  for (const role of roles.filter((other) => other !== owner)) {
    const isReplaced = replacesNamesakes && role.role === name;
    const gone = isReplaced ? role.spans : role.spans.filter(givesWay);
    if (isReplaced || gone.length) lost.push({ ...role, spans: gone });
    if (!isReplaced && !gone.length) kept.push(role);
    else if (gone.length < role.spans.length) kept.push(withPieces(role, role.spans.filter((piece) => !gone.includes(piece))));
  }
  const { spans = [], ...others } = owner ?? { rest: lost.find((role) => role.role === name)?.rest };
  const named = withPieces({ ...others, role: name }, [...spans.filter((piece) => !overlap(piece, span)), span]);
  return { roles: [...kept, named], owner, lost };
}

// A role of `frameName` gives an unnamed target that frame.
function addRole(name, span, frameName, keepsOthers) {
  const { roles, lost } = rolesWith(name, span, frameName, keepsOthers);
  const isNaming = currentRow().frame.frame !== frameName;
  showMessage([isNaming && `The frame is now ${frameName}.`, lost.length && `Replaced ${lost.map(describe).join(" and ")}.`].filter(Boolean).join(" "));
  change({ frame: frameName, roles });
}

function replaceRole(role, by) {
  change({ roles: currentRow().frame.roles.map((other) => (other === role ? by : other)) });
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

// Gives other pieces to a role, or to the target if `role` is null.
function setPieces(role, pieces) {
  if (role) return replaceRole(role, withPieces(role, pieces));
  const [{ frame }, target] = [currentRow(), joinedPieces(pieces)];
  // The lemma was that of the old words.
  change({ target, lemma: shareTarget(frame, { target }) ? frame.lemma : null });
}

function setValue(name, value) {
  change({ rest: withValue(currentRow().frame.rest, name, value) });
}

// Puts the student's version of a frame in the place of the row's, or adds it if it lies on other words.
function takeFromStudent({ frame, target, roles }) {
  const [own, fields] = [currentRow().frame, { frame, target, roles, hasNoRoles: !roles.length }];
  if (own && shareTarget(own, { target })) change({ ...fields, lemma: own.lemma });
  else addFrame(frame, target[0], fields);
}

const rowsRenamedBy = (rename) => store.allRows().filter(({ frame }) => isRenamedBy(rename, frame));

function renameEverywhere(rename) {
  const { frame, role, to } = rename;
  if (to === (role ?? frame)) return deselect();
  const isMerged = rowsRenamedBy(reversed(rename)).length > 0;
  const [old, count] = [role ?? frame, rowsRenamedBy(rename).length];
  if (role === undefined && lastFrameName === frame) lastFrameName = to;
  const filter = filters[role === undefined ? "frame" : "role"];
  if (filter.value === old) listNames(filter, [], to);
  commit(store.rename(rename));
  showMessage(`${isMerged ? `Merged ${old} into` : `Renamed ${old} to`} ${to} in ${counted(count, "row")}. Undo takes that back.`);
}

function stepThroughHistory(direction) {
  const step = undoHistory[direction]();
  if (!step) return showMessage(`There is nothing to ${direction}.`);
  if (step.isStale) {
    drawList();
    return showMessage(`Another tab has changed that row since, so the step is left as it is.`);
  }
  deselect();
  const [{ key, after }] = step.changes;
  if (key === RENAMES) {
    const rename = after.at(-1);
    const { frame, role, to } = direction === "undo" ? reversed(rename) : rename;
    const filter = filters[role === undefined ? "frame" : "role"];
    if (filter.value === (role ?? frame) && !rowsRenamedBy({ frame, role }).length) listNames(filter, [], to);
    refresh();
    inventory.keep();
    return showMessage(`${rename.role ?? rename.frame} is ${direction === "undo" ? "back" : `${rename.to} again`}.`);
  }
  store.bringForward?.(key);
  const recordId = key.split(".")[0];
  const ofRecord = store.rows().filter((row) => `${row.record.id}` === recordId);
  const wanted = ofRecord.find((row) => row.id === key) ?? ofRecord.find((row) => row.id === step.rowId) ?? ofRecord[0];
  refresh((row) => row.id === wanted?.id);
  reveal();
}
