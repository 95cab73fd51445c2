// The store of `semisrl annotate`: the records are in the server's file, and it sends guesses for new ones.
//
// It has the methods of OfflineStore. A key is a record's id, and its value is the whole record. A
// sentence of the raw text has a `review`: "guess" until it is stored, and then "draft", "skipped" or
// "done".
const POLL_MILLISECONDS = 700;

// Returns what the server compares, to find out whether another tab has changed a record.
function essenceOf(record) {
  if (!record || record.review === "guess") return null;
  const frames = record.frames.map(({ frame, target, roles, status }) =>
    [frame, target, roles.map(({ role, spans }) => [role, spans]), status === "open"]);
  return [record.review, frames];
}

const isPending = (record) =>
  record.review ? record.review !== "done" : record.frames.some((frame) => frame.status === "open");

class LiveStore {
  // Each decision moves all the rows down, and the browser paints them again.
  pageSize = 15;

  constructor({ key, token }) {
    Object.assign(this, { key, token, version: null, status: {}, problem: "" });
    // The stored records in the order of the file, and the guesses that the page has shown
    [this.stored, this.guesses] = [new Map(), new Map()];
    // The changes that the server has not confirmed, as { record, expected }. The browser keeps them too.
    this.outbox = new Map();
    // The guesses that come next, the stored records that waited for a decision at the start, and a search's hits
    [this.queue, this.waiting, this.hits] = [[], [], null];
    this.frontId = null;
    this.rowLists = new WeakMap();
    this.onChange = this.onStatus = this.onRefused = () => {};
  }

  async open() {
    // A server that is started anew has another token, and tabs that are still open find it here.
    inBrowser.set(`${this.key}:token`, this.token);
    for (const key of inBrowser.keys(`${this.key}.`)) {
      const change = inBrowser.get(key);
      if (change?.record) this.outbox.set(change.record.id, change);
    }
    const front = inTab.get(`${this.key}:front`);
    await this.synchronize();
    this.waiting = [...this.stored.values()].filter((record) => isPending(record) && record.review !== "skipped").map(({ id }) => id);
    if (front?.review === "guess" && !this.stored.has(front.id)) this.guesses.set(front.id, front);
    front && this.get(front.id) && isPending(this.get(front.id)) ? this.setFront(front.id) : this.takeNext();
    this.keepInStep();
  }

  async post(path, body = {}) {
    const token = inBrowser.get(`${this.key}:token`) ?? this.token;
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
    const response = await fetch(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => null);
    if (!response || response.status === 403) {
      throw new Error("The server has stopped. Run the same command again, and open the link that it prints.");
    }
    const answer = await response.json().catch(() => ({ error: `The server failed with status ${response.status}.` }));
    if (!response.ok) throw new Error(answer.error);
    if (token !== this.token) history.replaceState(null, "", `?token=${(this.token = token)}`);
    return answer;
  }

  // One request at a time, so that no answer overtakes another.
  async keepInStep() {
    for (;;) {
      if (!this.outbox.size || this.problem) {
        await new Promise((resolve) => setTimeout((this.wake = resolve), POLL_MILLISECONDS));
      }
      const frontBefore = this.frontId;
      if ((await this.synchronize()) || this.frontId !== frontBefore) this.onChange(frontBefore === null && this.frontId !== null);
      this.onStatus();
    }
  }

  // Waits until the outbox is empty, and throws if it cannot be sent.
  async synchronized() {
    while (this.outbox.size) {
      if (this.problem) throw new Error(this.problem);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }

  // Sends the outbox and takes what is new. Returns whether the rows have changed.
  async synchronize() {
    const [sent, problemBefore, missingBefore] = [[...this.outbox.values()], this.problem, this.whatIsMissing()];
    const changes = sent.map(({ record, expected }) => ({
      id: record.id,
      line: record.review === "guess" ? null : recordJson(record, record.frames, record.complete),
      review: record.review,
      expected,
    }));
    let answer;
    try {
      answer = await this.post("sync", { version: this.version, changes });
    } catch (error) {
      this.problem = error.message;
      for (const { record } of this.outbox.values()) this.show(record);
      return this.problem !== problemBefore;
    }
    this.problem = answer.problem;
    for (const change of this.problem ? [] : sent) this.confirm(change, answer.refused[change.record.id]);
    if (answer.isWhole) this.stored.clear();
    for (const id of answer.removed) if (!this.outbox.has(id)) this.stored.delete(id);
    for (const record of answer.records) this.stored.set(record.id, this.ownCopy(record, answer.refused));
    for (const { record } of this.outbox.values()) this.show(record);
    if (this.hits && answer.status.models !== this.status.models) this.renewHits(() => currentRow()?.record.id);
    Object.assign(this, { version: answer.version, queue: answer.queue, status: answer.status });
    if (!this.get(this.frontId)) this.takeNext();
    const hasNews = answer.isWhole || answer.records.length || answer.removed.length || (sent.length && !this.problem);
    return hasNews || this.problem !== problemBefore || this.whatIsMissing() !== missingBefore;
  }

  // Returns the page's own copy of a record if the server's says the same, so that it is not drawn again.
  ownCopy(record, refused) {
    const own = this.stored.get(record.id);
    return own && !refused[record.id] && isSame(essenceOf(own), essenceOf(record)) ? own : record;
  }

  confirm(change, refusal) {
    const { id } = change.record;
    const latest = this.outbox.get(id);
    if (latest !== change && !refusal) return;
    this.outbox.delete(id);
    inBrowser.remove(`${this.key}.${id}`);
    if (refusal) this.onRefused(latest.record, refusal);
  }

  show(record) {
    if (record.review === "guess") this.stored.delete(record.id);
    (record.review === "guess" ? this.guesses : this.stored).set(record.id, record);
  }

  get = (id) => this.stored.get(id) ?? this.guesses.get(id) ?? null;
  holds = (id, record) => isSame(essenceOf(this.get(id)), essenceOf(record));

  // The server takes a change if it holds any version that this tab has seen since its last confirmed one.
  set(id, record) {
    const change = { record, expected: [...(this.outbox.get(id)?.expected ?? []), essenceOf(this.get(id))] };
    this.outbox.set(id, change);
    inBrowser.set(`${this.key}.${id}`, change);
    this.show(record);
    this.wake?.();
  }

  setFront(id) {
    this.frontId = id;
    inTab.set(`${this.key}:front`, this.get(id));
  }

  // The sentence at the front keeps the guess that it was first shown with, whatever the model learns meanwhile.
  takeNext() {
    this.waiting = this.waiting.filter((id) => id !== this.frontId && this.stored.has(id) && isPending(this.stored.get(id)));
    const guess = this.waiting.length ? null : this.queue.find(({ id }) => !this.stored.has(id));
    if (guess) this.guesses.set(guess.id, guess);
    this.setFront(this.waiting[0] ?? guess?.id ?? null);
  }

  // Moves on from a decided row, and returns a test for the row to choose. In a search or under a filter, that is the
  // `following` row, and a search ends with its last.
  advance(row, following, isFiltered) {
    const front = this.get(this.frontId);
    const isUnfinished = front && !front.review && isPending(front) && row.sentence !== this.skippedSentence;
    if (row.record.id === this.frontId && !isUnfinished) this.takeNext();
    if (!following) this.endSearch();
    if (this.hits || isFiltered) return undefined;
    const isNext = (other) => other.record.id === this.frontId;
    return isUnfinished && isNext(row) ? (other) => isNext(other) && other.frame?.status === "open" : isNext;
  }

  bringForward(id) {
    const record = this.get(id);
    if (!this.hits?.includes(id)) this.endSearch();
    if (isPending(record) && record.review !== "skipped") this.setFront(id);
    else if (id === this.frontId) this.takeNext();
  }

  endSearch() {
    this.hits = null;
    inTab.remove(`${this.key}:query`);
  }

  async search(query) {
    if (!query) return this.endSearch();
    const answer = await this.post("search", { query });
    for (const record of answer.guesses) this.guesses.set(record.id, record);
    this.hits = [...answer.guesses.map(({ id }) => id), ...answer.stored];
    inTab.set(`${this.key}:query`, query);
    this.found = { query, count: answer.count, shown: answer.guesses.length };
  }

  // Takes a newer model's guesses for the hits that the user has not come to yet.
  async renewHits(chosenId) {
    const { hits } = this;
    const { guesses = [] } = await this.post("search", { query: this.found.query }).catch(() => ({}));
    const later = hits === this.hits ? hits.slice(hits.indexOf(chosenId()) + 1) : [];
    for (const record of guesses) if (later.includes(record.id)) this.guesses.set(record.id, record);
    this.onChange();
  }

  rowsOf(record) {
    if (!this.rowLists.has(record)) {
      const ids = record.frames.map((frame) => `${record.id}.${frame.target.flat().join("-")}`);
      const framed = record.frames.map((frame, at) => ({ id: ids.indexOf(ids[at]) === at ? ids[at] : `${ids[at]}.${at}`, frame, original: frame }));
      this.rowLists.set(record, rowsOf(record, framed));
    }
    return this.rowLists.get(record);
  }

  rowsAt = (ids) => [...new Set(ids)].map(this.get).filter(Boolean).flatMap((record) => this.rowsOf(record));
  rows = () => this.rowsAt(this.hits ?? [this.frontId, ...[...this.stored.keys()].reverse()]);
  allRows = () => this.rowsAt([...this.stored.keys(), this.frontId, ...(this.hits ?? [])]);
  counts = isChecked;
  unitOf = (row) => row.sentence;
  hasUnsaved = () => this.outbox.size > 0;
  firstRow = () => undefined;
  framesIn = ({ record, passage }) => record.frames.filter((frame) => overlap(passage, frame.target[0]));
  stateOf = (row) => row.record.review ?? (this.framesIn(row).some((frame) => frame.status === "open") ? "draft" : "done");

  savingOf({ record }) {
    if (this.outbox.has(record.id)) return this.problem ? "unsaved" : "saving";
    return this.stored.has(record.id) ? "saved" : "";
  }

  headingOf({ record }) {
    if (!this.hits) return record.id === this.frontId ? "Next sentence" : "Earlier, the latest first";
    const { query, count, shown } = this.found;
    if (this.hits.indexOf(record.id) >= shown) return `Annotated already, with “${query}”`;
    return `${count > shown ? `${shown} of ` : ""}${counted(count, "new sentence")} with “${query}”`;
  }

  whatIsMissing() {
    if (this.hits) return this.hits.length ? "" : `No sentence has “${this.found.query}”.`;
    if (this.frontId || this.problem) return "";
    if (this.status.isBusy || this.outbox.size) return "Choosing sentences…";
    if (this.status.model === "none") return "Begin with a search: type a few words that evoke your events, such as “acquire, sell”.";
    return "No sentence of the text is left.";
  }

  warning() {
    const count = this.outbox.size;
    const changes = count ? ` Your changes to ${counted(count, "sentence")} are not saved yet; they are sent as soon as that is possible.` : "";
    return this.problem && this.problem + changes;
  }

  summary() {
    const states = Map.groupBy(this.stored.values(), (record) => (record.review === "skipped" ? "skipped" : isPending(record) ? "draft" : "done"));
    const count = (state) => states.get(state)?.length ?? 0;
    const parts = [`${count("done").toLocaleString("en")} done`, count("draft") && counted(count("draft"), "draft"), count("skipped") && `${count("skipped")} skipped`];
    return parts.filter(Boolean).join(", ");
  }

  // Returns the step that gives a record other frames. Editing a guess or a skipped sentence makes it a draft.
  withFrames({ record }, frames) {
    const isDone = record.review === "done" && !frames.some((frame) => frame.status === "open");
    const review = record.review && (isDone ? "done" : "draft");
    const complete = record.review ? isDone : record.complete;
    return [record.id, { ...record, frames, review, complete }];
  }

  withStatus(row, frame) {
    const isOpen = frame.frame === UNNAMED || this.stateOf(row) !== "done";
    return edited(frame, { status: isOpen ? "open" : "accepted" });
  }

  edit = (row, frame) => this.withFrames(row, row.record.frames.map((other) => (other === row.frame ? this.withStatus(row, frame) : other)));
  add = (row, frame) => this.withFrames(row, [...row.record.frames, this.withStatus(row, frame)]);
  reject = (row) => this.withFrames(row, row.record.frames.filter((other) => other !== row.frame));

  accept(row) {
    const [{ record }, decided] = [row, this.framesIn(row)];
    const frames = record.frames.map((frame) => (decided.includes(frame) && frame.status === "open" ? edited(frame, { status: "accepted" }) : frame));
    return [record.id, { ...record, frames, review: record.review && "done", complete: record.complete || Boolean(record.review) }];
  }

  // Only a sentence of the raw text is stored as skipped. Any other just leaves the front.
  skip({ record, sentence }) {
    this.skippedSentence = sentence;
    return [record.id, record.review && record.review !== "done" ? { ...record, review: "skipped" } : record];
  }

  reset({ record }) {
    const first = undoHistory.firstValue(record.id) ?? this.guesses.get(record.id);
    return first && !this.holds(record.id, first) && [record.id, first];
  }

  // Has the model fill in the roles of a target that was just named, unless the user has gone on meanwhile.
  async onNewTarget({ record, frame }) {
    const isWaiting = () => currentRow()?.frame === frame && !selection && !drag && !palette.request;
    if (!isNamed(frame) || frame.roles.length || frame.status !== "open" || this.status.model === "none") return;
    const { roles } = await this.post("roles", { text: record.text, frame: frame.frame, target: frame.target }).catch(() => ({}));
    if (!roles?.length || !isWaiting()) return;
    change({ roles });
    showMessage("The model has guessed the roles. Undo takes them away.");
  }
}
