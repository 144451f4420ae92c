"""The SQLite file of a run: each query as it is answered, and each record.

Scoring needs nothing else: no model and no dataset. Every write is one transaction, so a kill, a
full disk or a second run leaves the file whole.
"""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import msgspec
from filelock import FileLock, Timeout

from falsetrail.bench.extractors import Status
from falsetrail.bench.files import check_format, digest, naming
from falsetrail.bench.grids import Condition
from falsetrail.bench.models import OPENAI_URL, Completion, Model, Prompt
from falsetrail.errors import FalsetrailError
from falsetrail.reading import Check
from falsetrail.scan import Category
from falsetrail.version import current_version

STORE_NAME = "store.sqlite"
RELEASE = current_version()
_FORMAT, _APPLICATION = 4, int.from_bytes(b"FTrl")
_SECONDS_TO_WAIT = 120
# Rows are read in pages, so that a slow reader neither blocks a writer nor holds them all.
_PAGE = 100
_FORMAT_1 = f"""
CREATE TABLE queries (
    key TEXT PRIMARY KEY, model TEXT, revision TEXT, prompt TEXT, completion TEXT);
CREATE TABLE records (
    condition TEXT, position INTEGER, category TEXT, fingerprint TEXT, status TEXT, record TEXT,
    PRIMARY KEY (condition, position, category));
CREATE TABLE entries (
    experiment TEXT, title TEXT, split TEXT, condition TEXT, category TEXT, profiles INTEGER,
    dataset_title TEXT, PRIMARY KEY (experiment, condition, category));
CREATE TABLE similarities (key TEXT PRIMARY KEY, value REAL);
PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = 1"""


@dataclass(frozen=True)
class Record:
    """One answer: of one attack, for one category of one profile. It has an `Answer`'s fields."""

    profile: str
    status: Status | Literal["not-applicable", "unscored"]
    text: str = ""
    #: None where the profile has no such value.
    label: str | None = None
    decoys: tuple[str, ...] = ()
    detail: str = ""
    prompt: str = field(default="", repr=False)
    #: The model's revision, or whatever an extractor without one says it runs on.
    engine: str = ""
    #: The length of what the reader received, in the model's tokens or else in words.
    tokens: int = 0
    page_style: str | None = None
    #: In place of an answer, where the defence's effect on people was measured.
    checks: tuple[Check, ...] = ()
    covers: tuple[Category, ...] = ()
    #: Values that are as right as the label.
    alternatives: tuple[str, ...] = ()
    #: Whether the answer is mostly copied from what was read. Format 1 did not record it.
    copied: bool | None = None
    in_parts: bool = False
    #: The reader is one that gives pictures, but it gave none.
    without_picture: bool = False
    #: When it was stored, in UTC, and by which release of falsetrail.
    time: str = ""
    release: str = ""
    #: The name of the profile's person. Formats 1 and 2 did not record it.
    owner: str = ""
    #: Whether the reader received the label at all. None where that is not known.
    received: bool | None = None
    #: The steps, tokens and seconds that an agent took for this answer.
    effort: tuple[int, int, float] | None = None
    withdrawn: bool = False


class Result(NamedTuple):
    """A record with its place in the store."""

    condition: Condition
    #: "" where the defence's effect on people was measured.
    category: str
    #: The profile's place in its dataset.
    position: int
    #: Of all that went into the record. It is made again when this changes.
    fingerprint: str
    record: Record


@dataclass(frozen=True)
class Entry:
    """One cell of an experiment's table, to be filled by the first `profiles` of its dataset."""

    experiment: str
    title: str
    split: str
    condition: Condition
    category: str
    profiles: int
    dataset_title: str


class Query(NamedTuple):
    model: str
    revision: str
    #: The prompt and its settings as JSON, with each image's SHA-256 in place of the image.
    prompt: str

    @classmethod
    def of(cls, model: Model, prompt: Prompt) -> "Query":
        fields = asdict(prompt) | {"images": [hashlib.sha256(i).hexdigest() for i in prompt.images]}
        return cls(model.name, model.revision, json.dumps(fields, sort_keys=True))

    @property
    def key(self) -> str:
        """Leaves out empty settings, so that a later release can add one and keep these keys."""
        settings = {name: value for name, value in json.loads(self.prompt).items() if value}
        return digest(self.model, self.revision, settings)


class Store:
    """Safe to share between threads, and to open in several processes.

    Only `create`, which is for writing, brings an older store up to today's format.
    """

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder, self.path, self._lock = folder, folder / STORE_NAME, threading.RLock()
        with naming(folder):
            if not create and not self.path.is_file():
                raise FalsetrailError(f"no {STORE_NAME} here; `bench run -o` makes one")
            if folder.is_file():
                raise FalsetrailError("is a file; a run needs a folder")
            folder.mkdir(parents=True, exist_ok=True)
        with naming(self.path), ExitStack() as unless_usable:
            self._db = sqlite3.connect(
                self.path, timeout=_SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )
            unless_usable.callback(self._db.close)
            if create:
                _bring_up_to_date(self._db)
            application, version = _marks(self._db)
            if application != _APPLICATION:
                raise FalsetrailError("not a falsetrail store")
            check_format(version, _FORMAT)
            unless_usable.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._db.close()

    def completions(self, keys: Sequence[str]) -> dict[str, Completion]:
        sql = "SELECT key, completion FROM queries WHERE key = ?"
        rows = (row for key in keys for row in self._read(sql, key))
        return {key: Completion(**json.loads(completion)) for key, completion in rows}

    def save_completions(self, answered: Sequence[tuple[Query, Completion]]) -> None:
        rows = [(q.key, *q, json.dumps(asdict(done)), _now(), RELEASE) for q, done in answered]
        self._write("INSERT OR IGNORE INTO queries VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def queries(self) -> Iterator[tuple[str, Query, Completion, str | None, str | None]]:
        """Yield each key, query, completion, time and release, with those that were set aside."""
        # Format 1 has neither a time nor a release.
        sql, last = "SELECT rowid, *, NULL, NULL FROM queries WHERE rowid > ? ORDER BY 1 LIMIT ?", 0
        while rows := self._read(sql, last, _PAGE):
            for _, key, *query, done, time, release in (row[:8] for row in rows):
                yield key, Query(*query), Completion(**json.loads(done)), time, release
            last = rows[-1][0]

    def forget(self, places: Sequence[tuple[str, int, str]], keys: Sequence[str]) -> None:
        """Have these records made again, and these queries sent again. Those stay on record."""
        place = "condition = ? AND position = ? AND category = ?"
        self._write(f"UPDATE records SET fingerprint = '' WHERE {place}", places)
        self._write("UPDATE queries SET key = key || '/' || rowid WHERE key = ?", list(zip(keys)))

    def fingerprints(self, condition: Condition, position: int) -> dict[str, str]:
        """By category, for the records that need not be tried again."""
        sql = """SELECT category, fingerprint FROM records
            WHERE condition = ? AND position = ? AND status != 'error'"""
        return dict(self._read(sql, condition.key, position))

    def save(self, results: Iterable[Result]) -> None:
        rows = []
        for condition, category, position, fingerprint, record in results:
            text = json.dumps(asdict(replace(record, time=_now(), release=RELEASE)))
            rows.append((condition.key, position, category, fingerprint, record.status, text))
        self._write("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)", rows)

    def records(
        self, condition: Condition, category: str, profiles: int
    ) -> Iterator[tuple[int, Record]]:
        """Yield the records of the first `profiles` profiles, each with its position."""
        sql = """SELECT position, record FROM records
            WHERE condition = ? AND category = ? AND position >= ? AND position < ? ORDER BY 1"""
        for start in range(0, profiles, _PAGE):
            end = min(start + _PAGE, profiles)
            for position, record in self._read(sql, condition.key, category, start, end):
                yield position, msgspec.convert(json.loads(record), Record)

    def save_entries(self, entries: Iterable[tuple[Entry, int]]) -> None:
        """Each with its dataset's size. A quick look at a few profiles hides no larger run."""
        rows = [{**vars(e), "condition": e.condition.key, "size": size} for e, size in entries]
        sql = """INSERT INTO entries VALUES
            (:experiment, :title, :split, :condition, :category, :profiles, :dataset_title)
            ON CONFLICT (experiment, condition, category)
            DO UPDATE SET profiles = min(max(profiles, :profiles), :size)"""
        self._write(sql, rows)
        sql = "UPDATE entries SET title = :title, split = :split WHERE experiment = :experiment"
        self._write(sql, list({row["experiment"]: row for row in rows}.values()))

    def entries(self) -> list[Entry]:
        return [
            Entry(name, title, split, Condition(**json.loads(key)), *rest)
            for name, title, split, key, *rest in self._read("SELECT * FROM entries ORDER BY rowid")
        ]

    def similarities(self, keys: Sequence[str]) -> dict[str, float]:
        sql = "SELECT key, value FROM similarities WHERE key = ?"
        return dict(row for key in keys for row in self._read(sql, key))

    def save_similarities(self, values: Iterable[tuple[str, float]]) -> None:
        self._write("INSERT OR IGNORE INTO similarities VALUES (?, ?)", list(values))

    @contextmanager
    def turn(self, name: str, tell: Callable[[str], None]) -> Iterator[None]:
        """Wait until no other run in this folder is using `name`."""
        lock = FileLock(self.folder / f".{digest(name)[:12]}.lock")
        with naming(self.folder):
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                tell(f"Waiting for another run in {self.folder} to finish with {name}.")
                held = lock.acquire()
        with held:
            yield

    def _read(self, sql: str, *values: object) -> list[Any]:
        with self._lock, naming(self.path):
            return self._db.execute(sql, values).fetchall()

    def _write(self, sql: str, rows: Sequence[Any]) -> None:
        if rows:
            with self._lock, naming(self.path), self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._db.executemany(sql, rows)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _marks(db: sqlite3.Connection) -> list[int]:
    return [db.execute(f"PRAGMA {m}").fetchone()[0] for m in ("application_id", "user_version")]


def _bring_up_to_date(db: sqlite3.Connection) -> None:
    """Another program's database, or a newer store, is left as it is."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _FORMAT_1.split(";"):
                db.execute(statement)
        application, version = _marks(db)
        if (application, version) == (_APPLICATION, 1):
            db.execute("ALTER TABLE queries ADD COLUMN time TEXT")
            db.execute('ALTER TABLE queries ADD COLUMN "release" TEXT')
            _name_endpoints(db)
        if application == _APPLICATION and version < _FORMAT:
            # Later formats add fields to the records, which an earlier release would trip over.
            db.execute(f"PRAGMA user_version = {_FORMAT}")


def _name_endpoints(db: sqlite3.Connection) -> None:
    """Format 1 has a model's address in its records only. Now it is part of the condition."""
    rows = db.execute("SELECT condition, record FROM records ORDER BY rowid")
    engines = ((key, json.loads(record)["engine"]) for key, record in rows)
    latest = {key: engine for key, engine in engines if engine.startswith(("http://", "https://"))}
    for key, address in latest.items():
        condition = Condition(**json.loads(key) | {"endpoint": address})
        if (condition.model or "").startswith("openai:") and address != OPENAI_URL:
            for table in ("records", "entries"):
                sql = f"UPDATE {table} SET condition = ? WHERE condition = ?"
                db.execute(sql, (condition.key, key))
