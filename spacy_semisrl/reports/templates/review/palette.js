// The palette, which names the selected words. While it is open, all that is typed goes into its input.
const NUMBER_KEYS = "1234567890";
const MAX_OPTIONS = 40;

const palette = {
  box: byId("palette"),
  input: byId("palette").querySelector("input"),
  // What it is open for: { mode, role }. The mode is "any", "role", "frame" (the row's own), "target" (a
  // new frame) or "piece". `role` is the role whose name was clicked.
  request: null,
  options: [],
  active: -1,

  open(mode, { role, typed = "", focuses = true } = {}) {
    Object.assign(this, { request: { mode, role }, keepsOthers: false, wasTyped: Boolean(typed) });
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
    if ((clicked && !role) || (mode === "frame" ? !frame : !selection && !role)) {
      deselect();
      return showMessage("Another tab has changed this row.");
    }
    const typed = this.input.value.replace(/[\p{C}\p{Z}]+/gu, " ").trim();
    const groups = groupsFor(mode, role, this.keepsOthers);
    const wasActive = this.options[this.active];
    this.options = typed ? completions(groups, typed) : groups.flatMap((group) => group.options).slice(0, MAX_OPTIONS);
    const same = this.options.findIndex(({ name, group }) => name === wasActive?.name && group.kind === wasActive.group.kind);
    this.active = !isTyped && same >= 0 ? same : typed ? 0 : -1;
    this.input.placeholder = `Type a ${groups.map((group) => group.kind).join(" or a ")}`;
    this.draw(typed, typed ? [] : extrasFor(mode, role));
  },

  draw(typed, extras) {
    const lines = this.options.flatMap((option, at) => {
      const { group, name, hint, isNew } = option;
      const key = !typed && NUMBER_KEYS[at];
      const label = isNew ? element("span", "", `New ${group.kind} `, element("b", "", name)) : group.draw(name);
      const line = element("li", "", key ? element("kbd", "", key) : element("span", "no-key"), label, hint && element("small", "", hint));
      Object.assign(line, { role: "option", id: `option-${at}`, ariaSelected: `${at === this.active}`, onclick: () => this.pick(at) });
      const isFirst = !isNew && group !== this.options[at - 1]?.group;
      return isFirst ? [Object.assign(element("li", "group", group.title), { role: "presentation" }), line] : [line];
    });
    if (!lines.length) lines.push(element("li", "group", typed ? "The frame has no such role." : "Type a name of your own, and press Enter."));
    byId("options").replaceChildren(...lines);
    byId("extras").replaceChildren(...extras.map(([label, onclick]) => Object.assign(element("button", "", label), { type: "button", onclick })));
    this.input.setAttribute("aria-activedescendant", this.active < 0 ? "" : `option-${this.active}`);
    this.place();
  },

  // Puts it under the selected words, and below the sentence if that ends within a few lines.
  place() {
    const sentence = currentItem().querySelector(".own");
    const words = sentence.querySelector(".selected") ?? sentence.querySelector(".target") ?? sentence;
    const left = Math.min(words.getBoundingClientRect().left - 12, document.documentElement.clientWidth - this.box.offsetWidth - 8);
    this.box.style.left = `${Math.max(8, left) + scrollX}px`;
    const [end, wordsEnd] = [sentence, [...sentence.querySelectorAll(".selected")].at(-1) ?? words].map((part) => part.getBoundingClientRect().bottom);
    this.box.style.top = `${Math.min(end, wordsEnd + 80) + scrollY + 6}px`;
  },

  pick(at) {
    const option = this.options[at];
    showMessage();
    option?.group.apply(option.name);
  },

  toggleKeeping() {
    this.keepsOthers = !this.keepsOthers;
    this.update();
    this.input.focus({ preventScroll: true });
  },

  onKey(event) {
    const [{ key }, isEmpty] = [event, !this.input.value];
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") deselect();
    else if (key === "Enter" && !event.target.closest("button")) this.pick(this.active);
    else if (key === "ArrowDown" || key === "ArrowUp") {
      this.active = Math.max(0, Math.min(this.active + (key === "ArrowDown" ? 1 : -1), this.options.length - 1));
      this.update();
      byId(`option-${this.active}`)?.scrollIntoView({ block: "nearest" });
    } else if (isEmpty && key.length === 1 && NUMBER_KEYS.includes(key)) this.pick(NUMBER_KEYS.indexOf(key));
    else if (isEmpty && key === "+") this.toggleKeeping();
    else if (isEmpty && (key === "Delete" || (key === "Backspace" && !this.wasTyped))) actions.removeRole();
    else if (isEmpty && selection && !this.request.role && (key === "ArrowLeft" || key === "ArrowRight")) {
      moveSelection(key === "ArrowRight" ? 1 : -1, event.shiftKey);
      this.update();
    } else return key.length === 1 && key !== " " ? this.input.focus() : undefined;
    event.preventDefault();
  },
};

// Returns the groups of names that the palette offers, the likeliest first.
function groupsFor(mode, role, keepsOthers) {
  const [{ frame }, span] = [currentRow(), selection?.span];
  const frameName = frameNameFor(frame);
  const group = (kind, title, names, draw, apply, hint = () => "") => {
    const made = { kind, title, draw, apply, hint, takesNew: mode !== "piece" };
    return Object.assign(made, { options: names.map((name) => ({ group: made, name, hint: hint(name) })) });
  };
  const drawFrame = (name) => element("span", "name frame", name);
  const drawRole = (name) => (name === "@" ? drawFrame("the target") : roleChip(frameName ?? frame.frame, name));
  const frames = (title, apply) => group("frame", title, inventory.frameNames(), drawFrame, apply);
  const roles = (title, apply, hint) => group("role", title, inventory.roleNames(frameName), drawRole, apply, hint);
  const replaces = (name) => {
    const displaced = keepsOthers ? [] : displacedBy(name, span);
    return displaced.length ? `replaces ${displaced.map(describe).join(", ")}` : "";
  };
  const ownFrame = () => frames("The frame of this target", nameFrame);
  const newTarget = () => frames("The target of a new frame", (name) => addFrame(name, span));
  const newRole = () => roles(frameName ? `A role of ${frameName}` : "A role", (name) => addRole(name, span, keepsOthers), replaces);

  if (role) return [roles(`Rename ${describe(role)}`, (name) => renameRole(role, name))];
  if (mode === "frame") return [ownFrame()];
  if (mode === "target" || !frame) return [newTarget()];
  if (mode === "piece") {
    const names = [...new Set(frame.roles.map((other) => other.role)), "@"];
    return [group("role", "A further piece of", names, drawRole, (name) => {
      const owner = frame.roles.findLast((other) => other.role === name) ?? null;
      setPieces(owner, [...(owner?.spans ?? frame.target), span]);
    })];
  }
  const takesRoles = frame.frame !== NO_FRAME;
  if (mode === "role" && takesRoles) return [newRole()];
  if (frame.target.some((piece) => holds(piece, span))) return takesRoles ? [ownFrame(), newRole()] : [ownFrame()];
  return takesRoles ? [newRole(), newTarget()] : [newTarget()];
}

// Returns the options that match what is typed: whole names, then beginnings, then a new name, then the others.
function completions(groups, typed) {
  const wanted = typed.toLowerCase();
  const rank = ({ name, isNew }) => {
    const [lower, at] = [name.toLowerCase(), name.toLowerCase().indexOf(wanted)];
    if (isNew) return 4;
    return name === typed ? 0 : lower === wanted ? 1 : at === 0 ? 2 : at > 0 && /[^\p{L}]/u.test(lower[at - 1]) ? 3 : at > 0 ? 5 : Infinity;
  };
  const added = groups.filter((group) => group.takesNew && !group.options.some(({ name }) => name === typed))
    .map((group) => ({ group, name: typed, hint: group.hint(typed), isNew: true }));
  const options = [...groups.flatMap((group) => group.options), ...added].filter((option) => rank(option) < Infinity);
  const sorted = options.sort((one, other) => rank(one) - rank(other));
  return sorted.filter((option, at) => at < MAX_OPTIONS || option.isNew);
}

// Returns the label and the action of each button below the names.
function extrasFor(mode, clicked) {
  const [{ frame }, span] = [currentRow(), selection?.span];
  const isOnTarget = !clicked && (mode === "frame" || frame?.target.some((piece) => holds(piece, span)));
  const role = clicked ?? (!isOnTarget && roleAround(span));
  const isFree = !clicked && !isOnTarget && mode !== "piece";
  const takesRoles = frame && frame.frame !== NO_FRAME;
  const mayDisplace = isFree && takesRoles && mode !== "target" && frame.roles.length;
  return [
    mayDisplace && [`${palette.keepsOthers ? "☑" : "☐"} Keep the other roles (+)`, () => palette.toggleKeeping()],
    role && [`Remove ${role.role}`, () => removeRole(role)],
    isFree && takesRoles && ["Further piece of…", () => palette.open("piece")],
    isFree && frame && ["Move the target here", () => setPieces(null, [span])],
    isOnTarget && isNamed(frame) && !frame.roles.length && !frame.hasNoRoles && ["It has no roles", () => change({ hasNoRoles: true })],
    (isOnTarget || isFree) && ["Evokes no frame", () => (isOnTarget ? nameFrame(NO_FRAME) : addFrame(NO_FRAME, span))],
    span && ["Copy", () => (palette.input.focus(), document.execCommand("copy"), deselect())],
  ].filter(Boolean);
}

palette.input.oninput = () => {
  palette.wasTyped = true;
  palette.update(true);
};
palette.box.onmousedown = (event) => event.target === palette.input || event.preventDefault();
addEventListener("resize", () => palette.request && palette.place());
