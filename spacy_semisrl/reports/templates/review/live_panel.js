// The side of the live page, which says how the model is doing.
function modelInWords({ model, trainedOn, modelProblem }) {
  if (modelProblem) return `Training failed: ${modelProblem}`;
  if (model === "none") return "It starts to guess once you have accepted a sentence with a frame.";
  const learned = trainedOn ? `Trained on ${counted(trainedOn, "annotation")}.` : "";
  return model === "training" ? `${learned} Learning from your latest…` : learned;
}

function drawPanel() {
  const { status } = store;
  const recent = store.recentGuesses();
  const unchanged = recent.filter(Boolean).length;
  const texts = {
    model: modelInWords(status),
    agreement: recent.length ? `${unchanged} of its last ${recent.length === 1 ? "1 guess" : `${recent.length} guesses`} accepted unchanged` : "",
    pool: `${counted(status.sentences ?? 0, "sentence")} of raw text${status.parsed < status.sentences ? `, ${Math.floor((100 * status.parsed) / status.sentences)}% parsed` : ""}.`,
  };
  for (const [id, text] of Object.entries(texts)) if (byId(id).textContent !== text) byId(id).textContent = text;
  replaceIfChanged(byId("recent"), recent.map((isUnchanged) => element("span", isUnchanged ? "unchanged" : "")));
}
