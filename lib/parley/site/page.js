// The address, the history and the reader's place. The page reads well without any script.

const PLAIN = { words: "", show: "", source: "", folder: null, at: "" };
const PARAMETERS = { words: "q", show: "show", source: "from", folder: "folder", at: "at" };
const pathInput = document.querySelector("#folders input");
let state = PLAIN;
let placeBeforeSearch = null;
let reached = null;

// A link names a decision by its place and by its substance, so it outlives a change of either.
const lastingName = (id) => [id, byId(id)?.dataset.substance].filter(Boolean).join(".");

function idNamed(name) {
  const [id, substance] = name.split(".");
  const same = substance ? ITEMS.filter((item) => item.element.dataset.substance === substance) : [];
  return !byId(id) && same.length === 1 ? same[0].id : id;
}

// The state lives after the #, which works from a file and is never sent to a server.
function addressOf({ ...wanted }) {
  wanted.at = lastingName(wanted.at);
  const names = Object.keys(PARAMETERS).filter((name) => wanted[name] !== PLAIN[name]);
  if (names.join() === "at") return `#${wanted.at}`;
  const query = new URLSearchParams(names.map((name) => [PARAMETERS[name], wanted[name]]));
  return `#${query.toString().replaceAll("%2F", "/")}`;
}

function stateOf(hash) {
  if (!hash.includes("=")) return { ...PLAIN, at: idNamed(hash.slice(1)) };
  const query = new URLSearchParams(hash.slice(1));
  const found = { ...PLAIN };
  for (const [name, parameter] of Object.entries(PARAMETERS)) found[name] = query.get(parameter) ?? PLAIN[name];
  for (const name of ["show", "source"]) {
    if (!all(`[name="${name}"]`, form).some((input) => input.value === found[name])) found[name] = "";
  }
  return { ...found, at: idNamed(found.at), folder: found.folder === null ? null : tidyPath(found.folder) };
}

const idOf = (element) => element.dataset.copyOf ?? element.id;
const view = () => (timeline.hidden ? results : timeline);
const detailsOf = (element) => (element.matches("details") ? element : element.querySelector(":scope > details"));

// The element that stands for an id in the present view, if it is shown.
function shownAs(id) {
  if (!timeline.hidden) return timeline.contains(byId(id)) && !byId(id).closest("[hidden]") ? byId(id) : null;
  const position = listing.items.findIndex((item) => item.id === id);
  if (position >= listing.drawn) drawMore(position - listing.drawn + RESULTS_AT_ONCE);
  return all(".item", results)[position] ?? null;
}

function itemsOnScreen() {
  const isOnScreen = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 60 && top < innerHeight;
  };
  // Measuring every card of a long log is slow, so the first on the screen is found by halving.
  const cards = timeline.hidden ? all(".card", results) : CARDS.filter((card) => !card.hidden);
  let [first, end] = [0, cards.length];
  while (first < end) {
    const middle = (first + end) >> 1;
    if (cards[middle].getBoundingClientRect().bottom > 60) end = middle;
    else first = middle + 1;
  }
  const near = cards.slice(first, first + 30).filter(isOnScreen);
  return near.flatMap((card) => all(".item:not([hidden])", card)).filter(isOnScreen);
}

// Cards out of sight have only an estimated height, so a place is an item and its distance from the top.
function placeOf(element) {
  const opened = all("[open]", view())
    .filter((details) => detailsOf(details.closest(".item")) === details)
    .map((details) => idOf(details.closest(".item")));
  const top = element?.getBoundingClientRect().top;
  return { id: element && idOf(element), top, opened, drawn: listing.drawn, isAtTop: scrollY === 0 };
}

function presentPlace() {
  const items = itemsOnScreen();
  const inUse = items.find((item) => item.contains(document.activeElement)) ?? items.find((item) => detailsOf(item)?.open);
  return placeOf(inUse ?? items.find((item) => item.getBoundingClientRect().top >= 0) ?? items[0]);
}

function returnTo(place) {
  if (place.drawn > listing.drawn) drawMore(place.drawn - listing.drawn);
  for (const element of place.opened.map(shownAs)) {
    if (element && detailsOf(element)) detailsOf(element).open = true;
  }
  const element = place.id && shownAs(place.id);
  if (place.isAtTop || !element) scrollTo(0, 0);
  else hold(element, place.top);
}

// The cards around it get their true heights over the next frames, unless the reader has moved on by then.
function hold(element, top, frames = 4) {
  scrollBy(0, element.getBoundingClientRect().top - top);
  const held = state;
  if (frames) requestAnimationFrame(() => state === held && hold(element, top, frames - 1));
}

function reveal(id) {
  const element = shownAs(id);
  if (!element) return;
  reached = element;
  reached.classList.add("reached");
  if (detailsOf(element)) detailsOf(element).open = true;
  hold(element, parseFloat(getComputedStyle(element).scrollMarginTop));
  element.querySelector("summary")?.focus({ preventScroll: true });
}

function show(wanted) {
  state = wanted;
  if (searchInput.value !== state.words) searchInput.value = state.words;
  for (const input of RADIOS) input.checked = input.value === state[input.name];
  if (tidyPath(pathInput.value) !== state.folder) pathInput.value = state.folder ?? "";
  reached?.classList.remove("reached");
  draw(state);
  // On a phone the filters scroll sideways, and the chosen one must be in sight.
  for (const input of all(":checked", form)) {
    const row = input.closest("fieldset");
    const overflow = input.parentElement.getBoundingClientRect().right - row.getBoundingClientRect().right;
    if (overflow > 0) row.scrollLeft += overflow + 40;
    else if (!input.value) row.scrollLeft = 0;
  }
}

// Browsers refuse this in some previews, and when it comes too often. The page must work all the same.
function record(method, place = null) {
  try {
    history[method](place, "", location.href.split("#")[0] + addressOf(state).replace(/^#$/, ""));
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

// A link may lead to a decision that the search or the filters hide.
function arrive(wanted) {
  show(wanted);
  if (!timeline.contains(byId(wanted.at))) return scrollTo(0, 0);
  if (!shownAs(wanted.at)) show({ ...PLAIN, at: wanted.at });
  reveal(wanted.at);
}

function follow(link) {
  const wanted = stateOf(link.hash);
  record("replaceState", placeOf(link.closest(".item") ?? itemsOnScreen()[0]));
  arrive(wanted.at ? { ...state, at: wanted.at } : wanted);
  record("pushState");
}

function restore() {
  if (!history.state) return arrive(stateOf(location.hash));
  show(stateOf(location.hash));
  returnTo(history.state);
}

function change(fields) {
  if (!timeline.hidden && fields.words) placeBeforeSearch = presentPlace();
  const wasSearching = Boolean(state.words);
  show({ ...state, ...fields, at: "" });
  if (wasSearching && !timeline.hidden && placeBeforeSearch) returnTo(placeBeforeSearch);
  else scrollTo(0, 0);
  record("replaceState");
}

// A reader who went into the results stays with that decision. One who did not goes back to where the search began.
function clear() {
  if (!state.words && !state.show && !state.source) return;
  const here = presentPlace();
  const wentIn = !here.isAtTop || here.opened.length > 0 || view().contains(document.activeElement);
  const before = state.words ? placeBeforeSearch : null;
  const hadFocus = view().contains(document.activeElement);
  show({ ...PLAIN, folder: state.folder });
  returnTo(wentIn ? { ...here, isAtTop: false } : (before ?? here));
  if (hadFocus && here.id) shownAs(here.id)?.querySelector("summary")?.focus({ preventScroll: true });
  placeBeforeSearch = null;
  record("replaceState");
}

async function share(link) {
  state = { ...state, at: stateOf(link.hash).at };
  record("replaceState");
  try {
    await navigator.clipboard.writeText(link.href);
    byId("notice").textContent = "Link copied";
  } catch {
    byId("notice").textContent = "The link is in the address bar";
  }
  setTimeout(() => (byId("notice").textContent = ""), 2000);
}

form.addEventListener("input", ({ target }) => change({ [target.name]: target.value }));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (listing.items.length) reveal(listing.items[0].id);
});
pathInput.addEventListener("input", () => change({ folder: tidyPath(pathInput.value) }));
byId("more").addEventListener("click", () => drawMore());
results.addEventListener("toggle", ({ target }) => target.open && highlight(target, listing.terms), true);
document.querySelector("#none button").addEventListener("click", () => {
  change({ words: "", show: "", source: "", folder: state.folder && "" });
  searchInput.focus({ preventScroll: true });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".skip")) byId("log").focus();
  else if (link.matches(".share")) share(link);
  else follow(link);
});
document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey) return;
  const isTyping = event.target === searchInput || event.target === pathInput;
  if (event.key === "Escape") {
    event.preventDefault();
    clear();
  } else if (event.key === "/" && !isTyping) {
    event.preventDefault();
    searchInput.focus({ preventScroll: true });
    searchInput.select();
  }
});

// The place is kept for a reload, and for coming back by Forward or from another site.
let resting;
window.addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(() => record("replaceState", presentPlace()), 400);
});
window.addEventListener("popstate", restore);

for (const link of all(".share")) link.setAttribute("href", `#${lastingName(link.parentElement.id)}`);
history.scrollRestoration = "manual";
form.hidden = false;
document.querySelector(".views").hidden = !DATA.areas.length;
restore();
