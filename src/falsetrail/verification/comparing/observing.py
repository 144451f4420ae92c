"""What a person sees, hears, copies and finds on one page under one condition."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Literal

from falsetrail.browser.tab import Look, Picture, Tab
from falsetrail.html.versions import REVEAL_CONTROL
from falsetrail.scan import Details, values_of
from falsetrail.scan.known import locate_all

Motion = Literal["still", "ended", "endless"]
_QUIET_MS, _LONGEST_MS = 700, 6000
_REST = """([quiet, longest]) => new Promise((done) => {
  const end = (motion) => { observer.disconnect(); done(motion); };
  let timer = setTimeout(end, quiet, "still");
  const observer = new MutationObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(end, quiet, "ended");
  });
  const all = { subtree: true, childList: true, characterData: true, attributes: true };
  observer.observe(document, all);
  setTimeout(end, longest, "endless");
})"""
_FIND = """(phrases) => phrases.map((phrase) => {
  getSelection().removeAllRanges();
  return window.find(phrase) ? getSelection().toString() : null;
})"""
# Says where the focus was.
_LET_GO = """() => {
  const element = document.activeElement;
  const stops = [...document.querySelectorAll("a, button, input, select, textarea, summary")];
  element?.blur();
  focus();
  getSelection().removeAllRanges();
  scrollTo({ top: 0, left: 0, behavior: "instant" });
  return `${element?.localName} ${stops.indexOf(element)}`;
}"""
# Where every control is folded away, a copy of one stands in for it.
_FOCUS_CONTROL = """(selector) => {
  const controls = [...document.querySelectorAll(selector)];
  const takes = (control) =>
    (control.focus({preventScroll: true}), document.activeElement === control);
  if (!controls.length) return false;
  addEventListener("click", (window.falsetrailStay = (event) => event.preventDefault()));
  if (controls.some(takes)) return true;
  const stand = (window.falsetrailStand = document.createElement("ft-stand"));
  stand.append((controls[0].closest("ft-v") ?? controls[0]).cloneNode(true));
  document.documentElement.append(stand);
  return takes(stand.querySelector(selector));
}"""
_TIDY = """() => {
  document.activeElement?.blur();
  window.falsetrailStand?.remove();
  removeEventListener("click", falsetrailStay);
}"""

_MOST_FIELDS, _MOST_BUTTONS = 2, 4
# The buttons nearest to a value go first: a copy button stands beside what it copies.
_CHOOSE = """([phrases, mostFields, mostButtons]) => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter(
    (control) => !control.disabled && control.checkVisibility({ visibilityProperty: true }));
  const distance = (control) => {
    if (/copy|clipboard/i.test(control.outerHTML)) return 0;
    let steps = 1;
    for (let around = control; around && steps < 5; around = around.parentElement, steps++)
      if (phrases.some((phrase) => around.outerHTML.includes(phrase))) return steps;
    return Infinity;
  };
  const buttons = all("button, [role=button], [onclick], input[type=button]").slice(0, 100)
    .map((button) => [distance(button), button]).filter(([steps]) => steps < Infinity)
    .sort(([a], [b]) => a - b).slice(0, mostButtons).map(([, button]) => button);
  const fields = all("input:is(:not([type]), [type=text], [type=search])").slice(0, mostFields);
  const probe = (window.falsetrailProbe = { controls: [...buttons, ...fields], target: "" });
  window.open = (url) => { probe.target = String(url); };
  self.navigation?.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument) return;
    probe.target = event.destination.url;
    event.preventDefault();
  });
  const name = ({ ariaLabel, innerText, placeholder, id }) =>
    (ariaLabel || innerText || placeholder || id).trim().slice(0, 30);
  return [buttons.map(name), fields.map(name)];
}"""
# A person sees a button before pressing it, and some sites start a part only once it is seen.
_SCROLL_TO = '(index) => falsetrailProbe.controls[index].scrollIntoView({ behavior: "instant" })'
_CLICK = """async (index) => {
  falsetrailProbe.target = "";
  await navigator.clipboard.writeText("");
  falsetrailProbe.controls[index].click();
}"""
_CLICKED = "async () => [await navigator.clipboard.readText(), falsetrailProbe.target]"
_FOCUS = (
    "(index) => { const field = falsetrailProbe.controls[index]; field.focus(); field.select() }"
)
_FOLLOW = """(path) => [...document.links].find((link) =>
  decodeURI(link.pathname).replace(/(index)?\\.html$/, "").endsWith(path))?.click()"""

#: For each thing that was done, in words, what came of it.
Outcomes = dict[str, str]

# What loads styles and scripts is proved in the source, and seen in what it does.
_NODES = """(cleared) => {
  const skipped = "script, style, link, meta, [data-falsetrail]", nodes = [];
  const walk = (parent) => {
    let text = "";
    for (const node of parent.childNodes) {
      if (node.nodeType === 3 && !cleared.includes(`${parent.localName} `)) text += node.data;
      // A host stays, with the truth in it, for a script that keeps a model of the page.
      const stays = node.localName === "ft-v" && node.querySelector("ft-s")?.textContent === "";
      if (stays) text += node.textContent;
      if (stays || node.nodeType !== 1 || node.matches(skipped)) continue;
      const attributes = [...node.attributes]
        .filter(({ name }) => !cleared.includes(`${node.localName} ${name}`))
        .map(({ name, value }) => ` ${name}="${value}"`);
      nodes.push(text.trim() && text, `<${node.localName}${attributes.sort().join("")}>`);
      text = "";
      if (node.shadowRoot) walk(node.shadowRoot);
      walk(node.content instanceof DocumentFragment ? node.content : node);
      nodes.push(`</${node.localName}>`);
    }
    // Our note ends a paragraph that was left open, and with it the spaces after </body>.
    nodes.push(text.trimEnd());
  };
  walk(document);
  return nodes.filter(Boolean).map((node) => node.replaceAll("\\0", "")).join("\\0");
}"""
_QUOTED = 90


async def pictures(tab: Tab, looks: Mapping[str, Look], *, adapts: bool) -> dict[str, Picture]:
    """`adapts`: the page has scripts, which may answer a new size or medium."""
    taken, shown = {}, Look()
    for name, look in looks.items():
        if look != shown:
            await tab.display(shown := look)
            if adapts:
                await tab.settle()
        taken[name] = await tab.picture()
    if shown != Look():
        await tab.display(Look())
    return taken


async def come_to_rest(tab: Tab) -> Motion:
    """Wait until the page has stopped changing, for a few seconds at most."""
    motion: Motion = await tab.page.evaluate(_REST, [_QUIET_MS, _LONGEST_MS])
    return motion


async def let_go(tab: Tab) -> str:
    """Drop the focus and the selection. Return the element that had the focus."""
    return str(await tab.page.evaluate(_LET_GO))


def phrases_in(text: str, details: Details) -> list[str]:
    """Return the values as a text spells them, line by line: find does not cross a block's end."""
    spellings = (text[slice(*match.span)] for match in locate_all(text, details))
    lines = (" ".join(line.split()) for each in spellings for line in each.split("\n"))
    return list(dict.fromkeys(filter(None, lines)))


async def copy_all(tab: Tab) -> str:
    await tab.page.keyboard.press("ControlOrMeta+a")
    async with tab.clipboard:
        await tab.page.evaluate("navigator.clipboard.writeText('')")
        await tab.page.keyboard.press("ControlOrMeta+c")
        return str(await tab.page.evaluate("navigator.clipboard.readText()"))


async def find(tab: Tab, phrases: list[str]) -> dict[str, str | None]:
    """What find-in-page selects for each phrase; None where it finds nothing."""
    return dict(zip(phrases, await tab.page.evaluate(_FIND, phrases), strict=True))


async def press_reveal_button(tab: Tab) -> None:
    """Press the first "Show" button that the keyboard can reach, or a link that waits for one."""
    if await tab.page.evaluate(_FOCUS_CONTROL, f"{REVEAL_CONTROL}, a[data-ft-show]"):
        await tab.page.keyboard.press("Enter")
        await tab.page.evaluate(_TIDY)
        await let_go(tab)


async def work_controls(
    tab: Tab, details: Details, text: str, phrases: list[str], patient: bool
) -> Outcomes:
    """`text` is the original's own. A `patient` person waits for a search that answers late."""

    async def values_shown(sought: Details = details) -> str:
        if patient:
            await come_to_rest(tab)
        # Not all the text: a site's search finds less once the value is out of its index.
        found = locate_all(await tab.text(), sought)
        return f"shows {', '.join(sorted({value for _, value, _ in found})) or 'no contact'}"

    # A site's search quotes other pages, from an index that has lost their values.
    own = values_of(locate_all(text, details))
    outcomes = {}
    buttons, fields = await tab.page.evaluate(_CHOOSE, [phrases, _MOST_FIELDS, _MOST_BUTTONS])
    for index, name in enumerate(buttons):
        await tab.page.evaluate(_SCROLL_TO, index)
        await tab.settle()
        async with tab.clipboard:
            await tab.page.evaluate(_CLICK, index)
            await tab.settle()
            copied, target = await tab.page.evaluate(_CLICKED)
        result = f"copies “{copied}”" if copied else f"opens {target}" if target else ""
        outcomes[f"button {index + 1} (“{name}”)"] = result or await values_shown()
    for index, name in enumerate(fields if phrases else (), start=len(buttons)):
        await tab.page.evaluate(_FOCUS, index)
        await tab.page.keyboard.insert_text(phrases[0][:-1])
        await tab.page.keyboard.type(phrases[0][-1])
        await tab.settle()
        action = f"typing {phrases[0]} into field {index + 1} (“{name}”)"
        outcomes[action] = await values_shown(own)
        await tab.page.evaluate(_FOCUS, index)
        await tab.page.keyboard.press("Backspace")
    return outcomes


async def follow_in_place(tab: Tab, name: str) -> str:
    """The text after a click on the link to this file, which a script may load into the page."""
    await tab.page.evaluate(_FOLLOW, "/" + name.removesuffix(".html").removesuffix("index"))
    await tab.settle()
    return await tab.text()


def control_difference(before: Outcomes, after: Outcomes) -> str:
    for action, outcome in before.items():
        if (now := after.get(action, "is gone")) != outcome:
            return f"{action} {now[:120]}; on the original it {outcome[:120]}"
    return ""


async def nodes(tab: Tab, cleared: list[str]) -> list[str]:
    """Tags and text, in order. One string crosses from the browser much faster than a list."""
    return str(await tab.page.evaluate(_NODES, cleared)).split("\0")


def differ_in_numbers(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether in nothing else, as two loads of a page with a counter do."""
    return len({re.sub(r"\d[\d.,]*", "", "".join(each)) for each in (old, new)}) == 1


def dom_difference(old: Sequence[str], new: Sequence[str], old_again: Sequence[str] = ()) -> str:
    """What differs between two loads of the original, such as a time, is not compared."""
    unstable = old_again if len(old_again) == len(old) == len(new) else old
    for before, after, again in zip_longest(old, new, unstable, fillvalue=""):
        if before != after and before == again:
            return f"“{before.strip()[:_QUOTED]}” is now “{after.strip()[:_QUOTED]}”"
    return ""
