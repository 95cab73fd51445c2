// The filters of the list.
const filters = byId("filters").elements;
const FILTERS = ["frame", "role", "lemma", "least", "show"].filter((name) => filters[name]);
// For the words of a target, the lemmas that they may be a form of, such as "strike.v" and "strike.n"
const possibleLemmas = new Map();

const isFiltered = () => FILTERS.some((name) => filters[name].value);
const plainWords = (words) => words.toLowerCase().replace(/[\s_]+/g, " ").trim();

function learnLemmas(pairs) {
  for (const [words, lemmas] of pairs) possibleLemmas.set(plainWords(words), lemmas);
}

// Returns a lemma's name, and its word class if it has one.
function partsOf(lemma) {
  return /^(.+?)(?:\.([a-z]{1,4}))?$/.exec(plainWords(lemma))?.slice(1) ?? [""];
}

// Returns the parts of each lemma by which a row is found. What the annotation does not say is told from the word's form.
function lemmasOf({ record, frame, original }) {
  if (!frame) return [];
  const words = plainWords(wordsAt(record, frame.target));
  const given = [frame.lemma, original?.goldLemma].filter(Boolean).map(partsOf);
  const fits = ([name]) => !given.length || given.some(([other]) => other === name);
  const possible = given.some(([, wordClass]) => wordClass) ? [] : (possibleLemmas.get(words) ?? []).map(partsOf).filter(fits);
  return [...given, ...possible, [words]];
}

function hasLemma(row, [name, wordClass]) {
  const lemmas = lemmasOf(row);
  const isAnyClass = !wordClass || !lemmas.some(([, known]) => known);
  return lemmas.some((lemma) => lemma[0] === name && (isAnyClass || lemma[1] === wordClass));
}

function rowFilter() {
  const [name, role, show, least] = [filters.frame.value, filters.role.value, filters.show.value, filters.least?.value];
  const lemma = partsOf(filters.lemma.value);
  const kindsOf = (row) => [store.stateOf(row), !row.frame && "bare", row.original?.error && "error", verdictOf(row.original)[0], store.studentOf(row) && "disputed"];
  const hasNames = (frame) => frame && (!name || frame.frame === name) && (!role || frame.roles.some((other) => other.role === role));
  return (row) => (!show || kindsOf(row).includes(show))
    && (!(name || role) || hasNames(row.frame) || hasNames(row.original?.gold))
    && (!least || (row.original?.score ?? -Infinity) >= +least)
    && (!lemma[0] || hasLemma(row, lemma));
}

// Fills a menu with some names, and chooses one, which need not be among them.
function listNames(menu, others, chosen = menu.value) {
  const names = [...new Set([...others, chosen])].filter(Boolean).sort();
  if (!isSame(["", ...names], [...menu.options].map((option) => option.value))) {
    menu.replaceChildren(new Option("all", ""), ...names.map((name) => new Option(name, name)));
  }
  menu.value = chosen;
}

function drawFilters(rows) {
  const frames = inventory.frameNames();
  listNames(filters.frame, frames);
  listNames(filters.role, (filters.frame.value ? [filters.frame.value] : frames).flatMap((name) => inventory.roleNames(name)));
  const units = (some) => new Set(some.map(store.unitOf)).size;
  byId("hits").textContent = isFiltered() ? `${units(shown).toLocaleString("en")} of ${counted(units(rows), store.unitName)}` : "";
}

byId("filters").oninput = () => applyFilters();
byId("filters").onsubmit = (event) => event.preventDefault();
filters.lemma.onfocus = () => {
  const lemmas = new Set(store.rows().map((row) => lemmasOf(row)[0]?.[0]));
  byId("lemmas").replaceChildren(...[...lemmas].filter(Boolean).sort().map((lemma) => new Option(lemma)));
};
