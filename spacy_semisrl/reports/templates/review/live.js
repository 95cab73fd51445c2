// The store of `semisrl annotate`: the records are in the server's file, and it sends guesses for new ones.
//
// It has the methods of OfflineStore. A key is a record's id, and its value is the whole record. A
// sentence of the raw text has a `review`: "guess" until it is stored, and then "draft", "skipped" or
// "done".
const isPending = (record) =>
  record.review ? record.review !== "done" : isTaught(record) || record.frames.some((frame) => frame.status === "open");

class LiveStore extends LiveFile {
  // Each decision moves all the rows down, and the browser paints them again.
  pageSize = 15;
  unitName = "sentence";
  olderKeys = [];

  constructor(data) {
    super(data);
    // The guesses that come next, the stored records that wait for a decision, and a search's hits
    [this.queue, this.waiting, this.hits] = [[], [], null];
    // The student's frames for each of a teacher's records on which it disagrees, once the server has them
    this.disputes = null;
    [this.frontId, this.searches] = [null, 0];
    this.rowLists = new WeakMap();
    this.renamesKey = `${this.key}:${RENAMES}`;
  }

  async open() {
    const isNewRun = inBrowser.get(`${this.key}:token`) !== this.token;
    await super.open();
    // The renames of an earlier file of this name must not change a new one's guesses.
    if (isNewRun && !this.problem && !this.stored.size) inBrowser.remove(this.renamesKey);
    this.renames = inBrowser.get(this.renamesKey) ?? { made: [], undone: [] };
    const waits = (record) => isPending(record) && record.review !== "skipped" && !(isTaught(record) && !record.frames.length);
    const { own = [], taught = [] } = Object.groupBy([...this.stored.values()].filter(waits), (record) => (isTaught(record) ? "taught" : "own"));
    this.waiting = [...own, ...taught].map(({ id }) => id);
    await this.takeDisputes();
    const front = inTab.get(`${this.key}:front`);
    if (front?.review === "guess" && !this.stored.has(front.id)) this.guesses.set(front.id, this.followed(front));
    front && this.get(front.id) && isPending(this.get(front.id)) ? this.setFront(front.id) : this.takeNext();
    this.keepInStep();
  }

  async poll() {
    const [frontBefore, missingBefore, modelsBefore] = [this.frontId, this.whatIsMissing(), this.status.models];
    const news = [await this.synchronize(), await this.takeDisputes(), this.followRenames()];
    if (this.hits && this.status.models !== modelsBefore) this.renewHits(() => currentRow()?.record.id);
    if (!this.get(this.frontId)) this.takeNext();
    if (news.some(Boolean) || this.frontId !== frontBefore || this.whatIsMissing() !== missingBefore) this.onChange(frontBefore === null && this.frontId !== null);
    this.onStatus();
  }

  // Puts first those of a teacher's records on which the student disagrees. Returns whether they have just come.
  async takeDisputes() {
    if (this.disputes || this.status.student !== "ready") return false;
    const { disputes } = await this.post("disputes").catch(() => ({}));
    if (!disputes) return false;
    this.disputes = new Map(disputes);
    const own = this.waiting.filter((id) => !this.isStillTaught(id));
    this.waiting = [...new Set([...own, ...[...this.disputes.keys()].filter((id) => this.isStillTaught(id)), ...this.waiting])];
    return true;
  }

  isStillTaught = (id) => this.stored.has(id) && isTaught(this.stored.get(id));
  awaitsStudent = () => !this.disputes && Boolean(this.status.student) && this.isStillTaught(this.waiting[0]);

  get = (key) => (key === RENAMES ? this.renames.made : this.recordAt(key));
  holds = (key, value) => (key === RENAMES ? isSame(this.get(key), value) : isSame(essenceOf(this.get(key)), essenceOf(value)));

  set(values) {
    for (const [key, value] of values) {
      if (key !== RENAMES) {
        this.save(value);
        continue;
      }
      const { made, undone } = this.renames;
      this.renames = { made: value, undone: [...made.slice(value.length).map(reversed), ...undone] };
      inBrowser.set(this.renamesKey, this.renames);
    }
    if (values.length > 1) this.followRenames();
  }

  // Returns a record with today's names, which the model, `--lemma` and the undo history may not know. A name that
  // the file has is left, as it was brought back or is new.
  followed(record) {
    const isStale = (rename) => record.frames.some((frame) => isRenamedBy(rename, frame))
      && ![...this.stored.values()].some(({ frames }) => frames.some((frame) => isRenamedBy(rename, frame)));
    for (const rename of [...this.renames.undone, ...this.renames.made]) if (isStale(rename)) record = renamedRecord(record, rename);
    return record;
  }

  // Returns whether a guess in hand has changed.
  followRenames() {
    this.renames = inBrowser.get(this.renamesKey) ?? this.renames;
    const before = this.rows();
    for (const id of [this.frontId, ...(this.hits ?? [])]) if (this.guesses.has(id)) this.guesses.set(id, this.followed(this.guesses.get(id)));
    return this.rows().some((row, at) => row !== before[at]);
  }

  setFront(id) {
    this.frontId = id;
    inTab.set(`${this.key}:front`, this.get(id));
  }

  // The sentence at the front keeps the guess that it was first shown with, whatever the model learns meanwhile.
  takeNext() {
    this.waiting = this.waiting.filter((id) => id !== this.frontId && this.stored.has(id) && isPending(this.stored.get(id)));
    const guess = this.waiting.length ? null : this.queue.find(({ id }) => !this.stored.has(id));
    if (guess) this.guesses.set(guess.id, this.followed(guess));
    this.setFront(this.awaitsStudent() ? null : this.waiting[0] ?? guess?.id ?? null);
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
    if (isPending(record) && record.review !== "skipped") {
      // A draft that gives way comes next.
      if (this.stored.has(this.frontId) && !this.waiting.includes(this.frontId)) this.waiting.unshift(this.frontId);
      this.setFront(id);
    } else if (id === this.frontId) this.takeNext();
  }

  endSearch() {
    this.searches++;
    this.hits = null;
    inTab.remove(`${this.key}:query`);
  }

  // Returns false if a later search has overtaken it.
  async search(query) {
    if (!query) return (this.endSearch(), true);
    const number = ++this.searches;
    const answer = await this.post("search", { query });
    if (number !== this.searches) return false;
    for (const record of answer.guesses) this.guesses.set(record.id, this.followed(record));
    this.hits = [...answer.guesses.map(({ id }) => id), ...answer.stored];
    inTab.set(`${this.key}:query`, query);
    this.found = { query, count: answer.count, shown: answer.guesses.length, missing: answer.missing };
    return true;
  }

  // Takes a newer model's guesses for the hits that the user has not come to yet.
  async renewHits(chosenId) {
    const { hits } = this;
    const { guesses = [] } = await this.post("search", { query: this.found.query }).catch(() => ({}));
    const later = hits === this.hits ? hits.slice(hits.indexOf(chosenId()) + 1) : [];
    for (const record of guesses) if (later.includes(record.id)) this.guesses.set(record.id, this.followed(record));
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

  rowsAt = (ids) => [...new Set(ids)].map(this.recordAt).filter(Boolean).flatMap((record) => this.rowsOf(record));
  rows = () => this.rowsAt(this.hits ?? [this.frontId, ...[...this.stored.keys()].reverse()]);
  allRows = () => this.rowsAt([...this.stored.keys(), this.frontId, ...(this.hits ?? [])]);
  counts = isChecked;
  unitOf = (row) => row.sentence;
  firstRow = () => undefined;
  framesIn = ({ record, passage }) => record.frames.filter((frame) => overlap(passage, frame.target[0]));

  stateOf(row) {
    if (row.record.review) return row.record.review;
    return isTaught(row.record) ? "taught" : this.framesIn(row).some((frame) => frame.status === "open") ? "draft" : "done";
  }

  studentOf(row) {
    const frames = this.disputes?.get(row.record.id);
    return frames && this.stateOf(row) !== "done" ? disputeOf(row, this.followed({ frames }).frames, this.framesIn(row).toSorted((one, other) => byStart(one.target[0], other.target[0]))) : undefined;
  }

  headingOf({ record }) {
    if (!this.hits) return record.id === this.frontId ? "Next sentence" : "Earlier, the latest first";
    const { query, count, shown } = this.found;
    if (this.hits.indexOf(record.id) >= shown) return `Annotated already, with “${query}”`;
    return `${count > shown ? `${shown} of ` : ""}${counted(count, "new sentence")} with “${query}”`;
  }

  whatIsMissing() {
    if (this.hits) {
      const { missing, query } = this.found;
      return missing.length || !this.hits.length ? `No sentence has ${(missing.length ? missing : [query]).map((term) => `“${term}”`).join(" or ")}.` : "";
    }
    if (this.frontId || this.problem) return "";
    if (this.awaitsStudent()) return "A student is learning from the teacher's labels. Those that it disagrees with will come first.";
    if (this.status.isBusy || this.outbox.size) return "Choosing sentences…";
    if (this.status.model === "none") return "Begin with a search: type a few words that evoke your events, such as “acquire, sell”.";
    return "No sentence of the text is left.";
  }

  summary() {
    const stateOf = (record) => (isTaught(record) ? "taught" : record.review === "skipped" ? "skipped" : isPending(record) ? "draft" : "done");
    const states = Map.groupBy(this.stored.values(), stateOf);
    const count = (state) => states.get(state)?.length ?? 0;
    const others = [["skipped", "skipped"], ["taught", "of the teacher's"]].map(([state, words]) => count(state) && `${count(state).toLocaleString("en")} ${words}`);
    return [`${count("done").toLocaleString("en")} done`, count("draft") && counted(count("draft"), "draft"), ...others].filter(Boolean).join(", ");
  }

  acceptsChangesTo = (row) => this.stateOf(row) === "done";

  // Editing a guess or a skipped sentence makes it a draft.
  replace(pairs) {
    const [[{ record }], byOld] = [pairs[0], new Map(pairs.map(([row, frame]) => [row.frame, frame]))];
    const frames = [...record.frames, undefined].map((frame) => (byOld.has(frame) ? byOld.get(frame) : frame)).filter(Boolean);
    const isDone = record.review === "done" && !frames.some((frame) => frame.status === "open");
    const review = record.review && (isDone ? "done" : "draft");
    return [[record.id, { ...record, frames, review, complete: record.review ? isDone : record.complete, taught: undefined }]];
  }

  accept(row) {
    const [{ record }, decided] = [row, this.framesIn(row)];
    const frames = record.frames.map((frame) => (decided.includes(frame) && frame.status === "open" ? edited(frame, { status: "accepted" }) : frame));
    return [[record.id, { ...record, frames, review: record.review && "done", complete: record.complete || Boolean(record.review), taught: undefined }]];
  }

  // Only a sentence of the raw text is stored as skipped. Any other just leaves the front.
  skip({ record, sentence }) {
    this.skippedSentence = sentence;
    return [[record.id, record.review && record.review !== "done" ? { ...record, review: "skipped" } : record]];
  }

  // A sentence that was done stays in the file, as a draft.
  reset({ record }) {
    const first = undoHistory.firstValue(record.id) ?? this.guesses.get(record.id);
    if (!first) return false;
    const value = this.followed(first.review === "guess" && record.review === "done" ? { ...first, review: "draft" } : first);
    return !this.holds(record.id, value) && [[record.id, value]];
  }

  rename(rename) {
    const records = new Set(this.allRows().map(({ record }) => record));
    return [[RENAMES, [...this.renames.made, rename]], ...[...records].map((record) => [record.id, renamedRecord(record, rename)])];
  }

  // Has the model fill in the roles of a target that was just named, unless the user has gone on meanwhile.
  async onNewTarget({ record, frame }) {
    const isWaiting = () => currentRow()?.frame === frame && !selection && !drag && !palette.request;
    if (!isNamed(frame) || frame.roles.length || frame.status !== "open" || this.status.model === "none") return;
    const { roles } = await this.post("roles", { text: record.text, frame: frame.frame, target: frame.target }).catch(() => ({}));
    if (!roles?.length || !isWaiting()) return;
    change({ roles: this.followed({ frames: [{ ...frame, roles }] }).frames[0].roles });
    showMessage("The model has guessed the roles. Undo takes them away.");
  }
}
