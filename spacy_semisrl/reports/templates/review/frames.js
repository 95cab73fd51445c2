// Texts and frames, whichever store keeps them. Offsets count code points, and no frame is changed in place.
const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+|\S(?:\u200d\S|\p{M}|\p{Emoji_Modifier})*/gu;
const [UNNAMED, NO_FRAME] = ["?", "-"];
const characterLists = new WeakMap();

const isNamed = (frame) => Boolean(frame) && frame.frame !== UNNAMED && frame.frame !== NO_FRAME;
const isChecked = (frame) => frame.status === "accepted" || frame.status === "given";
// Whether the row says that there is such a frame, or may yet.
const isKept = (frame) => frame.status !== "rejected" && frame.status !== "missed";
const holds = ([first, last], [start, end]) => first <= start && end <= last;
const overlap = ([first, last], [start, end]) => first < end && start < last;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const byStart = (one, other) => one[0] - other[0];
const shareTarget = (one, other) => one.target.some((piece) => other.target.some((words) => overlap(piece, words)));
const annotationOf = ({ frame, target, roles }) => [frame, target, roles.map(({ role, spans }) => JSON.stringify([role, spans])).sort()];
// A word cannot both evoke a frame and evoke none.
const contradict = (one, other) => (one.frame === NO_FRAME || other.frame === NO_FRAME) && shareTarget(one, other);
const piecesOf = (frame) => [...frame.target, ...frame.roles.flatMap((role) => role.spans)];

function characters(owner) {
  if (!characterLists.has(owner)) characterLists.set(owner, Array.from(owner.text));
  return characterLists.get(owner);
}

function wordsAt(owner, pieces) {
  return pieces.map(([start, end]) => characters(owner).slice(start, end).join("")).join(" ");
}

// Returns the offsets of a passage's words, split wherever one of the frame's spans begins or ends.
function wordsOf(owner, [first, last], frame) {
  const edges = new Set(frame ? piecesOf(frame).flat() : []);
  const words = [];
  let [at, unit] = [first, 0];
  for (const found of wordsAt(owner, [[first, last]]).matchAll(WORD)) {
    let start = at + found.index - unit;
    [at, unit] = [start + Array.from(found[0]).length, found.index + found[0].length];
    for (let end = start + 1; end <= at; end++) {
      if (end === at || edges.has(end)) words.push([start, (start = end)]);
    }
  }
  return words;
}

// Returns the rows of a record: one for each of `framed`, and one for each passage that has no frame.
function rowsOf(record, framed) {
  const byPassage = record.passages.map(() => []);
  const start = (row) => row.frame.target[0][0];
  let at = 0;
  for (const row of framed.sort((one, other) => start(one) - start(other))) {
    while (record.passages[at + 1]?.[0] <= start(row)) at++;
    byPassage[at].push(row);
  }
  return byPassage.flatMap((found, number) =>
    (found.length ? found : [{ id: `${record.id}.bare.${number}` }]).map((row) =>
      ({ ...row, record, passage: record.passages[number], sentence: `${record.id}/${number}` })));
}

// Returns a frame with some fields changed, and without what only held for the model's version.
function edited(frame, changed = {}) {
  const { frame: name, lemma, target, roles, hasNoRoles, rest, status } = { ...frame, ...changed };
  const start = (role) => role.spans[0]?.[0] ?? Infinity;
  const kept = name === NO_FRAME ? [] : roles.map(({ role, spans, head, rest }) => ({ role, spans, head, rest }));
  return { frame: name, lemma, target, roles: kept.sort((one, other) => start(one) - start(other)), hasNoRoles, rest, status };
}

function newFrame(name, span) {
  return { frame: name, lemma: null, target: [span], roles: [], hasNoRoles: false, rest: "{}", status: "open" };
}

// Returns the pieces in order, with those that overlap joined.
function joinedPieces(pieces) {
  const joined = [];
  for (const [start, end] of pieces.toSorted(byStart)) {
    if (start < joined.at(-1)?.[1]) joined.at(-1)[1] = Math.max(end, joined.at(-1)[1]);
    else joined.push([start, end]);
  }
  return joined;
}

// Returns a role with other pieces, and with its head if that is still in one.
function withPieces(role, pieces) {
  const spans = joinedPieces(pieces);
  return { ...role, spans, head: role.head && spans.some((span) => holds(span, role.head)) ? role.head : null };
}

// Returns a Map of the frame's own keys that hold a string. Its status and its attributes are among them.
function valuesOf({ rest = "{}" }) {
  const strings = [...membersOf(rest)].filter(([, value]) => value.startsWith('"'));
  return new Map(strings.map(([name, value]) => [name, JSON.parse(value)]));
}

// Returns a frame's `rest` with a status or an attribute, or without it if the value is undefined.
function withValue(rest, name, value) {
  if (valuesOf({ rest }).get(name) === value) return rest;
  // The cue is the words that gave the old status.
  const others = name === "status" ? changedAt(rest, ["semisrl"], (details) => withMember(details, "cue", undefined)) : rest;
  return withMember(others, name, JSON.stringify(value));
}

// A frame without roles leaves them unknown, unless it is said to have none.
const isWithoutRoles = (frame) => isNamed(frame) && !frame.roles.length && Boolean(frame.hasNoRoles);

// Returns a frame as JSON Lines holds it.
function frameJson(frame) {
  if (frame.untouched) return frame.untouched;
  const name = frame.frame === NO_FRAME ? null : frame.frame;
  let { rest } = frame;
  if (frame.status === "open") rest = withMember(rest, "semisrl", withMember(membersOf(rest).get("semisrl") ?? "{}", "unchecked", "true"));
  const json = joinedJson({ frame: name, lemma: frame.lemma ?? undefined, target: frame.target }, rest);
  const roles = frame.roles.map(({ role, spans, head, rest }) => joinedJson({ role, spans, head: head ?? undefined }, rest));
  return roles.length || isWithoutRoles(frame) ? withList(json, "roles", roles) : json;
}

// A teacher's record stays the teacher's until one of its frames is added, changed, accepted or removed.
function isTaught(record, frames = record.frames) {
  return frames.length === record.taught?.frames && frames.every((frame) => frame.untouched);
}

function recordJson(record, frames, isComplete) {
  const own = () => withList(joinedJson({ text: record.text, complete: isComplete || undefined }, record.rest), "frames", frames.map(frameJson));
  // A user's key may hold half a surrogate pair, which UTF-8 cannot.
  return (isTaught(record, frames) ? record.taught.json : own()).replace(/\p{Surrogate}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`);
}
