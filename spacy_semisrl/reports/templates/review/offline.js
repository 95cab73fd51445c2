// The store of `semisrl view`: the records are in the page, and the changes in the browser's local storage.
//
// A store maps keys to values, and makes rows of them. Here a key is a row's id, and its value is the row's edited
// frame, or null. RENAMES has the renames that the page's own records are shown with. `replace`, `rename` and `reset`
// change nothing: they return each [key, value] for UndoHistory to apply. `onChange` is called when something else
// changed the store.
class OfflineStore {
  pageSize = 50;
  unitName = "row";

  // `disputes` has the number of each record on which a student disagrees with the teacher, with the student's frames.
  constructor({ key, olderKeys, records, disputes }) {
    Object.assign(this, { key, olderKeys, given: records, disputes: new Map(disputes), changes: new Map(), renames: [], unsaved: new Set() });
    records.forEach((record, number) => Object.assign(record, { id: number, title: `№ ${number + 1}` }));
    this.order = [...new Set([...this.disputes.keys(), ...records.keys()])];
    this.onChange = () => {};
  }

  async open() {
    // Work of earlier versions stays where it is. What is done since lies over it, and null takes a change back.
    for (const prefix of [...this.olderKeys, this.key].map((key) => `${key}.`)) {
      for (const key of inBrowser.keys(prefix)) this.remember(key.slice(prefix.length), inBrowser.get(key));
    }
    this.added = Map.groupBy([...this.changes.keys()].filter((id) => id.includes("new")), (id) => parseInt(id));
    this.listAll();
    addEventListener("storage", (event) => this.takeFromOtherTab(event));
  }

  takeFromOtherTab({ key, newValue }) {
    if (key === null || (key.startsWith(`${this.key}.`) && newValue === null)) {
      // The storage was cleared, and this tab has the only copy.
      for (const id of [...this.changes.keys(), ...(this.renames.length ? [RENAMES] : [])]) this.unsaved.add(id);
      this.save();
    } else if (key.startsWith(`${this.key}.`)) {
      const id = key.slice(this.key.length + 1);
      if (!this.unsaved.has(id)) this.show(id, inBrowser.get(key));
    } else return;
    this.onChange();
  }

  // Version 1 could store a null in place of a span, and did not say whether a frame has no roles.
  remember(id, frame) {
    if (id === RENAMES) return (this.renames = frame ?? []);
    const [number, at] = id.split(".");
    const original = this.given[number]?.frames[at];
    const target = frame?.target?.filter(Array.isArray);
    if (!target?.length || !this.given[number] || !(original || at === "new")) return this.changes.delete(id);
    const isWhole = isSame(target, frame.target) && frame.roles.every((role) => role.spans.every(Array.isArray));
    if (isWhole && "hasNoRoles" in frame) return this.changes.set(id, frame);
    const roles = frame.roles.filter(({ spans }) => !spans.length || spans.some(Array.isArray))
      .map((role) => ({ ...role, spans: role.spans.filter(Array.isArray) }));
    const hasNoRoles = Boolean(original?.hasNoRoles || original?.roles.length);
    return this.changes.set(id, edited(frame, { target, roles, hasNoRoles }));
  }

  show(id, frame) {
    const record = this.records[parseInt(id)];
    this.remember(id, frame);
    if (id === RENAMES) this.listAll();
    if (!record) return;
    if (id.includes("new")) this.added.set(record.id, [...new Set([...(this.added.get(record.id) ?? []), id])]);
    this.list(record);
  }

  listAll() {
    this.records = this.given.map((record) => this.renames.reduce(renamedRecord, record));
    this.rowsByRecord = [];
    for (const record of this.records) this.list(record);
  }

  list(record) {
    const given = record.frames.map((original, at) => ({ id: `${record.id}.${at}`, original }));
    const added = (this.added.get(record.id) ?? []).map((id) => ({ id }));
    const rows = [...given, ...added].map((row) => ({ ...row, frame: this.changes.get(row.id) ?? row.original }));
    this.rowsByRecord[record.id] = rowsOf(record, rows.filter((row) => row.frame));
  }

  get = (id) => (id === RENAMES ? this.renames : this.changes.get(id) ?? null);
  holds = (id, frame) => isSame(this.get(id), frame);

  set(values) {
    for (const [id, frame] of values) {
      this.show(id, frame);
      this.unsaved.add(id);
    }
    this.save();
  }

  // Each row has a storage key of its own, so two tabs can both work.
  save() {
    for (const id of this.unsaved) {
      if (inBrowser.set(`${this.key}.${id}`, this.get(id))) this.unsaved.delete(id);
    }
  }

  rowsOf = (record) => this.rowsByRecord[record.id];
  rows = () => this.order.flatMap((id) => this.rowsByRecord[id]);
  allRows = this.rows;
  counts = isKept;
  stateOf = (row) => row.frame?.status ?? "bare";
  // The rows that one decision covers share this.
  unitOf = (row) => row.id;
  savingOf = (row) => (this.unsaved.has(row.id) ? "unsaved" : "");
  hasUnsaved = () => this.unsaved.size > 0;
  whatIsMissing = () => "";
  // Where earlier work stopped
  firstRow = () => (this.changes.size ? this.rows().find((row) => row.frame?.status === "open") : undefined);

  summary() {
    const states = Map.groupBy(this.rows(), this.stateOf);
    const count = (state) => (states.get(state)?.length ?? 0).toLocaleString("en");
    return `${count("open")} undecided, ${count("accepted")} accepted, ${count("rejected")} rejected`;
  }

  studentOf(row) {
    const students = this.disputes.get(row.record.id)?.map((frame) => this.renames.reduce(renamed, frame));
    if (!students) return undefined;
    const own = this.rowsOf(row.record).filter((other) => other.sentence === row.sentence && other.frame).map(({ frame }) => frame);
    const dispute = disputeOf(row, students, own);
    // Once the row is decided, only what lies on other words is still open.
    if (!dispute || !row.frame || row.frame.status === "open") return dispute;
    const frames = dispute.frames.filter((frame) => !shareTarget(frame, row.frame));
    return frames.length ? { frames } : undefined;
  }

  warning() {
    if (!this.unsaved.size) return "";
    const rows = this.unsaved.size === 1 ? "1 row" : `${this.unsaved.size} rows`;
    return `The browser's storage is full or turned off, so your changes to ${rows} are only in this tab. Download them before you close it.`;
  }

  acceptsChangesTo = () => true;

  // Takes [row, frame] for some rows of one record. A row with no `frame` is new, and a null frame rejects the row.
  replace(pairs) {
    return pairs.map(([row, frame]) => {
      if (!row.frame) return [`${row.record.id}.new.${newId()}`, frame];
      return [row.id, frame ?? (row.original ? edited(row.frame, { status: "rejected" }) : null)];
    });
  }

  rename = (rename) => [[RENAMES, [...this.renames, rename]], ...[...this.changes].map(([id, frame]) => [id, renamed(frame, rename)])];
  reset = (row) => this.changes.has(row.id) && [[row.id, null]];

  // Returns the file to download, as JSON Lines.
  reviewed() {
    return this.records.map((record) => {
      const all = this.rowsOf(record).map((row) => row.frame).filter(Boolean);
      // A reset, or work of an earlier version, may have left "no frame" beside a frame that was accepted there.
      const accepted = all.filter((frame) => frame.status === "accepted" && isNamed(frame));
      const frames = all.filter((frame) => isKept(frame) && !(frame.frame === NO_FRAME && accepted.some((other) => shareTarget(frame, other))));
      // The word of a rejected frame may still be a target, unless another row says what it is.
      const isSettled = (frame) => frames.includes(frame) || frames.some((other) => isChecked(other) && shareTarget(frame, other));
      const isComplete = record.complete && all.every(isSettled);
      return frames.length || isComplete ? `${recordJson(record, frames, isComplete)}\n` : "";
    }).join("");
  }
}

async function start(data) {
  const store = new OfflineStore(data);
  await store.open();
  learnLemmas(data.lemmas);
  startPage(store, data.definitions, {
    download() {
      const link = element("a");
      link.href = URL.createObjectURL(new Blob([store.reviewed()], { type: "application/jsonl" }));
      link.download = "reviewed.jsonl";
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },
  });
}
