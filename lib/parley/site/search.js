"use strict";
// Ranking and highlighting. The index is made as the page loads, which keeps the file small.

const DATA = JSON.parse(document.getElementById("data").content.textContent);
const FILLER = new Set(DATA.filler);
const UNSPACED = new RegExp(DATA.unspaced);
const LETTER = `[a-z0-9]|(?!${DATA.unspaced})[\\p{L}\\p{N}\\p{M}]`;
const WORDS = new RegExp(`c\\+\\+|[cf]#|${DATA.unspaced}|(?:${LETTER})+`, "giu");
const ASCII_WORDS = /c\+\+|[cf]#|[a-z0-9]+/g; // The same for folded ASCII, and much quicker.
const MOST_TERMS = 24;
const FIELD_WEIGHTS = { title: 8, gist: 3, body: 1 };
// How a word of the text answers a word of the question.
const [UNLIKE, INSIDE, STARTS, SAME] = [0, 1, 2, 3];

function fold(text) {
  const unaccented = (run) => run.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return text.replace(/[^\0-\x7f]+/g, unaccented).toLowerCase();
}

// "caching" and "cache" have one stem, and so have "retries" and "retry".
function stem(word) {
  const singular = word.replace(/^(.{2,}[^s])s$/, "$1");
  const bare = singular.replace(/^(.{3,}?)(ation|ying|ied|ing|ate|ated|ating|ed|ie|e|y)$/, "$1");
  return bare.replace(/^(.{2,})(.)\2$/, "$1$2");
}

class Term {
  constructor(word) {
    this.word = word;
    this.isUnspaced = UNSPACED.test(word);
    this.stem = this.isUnspaced ? word : stem(word);
    this.needle = word.length > 6 ? this.stem.slice(0, word.length - 2) : this.stem; // Every match holds it.
    this.least = INSIDE;
  }

  likeness(found) {
    if (!found.includes(this.needle)) return UNLIKE;
    if (this.isUnspaced) return SAME;
    const [shorter, longer] = found.length < this.word.length ? [found, this.word] : [this.word, found];
    const isShortForm = shorter.length >= 5 && longer.length - shorter.length <= 2 && longer.startsWith(shorter);
    if (isShortForm || stem(found) === this.stem) return SAME; // As "postgres" is for "postgresql".
    if (found.startsWith(this.word)) return STARTS;
    return this.word.length > 3 && found.includes(this.word) ? INSIDE : UNLIKE;
  }
}

// For each word, the numbers of the items that have it, each followed by how often and how prominently.
function indexOf(items) {
  const index = new Map();
  items.forEach(({ text }, number) => {
    const bulk = 0.5 + text.body.length / 4000; // A word says less of a long text.
    for (const [field, usual] of Object.entries(FIELD_WEIGHTS)) {
      const weight = field === "body" ? usual / bulk : usual;
      const folded = fold(text[field]);
      for (const word of folded.match(/[^\0-\x7f]/.test(folded) ? WORDS : ASCII_WORDS) ?? []) {
        const places = index.get(word);
        if (!places) index.set(word, [number, weight]);
        else if (places[places.length - 2] === number) places[places.length - 1] += weight;
        else places.push(number, weight);
      }
    }
  });
  return { items, words: [...index.keys()], places: [...index.values()] };
}

// Chinese has no spaces, so it is matched in overlapping pairs of characters.
function split(text) {
  const pairs = (run) => Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2));
  return [...new Set((text.match(WORDS) ?? []).flatMap((word) => (UNSPACED.test(word) ? pairs(word) : word)))];
}

function termsOf(question) {
  const folded = fold(question);
  const telling = split(folded.replace(new RegExp(DATA.fillerPhrases, "g"), " ")).filter((word) => !FILLER.has(word));
  const whole = telling.filter((word) => word.length > 1 || !UNSPACED.test(word));
  const words = [whole, telling, split(folded)].find((each) => each.length) ?? [];
  return words.slice(0, MOST_TERMS).map((word) => new Term(word));
}

// For each item, the best likeness that one of its words has to the term, and the weight of those words.
function hitsOf(term, index) {
  const likenesses = new Uint8Array(index.items.length);
  const weights = new Float32Array(index.items.length);
  index.words.forEach((word, at) => {
    const likeness = term.likeness(word);
    const places = index.places[at];
    for (let each = 0; likeness && each < places.length; each += 2) {
      const number = places[each];
      if (likeness > likenesses[number]) weights[number] = 0;
      if (likeness < likenesses[number]) continue;
      likenesses[number] = likeness;
      weights[number] += places[each + 1];
    }
  });
  return { likenesses, weights };
}

// Adds a term to the scores. The word itself always counts for more than one that only looks like it.
function credit(term, index, matches) {
  const { likenesses, weights } = hitsOf(term, index);
  const best = [SAME, STARTS, INSIDE].find((likeness) => likenesses.includes(likeness));
  term.isMissing = !best;
  if (term.isMissing) return;
  term.least = term.word.length > 3 ? Math.min(best, STARTS) : best;
  const holders = likenesses.filter((likeness) => likeness === best).length;
  const rarity = Math.log(1 + (matches.length + 1) / (holders + 0.5));
  matches.forEach((match, number) => {
    if (likenesses[number] < term.least) return;
    const strength = weights[number] / (weights[number] + 4);
    match.score += rarity * (likenesses[number] === best ? 0.4 + 0.6 * strength : 0.4 * strength);
    match.coverage += rarity;
  });
}

// The items that hold most of the question, best first.
function rank(terms, index) {
  let found = index.items.map((item) => ({ item, score: 0, coverage: 0 }));
  for (const term of terms) credit(term, index, found);
  const most = found.reduce((best, match) => Math.max(best, match.coverage), 0);
  found = found.filter((match) => match.coverage > most * 0.55);

  // A whole record repeats its decisions, so it is a result only if it has more of the question than they have.
  const inParts = new Map();
  for (const { item, coverage } of found) {
    if (item.kind !== "record") inParts.set(item.card, Math.max(coverage, inParts.get(item.card) ?? 0));
  }
  found = found.filter(({ item, coverage }) => item.kind !== "record" || coverage > (inParts.get(item.card) ?? 0));
  for (const match of found) match.score *= match.item.kind === "decision" ? 1 : 0.8;

  // What replaced a match comes just ahead of it, if it answers as much of the question.
  const byId = new Map(found.map((match) => [match.item.id, match]));
  for (const match of [...found].reverse()) {
    for (const successor of match.item.successors.map((id) => byId.get(id))) {
      if (successor?.coverage >= match.coverage) successor.score = Math.max(successor.score, match.score + 1e-6);
    }
  }
  return found.sort((one, other) => other.score - one.score).map((match) => match.item);
}

// Where the terms are in a text as it is written, in order and without overlaps.
function spans(text, terms) {
  const found = [];
  for (const { 0: word, index } of text.matchAll(WORDS)) {
    const folded = fold(word);
    for (const term of terms) {
      if (term.isMissing || term.likeness(folded) < term.least) continue;
      const parts = term.isUnspaced ? word.matchAll(term.word) : [{ 0: word, index: 0 }];
      for (const part of parts) found.push([index + part.index, index + part.index + part[0].length]);
    }
  }
  const merged = [];
  for (const span of found.sort((one, other) => one[0] - other[0])) {
    const last = merged.at(-1);
    if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
    else merged.push(span);
  }
  return merged;
}

function highlight(element, terms) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (terms.length && walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes.filter((each) => !each.parentElement.matches("mark"))) {
    for (const [start, end] of spans(node.data, terms).reverse()) {
      const word = node.splitText(start);
      word.splitText(end - start);
      const mark = document.createElement("mark");
      word.replaceWith(mark);
      mark.append(word);
    }
  }
}

// The words around the first place where an element has the term.
function excerpt(element, term) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const [span] = fold(node.data).includes(term.needle) ? spans(node.data, [term]) : [];
    if (!span) continue;
    const block = node.parentElement.closest("p, li, td, th, pre, summary") ?? node.parentElement;
    const text = block.textContent;
    const at = text.indexOf(node.data) + span[0];
    const before = at > 70 ? `…${text.slice(at - 70, at).replace(/^[!-~]*\s/, "")}` : text.slice(0, at);
    const after = text.length > at + 130 ? `${text.slice(at, at + 130).replace(/\s[!-~]*$/, "")}…` : text.slice(at);
    return before + after;
  }
  return "";
}
