"""`ensemble`: many runs in parallel, each with its own random numbers."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster

from newtonia import (
    Gravity,
    Integrator,
    Position,
    SceneError,
    SimulationError,
    Velocity,
    World,
    component,
    ensemble,
)


def serial(experiment, runs, seed=0):
    return [experiment(rng) for rng in np.random.default_rng(seed).spawn(runs)]


def make_throw():
    """Built inside a function, as in a notebook, so that it must travel by value."""

    @component
    class Score:
        value: float

    template = World(Gravity(field=(0, -10)), Integrator())
    original = template.spawn(Position(0, 0), Velocity(1, 0), Score(2))

    def throw(rng):
        world = template.copy()
        ball = world[original]
        ball[Velocity].y = rng.uniform(1, 5)
        world.run(5, until=lambda: ball[Position].y <= 0)
        return ball[Position].x * ball[Score].value

    return throw


def test_every_executor_gives_the_serial_results():
    throw = make_throw()
    expected = serial(throw, 6, seed=7)
    assert len(set(expected)) == 6
    assert ensemble(throw, 6, seed=7) == expected
    with ThreadPoolExecutor(3) as threads:
        assert ensemble(throw, 6, seed=7, executor=threads) == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert ensemble(throw, 6, seed=7, executor=processes) == expected


def test_a_failed_run_is_named_and_the_others_are_kept():
    draws = serial(lambda rng: rng.random(), 5, seed=3)
    with pytest.raises(SimulationError, match=r"Run 2 .* seed 3 .*ZeroDivision") as caught:
        ensemble(lambda rng: 1 / (rng.random() - draws[2]), 5, seed=3)
    assert caught.value.results == [1 / (x - draws[2]) if x != draws[2] else None for x in draws]
    assert list(caught.value.failures) == [2]


def test_the_default_pool_recovers_from_a_crashed_worker():
    with pytest.raises(SimulationError, match="Run 0"):
        ensemble(lambda rng: os._exit(1), 1)
    assert ensemble(lambda rng: 1, 2) == [1, 1]


def test_a_dask_cluster_survives_the_end_of_a_worker(tmp_path):
    throw, marker = make_throw(), tmp_path / "ended"
    fatal = serial(throw, 12)[5]

    def experiment(rng):
        result = throw(rng)
        time.sleep(0.05)
        if result == fatal and not marker.exists():
            marker.touch()
            os._exit(1)
        return result

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        results = ensemble(experiment, 12, executor=client.get_executor())
    assert marker.exists()
    assert results == serial(throw, 12)


@pytest.mark.parametrize(
    "arguments",
    [(3, 2), (float, -1), (float, 1.5), (float, 10**9), (float, 2, -1), (float, 2, 0, 4)],
)
def test_slips_are_refused(arguments):
    with pytest.raises(SceneError):
        ensemble(*arguments)
