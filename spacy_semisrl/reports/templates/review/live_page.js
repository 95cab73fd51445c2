// What only the live page has: the search, saving the pipeline, and the changes that the server refused.
function drawStatus() {
  const { status } = store;
  drawPanel();
  if (byId("pipeline").textContent !== (status.pipelineMessage ?? "")) byId("pipeline").textContent = status.pipelineMessage ?? "";
  byId("pipeline").className = status.pipeline ?? "";
  document.querySelector("[data-action=savePipeline]").disabled = status.pipeline === "saving";
  byId("back").hidden = !store.hits;
  if (!store.hits && document.activeElement !== byId("query") && !inTab.get(`${store.key}:query`)) byId("query").value = "";
}

async function search(query) {
  showMessage(query ? "Searching…" : "");
  try {
    await store.search(query);
    showMessage(store.hits?.length ? "To use the keys, click a sentence or press Esc." : "");
  } catch (error) {
    showMessage(error.message);
  }
  byId("query").value = query;
  applyFilters();
  drawStatus();
}

// Says why the server refused a change, until the user has chosen which version stays.
function showRefusal(record, reason) {
  const button = (label, action) => Object.assign(element("button", "", label), { onclick: () => (notice.remove(), action()) });
  const keepMine = button("Save my version", () => commit([record.id, record], (row) => row.record.id === record.id));
  const start = characters(record).slice(0, 40).join("");
  const notice = element("p", "", `Your change to “${start}…” was not saved: ${reason}. `, keepMine, " ", button("Drop my version", () => {}));
  byId("refusals").append(notice);
}

async function start(data) {
  const live = new LiveStore(data);
  live.onRefused = showRefusal;
  await live.open();
  startPage(live, {
    skip: onRow((row) => decide(live.skip(row))),
    back: () => search(""),
    async savePipeline() {
      try {
        await live.synchronized();
        live.status = await live.post("pipeline");
        showMessage("Training the pipeline. You can go on meanwhile.");
      } catch (error) {
        showMessage(error.message);
      }
      drawStatus();
    },
  });
  live.onStatus = drawStatus;
  // A next sentence that comes late is chosen, unless the user has turned to another row or to a search.
  live.onChange = (hasNewFront) => {
    const isIdle = !live.hits && !current && !selection && !drag && !palette.request;
    refresh(hasNewFront && isIdle ? (row) => row.record.id === live.frontId : undefined);
  };
  drawStatus();
  byId("search").onsubmit = (event) => (event.preventDefault(), search(byId("query").value.trim()));
  byId("query").oninput = () => byId("query").value || search("");
  const query = inTab.get(`${live.key}:query`);
  if (query) search(query);
  else if (!shown.length && live.status.model === "none") byId("query").focus();
}
