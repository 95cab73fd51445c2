// The rows, the changes to them, and what is downloaded. Offsets count code points.
const data = document.getElementById("data");
const records = JSON.parse(data.textContent);
const prefix = `${data.dataset.key}.`;
// By a row's id: its frame as it now is. Each is stored by itself, so two tabs can both work.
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

// A row for each frame, and one for each passage that has none.
function listRows() {
  const added = new Map();
  for (const [id, frame] of changes) {
    const [record, kind] = id.split(".");
    if (kind === "new") added.set(+record, [...(added.get(+record) ?? []), [id, frame]]);
  }
  rows = records.flatMap((record, number) => {
    const own = record.passages.map(() => []);
    const row = (id, passage, original) => ({ id, record, number, passage, original });
    record.frames.forEach((its, at) => own[its.passage].push(row(`${number}.${at}`, its.passage, its)));
    for (const [id, its] of added.get(number) ?? []) own[its.passage].push(row(id, its.passage));
    const start = (its) => frameOf(its).target[0][0];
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
    // `store` says so, when there is something to lose.
  }
  listRows();
}

// Returns whether the browser has kept it.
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

// The JSON of an object, with the members of `rest`, which is JSON already.
function joined(object, rest = "{}") {
  return rest === "{}" ? JSON.stringify(object) : `${JSON.stringify(object).slice(0, -1)},${rest.slice(1)}`;
}

function withList(json, name, items) {
  return `${json.slice(0, -1)},"${name}":[${items.join(",")}]}`;
}

function frameLine(row) {
  const frame = frameOf(row);
  if (!changes.has(row.id)) return frame?.untouched;
  if (frame.status === "rejected") return undefined;
  const name = frame.frame === "-" ? null : frame.frame;
  const line = joined({ frame: name, lemma: frame.lemma ?? undefined, target: frame.target }, frame.rest);
  const roles = frame.roles.map(({ role, spans, head, rest }) => joined({ role, spans, head: head ?? undefined }, rest));
  return name === null || (name === "?" && !roles.length) ? line : withList(line, "roles", roles);
}

function seeds() {
  const lines = records.map(() => []);
  const doubted = new Set();
  for (const row of rows) {
    const line = frameLine(row);
    if (line) lines[row.number].push(line);
    // What is rejected may still be a target.
    else if (frameOf(row)) doubted.add(row.number);
  }
  return records.map((record, number) => {
    const complete = (record.complete && !doubted.has(number)) || undefined;
    if (!lines[number].length && !complete) return "";
    return `${withList(joined({ text: record.text, complete }, record.rest), "frames", lines[number])}\n`;
  }).join("");
}
