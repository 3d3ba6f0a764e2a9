// Drawing a state: the filtered timeline, or a list of results for a search or a folder.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
const searchInput = form.querySelector("input");
const RADIOS = all('[type="radio"]', form);
const [timeline, results] = [byId("timeline"), byId("results")];
const RESULTS_AT_ONCE = 12; // A screenful. More follow as the reader nears the end.
const NOUNS = { decision: "decision", question: "open question", finding: "finding", record: "other record" };
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function hide(element, hidden) {
  if (element.hidden !== hidden) element.hidden = hidden;
}

function kindOf(element) {
  if (element.matches("li")) return "question";
  return ["decision", "finding"].find((name) => element.classList.contains(name)) ?? "record";
}

// A chain quotes the titles of other decisions, so it is not searched.
function readItem(element, card, topic) {
  const kind = kindOf(element);
  const textOf = (selector) => element.querySelector(selector)?.textContent ?? "";
  const text = { title: "", gist: topic, body: "" };
  if (kind === "decision") {
    text.title = `${textOf(".title")} ${element.dataset.keywords ?? ""}`;
    text.gist = `${topic} ${textOf(".gist")} ${textOf(".passed")} ${textOf(".terms")}`;
    text.body = all("details > :not(summary)", element).map((part) => part.textContent).join(" ");
  } else if (kind === "question") {
    text.title = element.textContent;
  } else {
    text.title = textOf(".claim");
    text.body = element.textContent;
  }
  return {
    element,
    card,
    kind,
    text,
    id: element.id,
    source: card.dataset.source,
    shows: element.dataset.show?.split(" ") ?? [],
    successors: element.dataset.successors?.split(" ") ?? [],
  };
}

const CARDS = all(".card");
const ITEMS = CARDS.flatMap((card) => {
  const topic = card.matches(".lone") ? "" : card.querySelector("h3").textContent;
  return all(".item", card).map((element) => readItem(element, card, topic));
});
const INDEX = indexOf(ITEMS);
const GROUPS = all(".questions, .findings");
const MONTHS = all(".month");

const passes = (item, show, source) => (!show || item.shows.includes(show)) && (!source || item.source === source);
const unitOf = (show) => (show === "open" ? "question" : "decision");
const ofKind = (items, kind) => items.filter((item) => item.kind === kind).length;

// Each count says how many decisions that choice would leave. Open questions are not decisions, and say so.
function drawCounts(state, candidates, shown) {
  for (const input of RADIOS) {
    const { show, source } = { ...state, [input.name]: input.value };
    const count = ofKind(candidates.filter((item) => passes(item, show, source)), unitOf(show));
    input.parentElement.querySelector("small").textContent = show === "open" ? counted(count, "question") : count;
    input.parentElement.classList.toggle("nothing", !count);
  }
  const unit = unitOf(state.show);
  const [count, total] = [ofKind(shown, unit), ofKind(ITEMS, unit)];
  const parts = [(count === total ? "" : `${count} of `) + counted(total, NOUNS[unit])];
  for (const kind of Object.keys(NOUNS).filter((each) => listing.terms.length && each !== unit)) {
    if (ofKind(shown, kind)) parts.push(counted(ofKind(shown, kind), NOUNS[kind]));
  }
  byId("count").textContent = parts.join(", ");
}

function drawTimeline(state, shown) {
  const elements = new Set(shown.map((item) => item.element));
  const cards = new Set(shown.map((item) => item.card));
  for (const { element } of ITEMS) hide(element, !elements.has(element));
  for (const card of CARDS) {
    const needsNoItem = !state.show && (!state.source || card.dataset.source === state.source);
    hide(card, !cards.has(card) && !needsNoItem);
  }
  for (const group of GROUPS) hide(group, !group.querySelector(".item:not([hidden])"));
  for (const month of MONTHS) hide(month, !month.querySelector(".card:not([hidden])"));
}

// A copy of an item under its card's heading. The original stays in the timeline, and keeps the id.
function resultCard(item, terms) {
  const copy = item.element.cloneNode(true);
  copy.removeAttribute("id");
  copy.classList.remove("reached");
  copy.dataset.copyOf = item.id;
  copy.hidden = false;
  for (const details of [copy, ...all("details", copy)]) details.removeAttribute("open");
  const card = make("article", { className: item.card.className }, item.card.querySelector("header").cloneNode(true));
  card.dataset.source = item.source;
  if (item.kind === "question") {
    const [heading, source] = all("h4, .asked", item.element.closest("section")).map((each) => each.cloneNode(true));
    card.append(make("section", { className: "questions" }, heading, make("ul", {}, copy), source));
  } else {
    card.append(copy);
  }

  // The paths that it names are why it is listed under a folder.
  const names = state.folder !== null && copy.querySelector(".names");
  if (names) copy.querySelector("details").after(names);

  // The rest is highlighted when it opens.
  const inSight = all("h3, .title, .gist, .claim, .terms, .passed, .question, .stance, li.item", card);
  for (const part of inSight) highlight(part, terms);
  const seen = all("mark", card).map((mark) => mark.textContent).join(" ");
  const unseen = terms.filter((term) => !term.isMissing && !spans(seen, [term]).length);
  for (const term of unseen) {
    const words = excerpt(item.element.querySelector(":scope > details") ?? item.element, term);
    if (!words) continue;
    const snippet = make("p", { className: "snippet" }, words);
    highlight(snippet, terms);
    if (item.kind === "decision") copy.querySelector("details").after(snippet);
    else card.append(snippet);
    break;
  }
  return card;
}

let listing = { items: [], terms: [], drawn: 0, headingOf: () => "" };

const nearEnd = new IntersectionObserver(([end]) => end.isIntersecting && drawMore(), { rootMargin: "600px" });

function drawMore(count = RESULTS_AT_ONCE) {
  const { items, terms, headingOf } = listing;
  const end = Math.min(items.length, listing.drawn + count);
  for (; listing.drawn < end; listing.drawn++) {
    const [previous, item] = [items[listing.drawn - 1], items[listing.drawn]];
    const heading = headingOf(item);
    if (heading && heading !== (previous && headingOf(previous))) results.append(make("h2", {}, heading));
    results.append(resultCard(item, terms));
  }
  byId("more").hidden = end === items.length;
  byId("more").textContent = `Show more (${items.length - end} left)`;
  nearEnd.disconnect();
  nearEnd.observe(byId("more"));
}

function drawFolder(state, wanted) {
  const link = (folder, ...content) => make("a", { href: addressOf({ ...state, folder, at: "" }) }, ...content);
  const names = state.folder.split("/").filter(Boolean);
  const trail = names.map((name, at) => link(names.slice(0, at + 1).join("/"), name));
  byId("trail").replaceChildren(link("", document.querySelector("h1").textContent), ...trail);
  const ids = new Set(wanted.map((item) => item.id));
  const children = contents(state.folder).slice(0, 1000).map((child) => {
    const count = child.ids.filter((id) => ids.has(id)).length;
    const size = make("small", { title: counted(count, "decision") }, count);
    return link(child.path, child.isFolder ? `${child.name}/` : child.name, " ", size);
  });
  byId("inside").replaceChildren(...children);
}

// Under each heading the nearest scope comes first, unless a search has given an order.
function inFolder(items, folder, isRanked) {
  const extents = governing(folder);
  const extent = (item) => extents.get(item.id);
  const inForce = (item) => item.shows[0] === "current";
  const headings = [`Governing ${folder}`, `Governing part of ${folder || "the code"}`, "Not in force"];
  const group = (item) => {
    if (!inForce(item)) return 2;
    return extent(item).isWhole ? 0 : 1;
  };
  const order = (one, other) =>
    group(one) - group(other) || (isRanked ? 0 : extent(other).nearness - extent(one).nearness);
  const headingOf = (item) => headings[group(item)];
  return { items: items.filter(extent).sort(order), headingOf };
}

function hintFor(state, terms, shown) {
  if (state.at && !byId(state.at)) return "This link's decision has been renamed or removed. Search for it by its words.";
  const missing = terms.filter((term) => term.isMissing && !term.isUnspaced).map((term) => `“${term.word}”`);
  if (shown.length && missing.length) return `No record has ${missing.join(" or ")}. These match the other words.`;
  if (shown.length && state.show === "rejected") return "Rejected decisions, and options that a decision turned down.";
  return "";
}

function draw(state) {
  const terms = termsOf(state.words);
  const byFolder = state.folder !== null;
  const found = terms.length ? rank(terms, INDEX) : ITEMS;
  const { items, headingOf } = byFolder ? inFolder(found, state.folder, terms.length) : { items: found };
  const shown = items.filter((item) => passes(item, state.show, state.source));
  const isList = byFolder || terms.length > 0;

  listing = { items: isList ? shown : [], terms, drawn: 0, headingOf: headingOf ?? (() => "") };
  results.replaceChildren();
  drawMore();
  if (!isList) drawTimeline(state, shown);
  if (byFolder) drawFolder(state, found.filter((item) => passes(item, state.show, state.source)));
  drawCounts(state, items, shown);

  hide(timeline, isList);
  hide(results, !isList);
  hide(byId("folders"), !byFolder);
  hide(byId("none"), !CARDS.length || (isList ? shown.length > 0 : MONTHS.some((month) => !month.hidden)));
  byId("by-date").textContent = terms.length ? "Best matches" : "Timeline";
  byId("hint").textContent = hintFor(state, terms, shown);
  hide(byId("hint"), !byId("hint").textContent);
  byId("log").classList.toggle("showing-rejected", state.show === "rejected");
  for (const [id, folder] of [["by-date", null], ["by-folder", state.folder ?? ""]]) {
    byId(id).href = addressOf({ ...state, folder, at: "" });
    byId(id).ariaCurrent = byFolder === (folder !== null) ? "page" : null;
  }
}
