"""Make a run ask again for the answers that were refused, cut, or neither value nor absence."""

import json

from falsetrail.bench.results.cells import Scoring
from falsetrail.bench.running.jobs import Workload
from falsetrail.bench.store.database import Store

_ASKED_AGAIN = ("refused", "truncated", "neither")


def forget_unfinished(workload: Workload, store: Store) -> int:
    """The number of answers that the next run makes again."""
    scoring, places, prompts, engines = Scoring(store), [], set(), set()
    for condition, category, profiles in workload.cells():
        for position, record in store.records(condition, category, profiles):
            if condition.model and scoring.standing(record, category) in _ASKED_AGAIN:
                places.append((condition, position, category))
                prompts.add(record.prompt)
                engines.add((condition.model, record.engine))
    keys = []
    for key, query, completion, *_ in store.queries():
        if key == query.key and (query.model, query.revision) in engines:
            sent = json.loads(query.prompt)
            shown = "\n\n".join(filter(None, (sent["system"], sent["text"], sent["begun"])))
            # A record keeps one prompt, but a paraphrase or another part may be what failed.
            if shown in prompts or completion.stop_reason != "stop":
                keys.append(key)
    store.expire(places)
    store.set_aside(keys)
    return len(places)
