"use strict";
// The page reads well without this script, which adds the search and the filters.

const form = document.querySelector("form");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const FILLER = new Set("a an and choose chose did do for in is of on or the to use we what why".split(" "));
const CHINESE_FILLER = /为什么|我们|什么|选择|[的了吗]/g;

const texts = new Map();
function textOf(element) {
  if (!texts.has(element)) {
    // A chain quotes the titles of other decisions.
    const parts = element.matches(".decision") ? element.querySelector("details") : element;
    texts.set(element, fold(parts.textContent));
  }
  return texts.get(element);
}

// "caching" finds "cache", and "retries" finds "retry". Chinese is matched two characters at a time.
function stems(query) {
  const words = fold(query).replace(CHINESE_FILLER, " ").match(/\p{sc=Han}{1,2}|(?:(?!\p{sc=Han})[\p{L}\p{N}+#])+/gu) || [];
  const telling = words.filter((word) => !FILLER.has(word));
  return (telling.length ? telling : words).map((word) =>
    word.replace(/^(.{3,}?)(ies|ied|ing|ed|es|s|e|y)$/, (_, stem) => stem.replace(/^(.{2,})(.)\2$/, "$1$2")),
  );
}

function filter() {
  const wanted = stems(form.words.value);
  const [show, source] = [form.show.value, form.source.value];
  for (const card of all(".card")) {
    const title = textOf(card.querySelector("h3"));
    const rest = wanted.filter((stem) => !title.includes(stem));
    const items = all(".item", card);
    for (const item of items) {
      const fits = (!show || item.dataset.show === show) && (!source || card.dataset.source === source);
      item.hidden = !fits || !rest.every((stem) => textOf(item).includes(stem));
    }
    const bare = !items.length && !show && !rest.length && (!source || card.dataset.source === source);
    card.hidden = !bare && items.every((item) => item.hidden);
  }
  for (const list of all(".questions")) list.hidden = !list.querySelector(".item:not([hidden])");
  for (const month of all(".month")) month.hidden = !month.querySelector(".card:not([hidden])");

  const [kind, noun] = show === "open" ? [".questions .item", "open question"] : [".decision", "decision"];
  const [total, shown] = [all(kind).length, all(`${kind}:not([hidden])`).length];
  const share = shown === total ? total : `${shown} of ${total}`;
  document.getElementById("count").textContent = `${share} ${noun}${total === 1 ? "" : "s"}`;
  document.getElementById("none").hidden = !all(".card").length || all(".card:not([hidden])").length > 0;
}

function clear() {
  form.reset();
  filter();
}

// A link may lead to a decision that is closed, or that the filters hide.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target?.matches(".decision, .card")) return;
  if (target.closest("[hidden]")) clear();
  if (target.matches(".decision")) target.querySelector("details").open = true;
  target.scrollIntoView();
  setTimeout(() => target.querySelector("summary")?.focus({ preventScroll: true }));
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.querySelector("#none button").addEventListener("click", () => {
  clear();
  form.words.focus();
});
document.addEventListener("click", (event) => reveal(event.target.closest('a[href^="#"]')?.hash ?? ""));
window.addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clear();
  if (event.key === "/" && event.target !== form.words && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    form.words.focus();
  }
});
reveal(location.hash);
