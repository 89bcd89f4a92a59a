"""`fit`, against SciPy's `curve_fit`, closed forms and the statistics of made-up data."""

import io
import math
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from newtonia import (
    Drag,
    Gravity,
    Integrator,
    Mass,
    Position,
    SceneError,
    SceneWarning,
    Velocity,
    WallBounce,
    World,
    fit,
    record,
)
from newtonia.lab.fitting import search
from newtonia.lab.fitting.result import with_error

T, G, MASS = np.arange(30) / 30, 9.81, 0.0027
NOISE = np.random.default_rng(1).normal(0, 1, len(T))


def throw(drag, speed, mass=MASS):
    world = World(Gravity(field=(0, -G)), Drag(quadratic=drag), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, speed), Mass(mass))
    return record(world, T, y=lambda: ball[Position].y)["y"]


def exact_throw(t, drag, speed):
    """Straight up against quadratic drag, and down again."""
    terminal = np.sqrt(MASS * G / drag)
    top = np.arctan(speed / terminal)
    phase = G * t / terminal - top
    return (
        terminal**2
        / G
        * np.log(np.where(phase < 0, np.cos(phase), 1 / np.cosh(phase)) / np.cos(top))
    )


def decay(t, a, b, c):
    return a * np.exp(-t / b) + c


def ringing(t, a, b, c):
    return a * np.exp(-b * t) * np.cos(c * t)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("model", "x", "true", "guess", "noise"),
    [
        (decay, T, (3, 0.3, 0.5), (1, 1, 0), 0.05),
        (decay, T, (300, 0.3, 0.5), (0, 0.1, 1e-12), 0.05),
        (decay, T * 1e-9, (3e12, 3e-10, 5e11), (1e12, 1e-9, 0), 5e10),
        (decay, T, (3e-19, 0.3, 5e-20), (1e-18, 1, 0), 5e-21),
        (ringing, T, (1, 2, 20), (0.5, 1, 19), 0.03),
    ],
)
def test_values_and_errors_are_those_of_curve_fit(model, x, true, guess, noise, weighted):
    sigma = noise * (1 + T) if weighted else None
    measured = model(x, *true) + noise * NOISE
    best = fit(
        lambda a, b, c: model(x, a, b, c), measured, dict(zip("abc", guess, strict=True)), sigma
    )
    values, covariance = curve_fit(
        model, x, measured, true, sigma, weighted, ftol=1e-14, xtol=1e-14
    )
    errors = np.sqrt(np.diag(covariance))
    assert (np.array(list(best.values.values())) - values) / errors == pytest.approx(0, abs=1e-4)
    assert np.array(list(best.errors.values())) / errors == pytest.approx(1, rel=1e-5)
    residuals = measured - model(x, *values)
    assert best.residuals / noise == pytest.approx(residuals / noise, abs=1e-4)
    assert best.chi_squared / np.sum(
        (residuals / (sigma if weighted else 1)) ** 2
    ) == pytest.approx(1)


def test_a_small_signal_on_a_large_offset_is_fitted_as_by_linear_algebra():
    measured = 1e6 + 0.02 * T + 0.001 * NOISE
    best = fit(lambda slope, offset: slope * T + offset, measured, {"slope": 1, "offset": 1})
    (slope, _), covariance = np.polyfit(T, measured - 1e6, 1, cov=True)
    assert best.values["slope"] == pytest.approx(slope, rel=1e-4)
    assert list(best.errors.values()) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)


@pytest.mark.parametrize("guess", [(0.001, 5), (0, 0), (0.01, 10)])
def test_a_scene_is_fitted_as_its_closed_form_is(guess):
    measured = exact_throw(T, 3.8e-4, 5.5) + 0.003 * NOISE
    best = fit(throw, measured, {"drag": guess[0], "speed": guess[1]})
    values, covariance = curve_fit(exact_throw, T, measured, (3.8e-4, 5.5))
    assert list(best.values.values()) == pytest.approx(values, rel=1e-6)
    assert list(best.errors.values()) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)
    assert (best.converged, best.notes) == (True, ())


def test_the_truth_lies_within_one_error_68_times_in_100():
    """Three standard deviations of a share of 200 are 0.1. benchmarks/lab.py uses the scene."""
    rng, true, hits = np.random.default_rng(0), {"drag": 3.8e-4, "speed": 5.5}, []
    for _ in range(200):
        measured = exact_throw(T, **true) + rng.normal(0, 0.003, len(T))
        best = fit(partial(exact_throw, T), measured, {"drag": 0.0005, "speed": 5})
        hits.append([abs(best.values[name] - true[name]) < best.errors[name] for name in true])
    assert np.mean(hits, axis=0) == pytest.approx(0.68, abs=0.1)


def test_gaps_are_left_out_and_any_array_will_do():
    measured, sigma = np.float32(2 * T + 0.1 * NOISE), np.full(len(T), 0.1)
    measured[[3, 7]], sigma[3] = np.nan, np.nan
    t, y = T[measured == measured], measured[measured == measured].astype(float)
    for given in (
        measured,
        measured.tolist(),
        pd.Series(measured, index=T),
        np.ma.masked_invalid(measured),
    ):
        best = fit(lambda v: list(v * T), given, {"v": 1}, sigma)
        assert best.values["v"] == pytest.approx(t @ y / (t @ t), rel=1e-9)
        assert best.errors["v"] == pytest.approx(0.1 / math.sqrt(t @ t), rel=1e-7)
        assert np.flatnonzero(np.isnan(best.residuals)).tolist() == [3, 7]
    assert "for 27 degrees of freedom" in str(best)


def test_a_refused_trial_is_got_round():
    tried = []

    def root(shift, scale):
        tried.append(shift)
        return [scale * math.sqrt(t + shift) for t in T]

    best = fit(root, 2 * np.sqrt(T + 0.001), {"shift": 5, "scale": 1})
    assert min(tried) < 0
    assert best.values == pytest.approx({"shift": 0.001, "scale": 2}, rel=1e-6)


@pytest.mark.parametrize("bounds", [None, {"drag": (0, None)}, {"drag": [0, np.inf]}])
def test_a_value_on_its_bound_is_reported_and_the_others_are_still_fitted(bounds):
    """These data ask for a negative drag, which the scene refuses."""
    measured = 4 * T - 4.7 * T**2 - 0.6 * T**3 + 0.003 * NOISE
    with pytest.warns(SceneWarning, match="drag rests on its lower bound, 0"):
        best = fit(throw, measured, {"drag": 0.001, "speed": 5}, bounds=bounds)
    assert best.values["drag"] == 0
    assert best.values["speed"] == pytest.approx(T @ (measured + G / 2 * T**2) / (T @ T), rel=1e-6)
    assert "rests on its lower bound" in str(best)


def test_a_bounce_gives_its_restitution():
    def bounce(restitution):
        floor = WallBounce(bottom=0, restitution=restitution)
        world = World(Gravity(field=(0, -8)), floor, Integrator())
        ball = world.spawn(Position(0, 1), Velocity(0, 0), Mass(1))
        return record(world, T, y=lambda: ball[Position].y)["y"]

    def exact(restitution):
        return np.where(T < 0.5, 1 - 4 * T**2, 4 * (T - 0.5) * (restitution - (T - 0.5)))

    assert fit(bounce, exact(0.8), {"restitution": 1}).values["restitution"] == pytest.approx(0.8)
    with pytest.warns(SceneWarning, match="upper bound, 1, where the model ends"):
        fit(bounce, exact(1.1), {"restitution": 0.6})


def test_parameters_that_cannot_be_told_apart_get_no_error():
    measured = exact_throw(T, 3.8e-4, 5.5) + 0.003 * NOISE
    with pytest.warns(SceneWarning, match="cannot tell drag and mass apart"):
        best = fit(throw, measured, {"drag": 0.001, "speed": 5, "mass": 0.003})
    values, covariance = curve_fit(exact_throw, T, measured, (3.8e-4, 5.5))
    assert best.errors == pytest.approx(
        {"drag": math.inf, "speed": math.sqrt(covariance[1, 1]), "mass": math.inf}, rel=1e-3
    )
    assert best.values["drag"] / best.values["mass"] == pytest.approx(values[0] / MASS, rel=1e-5)
    with pytest.warns(SceneWarning, match="does not change with mass"):
        best = fit(lambda speed, mass: throw(0, speed, mass), measured, {"speed": 5, "mass": 1})
    assert best.errors["mass"] == math.inf > best.errors["speed"]


@pytest.mark.parametrize(
    ("model", "measured", "guess"),
    [
        (lambda a: np.exp(-a) + 0 * T, -1 + 0 * T, {"a": 1}),  # no minimum
        (lambda a, b: math.sqrt(b - a) ** 2 * T + a, 1 - T, {"a": 0, "b": 2}),  # a slanting limit
    ],
)
def test_a_fit_that_has_not_converged_says_so_and_gives_no_errors(model, measured, guess):
    with pytest.warns(SceneWarning) as said:
        best = fit(model, measured, guess)
    assert str(said[0].message).startswith("The fit has not converged")
    assert (best.converged, set(best.errors.values())) == (False, {math.inf})


def test_a_rough_model_gets_no_trusted_errors():
    def rough(v):
        return v * T + np.random.default_rng(np.float64(v).view(np.uint64)).normal(0, 0.01, 30)

    with pytest.warns(SceneWarning, match="not converged|not change smoothly with v"):
        fit(rough, 3 * T + 0.01 * NOISE, {"v": 3})
    with pytest.warns(SceneWarning, match="not change smoothly with v"):
        fit(lambda v: v * T + 1e-3 * np.sin(1e4 * v) * NOISE[::-1], 3 * T + 0.1 * NOISE, {"v": 3})


def test_a_search_towards_an_ever_slower_scene_is_given_up(monkeypatch):
    clock = [0.0]

    def stiff(a):
        clock[0] += a / 10
        return T / a

    monkeypatch.setattr("newtonia.lab.fitting.problem.process_time", lambda: clock[0])
    with pytest.warns(SceneWarning, match="not converged"):
        assert search.RUNAWAY < fit(stiff, -T, {"a": 1}).values["a"] < 100


def test_a_poor_model_is_remarked_on():
    assert "follow a pattern" in str(fit(lambda w: np.sin(w * T), np.sin(9 * T), {"w": 25}))
    assert "χ² should be near 29" in str(fit(lambda v: v * T, T + NOISE, {"v": 1}, sigma=0.3))
    line = fit(lambda a, b: a * (T + 100) + b, T + 0.01 * NOISE, {"a": 1, "b": 1})
    assert "can hardly tell a and b apart" in str(line)
    with pytest.warns(SceneWarning, match="no scatter"):
        assert fit(lambda a: a, [2], {"a": 0}).errors == {"a": math.inf}


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (0.00038249, 0.0000112, "0.000382 ± 0.000011"),
        (9.8123, 0.0996, "9.81 ± 0.10"),
        (-12345.6, 234, "-12350 ± 230"),
        (6.6743e-11, 1.52e-13, "(6.674 ± 0.015)e-11"),
        (-0.0001, 0.25, "0.00 ± 0.25"),
        (5.5, 2e-15, "5.5 ± 2e-15"),
        (1.23456, math.inf, "1.235 ± ∞"),
    ],
)
def test_the_error_sets_the_digits(value, error, text):
    assert with_error(value, error) == text


@pytest.mark.parametrize(
    ("encoding", "sign"), [("cp1252", "chi²"), ("ascii", "chi^2"), ("utf-8", "χ²")]
)
def test_a_fit_prints_where_windows_has_redirected_the_output(monkeypatch, encoding, sign):
    best = fit(lambda a: a * np.arange(4), [0.1, 0.9, 2.1, 2.9], {"a": 1}, sigma=0.1)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    print(best, flush=True)
    assert sign in sys.stdout.buffer.getvalue().decode(encoding)


def test_the_plot_has_the_model_and_the_residuals(tmp_path):
    measured = np.column_stack([T, 2 * T]) + 0.01 * NOISE[:, None]
    best = fit(lambda v: v * np.column_stack([T, 2 * T]), measured, {"v": 3}, 0.01)
    top, bottom = best.plot(T, path=tmp_path / "fit.png").axes
    assert top.lines[-1].get_ydata() == pytest.approx(2 * best.values["v"] * T)
    assert list(bottom.lines[1].get_ydata()) == pytest.approx(best.residuals[:, 1])
    assert (tmp_path / "fit.png").stat().st_size
    with pytest.raises(SceneError, match="one number for each of the 30"):
        best.plot(T[1:])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"guess": [1]}, "must name each parameter"),
        ({"guess": {"sped": 1}}, "Did you mean 'speed'"),
        ({"model": lambda speed, drag: T}, "missing a required argument: 'drag'"),
        ({"model": lambda speed: T[1:]}, r"shape \(29,\)"),
        ({"model": lambda speed: {"y": T}}, "Pick one column"),
        ({"model": lambda speed: None}, "must be an array"),
        ({"model": lambda speed: T * math.nan}, "With the guess"),
        ({"model": lambda speed: throw(-1, speed)}, "Drag.quadratic"),
        ({"model": lambda speed: np.random.default_rng().random(30)}, "called again"),
        ({"measured": T * math.nan}, "at least as many"),
        ({"measured": T + math.inf}, "infinite"),
        ({"sigma": 0}, "greater than zero"),
        ({"sigma": [1, 2]}, "shape"),
        ({"bounds": (0, 1)}, "goes by name"),
        ({"bounds": {"sped": (0, 1)}}, "Did you mean"),
        ({"bounds": {"speed": (2, 3)}}, "must be within"),
        ({"bounds": {"speed": (3, 0)}}, "low to high"),
    ],
)
def test_slips_are_refused(changes, message):
    with pytest.raises(SceneError, match=message):
        fit(**{"model": lambda speed: speed * T, "measured": T, "guess": {"speed": 1}} | changes)


def test_a_bug_in_the_model_is_not_taken_for_a_refusal():
    with pytest.raises(KeyError):
        fit(lambda v: v * T if v < 1.5 else {}["y"], 2 * T, {"v": 1})


def test_without_scipy_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.optimize", None)
    with pytest.raises(ImportError, match=r"fit needs scipy.*pip install scipy"):
        fit(lambda v: v * T, T, {"v": 1})
