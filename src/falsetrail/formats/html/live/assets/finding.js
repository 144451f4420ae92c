// Tells the site's values from other text by their digests, so the page is sent no value.
// digests.py makes them, and must count the same characters.

const readDigests = (letters) => {
  const digests = new Set();
  for (let at = 0; at < letters.length; ) {
    let digest = 0;
    for (const end = at + 8; at < end; at++) digest = digest << 4 | letters.charCodeAt(at) - 97;
    digests.add(digest);
  }
  return digests;
};
const emails = readDigests(site.emails);
const phones = readDigests(site.phones);
const phrases = readDigests(site.phrases);
const SEED = 0x811c9dc5;
const mix = (digest, code) => Math.imul(digest ^ code, 0x01000193);
const shorten = (digest) => digest >> site.shift;

// Each Chinese, Japanese or Korean character is a word, since no spaces tell.
const OTHER = 0, LETTER = 1, DIGIT = 2, ALONE = 3;
const classOf = (code) => {
  if (code > 127) {
    if (!/[\p{L}\p{N}]/u.test(String.fromCharCode(code))) return OTHER;
    return code < 0x2e80 ? LETTER : ALONE;
  }
  if (code > 47 && code < 58) return DIGIT;
  return code == 64 ? ALONE : (code |= 32) > 96 && code < 123 ? LETTER : OTHER;
};
const lower = (code) => code < 128 ? code | (code > 64) << 5
  : String.fromCharCode(code).toLowerCase().charCodeAt(0);

// The end of the longest known run of whole words that begins at `start`, or 0.
const longest = (text, start, limit, isKnown) => {
  let digest = SEED, end = 0, kind = classOf(text.charCodeAt(start));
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

const findEmails = (text, found) => {
  let sign = -1, done = 0;
  const isKnown = (digest, at) => at > sign && emails.has(shorten(digest));
  while ((sign = text.indexOf("@", sign + 1)) >= 0) {
    let start = sign, limit = sign;
    while (start > done && sign - start < 64 && !isSpace(text.charCodeAt(start - 1))) start--;
    while (limit < text.length && limit - sign < 128 && !isSpace(text.charCodeAt(limit))) limit++;
    for (; start < sign; start++) {
      const end = longest(text, start, limit, isKnown);
      if (!end) continue;
      found.push({ start, end: done = end, kind: "email" });
      break;
    }
  }
};
const isSpace = (code) => code && code < 33;

// A number is known by its last seven digits, however a script formats the rest.
const NUMBER = /[+(]*\d[\d\0 \xa0\u202f\u2010-\u2015()./-]{5,}\d/g;
const findPhones = (text, found) => {
  for (let match; (match = NUMBER.exec(text)); ) {
    let digits = [], from = match.index;
    for (let at = from; at < NUMBER.lastIndex; at++) {
      if (classOf(text.charCodeAt(at)) != DIGIT) continue;
      if (digits.push(at) < 7 || classOf(text.charCodeAt(at + 1)) == DIGIT) continue;
      let digest = SEED;
      for (let back = 7; back; back--) digest = mix(digest, text.charCodeAt(digits[digits.length - back]));
      if (!phones.has(shorten(digest))) continue;
      const start = Math.max(from, text.lastIndexOf("\0", digits[digits.length - 7]) + 1);
      found.push({ start, end: from = at + 1, kind: "phone" });
      digits = [];
    }
  }
};

const findPhrases = (text, found) => {
  const isKnown = (digest) => phrases.has(digest);
  for (let start = 0; start < text.length; start++) {
    const end = longest(text, start, Math.min(start + site.reach, text.length), isKnown);
    if (end) found.push({ start, end, kind: "address" }), start = end - 1;
  }
};

// In order, without overlaps. "\0" in `text` is where an element begins or ends.
const find = (text) => {
  const found = [];
  if (emails.size) findEmails(text, found);
  if (phones.size) findPhones(text, found);
  if (phrases.size) findPhrases(text, found);
  let last;
  return found.sort((one, other) => one.start - other.start).filter((each) => {
    if (!last || each.start >= last.end) return last = each;
    last.end = Math.max(last.end, each.end);
  });
};
