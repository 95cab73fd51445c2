// The palette, which names the selected words. It is open whenever words are selected, and all that is typed goes into it.
const NUMBER_KEYS = "1234567890";
const MAX_OPTIONS = 40;

const palette = {
  box: byId("palette"),
  input: byId("palette").querySelector("input"),
  // What it is open for: { mode, role, rename, anchor }. The mode is one of GROUPS. `role` is the role whose name was
  // clicked, `rename` what is renamed everywhere, and `anchor` where it was asked for, if not at the row's words.
  request: null,
  options: [],
  active: -1,
  // What a number key has just done, for as long as that may turn out to be the start of a name
  lastNumber: null,

  open(request, { typed = "", focuses = true } = {}) {
    Object.assign(this, { request, keepsOthers: false, wasTyped: Boolean(typed) });
    this.input.value = typed;
    this.box.hidden = false;
    this.update(true);
    if (!this.request) return;
    (focuses ? this.input : this.box).focus({ preventScroll: true });
    keepBelowBar();
    this.box.scrollIntoView({ block: "nearest" });
  },

  close() {
    if (!this.request) return;
    this.request = null;
    document.activeElement.blur();
    this.box.hidden = true;
  },

  // Lists the options for the row as it is now, since another tab may have changed it.
  update(isTyped = false) {
    if (!this.request) return;
    const { frame } = currentRow() ?? {};
    const { mode, role: clicked } = this.request;
    const role = clicked && frame?.roles.find((other) => other.role === clicked.role && isSame(other.spans, clicked.spans));
    const isPossible = { rename: true, role, frame, values: isNamed(frame), piece: selection && frame, any: selection, target: selection }[mode];
    if (!isPossible) return interruptPalette();
    const typed = this.input.value.normalize().replace(/[\p{C}\p{Z}]+/gu, " ").trim();
    const groups = GROUPS[mode]({ ...this.request, role, frame, span: selection?.span, keepsOthers: this.keepsOthers });
    const wasActive = this.options[this.active];
    this.options = typed ? completions(groups, typed) : numbered(groups);
    const same = this.options.findIndex(({ name, group }) => name === wasActive?.name && group.title === wasActive.group.title);
    this.active = !isTyped && same >= 0 ? same : typed ? 0 : -1;
    this.takesDigitFirst = groups.some((group) => group.takesNew || group.names.some((name) => /^\d/.test(name)));
    this.input.placeholder = `Type a ${[...new Set(groups.map((group) => group.kind))].join(" or a ")}`;
    const nothing = groups.some((group) => group.takesNew) ? "Type a name of your own, and press Enter." : inventory.isClosed && mode !== "piece" ? "The definitions have no such name." : "There is no such choice.";
    this.draw(typed, nothing, typed ? [] : extrasFor(mode, role));
  },

  draw(typed, nothing, extras) {
    const completion = typed ? this.completion() : -1;
    const lines = this.options.flatMap(({ group, name, key, isNew }, at) => {
      const shownKey = typed ? (at === this.active ? "Enter" : at === completion && "Tab") : key;
      const label = isNew ? element("span", "", !group.isRename && `New ${group.kind} `, element("b", "", name)) : group.draw(name);
      const [meaning, hint] = [group.meaning?.(name), group.hint?.(name)];
      const notes = element("span", "notes", meaning && element("small", "meaning", meaning), hint && element("small", "hint", hint));
      const line = element("li", "", shownKey ? element("kbd", "", shownKey) : element("span", "no-key"), label, notes);
      Object.assign(line, { role: "option", id: `option-${at}`, title: meaning ?? "", ariaSelected: `${at === this.active}`, onclick: () => this.pick(at) });
      const isFirst = group !== this.options[at - 1]?.group;
      return isFirst ? [Object.assign(element("li", "group", group.title), { role: "presentation" }), line] : [line];
    });
    byId("options").replaceChildren(...(lines.length ? lines : [element("li", "group", nothing)]));
    byId("options").classList.toggle("typed", Boolean(typed));
    byId("extras").replaceChildren(...extras.map(([label, action, key]) =>
      Object.assign(button("", label, {}), { ariaKeyShortcuts: key ?? null, onclick: () => (showMessage(), action()) })));
    this.input.setAttribute("aria-activedescendant", this.active < 0 ? "" : `option-${this.active}`);
    this.place();
  },

  // Returns the place of the likeliest known name, which Tab takes.
  completion() {
    return this.options.findIndex((option) => !option.isNew);
  },

  // Puts it under the selected words, and below the sentence if that ends within a few lines.
  place() {
    const { left, bottom } = this.request.anchor ?? anchorAtWords();
    this.box.style.left = `${Math.max(8, Math.min(left - 12, document.documentElement.clientWidth - this.box.offsetWidth - 8)) + scrollX}px`;
    this.box.style.top = `${bottom + 6}px`;
  },

  pick(at) {
    const option = this.options[at];
    if (!option) return;
    showMessage();
    option.group.apply(option.name);
  },

  // Takes the name that has a number key, and returns whether there is one.
  pickNumber(key) {
    const at = this.options.findIndex((option) => option.key === key);
    if (at < 0) return false;
    const before = { key, request: this.request, selection, rowId: currentRow()?.id, lastFrameName, step: undoHistory.done.at(-1) };
    const { takesDigitFirst, keepsOthers } = this;
    this.pick(at);
    this.lastNumber = takesDigitFirst && NUMBER_KEYS.includes(key) ? { ...before, keepsOthers, until: performance.now() + TYPING_PAUSE } : null;
    return true;
  },

  // Takes back what a number key did, as it began a name such as "2nd_party".
  continueNumber(character) {
    const { key, request, rowId, step, keepsOthers, ...before } = this.lastNumber;
    // The model may have added its guess at the roles meanwhile.
    while (undoHistory.done.length && undoHistory.done.at(-1) !== step) undoHistory.retract();
    refresh((row) => row.id === rowId);
    ({ selection, lastFrameName } = before);
    highlight(selection?.span);
    showMessage();
    this.open(request, { typed: key + character });
    if (keepsOthers) this.toggleKeeping();
  },

  toggleKeeping() {
    this.keepsOthers = !this.keepsOthers;
    this.update();
    this.input.focus({ preventScroll: true });
  },

  // Acts on a first character that is a command, and returns whether it was one. A space before it makes it text.
  runsCommand(character) {
    if (this.pickNumber(character)) return true;
    const [, action] = extrasFor(this.request.mode, this.request.role).find(([, , key]) => key === character) ?? [];
    if (action) (showMessage(), action());
    // Where they have nothing to do, these two still begin no name.
    return Boolean(action) || "+@".includes(character);
  },

  onKey(event) {
    const [{ key }, isEmpty] = [event, !this.input.value];
    const { mode, role } = this.request;
    if (event.isComposing) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return isEmpty && onHistoryKey(event);
    if (key === "Escape") deselect();
    else if (key === "Enter" && !event.target.closest("button")) this.pick(this.active);
    else if (key === "Tab" && !isEmpty && !event.shiftKey) this.pick(this.completion());
    else if (key === "ArrowDown" || key === "ArrowUp") {
      this.active = Math.max(0, Math.min(this.active + (key === "ArrowDown" ? 1 : -1), this.options.length - 1));
      this.update();
      byId(`option-${this.active}`)?.scrollIntoView({ block: "nearest" });
    } else if (isEmpty && (mode === "any" || role) && (key === "Delete" || (key === "Backspace" && !this.wasTyped))) actions.removeRole();
    else if (isEmpty && ["any", "target", "piece"].includes(mode) && (key === "ArrowLeft" || key === "ArrowRight")) {
      moveSelection(key === "ArrowRight" ? 1 : -1, event.shiftKey);
      this.update(true);
    } else return key === "Dead" || (key.length === 1 && key !== " ") ? this.input.focus() : undefined;
    event.preventDefault();
  },
};

// Closes the palette under the user's hands, so the rest of what they type must run no commands.
function interruptPalette() {
  deselect();
  refuse("Another tab has changed this row.");
}

function anchorAt(part) {
  const { left, bottom } = part.getBoundingClientRect();
  return { left, bottom: bottom + scrollY };
}

function anchorAtWords() {
  const sentence = currentItem().querySelector(".own");
  const selected = [...sentence.querySelectorAll(".selected")];
  const first = selected[0] ?? sentence.querySelector(".target") ?? sentence;
  return { left: anchorAt(first).left, bottom: Math.min(anchorAt(sentence).bottom, anchorAt(selected.at(-1) ?? first).bottom + 80) };
}

// Returns all options. Only the first group has number keys, so that no new name can move those of another.
function numbered(groups) {
  const options = groups.flatMap((group, at) =>
    group.names.slice(0, MAX_OPTIONS).map((name) => ({ group, name, key: (!at || group.isNumbered) && group.keyOf(name) })));
  return options.slice(0, 2 * MAX_OPTIONS);
}

// Returns the options that match what is typed. That comes first, as a known name or else as a new one, and then the
// names that it would complete. Other letter case means the known name, unless that is the one being mended.
function completions(groups, typed) {
  const wanted = typed.toLowerCase();
  const rank = ({ group, name, isNew }) => {
    const lower = name.normalize().toLowerCase();
    const at = lower.indexOf(wanted);
    if (isNew) return 2;
    if (lower === wanted) return name.normalize() === typed ? 0 : name === group.mended ? 3 : 1;
    return at === 0 ? 3 : at > 0 && /[^\p{L}]/u.test(lower[at - 1]) ? 4 : at > 0 ? 5 : Infinity;
  };
  const known = groups.flatMap((group) => group.names.map((name) => ({ group, name }))).map((option) => ({ ...option, rank: rank(option) }));
  const isKnown = (kind) => known.some((option) => !option.rank && option.group.kind === kind);
  const isName = typed !== UNNAMED && typed !== NO_FRAME;
  const added = groups.filter((group) => isName && group.takesNew && !(group.isRename ? group.names.includes(typed) : isKnown(group.kind)))
    .map((group) => ({ group, name: typed, isNew: true })).map((option) => ({ ...option, rank: rank(option) }));
  return [...known, ...added].filter((option) => option.rank < Infinity).sort((one, other) => one.rank - other.rank).slice(0, MAX_OPTIONS);
}

palette.input.oninput = ({ data, inputType }) => {
  if (inputType === "insertText" && palette.input.value === data && data.length === 1) {
    palette.input.value = "";
    if (palette.runsCommand(data)) return;
    palette.input.value = data;
  }
  palette.wasTyped = true;
  palette.update(true);
};
palette.box.onmousedown = (event) => event.target === palette.input || event.preventDefault();
addEventListener("resize", () => palette.request && palette.place());
