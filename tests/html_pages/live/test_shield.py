"""The live shield beside scripts of our own writing. tests/publishing has real frameworks."""

import json

import pytest
from pages import ADDRESS, DETAILS, EMAIL, PHONE, html, page, shield

from falsetrail.browser.assistive import accessibility_tree
from falsetrail.browser.tab import NORMAL, Conditions
from falsetrail.html.scripts.live_shield import Drawing, with_live_shield
from falsetrail.scan.known import locate_all, merge
from falsetrail.verification.comparing.differences import picture_difference

CARD = (
    f'<p>Mail <a id="mail" href="mailto:{EMAIL}" title="To {EMAIL}">{EMAIL}</a></p>'
    f"<p>Call {PHONE} today</p><p>7 Marram Road<br>Quillby, CA 00912</p>"
)


def live(body="<div id=app></div>", head="", values=DETAILS, **options):
    return with_live_shield(page(html(body, head)), Drawing(values, **options))


@pytest.fixture
def visit(browser):
    def run(document, action, conditions=NORMAL):
        async def act(tab):
            tab.spoil(stay=True)
            result = await action(tab)
            assert tab.errors == []
            return result

        return browser.visit(document, act, conditions)

    return run


async def draw(tab, markup):
    await tab.page.evaluate("(markup) => { app.innerHTML = markup }", markup)


async def speech(tab):
    return "".join(node.text for node in await accessibility_tree(tab))


async def scraped(tab, details=DETAILS):
    root = (await tab.send("DOM.getDocument", depth=0))["root"]["backendNodeId"]
    source = await tab.send("DOM.getOuterHTML", backendNodeId=root, includeShadowDOM=True)
    text = await tab.page.evaluate("document.body.innerText")
    snapshot = await tab.page.locator("body").aria_snapshot()
    return {each.value for each in locate_all(source["outerHTML"] + text + snapshot, details)}


async def touch(tab, expression="app.innerHTML"):
    await tab.page.keyboard.press("Shift")
    return await tab.page.evaluate(expression)


def test_what_a_script_draws_looks_and_sounds_the_same_and_is_in_no_node(visit):
    style = "<style>p{display:flex;gap:40px} p>*{margin:9px} [href^=mailto]{color:red}"
    style += "#app{letter-spacing:2px}</style>"

    async def act(tab):
        await draw(tab, CARD)
        await tab.picture()
        # Into a page that is laid out already, where the order of drawn and real text can slip.
        await tab.page.evaluate("(text) => app.append(text)", f"Or {PHONE} {EMAIL}")
        return await tab.picture(), await speech(tab), await scraped(tab), await touch(tab)

    before = visit(page(html("<div id=app></div>", style)), act)
    after = visit(live(head=style), act)

    assert (before[2], after[2]) == ({EMAIL, PHONE, ADDRESS}, set())
    assert picture_difference(before[0], after[0]) == ""
    assert (after[1], after[3]) == (before[1], before[3])


def test_the_shield_s_file_holds_no_value():
    assert not locate_all(b"".join(live().assets.values()).decode(), DETAILS)


def test_a_value_is_known_however_a_script_writes_it(visit):
    others = {"email": ["ülo@näide.example"], "address": ["北京市海淀区学院路30号"]}
    values = merge(DETAILS, others, {"email": ["bo [at] quillby [dot] test"]})
    markup = (
        "<p>(415) 555-0199 / 001 415 555 0199 2024, INES@QUILLBY.TEST</p>"
        "<p><b>ines</b>@<i>quillby.test</i></p>"
        "<p>ines<!-- -->@<!-- -->quillby.test</p><p>ÜLO@näide.example</p>"
        "<p>地址北京市海淀区学院路30号。</p><p>bo [at] quillby [dot] test</p>"
        '<a href="https://wa.me/14155550199">Chat</a><a href="mailto:ines%40quillby.test">Mail</a>'
        f'<script type="application/ld+json">{json.dumps({"email": EMAIL})}</script>'
        "<p id=rest>joines@quillby.test, +1 415 555 0198, 17 Marram Road</p>"
    )

    async def act(tab):
        await draw(tab, markup)
        rest = await tab.page.evaluate("app.removeChild(rest).innerHTML")
        return rest, await scraped(tab, values), await tab.page.inner_text("#app"), await touch(tab)

    rest, got, text, restored = visit(live(values=values), act)

    assert rest == "joines@quillby.test, +1 415 555 0198, 17 Marram Road"
    assert got == set() and "bo" not in text
    assert restored == markup.partition("<p id=rest>")[0]


def test_a_framework_keeps_its_nodes_and_can_change_move_and_remove_them(visit):
    async def act(tab):
        await tab.page.evaluate(
            "(texts) => app.append(...self.own = texts.map((text) => new Text(text)))",
            [" Mail ", EMAIL, " or ", PHONE],
        )
        heard = []
        for change in (
            "0",
            "own[2].data = ' and '",
            "app.insertBefore(new Text('to '), own[1])",
            "own[3].data = ''",
            "app.prepend(own[1])",
            "app.removeChild(own[1])",
        ):
            await tab.page.evaluate(f"void ({change})")
            assert await scraped(tab) == set()
            heard.append(await speech(tab))
        return heard, await touch(tab, "own.map((node) => [node.data, node.isConnected])")

    heard, nodes = visit(live(), act)

    assert [each.removeprefix("Home").strip() for each in heard] == [
        f"Mail {EMAIL} or {PHONE}",
        f"Mail {EMAIL} and {PHONE}",
        f"Mail to {EMAIL} and {PHONE}",
        f"Mail to {EMAIL} and",
        f"{EMAIL} Mail to and",
        "Mail to and",
    ]
    assert nodes == [[" Mail ", True], [EMAIL, False], [" and ", True], ["", True]]


@pytest.mark.parametrize("rows", [1, 200])
def test_markup_that_a_script_copies_keeps_its_values(visit, rows):
    async def act(tab):
        await tab.page.evaluate(
            """async (markup) => {
              app.innerHTML = markup;
              await 0;
              app.innerHTML += "<hr>";
              await 0;
              app.normalize();
              self.saved = app.innerHTML;
            }""",
            CARD * rows,
        )
        await tab.settle()
        got, first = await scraped(tab), await touch(tab)
        await tab.page.evaluate("app.innerHTML = saved")
        return got, first, await tab.page.inner_html("#app") if rows == 1 else first

    assert visit(live(), act) == (set(), *[CARD * rows + "<hr>"] * 2)


def test_a_long_list_is_drawn_to_its_end(visit):
    async def act(tab):
        await draw(tab, f"<p>{EMAIL}</p>" * 700)
        assert await scraped(tab) == set()
        await tab.page.wait_for_function("document.querySelectorAll('ft-v').length == 700")
        return await speech(tab)

    assert visit(live(), act).count(EMAIL) == 700


def test_work_follows_the_change_and_not_the_size_of_the_page(visit):
    count = """() => {
      self.reads = 0;
      const { get, set } = Object.getOwnPropertyDescriptor(CharacterData.prototype, "data");
      Object.defineProperty(CharacterData.prototype, "data", {
        set, get() { return reads++, get.call(this); } });
    }"""

    async def act(tab):
        await draw(tab, "<p>Some words</p>" * 1000)
        await tab.page.evaluate(count)
        add = f"app.insertAdjacentHTML('beforeend', '<p>{EMAIL}</p>')"
        await tab.page.evaluate(add)
        before = await touch(tab, "reads")
        await tab.page.evaluate(add)
        return before, await tab.page.evaluate("reads") - before

    before, after = visit(live(), act)
    assert 0 < before < 20 and after < 20


def test_the_first_click_follows_the_true_link_and_a_script_s_click_is_no_touch(visit):
    async def act(tab):
        await draw(tab, CARD)
        await tab.page.evaluate(
            "mail.onclick = () => { self.went = mail.href.replace(/%E2%81%A./g, '');"
            " return false }; mail.click()"
        )
        await tab.page.mouse.move(30, 30)
        untouched = await tab.page.evaluate("went"), await scraped(tab)
        await tab.page.click("#mail")
        return untouched, await tab.page.evaluate("went")

    assert visit(live(), act) == (("mailto:", set()), f"mailto:{EMAIL}")


def test_a_shadow_root_and_a_name_in_an_attribute_are_shielded_and_spoken(visit):
    define = """(markup) => customElements.define("x-card", class extends HTMLElement {
      constructor() { super().attachShadow({ mode: "open" }).innerHTML = markup; } })"""

    async def act(tab):
        await draw(tab, f'<x-card></x-card><button aria-label="Call {PHONE}">☎</button>')
        await tab.page.evaluate(define, f"<p>{EMAIL}</p>")
        return await scraped(tab), await speech(tab)

    got, heard = visit(live(), act)
    assert got == set() and EMAIL in heard and f"Call {PHONE}" in heard


def test_what_a_person_edits_or_chooses_is_left_alone(visit):
    markup = f"<select><option>{EMAIL}</option></select><div contenteditable=''>{EMAIL}</div>"

    async def act(tab):
        await draw(tab, markup)
        return await tab.page.inner_html("#app")

    assert visit(live(), act) == markup.replace("'", '"')


def test_at_reveal_only_pressing_the_control_shows_the_values(visit):
    async def act(tab):
        await draw(tab, CARD)
        await touch(tab)
        hidden = await speech(tab)
        await tab.page.get_by_role("button", name="Show phone number").press("Enter")
        focused = await tab.page.evaluate("document.activeElement.textContent")
        await tab.page.evaluate("document.activeElement.blur()")
        return hidden, focused, await tab.page.inner_html("#app")

    hidden, focused, restored = visit(live(level="reveal"), act)
    assert not locate_all(hidden, DETAILS)
    assert (focused, restored) == (PHONE, CARD)


def test_a_framework_that_we_cannot_follow_finds_its_markup_and_keeps_it(visit):
    body = f"<div id=app data-hk=0>{CARD}</div>"
    script = "<script type=module>self.found = app.innerHTML</script>"
    protected = shield(page(html(body, script))).document
    assert not locate_all(protected.text, DETAILS)

    async def act(tab):
        return await tab.page.evaluate("[found, app.innerHTML, app.firstChild.childNodes.length]")

    assert visit(with_live_shield(protected, Drawing(DETAILS)), act) == [CARD, CARD, 2]


def test_the_values_go_again_once_a_framework_has_hydrated(visit):
    start = """<script>__sveltekit_app = {}; self.found = app.innerHTML;
      self.finish = () => app.insertAdjacentHTML("afterend", "<p id=svelte-announcer>")</script>"""
    protected = shield(page(html(f"<div id=app>{CARD}</div>{start}"))).document

    async def act(tab):
        await tab.page.evaluate("finish()")
        await tab.page.wait_for_function("!!app.querySelector('ft-v')", timeout=20_000)
        return await tab.page.evaluate("found"), await scraped(tab), await touch(tab)

    assert visit(with_live_shield(protected, Drawing(DETAILS)), act) == (CARD, set(), CARD)


NAMED = {"work": EMAIL, "desk": PHONE, "unused": "bo@quillby.test"}
ELEMENTS = (
    '<a id="mail" data-ft-contact="work"><i>✉</i> [email address]</a> '
    '<a id="call" data-ft-href="desk">Call</a><div id="app"></div>'
)


def test_a_named_value_is_filled_in_before_and_after_the_touch(visit):
    late = '<b id="late" data-ft-contact="desk">[phone number]</b>'

    async def act(tab):
        before = await speech(tab), await scraped(tab)
        await touch(tab)
        await draw(tab, late)
        filled = await tab.page.evaluate("[mail.textContent, mail.href, call.href, late.innerText]")
        await tab.page.evaluate("late.dataset.ftContact = 'work'")
        files = await tab.page.evaluate("performance.getEntriesByType('resource').map(e => e.name)")
        copied = await tab.page.evaluate("falsetrail.value('desk')")
        return *before, [*filled, await tab.page.inner_text("#late"), copied], files

    heard, got, values, files = visit(live(ELEMENTS, named=NAMED), act)

    assert EMAIL in heard and got == set()
    assert values == [f"✉ {EMAIL}", f"mailto:{EMAIL}", "tel:+14155550199", PHONE, EMAIL, PHONE]
    assert not any("unused" in name for name in files)


def test_a_named_value_does_not_wait_for_a_framework_that_the_policy_halts(browser):
    body = f"<div data-hk=0>{ELEMENTS}</div><script>hydrate()</script>"
    strict = Conditions(policy="default-src 'self'")

    async def act(tab):
        await tab.page.wait_for_timeout(300)
        return await touch(tab, "mail.href")

    assert browser.visit(live(body, named=NAMED), act, strict) == f"mailto:{EMAIL}"


def test_without_scripts_a_named_value_follows_its_words(visit):
    heard = visit(live(ELEMENTS, named=NAMED), speech, Conditions(scripts=False))
    assert EMAIL in heard and PHONE in heard
