// The mouse and touch: selecting words, and dragging the edge of a role or a target.
// The drag in progress: { rowId, anchor } and, on an edge, { frame, role, piece, span }.
let drag = null;
// Two clicks within this many milliseconds are one double click.
const DOUBLE_CLICK = 500;

// Returns the offsets of the word or space of the chosen row that is nearest to a point, on its line if it can.
function stretchNear({ clientX: x, clientY: y }, selector = "[data-start]") {
  let [best, nearest] = [Infinity, null];
  for (const stretch of currentItem().querySelectorAll(`.own ${selector}`)) {
    for (const { left, right, top, bottom } of stretch.getClientRects()) {
      const distance = Math.max(left - x, x - right, 0) + 1000 * Math.floor(Math.abs(y - (top + bottom) / 2) / 18);
      if (distance < best) [best, nearest] = [distance, stretch];
    }
  }
  return spanOf(nearest);
}

function startEdgeDrag({ of, piece, side }, event) {
  const { frame } = currentRow();
  const role = frame.roles[of] ?? null;
  const span = (role?.spans ?? frame.target)[piece];
  const words = currentWords().filter((word) => overlap(word, span));
  // A handle hangs below its line, and the pointer stays that far below the words.
  const edge = (side === "start" ? words[0] : words.at(-1))[0];
  const { top, bottom } = currentItem().querySelector(`.own .word[data-start="${edge}"]`).getBoundingClientRect();
  const below = event.clientY - (top + bottom) / 2;
  return { anchor: side === "start" ? words.at(-1) : words[0], frame, role, piece: +piece, span, below, from: event.clientX };
}

function clickName(chip, isRemoval, focuses) {
  const { frame } = currentRow();
  const role = frame.roles[chip.dataset.role];
  if (isRemoval) return removeRole(role);
  // A role's name follows each of its pieces.
  const span = role ? role.spans.findLast(([start]) => start < +chip.dataset.at) : frame.target[0];
  if (span) select(span);
  palette.open({ mode: role ? "role" : "frame", role }, { focuses });
}

byId("rows").onpointerdown = (event) => {
  const { target } = event;
  const item = target.closest("[data-row]");
  if (!item || event.button || target.closest("button")) return;
  // The second click of a double one on the palette lands on whatever lay under it.
  if (event.timeStamp < palette.clickedAt + DOUBLE_CLICK && Math.hypot(event.clientX - palette.clickedX, event.clientY - palette.clickedY) < 4) return;
  // A tap cannot be shifted, so a second one extends the selection.
  const anchor = +item.dataset.row === current && (event.shiftKey || event.pointerType === "touch") && !palette.request?.role && selection?.anchor;
  showMessage();
  choose(+item.dataset.row, false);
  if (target !== item && !target.closest(".own")) return;
  drag = { rowId: currentRow().id, chip: target.closest(".name"), isRemoval: target.matches(".remove"), from: event.clientX };
  drag = { ...drag, ...(target.matches(".handle") ? startEdgeDrag(target.dataset, event) : { anchor: anchor || stretchNear(event) }) };
  drag.isOnWords = target.matches("[data-start]");
  byId("rows").setPointerCapture(event.pointerId);
  if (drag.isOnWords) select(drag.anchor, stretchNear(event));
};

// The words of a row are selected whole, and the browser's own selection would show other ones.
byId("rows").onmousedown = (event) => {
  if (!drag) return;
  event.preventDefault();
  getSelection().removeAllRanges();
  document.activeElement.blur();
};

byId("rows").onpointermove = (event) => {
  if (!drag || drag.rowId !== currentRow()?.id) return;
  drag.hasMoved ||= Math.abs(event.clientX - drag.from) > 3 || !isSame(stretchNear(event), drag.anchor) && !drag.frame;
  if (drag.hasMoved) select(drag.anchor, stretchNear({ clientX: event.clientX, clientY: event.clientY - (drag.below ?? 0) }));
};

byId("rows").onpointerup = (event) => {
  const ended = drag;
  drag = null;
  if (!ended || ended.rowId !== currentRow()?.id) return;
  const focuses = event.pointerType !== "touch";
  if (ended.frame) {
    const { frame, role, piece, span } = ended;
    if (frame !== currentRow().frame || !selection || isSame(selection.span, span)) return deselect();
    return setPieces(role, (role?.spans ?? frame.target).with(piece, selection.span));
  }
  if (ended.chip?.isConnected && !ended.hasMoved) return clickName(ended.chip, ended.isRemoval, focuses);
  if (!selection && (ended.isOnWords || ended.hasMoved)) select(stretchNear(event, ".word"));
  if (selection) palette.open({ mode: "any" }, { focuses });
};

palette.box.addEventListener("click", ({ timeStamp, clientX, clientY }) => Object.assign(palette, { clickedAt: timeStamp, clickedX: clientX, clickedY: clientY }));

byId("rows").onclick = (event) => {
  const pressed = event.target.closest("button");
  if (!pressed || event.detail > 1) return;
  const { value, student } = pressed.dataset;
  showMessage();
  choose(+pressed.closest("[data-row]").dataset.row, false);
  if (student) takeFromStudent(store.studentOf(currentRow()).frames[student]);
  else palette.open({ mode: "values", only: value, anchor: anchorAt(pressed) }, { focuses: event.pointerType !== "touch" });
};

byId("inventory").onclick = ({ target }) => {
  const pressed = target.closest("button");
  if (!pressed) return;
  deselect();
  showMessage();
  palette.open({ mode: "rename", rename: { ...pressed.dataset }, anchor: anchorAt(pressed) });
};

byId("rows").onpointercancel = () => {
  drag = null;
  deselect();
};

// A tap is followed by mouse events, which would land in the palette that it opened.
byId("rows").addEventListener("touchend", (event) => palette.request && !event.target.closest("button") && event.cancelable && event.preventDefault());

document.addEventListener("pointerdown", (event) => {
  if (!event.composedPath().some((node) => node.matches?.("#rows, #palette, #bar button"))) deselect();
});

// Copies the selected words or, with none, the chosen row's sentence: as the text has them, without the names.
document.addEventListener("copy", (event) => {
  const field = document.activeElement.closest("input");
  if (!currentRow() || (field ? field !== palette.input || field.value : !getSelection().isCollapsed)) return;
  event.clipboardData.setData("text/plain", wordsAt(currentRow().record, [selection?.span ?? currentRow().passage]));
  event.preventDefault();
  showMessage(selection ? "Copied the selected words." : "Copied the sentence.");
});
