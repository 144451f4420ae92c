// Readability.js on the HTML, as servers use it: no script runs. Its text and its markup count.
const fs = require("node:fs");
const { Readability } = require("@mozilla/readability");
const { JSDOM, VirtualConsole } = require("jsdom");

(async () => {
  const job = JSON.parse(fs.readFileSync(0, "utf8"));
  const texts = {};
  for (const url of job.urls) {
    const html = Buffer.from(await (await fetch(url)).arrayBuffer());
    const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
    const article = new Readability(window.document).parse();
    texts[url] = `${article?.textContent}\n${article?.content}`;
  }
  fs.writeFileSync(job.output, JSON.stringify([texts]));
})();
