// What the browser keeps besides the annotations: settings, and each tab's own undo history.
const MAX_STEPS = 200;

// Such ids sort by age, so what is read back from a storage has the order in which it was made.
const newId = () => Date.now().toString(36) + Math.random().toString(36).slice(2);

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

// A step is { id, changes, rowId }. Each change is { key, before, after }: two values of one key of the store.
class UndoHistory {
  constructor(store) {
    this.store = store;
    [this.listKey, this.stepPrefix] = [`${store.key}:steps`, `${store.key}:step.`];
    const ids = inTab.get(this.listKey);
    // What lies before a step that the tab had no room for cannot be reached.
    [this.done, this.undone] = [ids?.done ?? [], ids?.undone ?? []].map((list) => {
      const steps = list.map((id) => inTab.get(this.stepPrefix + id));
      return steps.slice(steps.lastIndexOf(null) + 1);
    });
  }

  // Sets some [key, value] of the store, as one step.
  apply(values, rowId) {
    const changes = values.map(([key, after]) => ({ key, before: this.store.get(key), after })).filter(({ before, after }) => !isSame(before, after));
    if (!changes.length) return;
    const step = { id: newId(), changes, rowId };
    [this.done, this.undone] = [[...this.done.slice(1 - MAX_STEPS), step], []];
    this.store.set(changes.map(({ key, after }) => [key, after]));
    this.keep();
    // If the tab's storage is full, the oldest steps make room.
    for (let dropped = 0, count = 1; !inTab.set(this.stepPrefix + step.id, step) && dropped < this.done.length; dropped = count, count *= 4) {
      for (const old of this.done.slice(dropped, count)) inTab.remove(this.stepPrefix + old.id);
    }
  }

  undo = () => this.move(this.done, this.undone, "after", "before");
  redo = () => this.move(this.undone, this.done, "before", "after");

  // Undoes the last step, as if it had never been made.
  retract() {
    this.move(this.done, [], "after", "before");
  }

  // Returns the step, if there is one. If another tab has changed one of its keys since, it is dropped and `isStale`.
  move(from, to, expected, wanted) {
    const step = from.pop();
    const isStale = step?.changes.some((change) => !this.store.holds(change.key, change[expected]));
    if (step && !isStale) {
      to.push(step);
      this.store.set(step.changes.map((change) => [change.key, change[wanted]]));
    }
    this.keep();
    return step && { ...step, isStale };
  }

  firstValue(key) {
    return this.done.flatMap((step) => step.changes).find((change) => change.key === key)?.before;
  }

  keep() {
    const [done, undone] = [this.done, this.undone].map((steps) => steps.map(({ id }) => id));
    const needed = new Set([...done, ...undone].map((id) => this.stepPrefix + id));
    for (const key of inTab.keys(this.stepPrefix)) if (!needed.has(key)) inTab.remove(key);
    inTab.set(this.listKey, { done, undone });
  }
}
