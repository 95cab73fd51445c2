// Drawing a row. Users' text is inserted as text nodes, never as HTML.
const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+|\S(?:\u200d\S|\p{M}|\p{Emoji_Modifier})*/gu;
const COLOURS = ["#bfe2f8", "#c2ebcd", "#f9cdb9", "#e0d2f6", "#f6cfe3", "#bdece9", "#e3e3b8", "#d4d9e3"];
const STATUS = { open: "undecided", accepted: "✓ accepted", rejected: "✗ rejected", given: "", missed: "" };
const roleNames = new Map();

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child));
  return made;
}

// A frame's roles get colours in the order in which they are first seen.
function colourOf(frame, role) {
  if (!roleNames.has(frame)) roleNames.set(frame, []);
  const names = roleNames.get(frame);
  if (!names.includes(role)) names.push(role);
  return COLOURS[names.indexOf(role) % COLOURS.length];
}

// Returns the offsets of the passage's words, split wherever one of the frame's spans begins or ends.
function wordsOf(owner, [first, last], frame) {
  const pieces = frame ? [...frame.target, ...frame.roles.flatMap((role) => role.spans)] : [];
  const edges = new Set(pieces.flat());
  const text = wordsAt(owner, [[first, last]]);
  const words = [];
  let [at, unit] = [first, 0];
  for (const found of text.matchAll(WORD)) {
    let start = at + found.index - unit;
    [at, unit] = [start + Array.from(found[0]).length, found.index + found[0].length];
    for (let end = start + 1; end <= at; end++) {
      if (end === at || edges.has(end)) words.push([start, (start = end)]);
    }
  }
  return words;
}

function drawSentence(owner, passage, frame, selection) {
  const sentence = element("p", "sentence");
  sentence.dir = "auto";
  const roles = frame?.roles ?? [];
  const marks = roles.flatMap((role, number) => role.spans.map((span, piece) => ({ role, number, span, piece })));
  marks.sort((a, b) => a.span[1] - a.span[0] - (b.span[1] - b.span[0]));
  const holds = ([first, last], [start, end]) => first <= start && end <= last;

  function stretch(span) {
    const made = element("span", "", wordsAt(owner, [span]));
    const mark = marks.find((candidate) => holds(candidate.span, span));
    if (frame?.target.some((piece) => holds(piece, span))) made.className = "target";
    else if (mark) made.style.background = colourOf(frame.frame, mark.role.role);
    if (selection && holds(selection, span)) made.classList.add("selected");
    return sentence.appendChild(made);
  }

  function name(role, text) {
    const made = sentence.appendChild(element("span", role.wrong ? "name wrong" : "name", role.wrong && "✗ ", text));
    made.style.background = colourOf(frame.frame, role.role);
    if (role.score != null) made.title = `score ${role.score}`;
    return made;
  }

  const words = wordsOf(owner, passage, frame);
  words.forEach((word, at) => {
    if (at && words[at - 1][1] < word[0]) stretch([words[at - 1][1], word[0]]);
    stretch(word).dataset.word = at;
    const endsHere = ([, end]) => word[1] <= end && end <= (words[at + 1]?.[0] ?? Infinity);
    if (frame && endsHere(frame.target[0])) {
      sentence.append(element("span", "name target", frame.frame === "-" ? "no frame" : frame.frame));
    }
    for (const mark of marks.filter((candidate) => endsHere(candidate.span))) {
      Object.assign(name(mark.role, (mark.piece ? "+" : "") + mark.role.role).dataset, { role: mark.number, piece: mark.piece });
    }
  });
  roles.forEach((role, number) => {
    if (!role.spans.length) name(role, `∅ ${role.role}`).dataset.role = number;
  });
  return sentence;
}

// Draws the aligned arguments of a seed and its projection, as in Figure 2 of Fürstenau and Lapata (2009).
function drawPairs(record, seed) {
  const side = (owner, span, relation) =>
    span ? element("td", "", wordsAt(owner, [span]), " ", element("small", "", relation)) : element("td", "", element("small", "", "no partner"));
  return element("table", "", element("tbody", "", ...seed.pairs.map((pair) => {
    const link = element("td", "", pair.role, " ", pair.score != null && element("b", "", pair.score.toFixed(2)));
    link.style.background = pair.role ? colourOf(seed.frame, pair.role) : "#eee";
    return element("tr", "", side(seed, pair.seed, pair.relations[0]), link, side(record, pair.own, pair.relations[1]));
  })));
}

function drawRow(row, selection) {
  const [frame, original] = [frameOf(row), row.original ?? {}];
  const passage = row.record.passages[row.passage];
  const own = drawSentence(row.record, passage, frame, selection);
  own.classList.add("own");
  const about = element("div", "about", ...[
    ["", `№ ${row.number + 1}`],
    ["", lemmaOf(row)],
    ["", original.score != null && `score ${original.score.toFixed(2)}`],
    ["", original.seed && !original.seed.text && `from the seed ${original.seed.name}`],
    ["error", original.error],
    ["status", STATUS[frame?.status]],
  ].map(([kind, text]) => text && element("span", kind, text)));
  const item = element("li", frame?.status, about);
  const titled = (title, sentence) => element("div", "", element("p", "side", title), sentence);
  const { seed, gold } = original;
  if (seed?.text) {
    const sentence = drawSentence(seed, seed.passage ?? [0, characters(seed).length], seed);
    item.append(element("div", "beside", titled(`seed ${seed.name}`, sentence), titled("projection", own), drawPairs(row.record, seed)));
  } else {
    item.append(own);
  }
  if (gold) item.append(titled("gold", drawSentence(row.record, passage, gold)));
  return item;
}
