// The side of the live page, which says how the model is doing.
function modelInWords({ model, trainedOn, modelProblem }) {
  if (modelProblem) return `Training failed: ${modelProblem}`;
  if (model === "none") return "It starts to guess once you have accepted a sentence with a frame.";
  const learned = trainedOn ? `Trained on ${counted(trainedOn, "annotation")}.` : "";
  return model === "training" ? `${learned} Learning from your latest…` : learned;
}

const LEVEL_HINTS = {
  events: "An event is right if it has the frame and a word of your target",
  roles: "A role is right if its event is, and it has your name and just your words",
  rows: "A row is right if its event and all its roles are",
};
const CURVE = { width: 220, height: 96, left: 24, right: 4, top: 6, bottom: 16 };

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const intervalInWords = (low, high) => `${Math.round(low)}–${Math.round(high)}`;

function ratesTable(levels) {
  const cell = (rate) => (rate ? element("td", "", `${Math.round(rate[0])}`, element("small", "", intervalInWords(rate[1], rate[2]))) : element("td", "", "–"));
  const rows = Object.entries(levels).map(([level, { precision, recall, f1 }]) =>
    element("tr", "", Object.assign(element("th", "", level), { title: LEVEL_HINTS[level] }), ...[precision, recall, f1].map(cell)));
  return element("table", "", element("tr", "", ...["%", "precision", "recall", "F1"].map((name) => element("th", "", name))), ...rows);
}

// Each point is [sentences done, F1, low, high].
function curveFigure(points, level) {
  const { width, height, left, right, top, bottom } = CURVE;
  const [first, last] = [points[0], points.at(-1)];
  const ceiling = Math.ceil(Math.max(...points.map((point) => point[3])) / 20) * 20;
  const x = (sentences) => left + ((width - left - right) * (sentences - first[0])) / (last[0] - first[0]);
  const y = (rate) => top + (height - top - bottom) * (1 - rate / ceiling);
  const along = (column) => points.map((point) => `${x(point[0])},${y(point[column])}`);
  const label = (text, atX, atY, anchor) => svgElement("text", { x: atX, y: atY, "text-anchor": anchor }, text.toLocaleString("en"));
  const inWords = `From ${Math.round(first[1])} at ${first[0]} sentences to ${Math.round(last[1])} at ${last[0]}`;
  const plot = svgElement("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": inWords },
    svgElement("path", { d: `M${left},${top}V${y(0)}H${width - right}` }),
    svgElement("polygon", { points: [...along(3), ...along(2).reverse()].join(" ") }),
    svgElement("polyline", { points: along(1).join(" ") }),
    label(ceiling, left - 3, top + 4, "end"), label(0, left - 3, y(0), "end"),
    label(first[0], left, height - 3, "start"), label(last[0], width - right, height - 3, "end"));
  return element("figure", "", plot, element("figcaption", "aside", `F1 of ${level} by sentences done`));
}

function laggingList(lagging) {
  const item = ({ frame, role, right, predicted, gold }) => {
    // It may have been renamed since it was measured.
    const [now] = store.followed({ frames: [{ frame, roles: role ? [{ role }] : [] }] }).frames;
    const name = [now.frame, ...now.roles.map((other) => other.role)].join(".");
    return element("li", "", `${name} `, element("small", "", `${right} of ${gold} found, ${predicted - right} wrong`));
  };
  return [element("h3", "", "These lag"), element("ul", "", ...lagging.map(item))];
}

function qualityParts({ estimate, curve, level, random, withEvent, needed }) {
  if (!estimate) {
    const evidence = withEvent >= needed ? "It is being measured…" :
      `Every third sentence is drawn at random to measure that, and ${needed} of those must have an event. So far ${withEvent} of ${random} do.`;
    return [element("p", "", `It is too early to say how good it is. ${evidence}`)];
  }
  const sample = `On ${counted(estimate.records, "random sentence")} with ${counted(estimate.events, "event")}, each held out of training. The ranges are 95% intervals.`;
  return [
    ratesTable(estimate.levels),
    element("p", "aside", sample, estimate.is_taught && " Some have a teacher's labels, whose mistakes are not counted."),
    ...(curve.length > 1 ? [curveFigure(curve, level)] : []),
    ...(estimate.lagging.length ? laggingList(estimate.lagging) : []),
  ];
}

function drawPanel() {
  const { status } = store;
  const texts = {
    model: modelInWords(status),
    pool: `${counted(status.sentences ?? 0, "sentence")} of raw text${status.parsed < status.sentences ? `, ${Math.floor((100 * status.parsed) / status.sentences)}% parsed` : ""}.`,
  };
  for (const [id, text] of Object.entries(texts)) if (byId(id).textContent !== text) byId(id).textContent = text;
  replaceIfChanged(byId("quality"), status.quality && status.model !== "none" ? qualityParts(status.quality) : []);
}
