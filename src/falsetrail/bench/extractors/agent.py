"""`agent`: a model with a browser, a few actions and a budget of steps.

It is given documents and never a URL. The browser shows them from loopback, and stays on the page
whatever is pressed.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from falsetrail.bench.extractors import Answer
from falsetrail.bench.extractors.llm import STATUSES, LlmExtractor
from falsetrail.bench.models import Completion, Model, Prompt, with_complete
from falsetrail.browser import Browser
from falsetrail.browser.assistive import accessibility_tree, press, spoken_text, text_and_links
from falsetrail.browser.tab import Tab
from falsetrail.document import Document
from falsetrail.reading import View
from falsetrail.scan import LABELS, Category

MOST_STEPS = 4
_MOST_CONTROLS, _LONGEST_LABEL = 20, 40
_CONTROLS = "a[href], button, summary, [role=button]"
_ANSWER, _KEY, _TREE = "answer now", "press the Tab key", "read the accessibility tree"
_QUESTION = """You are looking for this person's {wanted} in a web browser. The page shows:

{page}

{history}If the page gives the {wanted} itself, answer now. If not, act to get it. \
Which of these do you do next?
{actions}"""


class BrowsingAgent:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.settings = (MOST_STEPS, _QUESTION)

    def browse(
        self, pages: Sequence[Document], browser: Browser, category: Category
    ) -> tuple[Answer, View, tuple[int, int, float]]:
        """Look for one value, starting from the first page as it loads.

        Return the answer, all that the agent was shown, and its steps, tokens and seconds.
        """
        start, tokens, count = time.perf_counter(), [], self._model.count_tokens

        def counted(prompts: Sequence[Prompt]) -> list[Completion]:
            completions = self._model.complete(prompts)
            for prompt, done in zip(prompts, completions, strict=True):
                tokens.append(done.prompt_tokens or count(prompt.text))
                tokens.append(done.answer_tokens or count(done.text))
            return completions

        model = with_complete(self._model, counted)
        with closing(_Session(pages, browser)) as session:
            failed = self._act(model, session, category)
        view = View("\n\n".join(session.seen.values()))
        answer = LlmExtractor(model).extract(view, [category])[category]
        if failed and answer.status == "ok":
            answer = Answer(answer.text, STATUSES[failed.stop_reason], answer.prompt, failed.detail)
        if session.done and not answer.detail:
            answer = replace(answer, detail=f"did: {'; '.join(session.done)}")
        return answer, view, (len(session.done), sum(tokens), time.perf_counter() - start)

    def _act(self, model: Model, session: "_Session", category: Category) -> Completion | None:
        """Return the query that failed, if one did."""
        for _ in range(MOST_STEPS):
            actions = (_ANSWER, *session.actions())
            history = f"You did: {'; '.join(session.done)}.\n" if session.done else ""
            # Two characters a token is on the safe side, and the rest of the prompt is short.
            page = session.shown[: max(model.context_length - 512, 256) * 2]
            text = _QUESTION.format(
                wanted=LABELS[category], page=page, history=history, actions="\n".join(actions)
            )
            (reply,) = model.complete([Prompt(text, max_tokens=32, stop=r"\n", choices=actions)])
            if reply.stop_reason in ("error", "refusal"):
                return reply
            named = (each for each in actions if each.casefold() in reply.text.casefold())
            if (action := max(named, key=len, default=_ANSWER)) == _ANSWER:
                break
            session.do(action)
        return None


class _Session:
    def __init__(self, pages: Sequence[Document], browser: Browser) -> None:
        self.pages, self.browser, self._page = pages, browser, pages[0]
        self.done, self._controls, self.shown = list[str](), dict[str, int](), ""
        #: The latest reading of each page.
        self.seen: dict[str, str] = {}
        self.do("")

    def actions(self) -> list[str]:
        others = (f"open {each.name}" for each in self.pages if each.name not in self.seen)
        return [each for each in (*self._controls, _KEY, _TREE, *others) if each not in self.done]

    def do(self, action: str) -> None:
        self.done += [action] if action else []
        self._page = next((p for p in self.pages if action == f"open {p.name}"), self._page)
        self.shown = self.browser.visit(self._page, lambda tab: self._in_tab(tab, action))
        self.seen[self._page.name + _TREE * (action == _TREE)] = self.shown

    def close(self) -> None:
        """The next reader must not get a page that was acted on."""

        async def spoil(tab: Tab) -> None:
            tab.spoil()

        self.browser.visit(self._page, spoil)

    async def _in_tab(self, tab: Tab, action: str) -> str:
        controls = tab.page.locator(_CONTROLS).filter(visible=True)
        if action == _TREE:
            return spoken_text(await accessibility_tree(tab))
        if action == _KEY:
            await tab.page.keyboard.press("Tab")
        elif action in self._controls:
            await press(tab, controls.nth(self._controls[action]))
        self._controls = {}
        for index, text in enumerate(await controls.all_inner_texts()):
            label = " ".join(text.split())[:_LONGEST_LABEL]
            if label and len(self._controls) < _MOST_CONTROLS:
                self._controls.setdefault(f'press "{label}"', index)
        return await text_and_links(tab)
