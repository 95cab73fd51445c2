// What only the live page has: the search, saving the pipeline, and the changes that the server refused.
function drawStatus() {
  const { status } = store;
  drawPanel();
  drawRefusals();
  if (byId("pipeline").textContent !== (status.pipelineMessage ?? "")) byId("pipeline").textContent = status.pipelineMessage ?? "";
  byId("pipeline").className = status.pipeline ?? "";
  document.querySelector("[data-action=savePipeline]").disabled = status.pipeline === "saving";
  byId("back").hidden = !store.hits;
  if (!store.hits && document.activeElement !== byId("query") && !inTab.get(`${store.key}:query`)) byId("query").value = "";
}

async function search(query) {
  showMessage(query ? "Searching…" : "");
  try {
    if (!(await store.search(query))) return;
    showMessage(store.hits?.length ? "To use the keys, click a sentence or press Esc." : "");
  } catch (error) {
    showMessage(error.message);
  }
  byId("query").value = query;
  applyFilters();
  drawStatus();
}

// Says why the server refused a change, until the user has chosen which version stays.
function drawRefusals() {
  const notices = new Map([...store.refusals].map(([key, { record, reason }]) => {
    const text = `Your change to ${quoted(record, [[0, characters(record).length]])} was not saved: ${reason}. `;
    const buttons = [button("", "Save my version", { key, saves: "yes" }), " ", button("", "Drop my version", { key })];
    return [JSON.stringify([record.id, essenceOf(record)]), element("p", "", text, ...buttons)];
  }));
  replaceIfChanged(byId("refusals"), [...notices.values()]);
}

byId("refusals").onclick = ({ target: { dataset }, detail }) => {
  const refusal = store.refusals.get(dataset.key);
  if (!refusal || detail > 1) return;
  const { id } = refusal.record;
  if (dataset.saves) commit([[id, store.followed(refusal.record)]], (row) => row.record.id === id);
  store.dropRefusal(refusal);
  drawRefusals();
};

async function start(data) {
  const live = new LiveStore(data);
  await live.open();
  startPage(live, data.definitions, {
    skip: onRow((row) => decide(live.skip(row))),
    back: () => search(""),
    async savePipeline() {
      try {
        await live.synchronized();
        live.status = await live.post("pipeline");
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
