// What the browser keeps besides the annotations: settings, and each tab's own undo history.
const MAX_STEPS = 200;

// Wraps "localStorage" or "sessionStorage", which may be full or forbidden. Values are JSON.
function browserStorage(name) {
  const attempt = (action, otherwise) => {
    try {
      return action(window[name]);
    } catch {
      return otherwise;
    }
  };
  return {
    keys: (prefix) => attempt((storage) => Object.keys(storage).filter((key) => key.startsWith(prefix)).sort(), []),
    get: (key) => attempt((storage) => JSON.parse(storage.getItem(key)), null),
    // Returns whether the browser took it.
    set: (key, value) => attempt((storage) => (storage.setItem(key, JSON.stringify(value)), true), false),
    remove: (key) => attempt((storage) => (storage.removeItem(key), true), false),
  };
}
const [inBrowser, inTab] = ["localStorage", "sessionStorage"].map(browserStorage);

// A step is { key, before, after, rowId }: two values of one key of the store, and the row where it was made.
class UndoHistory {
  constructor(store) {
    this.store = store;
    this.storageKey = `${store.key}:history`;
    ({ done: this.done = [], undone: this.undone = [] } = inTab.get(this.storageKey) ?? {});
  }

  apply(key, after, rowId) {
    const before = this.store.get(key);
    if (isSame(before, after)) return;
    this.done = [...this.done.slice(1 - MAX_STEPS), { key, before, after, rowId }];
    this.undone = [];
    this.store.set(key, after);
    this.keep();
  }

  undo = () => this.move(this.done, this.undone, "after", "before");
  redo = () => this.move(this.undone, this.done, "before", "after");

  // Returns the step, if there is one. If another tab has changed its key since, it is dropped and `isStale`.
  move(from, to, expected, wanted) {
    const step = from.pop();
    const isStale = step && !this.store.holds(step.key, step[expected]);
    if (step && !isStale) {
      to.push(step);
      this.store.set(step.key, step[wanted]);
    }
    this.keep();
    return step && { ...step, isStale };
  }

  firstValue(key) {
    return this.done.find((step) => step.key === key)?.before;
  }

  // If the tab's storage is full, it keeps the latest steps.
  keep() {
    for (let count = MAX_STEPS; count >= 1; count >>= 1) {
      if (inTab.set(this.storageKey, { done: this.done.slice(-count), undone: this.undone.slice(-count) })) return;
    }
    inTab.remove(this.storageKey);
  }
}

// The names in use. They keep the order in which they were first seen, so number keys and colours stay put.
class Inventory {
  constructor(store) {
    this.store = store;
    this.storageKey = `${store.key}:names`;
    this.order = new Map(inBrowser.get(this.storageKey) ?? []);
    this.update();
  }

  // For each frame and role, `uses` counts all rows, and `count` those that the store counts.
  update() {
    this.frames = new Map();
    const entry = (map, name) => map.get(name) ?? map.set(name, { uses: 0, count: 0, filled: 0, repeats: 0, roles: new Map() }).get(name);
    const add = (frame, isCounted) => {
      if (!isNamed(frame)) return;
      const own = entry(this.frames, frame.frame);
      own.uses++;
      own.count += isCounted;
      frame.roles.forEach(({ role }, at) => {
        const [counts, isFirst] = [entry(own.roles, role), frame.roles.findIndex((other) => other.role === role) === at];
        counts.uses++;
        counts.count += isCounted;
        if (isCounted && isChecked(frame)) counts[isFirst ? "filled" : "repeats"]++;
      });
    };
    for (const { frame, original } of this.store.allRows()) {
      if (frame) add(frame, this.store.counts(frame));
      if (original !== frame) add(original, false);
      add(original?.gold, false);
    }
    let isGrown = false;
    const commonestFirst = (map) => [...map].sort(([, one], [, other]) => other.uses - one.uses);
    for (const [name, { roles }] of commonestFirst(this.frames)) {
      const known = this.order.get(name);
      const added = commonestFirst(roles).map(([role]) => role).filter((role) => !known?.includes(role));
      if (known && !added.length) continue;
      this.order.set(name, [...(known ?? []), ...added]);
      isGrown = true;
    }
    // A page that is only read takes none of the browser's storage.
    this.isUnkept ||= isGrown;
  }

  keep() {
    if (this.isUnkept) this.isUnkept = !inBrowser.set(this.storageKey, [...this.order]);
  }

  frameNames() {
    return [...this.order.keys()].filter((name) => this.frames.has(name));
  }

  roleNames(frame) {
    return (this.order.get(frame) ?? []).filter((role) => this.frames.get(frame)?.roles.has(role));
  }

  // Returns whether a role has a second filler in a tenth or more of its checked frames.
  oftenRepeats(frame, role) {
    const { repeats = 0, filled = 0 } = this.frames.get(frame)?.roles.get(role) ?? {};
    return repeats > 0 && 10 * repeats >= filled;
  }

  colourNumber(frame, role) {
    if (!this.order.has(frame)) this.order.set(frame, []);
    const roles = this.order.get(frame);
    return roles.includes(role) ? roles.indexOf(role) : roles.push(role) - 1;
  }
}
