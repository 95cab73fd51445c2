// The rows, the changes to them, and what is downloaded. Offsets count code points.
const data = document.getElementById("data");
const records = JSON.parse(data.textContent);
const prefix = `${data.dataset.key}.`;
// The edited frame of each changed row, by row id. Each has its own storage key, so two tabs can both work.
const changes = new Map();
const undoable = [];
let rows = [];

function characters(owner) {
  return (owner.characters ??= Array.from(owner.text));
}

function wordsAt(owner, pieces) {
  return pieces.map(([start, end]) => characters(owner).slice(start, end).join("")).join(" ");
}

function frameOf(row) {
  return changes.get(row.id) ?? row.original;
}

function lemmaOf(row) {
  const frame = frameOf(row);
  return frame ? (frame.lemma ?? wordsAt(row.record, frame.target)).toLowerCase() : "";
}

// Makes a row for each frame, and one for each passage that has none.
function listRows() {
  const added = new Map();
  for (const [id, frame] of changes) {
    const [record, kind] = id.split(".");
    if (kind === "new") added.set(+record, [...(added.get(+record) ?? []), [id, frame]]);
  }
  rows = records.flatMap((record, number) => {
    const own = record.passages.map(() => []);
    const row = (id, passage, original) => ({ id, record, number, passage, original });
    record.frames.forEach((frame, at) => own[frame.passage].push(row(`${number}.${at}`, frame.passage, frame)));
    for (const [id, frame] of added.get(number) ?? []) own[frame.passage].push(row(id, frame.passage));
    const start = (listed) => frameOf(listed).target[0][0];
    return own.flatMap((found, at) =>
      found.length ? found.sort((a, b) => start(a) - start(b)) : [row(`${number}.bare.${at}`, at)]);
  });
}

function restore() {
  changes.clear();
  try {
    for (const key of Object.keys(localStorage).sort()) {
      if (key.startsWith(prefix)) changes.set(key.slice(prefix.length), JSON.parse(localStorage[key]));
    }
  } catch {
    // Storage is unavailable. The user is warned when a change first fails to be stored.
  }
  listRows();
}

// Records a row's new frame, or removes its change. Returns whether local storage took it.
function store(id, frame) {
  frame ? changes.set(id, frame) : changes.delete(id);
  if (id.includes("new")) listRows();
  try {
    frame ? localStorage.setItem(prefix + id, JSON.stringify(frame)) : localStorage.removeItem(prefix + id);
    return true;
  } catch {
    return false;
  }
}

// Returns the JSON of an object, with the members of `rest`, which is JSON already.
function joined(object, rest = "{}") {
  return rest === "{}" ? JSON.stringify(object) : `${JSON.stringify(object).slice(0, -1)},${rest.slice(1)}`;
}

function withList(json, name, items) {
  return `${json.slice(0, -1)},"${name}":[${items.join(",")}]}`;
}

// Returns the JSON of a row's frame for the download, or undefined if it has none or is rejected.
function frameLine(row) {
  const frame = frameOf(row);
  if (!changes.has(row.id)) return frame?.untouched;
  if (frame.status === "rejected") return undefined;
  const name = frame.frame === "-" ? null : frame.frame;
  const line = joined({ frame: name, lemma: frame.lemma ?? undefined, target: frame.target }, frame.rest);
  const roles = frame.roles.map(({ role, spans, head, rest }) => joined({ role, spans, head: head ?? undefined }, rest));
  return name === null || (name === "?" && !roles.length) ? line : withList(line, "roles", roles);
}

// Returns the JSON Lines file to download.
function seeds() {
  const lines = records.map(() => []);
  const withRejection = new Set();
  for (const row of rows) {
    const line = frameLine(row);
    if (line) lines[row.number].push(line);
    // A rejected frame's word may still be a target, so its record is no longer complete.
    else if (frameOf(row)) withRejection.add(row.number);
  }
  return records.map((record, number) => {
    const complete = (record.complete && !withRejection.has(number)) || undefined;
    if (!lines[number].length && !complete) return "";
    return `${withList(joined({ text: record.text, complete }, record.rest), "frames", lines[number])}\n`;
  }).join("");
}
