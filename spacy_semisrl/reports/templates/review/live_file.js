// The server's file as a tab sees it: its records, under the changes that are not saved yet.
//
// The browser keeps those changes, and all its tabs share them. So while the server is down, each tab goes on from
// what the others have done, and whichever is still open sends it all.
const POLL_MILLISECONDS = 700;

// Returns what the server compares, to find out whether another tab or program has changed a record.
function essenceOf(record) {
  if (!record || record.review === "guess") return null;
  const frames = record.frames.map(({ frame, target, roles, status }) =>
    [frame, target, roles.map(({ role, spans }) => [role, spans]), status === "open"]);
  const details = record.frames.map((frame) => [isWithoutRoles(frame), Object.fromEntries([...valuesOf(frame)].sort())]);
  return [record.review, frames, isTaught(record), details];
}

class LiveFile {
  constructor({ key, token }) {
    Object.assign(this, { key, token, version: null, status: {}, problem: "" });
    // The stored records in the order of the file, and the guesses that the page has shown
    [this.stored, this.guesses] = [new Map(), new Map()];
    // The changes that the server has not confirmed, as { record, expected }
    this.outbox = new Map();
    // The versions that the server refused, as { record, reason }, until the user has chosen what stays
    this.refusals = new Map();
    [this.outboxPrefix, this.refusalPrefix] = [`${key}.`, `${key}:refused.`];
    this.onChange = this.onStatus = () => {};
  }

  async open() {
    // A server that is started anew has another token, and tabs that are still open find it here.
    inBrowser.set(`${this.key}:token`, this.token);
    for (const key of inBrowser.keys(this.key)) this.takeFromBrowser(key);
    addEventListener("storage", ({ key }) => this.takeFromOtherTab(key));
    await this.synchronize();
  }

  takeFromBrowser(key) {
    const value = inBrowser.get(key);
    if (key.startsWith(this.refusalPrefix)) {
      value?.record ? this.refusals.set(key, value) : this.refusals.delete(key);
    } else if (key.startsWith(this.outboxPrefix)) {
      const id = key.slice(this.outboxPrefix.length);
      // Another tab has had the server's answer. The change stays in sight until this tab has heard too.
      if (!value?.record) return this.outbox.get(id)?.isInBrowser && this.outbox.set(id, { ...this.outbox.get(id), isAnswered: true });
      this.outbox.set(id, { ...value, isInBrowser: true });
      this.show(value.record);
    }
  }

  takeFromOtherTab(key) {
    if (key === null) {
      // The storage was cleared, and this tab may have the only copy.
      for (const change of this.outbox.values()) if (!change.isAnswered) this.keep(change);
      for (const pair of this.refusals) inBrowser.set(...pair);
    } else if (key.startsWith(this.outboxPrefix) || key.startsWith(this.refusalPrefix)) {
      this.takeFromBrowser(key);
      // A rename changes many records at once, and the rows are listed once for all.
      clearTimeout(this.listing);
      this.listing = setTimeout(() => (this.onChange(), this.onStatus()));
    }
  }

  keep(change) {
    const { record, expected } = change;
    change.isInBrowser = inBrowser.set(this.outboxPrefix + record.id, { record, expected });
    this.outbox.set(record.id, change);
  }

  async post(path, body = {}) {
    const token = inBrowser.get(`${this.key}:token`) ?? this.token;
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
    const response = await fetch(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
    if (!response || response.status === 403) {
      // Whatever it was doing has stopped too.
      const { trainedOn, model } = this.status;
      this.status = { ...this.status, model: model !== "training" ? model : trainedOn ? "ready" : "none", isBusy: false, pipeline: null, pipelineMessage: null };
      throw new Error("The server has stopped. Run the same command again, and open the link that it prints.");
    }
    const answer = await response.json().catch(() => ({ error: `The server failed with status ${response.status}.` }));
    if (!response.ok || answer.error) throw new Error(answer.error);
    if (token !== this.token) history.replaceState(null, "", `?token=${(this.token = token)}`);
    learnLemmas(answer.lemmas ?? []);
    return answer;
  }

  // One request at a time, so that no answer overtakes another.
  async keepInStep() {
    for (;;) {
      if (!this.outbox.size || this.problem) {
        await new Promise((resolve) => setTimeout((this.wake = resolve), POLL_MILLISECONDS));
      }
      // A fault in drawing must not end the saving.
      await this.poll().catch(reportError);
    }
  }

  // Waits until the outbox is empty, and throws if it cannot be sent.
  async synchronized() {
    while (this.outbox.size) {
      if (this.problem) throw new Error(this.problem);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }

  // Sends the outbox and takes what is new. Returns whether the records or their state have changed.
  async synchronize() {
    const [sent, problemBefore] = [[...this.outbox.values()], this.problem];
    let answer;
    try {
      const changes = sent.filter(({ isAnswered }) => !isAnswered).map(({ record, expected }) => ({
        id: record.id,
        line: record.review === "guess" ? null : recordJson(record, record.frames, record.complete),
        review: record.review,
        expected,
      }));
      answer = await this.post("sync", { version: this.version, changes });
    } catch (error) {
      this.problem = error.message;
      return this.problem !== problemBefore;
    }
    this.problem = answer.problem;
    // While a change was in sight, the news of its record was passed over.
    const isBehind = !this.problem && sent.some((change) => change.isAnswered && change.hidNews && !answer.records.some(({ id }) => id === change.record.id));
    for (const change of this.problem ? [] : sent) this.confirm(change, answer.refused[change.record.id]);
    if (answer.isWhole) this.stored.clear();
    for (const id of answer.removed) if (!this.outbox.has(id)) this.stored.delete(id);
    for (const record of answer.records) this.stored.set(record.id, this.ownCopy(record));
    const news = new Set([...answer.removed, ...answer.records.map(({ id }) => id)]);
    for (const change of this.outbox.values()) {
      change.hidNews ||= news.has(change.record.id);
      this.show(change.record);
    }
    Object.assign(this, { version: isBehind ? null : answer.version, queue: answer.queue, status: answer.status });
    return answer.isWhole || news.size > 0 || (sent.length > 0 && !this.problem) || this.problem !== problemBefore;
  }

  // Returns the page's own copy of a record if the server's says the same, so that it is not drawn again.
  ownCopy(record) {
    const own = this.stored.get(record.id);
    return own && isSame(essenceOf(own), essenceOf(record)) ? own : record;
  }

  confirm(change, reason) {
    const { record } = change;
    // A later change of the record gets an answer of its own.
    if (this.outbox.get(record.id) !== change) return;
    this.outbox.delete(record.id);
    // So does one that another tab has just made.
    const kept = inBrowser.get(this.outboxPrefix + record.id);
    if (kept && change.isInBrowser && !isSame(kept.expected, change.expected)) return this.takeFromBrowser(this.outboxPrefix + record.id);
    if (reason && ![...this.refusals.values()].some((other) => other.record.id === record.id && isSame(essenceOf(other.record), essenceOf(record)))) {
      const key = `${this.refusalPrefix}${record.id}.${newId()}`;
      this.refusals.set(key, { record, reason });
      inBrowser.set(key, { record, reason });
    }
    inBrowser.remove(this.outboxPrefix + record.id);
  }

  // Forgets a refused version, with the copy that another tab may have kept at the same moment.
  dropRefusal({ record }) {
    for (const [key, other] of this.refusals) {
      if (other.record.id === record.id && isSame(essenceOf(other.record), essenceOf(record))) (this.refusals.delete(key), inBrowser.remove(key));
    }
  }

  show(record) {
    if (record.review === "guess") this.stored.delete(record.id);
    (record.review === "guess" ? this.guesses : this.stored).set(record.id, record);
  }

  recordAt = (id) => this.stored.get(id) ?? this.guesses.get(id) ?? null;

  // The server takes a change if it holds any version that the browser has seen since its last confirmed one.
  save(record) {
    const { id } = record;
    if (record.review !== "guess" || this.stored.has(id)) {
      this.keep({ record, expected: [...(this.outbox.get(id)?.expected ?? []), essenceOf(this.recordAt(id))] });
    }
    this.show(record);
    this.wake?.();
  }

  hasUnsaved = () => this.outbox.size > 0;

  savingOf({ record }) {
    if (this.outbox.has(record.id)) return this.problem ? "unsaved" : "saving";
    return this.stored.has(record.id) ? "saved" : "";
  }

  warning() {
    const changes = [...this.outbox.values()].filter(({ isAnswered }) => !isAnswered);
    const unsaved = changes.length ? ` Your changes to ${counted(changes.length, "sentence")} are not saved yet; they are sent as soon as that is possible.` : "";
    const onlyHere = changes.some(({ isInBrowser }) => !isInBrowser) ? " The browser's storage is full or turned off, so leave this tab open until then." : "";
    return this.problem && this.problem + unsaved + onlyHere;
  }
}
