// Texts and frames, whichever store keeps them. Offsets count code points, and no frame is changed in place.
const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+|\S(?:\u200d\S|\p{M}|\p{Emoji_Modifier})*/gu;
const [UNNAMED, NO_FRAME] = ["?", "-"];
const characterLists = new WeakMap();

const isNamed = (frame) => Boolean(frame) && frame.frame !== UNNAMED && frame.frame !== NO_FRAME;
const isChecked = (frame) => frame.status === "accepted" || frame.status === "given";
const holds = ([first, last], [start, end]) => first <= start && end <= last;
const overlap = ([first, last], [start, end]) => first < end && start < last;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const byStart = (one, other) => one[0] - other[0];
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

// Returns the lemmas by which a row is found, without a word class such as ".v". The first is shown.
function lemmasOf({ record, frame, original }) {
  if (!frame) return [];
  const lemmas = [frame.lemma, original?.goldLemma, wordsAt(record, frame.target)];
  return lemmas.filter(Boolean).map(plainLemma);
}

function plainLemma(lemma) {
  return lemma.trim().toLowerCase().replace(/\s+/g, " ").replace(/(?<=.)\.[a-z]{1,4}$/, "");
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

// Returns the fields that give other pieces to a role, or to the target if `role` is null.
function withPieces(frame, role, pieces) {
  const spans = joinedPieces(pieces);
  if (!role) return { target: spans };
  const head = role.head && spans.some((span) => holds(span, role.head)) ? role.head : null;
  return { roles: frame.roles.map((other) => (other === role ? { ...role, spans, head } : other)) };
}

// Returns the JSON of an object, with the members of `rest`. That is JSON already, so no number is rounded.
function joinedJson(object, rest = "{}") {
  return rest === "{}" ? JSON.stringify(object) : `${JSON.stringify(object).slice(0, -1)},${rest.slice(1)}`;
}

function withList(json, name, items) {
  return `${json.slice(0, -1)},"${name}":[${items.join(",")}]}`;
}

// Returns a frame as JSON Lines holds it. One that has no role leaves them unknown, unless it is said to have none.
function frameJson(frame) {
  if (frame.untouched) return frame.untouched;
  const name = frame.frame === NO_FRAME ? null : frame.frame;
  const semisrl = frame.status === "open" ? { unchecked: true } : undefined;
  const json = joinedJson({ frame: name, lemma: frame.lemma ?? undefined, target: frame.target, semisrl }, frame.rest);
  const roles = frame.roles.map(({ role, spans, head, rest }) => joinedJson({ role, spans, head: head ?? undefined }, rest));
  return roles.length || (isNamed(frame) && frame.hasNoRoles) ? withList(json, "roles", roles) : json;
}

// A teacher's record stays the teacher's until one of its frames is added, changed, accepted or removed.
function recordJson(record, frames, isComplete) {
  const isTaught = frames.length === record.taught?.frames && frames.every((frame) => frame.untouched);
  const json = isTaught ? record.taught.json : withList(joinedJson({ text: record.text, complete: isComplete || undefined }, record.rest), "frames", frames.map(frameJson));
  // A user's key may hold half a surrogate pair, which UTF-8 cannot.
  return json.replace(/\p{Surrogate}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`);
}
