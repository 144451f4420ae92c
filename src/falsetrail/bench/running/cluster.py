"""Jobs on a Ray cluster. Workers send each completion to the store, which stays on this node."""

import logging
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from falsetrail.bench.grids import ModelSpec
from falsetrail.bench.running.progress import tell
from falsetrail.bench.running.queries import Ledger, paid_once
from falsetrail.bench.running.worker import Done, Worker
from falsetrail.bench.running.workload import Job, Options
from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError, require

#: A job that has been on this many lost workers is what kills them.
_ATTEMPTS = 4
_CONNECT_SECONDS = 10


@contextmanager
def join_cluster(options: Options, folder: Path) -> Iterator[Callable[..., Iterator[Done]]]:
    """Join a running cluster from one of its nodes, and yield what runs a model's jobs there."""
    if options.ray_cpus <= 0 or options.ray_gpus < 0:
        raise FalsetrailError("--ray-cpus must be above 0, and --ray-gpus at least 0")
    ray, address = require("ray", "ray"), str(options.ray)
    # Ray announces a lost node on standard output, which is for the result.
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        try:
            if address != "auto":
                _knock(address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, ray.exceptions.RayError) as error:
            raise FalsetrailError(f"no Ray cluster at {address}: {error}") from error
        stack.callback(ray.shutdown)
        node = ray.get_runtime_context().get_node_id()
        here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=False)
        restarted = {"max_restarts": -1, "max_task_retries": -1}
        kept = ray.remote(num_cpus=0, scheduling_strategy=here, **restarted)(Ledger)
        ledger = kept.remote(folder.resolve(), options.token_budget)
        yield partial(_carry_out, ray, options, ledger)


def _knock(address: str) -> None:
    """Ray itself retries a wrong address for minutes, and starts a cluster for "local"."""
    parts = urlsplit(f"//{address}")
    if "://" in address or not parts.hostname or not parts.port:
        raise ValueError("write HOST:PORT or auto, and run this command on a node of the cluster")
    socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()


def _carry_out(
    ray: Any, options: Options, ledger: Any, spec: ModelSpec | None, jobs: Iterable[Job]
) -> Iterator[Done]:
    """Only a running worker gets a job, so none waits for a node that is lost."""
    most = None
    if spec and spec.is_endpoint:
        # The workers share the endpoint's limit on requests in flight.
        most = min(_room(ray, options), options.concurrency)
        options = replace(options, concurrency=options.concurrency // most)
    remote = ray.remote(num_cpus=options.ray_cpus, num_gpus=options.ray_gpus)(_RemoteWorker)
    waiting, idle, failed_starts = deque((job, 1) for job in jobs), list[Any](), 0
    #: By the call under way: the worker, its job (None while it starts) and the attempt.
    busy: dict[Any, tuple[Any, Job | None, int]] = {}
    try:
        while waiting or any(job for _, job, _ in busy.values()):
            count = most or _room(ray, options)
            while waiting and idle:
                worker, (next_job, attempt) = idle.pop(), waiting.popleft()
                busy[worker.run.remote(next_job)] = worker, next_job, attempt
            for worker in (remote.remote() for _ in range(count - len(busy)) if waiting):
                busy[worker.open.remote(spec, options, ledger)] = worker, None, 0
            [call], _ = ray.wait(list(busy))
            worker, job, attempt = busy.pop(call)
            try:
                done = ray.get(call)
            except ray.exceptions.RayTaskError as error:
                raise error.cause if isinstance(error.cause, FalsetrailError) else error from None
            except ray.exceptions.RayError as error:
                ray.kill(worker)
                failed_starts += job is None
                if attempt == _ATTEMPTS or failed_starts >= _ATTEMPTS * count:
                    advice = "is falsetrail installed on each node, and has each enough memory?"
                    raise FalsetrailError(f"Ray workers keep dying; {advice} {error}") from error
                tell("A Ray worker was lost; another takes over.")
                waiting += [(job, attempt + 1)] if job else []
                continue
            idle.append(worker)
            if job:
                yield done
    finally:
        closing = [worker.close.remote() for worker in idle]
        ray.wait(closing, num_returns=len(closing), timeout=_CONNECT_SECONDS)
        for worker in (*idle, *(worker for worker, _, _ in busy.values())):
            ray.kill(worker)


def _room(ray: Any, options: Options) -> int:
    """Return how many workers the cluster holds. At least one, for which an autoscaler grows."""
    needs = {"CPU": options.ray_cpus, "GPU": options.ray_gpus}
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    fits = sum(min(node.get(k, 0) // need for k, need in needs.items() if need) for node in nodes)
    if not fits:
        tell(f"Waiting for a node with room for {needs}.")
    return max(1, int(fits))


class _RemoteWorker:
    """Loads its model once, and keeps it for all its jobs."""

    def open(self, spec: ModelSpec | None, options: Options, ledger: Any) -> None:
        self._stack, model, proxy = ExitStack(), None, cast(Ledger, _Proxy(ledger))
        browser = self._stack.enter_context(Browser())
        if spec:
            in_flight = options.concurrency * spec.is_endpoint
            paid = paid_once(options.open_model(spec), spec, proxy, in_flight, lambda _: None)
            model = self._stack.enter_context(paid)
        self._worker = Worker(model, browser, options.parts)

    def run(self, job: Job) -> Done:
        return self._worker.run(job)

    def close(self) -> None:
        self._stack.close()


class _Proxy:
    """Calls the methods of an actor as if it were here."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def __getattr__(self, name: str) -> Any:
        return lambda *given: require("ray", "ray").get(getattr(self._actor, name).remote(*given))
