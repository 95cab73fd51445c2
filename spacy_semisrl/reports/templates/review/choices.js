// What the palette offers. A group of names is { kind, title, names, draw, apply, keyOf }, and may have:
//   takesNew     whether any other name can be typed
//   mended       the name that is being replaced
//   meaning      returns a name's description
//   hint         returns what else choosing a name would do
//   isRename     whether it renames everywhere
//   isNumbered   whether it has number keys even if it is not the first

function frameGroup(title, apply, others = {}) {
  return {
    kind: "frame",
    title,
    names: [...new Set([...inventory.frameNames(), ...inventory.defined.keys()])].filter((name) => inventory.isAllowed(name)),
    draw: (name) => element("span", "name frame", name),
    apply,
    keyOf: (name) => NUMBER_KEYS[inventory.placeOf(name)],
    takesNew: !inventory.isClosed,
    meaning: (name) => inventory.descriptionOf(name),
    ...others,
  };
}

function roleGroup(frame, title, apply, others = {}) {
  return {
    kind: "role",
    title,
    names: inventory.roleNames(frame).filter((name) => inventory.isAllowed(frame, name)),
    draw: (name) => roleChip(frame, name),
    apply,
    keyOf: (name) => NUMBER_KEYS[inventory.placeOf(frame, name)],
    takesNew: !inventory.isClosed,
    meaning: (name) => inventory.descriptionOf(frame, name),
    ...others,
  };
}

const isOnTarget = (frame, span) => Boolean(frame?.target.some((piece) => holds(piece, span)));
const ownFrame = (frame) => frameGroup("The frame of this target", nameFrame, { mended: frame.frame });

// Returns a group for each frame whose role the selected words may fill.
function newRoles({ frame, span, keepsOthers }) {
  const group = (frameName, title, others) => roleGroup(frameName, title, (name) => addRole(name, span, frameName, keepsOthers), {
    mended: frame.roles.find((role) => role.spans.some((piece) => isSame(piece, span)))?.role,
    hint(name) {
      const { owner, lost } = rolesWith(name, span, frameName, keepsOthers);
      const renames = owner && owner.role !== name && `renames ${owner.role}`;
      return [renames, lost.length && `replaces ${lost.map(describe).join(", ")}`].filter(Boolean).join("; ");
    },
    ...others,
  });
  if (frame.frame !== UNNAMED) return [group(frame.frame, `A role of ${frame.frame}`)];
  const ofFrames = framesForRoles(frame).map((name) => group(name, `A role of ${name}, which names the frame`, { takesNew: false }));
  return [...ofFrames, group(UNNAMED, "A role, with the frame still to be named")];
}

function renames({ rename: { frame, role } }) {
  const group = (scope, make) => {
    const count = counted(rowsRenamedBy(scope).length, "row");
    const made = make((to) => renameEverywhere({ ...scope, to }), count);
    const hint = (to) => (rowsRenamedBy(reversed({ ...scope, to })).length ? "merges the two" : "");
    // A slip of the finger must not merge two names, so none has a number.
    return { ...made, names: made.names.filter((name) => name !== (role ?? frame)), hint, keyOf: () => undefined, isRename: true };
  };
  if (role === undefined) return [group({ frame }, (apply, count) => frameGroup(`Rename ${frame} in ${count} to`, apply))];
  const owners = inventory.framesWith(role).filter((name) => inventory.frames.get(name).roles.get(role).uses);
  const inOwn = group({ frame, role }, (apply, count) => roleGroup(frame, `Rename ${role} in ${count} of ${frame} to`, apply));
  if (owners.length < 2) return [inOwn];
  const names = [...new Set(owners.flatMap((name) => inventory.roleNames(name)))].filter((name) => owners.every((owner) => inventory.isAllowed(owner, name)));
  return [group({ role }, (apply, count) => roleGroup(frame, `Rename ${role} in ${count} of all ${owners.length} frames to`, apply, { names })), inOwn];
}

// For each mode of the palette, returns its groups, the likeliest first.
const GROUPS = {
  // Selected words
  any(request) {
    const { frame, span } = request;
    const roles = frame && frame.frame !== NO_FRAME ? newRoles(request) : [];
    if (isOnTarget(frame, span)) return [ownFrame(frame), ...(isNamed(frame) ? roles : [])];
    return [...roles, ...GROUPS.target(request)];
  },
  target({ frame, span }) {
    if (!isOnTarget(frame, span)) return [frameGroup("The target of a new frame", (name) => addFrame(name, span))];
    const hint = (name) => (name === frame.frame ? "another event, with roles of its own" : `a model learns only one frame here: ${frame.frame}`);
    return [frameGroup("A further frame on this target", (name) => addFrame(name, frame.target[0], { target: frame.target, lemma: frame.lemma }), { hint })];
  },
  frame: ({ frame }) => [ownFrame(frame)],
  role: ({ frame, role }) => [roleGroup(frame.frame, `Rename ${describe(role)}`, (name) => replaceRole(role, { ...role, role: name }), { mended: role.role })],
  piece({ frame, span }) {
    const names = [...new Set(frame.roles.map((other) => other.role)), "@"];
    const add = (name) => {
      const owner = frame.roles.findLast((other) => other.role === name) ?? null;
      setPieces(owner, [...(owner?.spans ?? frame.target), span]);
    };
    const draw = (name) => (name === "@" ? element("span", "name frame", "the target") : roleChip(frame.frame, name));
    const keyOf = (name) => (name === "@" ? name : NUMBER_KEYS[inventory.placeOf(frame.frame, name)]);
    return [roleGroup(frame.frame, "A further piece of", add, { names, draw, keyOf, takesNew: false })];
  },
  // The status and the attributes, or only the one that was clicked
  values({ frame, only }) {
    const choices = inventory.choicesOf(frame.frame).filter(([name]) => only === undefined || name === only);
    const [values, NOT_SET] = [valuesOf(frame), "(not set)"];
    return choices.map(([name, allowed], at) => ({
      kind: "value",
      title: name,
      names: values.has(name) ? [...allowed, NOT_SET] : allowed,
      draw: (value) => element(value === values.get(name) ? "b" : "span", "value", value),
      apply: (value) => setValue(name, allowed.includes(value) ? value : undefined),
      keyOf: (value) => allowed.includes(value) && NUMBER_KEYS[choices.slice(0, at).flatMap(([, others]) => others).length + allowed.indexOf(value)],
      meaning: (value) => (name === "status" ? STATUSES.get(value) : undefined),
      isNumbered: true,
    }));
  },
  rename: renames,
};

// Returns the label, the action and any key of each button below the names.
function extrasFor(mode, clicked) {
  if (mode === "rename" || mode === "values") return [];
  const [{ frame }, span] = [currentRow(), selection?.span];
  const onTarget = !clicked && (mode === "frame" || isOnTarget(frame, span));
  const role = clicked ?? (!onTarget && roleAround(span));
  const isFree = !clicked && !onTarget && mode !== "piece";
  const takesRoles = frame && frame.frame !== NO_FRAME;
  const mayDisplace = isFree && takesRoles && mode !== "target" && frame.roles.length;
  const pieces = (role ? role.spans : onTarget && frame.target) || [];
  const otherPieces = span && pieces.length > 1 && pieces.filter((piece) => !holds(piece, span));
  const open = (request) => () => palette.open(request);
  const addHere = () => (select(frame.target[0]), palette.open({ mode: "target" }));
  return [
    mayDisplace && [`${palette.keepsOthers ? "☑" : "☐"} Keep the other roles`, () => palette.toggleKeeping(), "+"],
    isFree && takesRoles && mode !== "target" && ["New frame", open({ mode: "target" }), "@"],
    onTarget && isNamed(frame) && mode !== "target" && ["Further frame here", addHere, "@"],
    role && [`Remove ${role.role}`, () => removeRole(role)],
    otherPieces && otherPieces.length < pieces.length && ["Remove this piece", () => setPieces(role || null, otherPieces)],
    role && isNamed(frame) && [`Rename ${role.role} everywhere`, open({ mode: "rename", rename: { frame: frame.frame, role: role.role }, anchor: anchorAtWords() })],
    onTarget && isNamed(frame) && [`Rename ${frame.frame} everywhere`, open({ mode: "rename", rename: { frame: frame.frame }, anchor: anchorAtWords() })],
    isFree && takesRoles && ["Further piece of…", open({ mode: "piece" }), "&"],
    isFree && frame && ["Move the target here", () => setPieces(null, [span])],
    onTarget && isNamed(frame) && !frame.roles.length && !frame.hasNoRoles && ["It has no roles", () => change({ hasNoRoles: true })],
    (onTarget || isFree) && ["Evokes no frame", () => (onTarget ? nameFrame(NO_FRAME) : addFrame(NO_FRAME, span)), "-"],
    span && ["Copy", () => (palette.input.focus(), document.execCommand("copy"), deselect())],
  ].filter(Boolean);
}
