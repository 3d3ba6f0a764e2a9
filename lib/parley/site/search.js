"use strict";
// Ranking and highlighting. Plain substring scans are quick enough for thousands of records, so there is no index.

const DATA = JSON.parse(document.getElementById("data").content.textContent);
const FILLER = new Set(DATA.filler);
const UNSPACED = new RegExp(DATA.unspaced);
const LETTER = new RegExp(`(?!${DATA.unspaced})[\\p{L}\\p{N}]`, "u");
const WORDS = new RegExp(`${DATA.unspaced}|\\b(?:c\\+\\+|[cf]#)|(?:${LETTER.source}\\p{M}*)+`, "giu");
const MOST_TERMS = 24;
const ENOUGH_HITS = 6;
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
    this.needle = word.length > 6 ? this.stem.slice(0, word.length - 2) : this.stem;
    this.least = INSIDE;
    this.known = new Map();
  }

  likeness(found) {
    if (!this.known.has(found)) this.known.set(found, this.compare(found));
    return this.known.get(found);
  }

  compare(found) {
    const [shorter, longer] = found.length < this.word.length ? [found, this.word] : [this.word, found];
    const isShortForm = shorter.length >= 5 && longer.length - shorter.length <= 2 && longer.startsWith(shorter);
    if (isShortForm || stem(found) === this.stem) return SAME; // As "postgres" is for "postgresql".
    if (found.startsWith(this.word)) return STARTS;
    return this.word.length > 3 && found.includes(this.word) ? INSIDE : UNLIKE;
  }

  // Calls back with the likeness and the place of each word that may answer, until it returns true.
  scan(text, visit) {
    for (let at = text.indexOf(this.needle); at >= 0; ) {
      let [start, end] = [at, at + this.needle.length];
      if (!this.isUnspaced) {
        while (isLetter(text, start - 1)) start--;
        while (isLetter(text, end)) end++;
      }
      const likeness = this.isUnspaced ? SAME : this.likeness(text.slice(start, end));
      if (likeness >= this.least && visit(likeness, start, end)) return;
      at = text.indexOf(this.needle, end);
    }
  }

  // The best likeness in an item, and how often and how prominently the item has it.
  hit(item) {
    const hit = { likeness: UNLIKE, weight: 0 };
    for (const field in FIELD_WEIGHTS) {
      let count = 0;
      this.scan(item.text[field], (likeness) => {
        if (likeness > hit.likeness) Object.assign(hit, { likeness, weight: 0 });
        if (likeness < hit.likeness) return false;
        hit.weight += field === "body" ? 1 / item.bulk : FIELD_WEIGHTS[field];
        return likeness === SAME && (field !== "body" || ++count >= ENOUGH_HITS);
      });
    }
    return hit;
  }
}

function isLetter(text, at) {
  const code = text.charCodeAt(at);
  if (code < 128) return (code >= 97 && code <= 122) || (code >= 48 && code <= 57);
  return code >= 128 && LETTER.test(text[at]);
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

// Adds a term to the scores. The word itself always counts for more than one that only looks like it.
function credit(term, items, matches) {
  const hits = items.map((item) => term.hit(item));
  const best = hits.reduce((most, hit) => Math.max(most, hit.likeness), UNLIKE);
  term.least = term.word.length > 3 ? Math.min(best, STARTS) : best;
  term.isMissing = best === UNLIKE;
  if (term.isMissing) return;
  const holders = hits.filter((hit) => hit.likeness === best).length;
  const rarity = Math.log(1 + (items.length + 1) / (holders + 0.5));
  hits.forEach((hit, index) => {
    if (hit.likeness < term.least) return;
    const item = items[index];
    if (!matches.has(item)) matches.set(item, { item, score: 0, coverage: 0 });
    const match = matches.get(item);
    const strength = hit.weight / (hit.weight + 4);
    match.score += rarity * (hit.likeness === best ? 0.4 + 0.6 * strength : 0.4 * strength);
    match.coverage += rarity;
  });
}

// The items that hold most of the question, best first.
function rank(terms, items) {
  const matches = new Map();
  for (const term of terms) credit(term, items, matches);
  let found = [...matches.values()];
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
      if (term.isMissing || !folded.includes(term.needle)) continue;
      if (term.isUnspaced) term.scan(word, (_, start, end) => void found.push([index + start, index + end]));
      else if (term.likeness(folded) >= term.least) found.push([index, index + word.length]);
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
    let at = -1;
    term.scan(fold(node.data), (_, start) => (at = start) >= 0);
    if (at < 0) continue;
    const block = node.parentElement.closest("p, li, td, th, pre, summary") ?? node.parentElement;
    const text = block.textContent;
    at += text.indexOf(node.data);
    const before = at > 70 ? `…${text.slice(at - 70, at).replace(/^[!-~]*\s/, "")}` : text.slice(0, at);
    const after = text.length > at + 130 ? `${text.slice(at, at + 130).replace(/\s[!-~]*$/, "")}…` : text.slice(at);
    return before + after;
  }
  return "";
}
