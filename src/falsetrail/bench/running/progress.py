"""How many queries of a run are done, and how long the rest will take."""

import sys
import threading
import time

from rich import progress as bars
from rich.console import Console

#: A log has no bar to redraw, so it gets a line at most this often.
_SECONDS_A_LINE = 30


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


class Progress(bars.Progress):
    """A bar on a terminal, and otherwise lines on standard error. Any thread may report to it.

    A query is one question to one attacker about one profile. A model's answers count as they
    arrive. Some serve several cells and some need a second, so each finished job sets that right.
    """

    def __init__(self, total: int) -> None:
        console, columns = Console(stderr=True), (bars.BarColumn(20), "{task.description}")
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._bar, self._counting = self.add_task("", total=total), threading.RLock()
        self._total, self._finished, self._under_way = total, 0, 0
        self._began = self._last_line = time.monotonic()
        self.answered(0)

    def answered(self, queries: int) -> None:
        with self._counting:
            self._under_way += queries
            done, now = min(self._finished + self._under_way, self._total), time.monotonic()
            text = f"{done:,} of {self._total:,} queries"
            if 0 < done < self._total:
                text += f", about {duration((now - self._began) * (self._total / done - 1))} left"
            self.update(self._bar, description=text, completed=done)
            if done and self.disable and now - self._last_line >= _SECONDS_A_LINE:
                self._last_line = now
                tell(text)

    def job_done(self, queries: int) -> None:
        with self._counting:
            self._finished += queries
            self.answered(-min(queries, self._under_way))
