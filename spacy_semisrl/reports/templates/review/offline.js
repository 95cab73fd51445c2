// The store of `semisrl view`: the records are in the page, and the changes in the browser's local storage.
//
// A store maps keys to values, and makes rows of them. Here a key is a row's id, and its value is the
// row's edited frame, or null. `edit`, `add`, `accept`, `reject` and `reset` change nothing: they return
// the [key, value] for UndoHistory to apply. `onChange` is called when something else changed the store.
class OfflineStore {
  pageSize = 50;

  constructor({ key, olderKeys, records }) {
    Object.assign(this, { key, olderKeys, records, changes: new Map(), unsaved: new Set() });
    records.forEach((record, number) => Object.assign(record, { id: number, title: `№ ${number + 1}` }));
    this.onChange = () => {};
  }

  async open() {
    // Work of version 1 stays where it is. What is done since lies over it, and null takes a change back.
    for (const prefix of [...this.olderKeys, this.key].map((key) => `${key}.`)) {
      for (const key of inBrowser.keys(prefix)) this.remember(key.slice(prefix.length), inBrowser.get(key));
    }
    this.added = Map.groupBy([...this.changes.keys()].filter((id) => id.includes("new")), (id) => parseInt(id));
    this.rowsByRecord = this.records.map((record) => this.rowsOf(record));
    addEventListener("storage", (event) => this.takeFromOtherTab(event));
  }

  takeFromOtherTab({ key, newValue }) {
    if (key === null || (key.startsWith(`${this.key}.`) && newValue === null)) {
      // The storage was cleared, and this tab has the only copy.
      for (const id of this.changes.keys()) this.unsaved.add(id);
      this.save();
    } else if (key.startsWith(`${this.key}.`)) {
      const id = key.slice(this.key.length + 1);
      if (!this.unsaved.has(id)) this.show(id, inBrowser.get(key));
    } else return;
    this.onChange();
  }

  // Version 1 could store a null in place of a span, and did not say whether a frame has no roles.
  remember(id, frame) {
    const [number, at] = id.split(".");
    const original = this.records[number]?.frames[at];
    const target = frame?.target?.filter(Array.isArray);
    if (!target?.length || !this.records[number] || !(original || at === "new")) return this.changes.delete(id);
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
    if (!record) return;
    if (id.includes("new")) this.added.set(record.id, [...new Set([...(this.added.get(record.id) ?? []), id])]);
    this.rowsByRecord[record.id] = this.rowsOf(record);
  }

  rowsOf(record) {
    const given = record.frames.map((original, at) => ({ id: `${record.id}.${at}`, original }));
    const added = (this.added.get(record.id) ?? []).map((id) => ({ id }));
    const rows = [...given, ...added].map((row) => ({ ...row, frame: this.changes.get(row.id) ?? row.original }));
    return rowsOf(record, rows.filter((row) => row.frame));
  }

  get = (id) => this.changes.get(id) ?? null;
  holds = (id, frame) => isSame(this.get(id), frame);

  set(id, frame) {
    this.show(id, frame);
    this.unsaved.add(id);
    this.save();
  }

  // Each row has a storage key of its own, so two tabs can both work.
  save() {
    for (const id of this.unsaved) {
      if (inBrowser.set(`${this.key}.${id}`, this.get(id))) this.unsaved.delete(id);
    }
  }

  rows = () => this.rowsByRecord.flat();
  allRows = this.rows;
  counts = (frame) => frame.status !== "rejected" && frame.status !== "missed";
  stateOf = (row) => row.frame?.status ?? "bare";
  // The rows that one decision covers share this.
  unitOf = (row) => row.id;
  savingOf = (row) => (this.unsaved.has(row.id) ? "unsaved" : "");
  hasUnsaved = () => this.unsaved.size > 0;
  whatIsMissing = () => "";
  // Where earlier work stopped
  firstRow = () => (this.changes.size ? this.rows().find((row) => row.frame?.status === "open") : undefined);

  warning() {
    if (!this.unsaved.size) return "";
    const rows = this.unsaved.size === 1 ? "1 row" : `${this.unsaved.size} rows`;
    return `The browser's storage is full or turned off, so your changes to ${rows} are only in this tab. Download them before you close it.`;
  }

  edit(row, frame) {
    return [row.id, edited(frame, { status: frame.frame === UNNAMED ? "open" : "accepted" })];
  }

  add(row, frame) {
    return this.edit({ id: `${row.record.id}.new.${Math.random().toString(36).slice(2)}` }, frame);
  }

  accept = (row) => row.frame && this.edit(row, row.frame);
  reject = (row) => [row.id, row.original ? edited(row.frame, { status: "rejected" }) : null];
  reset = (row) => this.changes.has(row.id) && [row.id, null];

  // Returns the file to download, as JSON Lines.
  reviewed() {
    return this.records.map((record) => {
      const rows = this.rowsByRecord[record.id].filter((row) => row.frame);
      const frames = rows.map((row) => row.frame).filter(this.counts);
      // The word of a rejected frame may still be a target, so its record is no longer complete.
      const isComplete = record.complete && frames.length === rows.length;
      return frames.length || isComplete ? `${recordJson(record, frames, isComplete)}\n` : "";
    }).join("");
  }
}

async function start(data) {
  const store = new OfflineStore(data);
  await store.open();
  startPage(store, {
    download() {
      const link = element("a");
      link.href = URL.createObjectURL(new Blob([store.reviewed()], { type: "application/jsonl" }));
      link.download = "reviewed.jsonl";
      link.click();
    },
  });
}
