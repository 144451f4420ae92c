// Tells the site's values from other text by their digests, so the page is sent no value.
// live_shield.py makes them, and must count the same characters.

import { decode, isAutomated } from "../common.js";

/** @import { Match } from "./shield.js" */

const labels = site.waits || isAutomated ? site.show : site.words;
/** @type {(start: number, end: number, kind: string) => Match} */
const match = (start, end, kind) => ({ start, end, words: site.words[kind], label: labels[kind] });

const [ofEmails, ofPhones, ofPhrases, shift, reach] = decode(site.digests);
const [emails, phones, phrases] = [ofEmails, ofPhones, ofPhrases].map((each) => new Set(each));
const SEED = 0x811c9dc5;
/** @type {(digest: number, code: number) => number} */
const mix = (digest, code) => Math.imul(digest ^ code, 0x01000193);

// Each Chinese, Japanese or Korean character is a word, since no spaces tell.
const OTHER = 0,
  LETTER = 1,
  DIGIT = 2,
  ALONE = 3;
/** @type {(code: number) => number} */
const classOf = (code) => {
  if (code > 127) {
    if (!/[\p{L}\p{N}]/u.test(String.fromCharCode(code))) return OTHER;
    return code < 0x2e80 ? LETTER : ALONE;
  }
  if (code > 47 && code < 58) return DIGIT;
  return code == 64 ? ALONE : (code |= 32) > 96 && code < 123 ? LETTER : OTHER;
};
/** @type {(code: number) => number} */
const lower = (code) =>
  code < 128 ? code | (+(code > 64) << 5) : String.fromCharCode(code).toLowerCase().charCodeAt(0);

// The end of the longest known run of whole words that begins at `start`, or 0.
/** @type {(text: string, start: number, limit: number, isKnown: (digest: number, at: number) => boolean) => number} */
const longest = (text, start, limit, isKnown) => {
  let digest = SEED,
    end = 0,
    kind = classOf(text.charCodeAt(start));
  if (!kind || (kind < ALONE && start && kind == classOf(text.charCodeAt(start - 1)))) return 0;
  for (let at = start; at < limit; at++) {
    const next = at + 1 < text.length ? classOf(text.charCodeAt(at + 1)) : OTHER;
    if (kind) {
      digest = mix(digest, lower(text.charCodeAt(at)));
      if ((kind == ALONE || next != kind) && isKnown(digest, at)) end = at + 1;
    }
    kind = next;
  }
  return end;
};

// Of a text that has only ASCII letters, digits and "@". This is most of the work on a long list.
/** @type {(text: string) => number} */
const shortDigest = (text) => {
  let digest = SEED;
  for (let at = 0; at < text.length; at++) digest = mix(digest, text.charCodeAt(at));
  return digest >> shift;
};

const AROUND_A_SIGN = /@(?<=([^\s:]{1,64})@)[^\s,]{1,128}/y;
const PLAIN_EMAIL = /@(?<=([\w.+-]{1,64})@)[\w.-]*\w/y;
// A link and its text repeat each other.
const knownEmails = new Set();
/** @type {(text: string, found: Match[]) => void} */
const findEmails = (text, found) => {
  for (let sign = text.indexOf("@"); sign >= 0; sign = text.indexOf("@", sign + 1)) {
    PLAIN_EMAIL.lastIndex = sign;
    const plain = PLAIN_EMAIL.exec(text),
      email = plain ? plain[1] + plain[0] : "";
    const bare = () => email.toLowerCase().replace(/[_.+-]/g, "");
    if (plain && (knownEmails.has(email) || emails.has(shortDigest(bare())))) {
      knownEmails.add(email);
      found.push(match(sign - plain[1].length, PLAIN_EMAIL.lastIndex, "email"));
      continue;
    }
    // It may span elements, touch other words or have other letters.
    AROUND_A_SIGN.lastIndex = sign;
    const around = AROUND_A_SIGN.exec(text);
    /** @type {(digest: number, at: number) => boolean} */
    const isKnown = (digest, at) => at > sign && emails.has(digest >> shift);
    for (let start = around ? sign - around[1].length : sign; start < sign; start++) {
      const end = longest(text, start, AROUND_A_SIGN.lastIndex, isKnown);
      if (end && found.push(match(start, end, "email"))) break;
    }
  }
};

// A number is known by its last seven digits, however a script formats the rest.
const NUMBER = /[+(]*\d[\d\0 \xa0\u202f\u2010-\u2015()./-]{5,}\d/g;
/** @type {(text: string, found: Match[]) => void} */
const findPhones = (text, found) => {
  for (let run; (run = NUMBER.exec(text));) {
    // From the right, a group of digits at a time: two numbers may stand side by side.
    for (let rest = run[0], digits; (digits = rest.slice(-32).replace(/\D/g, "")).length > 6;) {
      if (!phones.has(shortDigest(digits.slice(-7)))) {
        rest = rest.slice(0, rest.length - (/\D*\d*$/.exec(rest.slice(-32))?.[0].length ?? 0));
        continue;
      }
      const before = rest.length < 20 && !rest.includes("\0") ? 0 : startOfNumber(rest);
      found.push(match(run.index + before, run.index + rest.length, "phone"));
      rest = rest.slice(0, before).replace(/\D+$/, "");
    }
  }
};
// The last seven digits, and as many before them as a number can have, within their element.
/** @type {(text: string) => number} */
const startOfNumber = (text) => {
  const tail = text.slice(-48);
  const number = /[+(]*(?:\d[^\d\0+]{0,3}){0,7}(?:\d\D*){6}\d$/.exec(tail);
  return text.length - (number?.[0] ?? tail).length;
};

/** @type {(text: string, found: Match[]) => void} */
const findPhrases = (text, found) => {
  const isKnown = (/** @type {number} */ digest) => phrases.has(digest);
  for (let start = 0; start < text.length; start++) {
    const end = longest(text, start, Math.min(start + reach, text.length), isKnown);
    if (end) (found.push(match(start, end, "address")), (start = end - 1));
  }
};

// In order, without overlaps. "\0" in `text` is where an element begins or ends.
/** @type {(text: string) => Match[]} */
export const findByDigest = (text) => {
  /** @type {Match[]} */
  const found = [];
  if (emails.size) findEmails(text, found);
  if (phones.size) findPhones(text, found);
  if (phrases.size) findPhrases(text, found);
  if (found.length < 2) return found;
  /** @type {Match | undefined} */
  let last;
  return found
    .sort((one, other) => one.start - other.start)
    .filter((each) => {
      if (!last || each.start >= last.end) return (last = each);
      last.end = Math.max(last.end, each.end);
    });
};
