// The names of frames and roles: those that are in use or defined, and changing one everywhere.
const STATUSES = new Map([
  ["actual", "the text says that it happens or happened"],
  ["negated", "the text says that it does not"],
  ["possible", "it is planned, expected, wished for or a condition"],
]);
// The key under which a store has the list of renames that were made
const RENAMES = "renames";

// Gives each new name a place in a list: that of one which has just gone, as a renamed one has, or else any free one.
// Returns each name that was placed, with the one that had just gone.
function place(places, names, namesBefore) {
  const [known, inUse] = [new Set(places), new Set(names)];
  return names.filter((name) => !known.has(name)).map((name) => {
    const justGone = places.findIndex((other) => !inUse.has(other) && namesBefore?.has(other));
    const free = justGone < 0 ? places.findIndex((other) => !inUse.has(other)) : justGone;
    const former = places[justGone];
    places[free < 0 ? places.length : free] = name;
    return [name, former];
  });
}

// A name keeps its place for as long as it is in use, and its number key and colour follow from that.
class Inventory {
  // `definitions` is { frames, isClosed }. If they are closed, annotations may use no other names.
  constructor(store, { frames, isClosed }) {
    Object.assign(this, { store, isClosed, frames: new Map() });
    this.defined = new Map(frames.map(([name, { description, roles, attributes }]) => [name, { description, roles: new Map(roles), attributes }]));
    const kept = new Map([store.key, ...store.olderKeys.toReversed()].map((key) => inBrowser.get(`${key}:names`)).find(Boolean));
    const definedFirst = (defined, others) => [...new Set([...(isClosed ? defined?.keys() ?? [] : []), ...(others ?? [])])];
    this.framePlaces = definedFirst(this.defined, kept.keys());
    this.rolePlaces = new Map(this.framePlaces.map((name) => [name, definedFirst(this.defined.get(name)?.roles, kept.get(name))]));
    this.update();
  }

  // For each frame and role, `uses` counts all that is on the page, `kept` the rows that have it, and `count` those
  // of them that the store counts.
  update() {
    const before = this.frames;
    this.frames = new Map();
    const entry = (map, name) => map.get(name) ?? map.set(name, { uses: 0, kept: 0, count: 0, filled: 0, repeats: 0, roles: new Map() }).get(name);
    const add = (frame, isOwn) => {
      if (!isNamed(frame)) return;
      const isCounted = isOwn && this.store.counts(frame);
      const tally = (counts) => Object.assign(counts, { uses: counts.uses + 1, kept: counts.kept + (isOwn && isKept(frame)), count: counts.count + isCounted });
      const own = tally(entry(this.frames, frame.frame));
      frame.roles.forEach(({ role }, at) => {
        const [counts, isFirst] = [tally(entry(own.roles, role)), frame.roles.findIndex((other) => other.role === role) === at];
        if (isCounted && isChecked(frame)) counts[isFirst ? "filled" : "repeats"]++;
      });
    };
    if (this.isClosed) for (const name of this.defined.keys()) entry(this.frames, name);
    for (const { frame, original } of this.store.allRows()) {
      add(frame, true);
      if (original !== frame) add(original, false);
      add(original?.gold, false);
    }
    const commonestFirst = (map) => [...map].sort(([, one], [, other]) => other.uses - one.uses).map(([name]) => name);
    for (const [name, former] of place(this.framePlaces, commonestFirst(this.frames), before)) {
      this.rolePlaces.set(name, [...(this.rolePlaces.get(former) ?? [])]);
      this.isUnkept = true;
    }
    for (const [name, { roles }] of this.frames) {
      for (const role of this.defined.get(name)?.roles.keys() ?? []) entry(roles, role);
      if (place(this.rolePlaces.get(name), commonestFirst(roles), before.get(name)?.roles).length) this.isUnkept = true;
    }
  }

  // This waits for a change, so that a page which is only read takes none of the browser's storage.
  keep() {
    if (this.isUnkept) this.isUnkept = !inBrowser.set(`${this.store.key}:names`, this.framePlaces.map((name) => [name, this.rolePlaces.get(name)]));
  }

  frameNames() {
    return this.framePlaces.filter((name) => this.frames.has(name));
  }

  roleNames(frame) {
    return (this.rolePlaces.get(frame) ?? []).filter((role) => this.frames.get(frame)?.roles.has(role));
  }

  framesWith(role) {
    return this.frameNames().filter((name) => this.frames.get(name).roles.has(role));
  }

  // Returns the place of a frame or of one of its roles, or -1.
  placeOf(frame, role) {
    return (role === undefined ? this.framePlaces.indexOf(frame) : this.rolePlaces.get(frame)?.indexOf(role)) ?? -1;
  }

  // Returns what the definitions say of a frame or of one of its roles, or undefined if they lack it.
  descriptionOf(frame, role) {
    const defined = this.defined.get(frame);
    return role === undefined ? defined?.description : defined?.roles.get(role);
  }

  isAllowed(frame, role) {
    return !this.isClosed || this.descriptionOf(frame, role) !== undefined;
  }

  // Returns [name, values] for the status and for each attribute of a frame.
  choicesOf(frame) {
    return [["status", [...STATUSES.keys()]], ...(this.defined.get(frame)?.attributes ?? [])];
  }

  // Returns whether a role has a second filler in a tenth or more of its checked frames.
  oftenRepeats(frame, role) {
    const { repeats = 0, filled = 0 } = this.frames.get(frame)?.roles.get(role) ?? {};
    return repeats > 0 && 10 * repeats >= filled;
  }
}

// A rename is { frame, to } for a frame, { frame, role, to } for one of its roles, and { role, to } for a role of any frame.
function isRenamedBy({ frame, role }, annotation) {
  if (!annotation?.roles || (frame !== undefined && frame !== annotation.frame)) return false;
  return role === undefined || annotation.roles.some((other) => other.role === role);
}

const reversed = (rename) => (rename.role === undefined ? { frame: rename.to, to: rename.frame } : { ...rename, role: rename.to, to: rename.role });

// Of two fillers with the same words, a merge leaves one.
const withoutRepeats = (roles, keyOf) => [...Map.groupBy(roles, keyOf).values()].map(([first]) => first);

function renamedJson(json, { frame, role, to }) {
  if (frame !== undefined && membersOf(json).get("frame") !== JSON.stringify(frame)) return json;
  if (role === undefined) return withMember(json, "frame", JSON.stringify(to));
  const change = (name) => (name === JSON.stringify(role) ? JSON.stringify(to) : name);
  const paths = [["roles", "*", "role"], ["semisrl", "alignment", "pairs", "*", "role"]];
  const keyOf = (filler) => ["role", "spans"].map((name) => membersOf(filler).get(name)).join();
  return changedAt(paths.reduce((changed, path) => changedAt(changed, path, change), json), ["roles"], (roles) => `[${withoutRepeats(itemsOf(roles), keyOf)}]`);
}

// Returns a frame with another name, and with all else as it was: a guess stays a guess. If it lacks the name, it is itself.
function renamed(frame, rename) {
  if (!frame) return frame;
  const [gold, seed] = [renamed(frame.gold, rename), renamed(frame.seed, rename)];
  const changed = gold === frame.gold && seed === frame.seed ? frame : { ...frame, gold, seed };
  if (!isRenamedBy(rename, frame)) return changed;
  const untouched = frame.untouched && renamedJson(frame.untouched, rename);
  if (rename.role === undefined) return { ...changed, untouched, frame: rename.to };
  const withName = (holder) => (holder.role === rename.role ? { ...holder, role: rename.to } : holder);
  const roles = withoutRepeats(frame.roles.map(withName), ({ role, spans }) => JSON.stringify([role, spans]));
  return { ...changed, untouched, roles, pairs: frame.pairs?.map(withName) };
}

function renamedRecord(record, rename) {
  const frames = record.frames.map((frame) => renamed(frame, rename));
  if (frames.every((frame, at) => frame === record.frames[at])) return record;
  const taught = record.taught && { ...record.taught, json: changedAt(record.taught.json, ["frames", "*"], (json) => renamedJson(json, rename)) };
  return { ...record, frames, taught };
}
