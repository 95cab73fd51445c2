// Drawing a row. Users' text is inserted as text nodes, never as HTML.
// None is red, which marks errors, or yellow, which marks targets.
const HUES = [207, 140, 272, 27, 182, 318, 236, 85, 295, 160];
const LANE = 5;
const STATES = {
  open: "undecided", accepted: "✓ accepted", rejected: "✗ rejected", guess: "undecided", draft: "draft", skipped: "skipped", done: "✓ done",
  taught: "the teacher's",
};
const SAVING = { saving: "saving…", saved: "saved", unsaved: "not saved" };
const ERRORS = {
  missed: "missed: the model found no frame here, and this is the gold one",
  "no target": "✗ the gold has no target here",
  "no frame": "✗ the gold says that this word evokes no frame",
};

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

// Replaces only the children that differ, which spares the browser from painting the others again.
function replaceIfChanged(parent, children) {
  for (const extra of [...parent.children].slice(children.length)) extra.remove();
  children.forEach((child, at) => {
    const old = parent.children[at];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
}

function coloursOf(frame, role) {
  const place = inventory.placeOf(frame, role);
  const number = place < 0 ? Array.from(role).reduce((sum, letter) => sum + letter.codePointAt(0), 0) % HUES.length : place;
  const hue = HUES[number % HUES.length] + 17 * Math.floor(number / HUES.length);
  return { tint: `hsl(${hue} 75% 91%)`, strong: `hsl(${hue} 62% ${hue > 60 && hue < 195 ? 28 : 40}%)` };
}

function roleChip(frame, role, text = role) {
  const chip = element("span", "name", text);
  chip.style.background = coloursOf(frame, role).strong;
  return chip;
}

// Returns a mark for each piece of each role, the shortest first. Pieces that overlap get different lanes.
function marksOf(frame) {
  const marks = (frame?.roles ?? []).flatMap((role, number) =>
    role.spans.map((span, piece) => ({ role, number, span, piece, ...coloursOf(frame.frame, role.role) })));
  marks.sort((one, other) => one.span[1] - one.span[0] - (other.span[1] - other.span[0]));
  marks.forEach((mark, at) => {
    const lanes = marks.slice(0, at).filter((other) => overlap(other.span, mark.span)).map((other) => other.lane);
    mark.lane = Math.max(-1, ...lanes) + 1;
  });
  return marks;
}

// Underlines a stretch of a sentence once for each mark that covers it, so nested roles show their extents.
function underline(stretch, marks, tint) {
  const shadows = marks.toSorted((one, other) => one.lane - other.lane).flatMap(({ strong, lane }) =>
    [...(lane ? [`0 ${lane * LANE}px var(--paper)`] : []), `0 ${lane * LANE + 3}px ${strong}`]);
  if (shadows.length) stretch.style.boxShadow = shadows.join(", ");
  if (tint) stretch.style.background = tint;
}

// `kind` is "own" for the sentence that can be edited, and otherwise "seed", "gold" or "student".
function drawSentence(owner, [first, last], frame, kind) {
  const sentence = element("p", `sentence ${kind}`);
  sentence.dir = "auto";
  const marks = marksOf(frame);
  const targets = (frame?.target ?? []).map((span, piece) => ({ span, piece, number: "target", strong: "#8a6100", lane: 0 }));
  const around = (span) => marks.filter((mark) => holds(mark.span, span));
  sentence.style.setProperty("--lanes", Math.max(0, ...marks.map((mark) => mark.lane)));

  function drawStretch(span, isWord) {
    const [made, covering] = [element("span", isWord && "word", wordsAt(owner, [span])), around(span)];
    const isTarget = targets.some((piece) => holds(piece.span, span));
    made.classList.toggle("target", isTarget);
    underline(made, covering, isTarget ? (frame.frame === NO_FRAME ? "#e3e6ea" : "#ffe08a") : covering[0]?.tint);
    Object.assign(made.dataset, { start: span[0], end: span[1] });
    return sentence.appendChild(made);
  }

  function drawName(chip, at) {
    const [holder, covering] = [element("span", "label", chip), around([at - 1, at + 1])];
    underline(holder, covering, covering[0]?.tint);
    sentence.append(holder);
  }

  function drawRoleName(role, number, text, at) {
    const chip = roleChip(frame.frame, role.role, role.wrong ? (kind === "gold" ? `${text} (missed)` : `✗ ${text}`) : text);
    if (role.wrong) chip.classList.add(kind === "gold" ? "missed" : "wrong");
    chip.title = [inventory.descriptionOf(frame.frame, role.role), role.score != null && `score ${role.score}`].filter(Boolean).join("; ");
    if (kind === "own") chip.append(Object.assign(element("span", "remove"), { title: "Remove this role" }));
    Object.assign(chip.dataset, { role: number, at });
    drawName(chip, at);
  }

  function drawHandle({ number, piece, strong, lane }, side) {
    const handle = element("span", `handle ${side}`);
    Object.assign(handle.dataset, { of: number, piece, side });
    handle.style.setProperty("--colour", strong);
    handle.style.setProperty("--depth", `${lane * LANE}px`);
    handle.title = "Drag to move this edge";
    return handle;
  }

  // Stored work may reach past a passage, as long records were once cut at other places.
  const pieces = frame ? piecesOf(frame) : [];
  const words = wordsOf(owner, [Math.min(first, ...pieces.map(([start]) => start)), Math.max(last, ...pieces.map(([, end]) => end))], frame);
  words.forEach((word, at) => {
    const [before, after] = [words[at - 1]?.[1] ?? -1, words[at + 1]?.[0] ?? Infinity];
    const startsHere = ({ span }) => before <= span[0] && span[0] <= word[0];
    const endsHere = ({ span }) => word[1] <= span[1] && span[1] <= after;
    if (at && before < word[0]) drawStretch([before, word[0]], false);
    const [made, movable] = [drawStretch(word, true), kind === "own" ? [...marks, ...targets] : []];
    made.prepend(...movable.filter(startsHere).map((mark) => drawHandle(mark, "start")));
    made.append(...movable.filter(endsHere).map((mark) => drawHandle(mark, "end")));
    if (frame && endsHere(targets[0])) {
      const isWrong = kind === "own" && frame.error && !["missed", "wrong roles"].includes(frame.error);
      const name = isNamed(frame) ? frame.frame : frame.frame === UNNAMED ? "frame?" : "no frame";
      drawName(element("span", `name frame${isWrong ? " wrong" : ""}${isNamed(frame) ? "" : " unnamed"}`, isWrong && "✗ ", name), word[1]);
    }
    for (const { role, number, piece } of marks.filter(endsHere)) drawRoleName(role, number, (piece ? "+" : "") + role.role, word[1]);
  });
  frame?.roles.forEach((role, number) => role.spans.length || drawRoleName(role, number, `∅ ${role.role}`, -1));
  return sentence;
}

function grammarInWords({ own, relations, syn }) {
  if (!own || !relations[0]) return "";
  const isEqual = relations[0] === relations[1];
  if (syn == null) return isEqual ? "the same relation" : "different relations";
  if (syn === 1) return isEqual ? "the same relation" : "the same, once reordered";
  return syn ? "relations of one kind" : isEqual ? "the voices differ" : "different relations";
}

function likenessInWords({ sem }) {
  if (sem == null) return "";
  const words = sem > 0.995 ? "the same" : sem >= 0.6 ? "very alike" : sem >= 0.3 ? "somewhat alike" : "not alike";
  return `${words} (${sem.toFixed(2)})`;
}

// Draws the aligned arguments of a seed and its projection, as in Figure 2 of Fürstenau and Lapata (2009).
function drawAlignment(record, seed) {
  const side = (owner, span, relation) =>
    element("div", "", span ? wordsAt(owner, [span]) : "no partner", " ", span && element("small", "", relation));
  const columns = [
    ["Role", (pair) => (pair.role ? roleChip(seed.frame, pair.role) : "none")],
    ["In the seed", (pair) => side(seed, pair.seed, pair.inWords[0])],
    ["In this sentence", (pair) => side(record, pair.own, pair.inWords[1])],
    ["Grammar", grammarInWords],
    ["Words", likenessInWords],
    ["Score", (pair) => pair.score?.toFixed(2)],
  ].filter(([, content]) => seed.pairs.some(content));
  const cell = (tag, content, heading) => {
    const made = element(tag, "", content);
    // On a narrow screen, each cell is a line with its own heading.
    made.dataset.heading = heading;
    return made;
  };
  const line = (tag, content) => element("tr", "", ...columns.map((column) => cell(tag, content(...column), column[0])));
  const body = element("tbody", "", ...seed.pairs.map((pair) => line("td", (_, content) => content(pair))));
  const table = element("table", "alignment", element("thead", "", line("th", (heading) => heading)), body);
  const legend = "Each argument of the seed passes its role to its partner. A pair scores higher the more alike the two are in grammar (their relations to the target) and in their words (the cosine of their heads).";
  return element("div", "", element("div", "scrolls", table), element("p", "legend", legend));
}

// Returns the class and the words of what the gold says about a row.
function verdictOf(original) {
  if (!byId("scores") || !isNamed(original)) return [];
  if (original.error) return [original.error === "missed" ? "missed" : "error", ERRORS[original.error] ?? `✗ ${original.error}`];
  if (!original.isJudged) return ["unjudged", "not judged: the gold does not annotate this word"];
  return original.goldLacksRoles ? ["unjudged", "right frame; the gold does not annotate its roles"] : ["right", "✓ right"];
}

function button(className, label, data) {
  const made = Object.assign(element("button", className, label), { type: "button" });
  Object.assign(made.dataset, data);
  return made;
}

// Returns a button for the frame's status, and one for each attribute.
function drawValues(frame) {
  const values = valuesOf(frame);
  return inventory.choicesOf(frame.frame).map(([name, allowed]) => {
    const value = values.get(name);
    const kind = value === undefined ? "unset" : allowed.includes(value) && value !== "actual" ? "set" : "";
    return button(`value ${kind}`, `${name}: ${value ?? "not set"}`, { value: name });
  });
}

// Returns what the student has otherwise than a row, given its frames in the sentence and the sentence's own, or
// undefined if the two agree. What lies on no row's target goes with the first row.
function disputeOf(row, students, own) {
  const isOnRow = (frame) => Boolean(row.frame) && shareTarget(frame, row.frame);
  const isLeftOver = (frame) => row.frame === own[0] && !own.some((other) => shareTarget(frame, other));
  const isAgreed = (frame) => own.some((other) => isSame(annotationOf(frame), annotationOf(other)));
  const others = students.filter((frame) => overlap(row.passage, frame.target[0]) && !isAgreed(frame) && (isOnRow(frame) || isLeftOver(frame)));
  const isMissed = isNamed(row.frame) && !students.some(isOnRow);
  return others.length || isMissed ? { frames: others, isMissed } : undefined;
}

// `heading` goes above the row. A row that `continues` is decided together with the one before it.
function drawRow(row, { state, saving, heading, continues, student }) {
  const { record, passage, frame, original: { seed, gold, score } = {} } = row;
  const own = drawSentence(record, passage, frame, "own");
  const about = element("div", "about", ...[
    ["status", !continues && STATES[state]],
    [`saving ${saving}`, !continues && SAVING[saving]],
    ["", !continues && record.title],
    ["lemma", frame?.lemma ?? lemmasOf(row)[0]?.[0]],
    ["", score != null && `score ${score.toFixed(2)}`],
    ["", !frame && "no frame"],
    ["", isNamed(frame) && !frame.roles.length && (frame.hasNoRoles ? "has no roles" : "roles not marked yet")],
    ["", seed && !seed.text && `from the seed ${seed.name}`],
    verdictOf(row.original),
    ["missed", student?.isMissed && "the student finds no frame here"],
  ].map(([kind, text]) => text && element("span", kind, text)), ...(isNamed(frame) ? drawValues(frame) : []));
  const item = element("li", `${state}${continues ? " continues" : ""}`, heading && element("h2", "", heading), about);
  const titled = (title, sentence) => element("div", "", element("p", "side", title), sentence);
  if (seed?.text) {
    const sentence = drawSentence(seed, seed.passage ?? [0, characters(seed).length], seed, "seed");
    item.append(element("div", "beside", titled(`The seed ${seed.name}`, sentence), titled("Projected onto this sentence", own)));
    if (seed.pairs.length) item.append(drawAlignment(record, seed));
  } else {
    item.append(own);
  }
  if (gold) item.append(titled("Gold", drawSentence(record, passage, gold, "gold")));
  student?.frames.forEach((other, at) => {
    const title = element("span", "", "The student's version ", button("", "Take this", { student: at }));
    item.append(titled(title, drawSentence(record, passage, other, "student")));
  });
  return item;
}

// Draws the count of each frame and role. The chosen frame is listed even if it is rare. A click on a name renames it.
function drawInventory(chosen) {
  const MAX_FRAMES = 20;
  const isListed = ({ kept }) => kept || inventory.isClosed;
  const names = inventory.frameNames().filter((name) => isListed(inventory.frames.get(name)) || name === chosen);
  const line = (label, { uses, count }, frame, role) => {
    const name = Object.assign(button("rename", label, role === undefined ? { frame } : { frame, role }), { disabled: !uses });
    name.title = [inventory.descriptionOf(frame, role), uses && "Click to rename or merge it everywhere."].filter(Boolean).join("\n");
    return element("div", "count", name, !inventory.isAllowed(frame, role) && element("small", "", "not defined"), element("span", "", count.toLocaleString("en")));
  };
  const listed = names.filter((name, at) => at < MAX_FRAMES || name === chosen).map((name) => {
    const counts = inventory.frames.get(name);
    const roles = inventory.roleNames(name).filter((role) => counts.roles.get(role).uses || inventory.isClosed);
    return element("li", "", line(element("b", "", name), counts, name), ...roles.map((role) => line(roleChip(name, role), counts.roles.get(role), name, role)));
  });
  if (names.length > listed.length) listed.push(element("li", "aside", `and ${counted(names.length - listed.length, "more frame")}`));
  replaceIfChanged(byId("inventory"), listed.length ? listed : [element("li", "aside", "None yet. The names are yours to choose.")]);
}
