"""`newtonia check` names each kind of fault, and finds none in a sound force."""

import textwrap
from pathlib import Path

import numba
import pytest

import newtonia_demos
import newtonia_plugins

HEADER = "import numpy as np\nfrom newtonia import *\n"
WELL = "(b.position**2).sum(axis=1) / 2"


@pytest.fixture
def check(newtonia, write):
    def run(text):
        result = newtonia("check", write("mine.py", HEADER + textwrap.dedent(text)))
        return result.code, " ".join((result.out + result.err).split())

    return run


def one_body(**methods):
    lines = [f"  def {name}(self, b, t): return {text}" for name, text in methods.items()]
    return "\n".join(["class Mine(Force):", *lines, ""])


def pair(**methods):
    return one_body(**methods).replace("b, t", "a, b, r").replace("Force", "PairForce")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (one_body(force="b.position", potential=WELL), "wrong sign"),
        (one_body(force="-2 * b.position", potential=WELL), "2 times"),
        (one_body(force="-b.position", potential=f"b.mass * {WELL}"), "not an acceleration"),
        (one_body(force="-b.position * (1, 1.001, 1)", potential=WELL), "Only its y part"),
        (one_body(force="-b.position**3", potential=WELL), "Differentiate"),
        (one_body(force="-b.position - b.velocity", potential=WELL), "depends on velocity does"),
        (one_body(force="b.velocity", potential="b.velocity[:, 0]"), "position alone"),
        (
            one_body(
                force="np.outer(b.position[:, 1] < -20, (0, -1))",
                potential="np.maximum(-20 - b.position[:, 1], 0)",
            ),
            "wrong sign",
        ),
        (
            one_body(
                torque="np.outer(np.sin(b.orientation.angle), (0, 0, 1))",
                potential="-np.cos(b.orientation.angle)",
            ),
            "The torque is not minus the gradient",
        ),
        (one_body(force="b.velocity") + "  dissipative = True", "adds energy"),
        (one_body(force="np.sqrt(b.position)"), "NaN or infinite"),
        (one_body(force="b.velocity / np.linalg.norm(b.velocity)"), "at rest has no direction"),
        (one_body(force="np.random.rand(len(b), 3)"), "two answers"),
        (one_body(force="b.mass * b.position"), "line 4, in force"),
        (one_body(force="b.position[0] - b.position"), "momentum is not conserved"),
        (
            one_body(force="np.cross(b.position - b.position.mean(axis=0), (0, 0, 1))"),
            "angular momentum is not conserved",
        ),
        (one_body(force="b.position", potentail=WELL), "Did you mean 'potential'"),
        (one_body(froce="b.position"), "Is 'froce' meant"),
        (one_body(force="b.position * np.sin(self.angle)") + "  angle = 30", "np.radians(30)"),
        (pair(force="a.mass / r"), "third law"),
        (pair(force="-1 / r**2", potential="1 / r"), "Positive repels"),
        pytest.param(
            one_body(force="b.position * 10 ** -len(b)").replace("  def", "  @compiled\n  def"),
            "compiled and plain forms disagree",
            marks=pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled"),
        ),
        ("x = 1", "no class that is derived from Force"),
        ("x = (", "Python cannot read this"),
    ],
)
def test_each_fault_is_named(check, text, advice):
    code, said = check(text)
    assert code == 1
    assert advice in said


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (one_body(force="-b.position"), "It is conservative"),
        (one_body(force="-b.velocity"), "dissipative = True"),
        (one_body(force="0 * b.velocity"), "zero wherever it was tried"),
        (
            one_body(force="-b.position * np.cos(t)", potential=f"np.cos(t) * {WELL}"),
            "equals minus",
        ),
        (one_body(force="-b.position[:, :2]", potential=WELL), "about the origin"),
        (one_body(force="b.position.mean(axis=0) - b.position"), "Angular momentum is conserved"),
        (pair(force="1 / r**2", potential="1 / r") + "  cutoff = 2", "0.5 at the cut-off"),
    ],
)
def test_a_sound_force_passes(check, text, remark):
    code, said = check(text)
    assert code == 0
    assert remark in said


@pytest.mark.parametrize(("power", "code"), [(12, 0), (11, 1)])
def test_a_script_lends_its_own_scales_and_opens_no_window(check, power, code):
    result = check(
        f"""
        class Argon(PairForce):
            def force(self, a, b, r):
                s = 3.4e-10 / r
                return 1e-21 * ({power} * s**12 - 6 * s**6) / r * self.world["first"][Radius].value

            def potential(self, a, b, r):
                return 1e-21 * ((3.4e-10 / r) ** 12 - (3.4e-10 / r) ** 6)

        world = World(Argon(), Integrator())
        world.spawn(Position(0, 0), Velocity(0, 0), Mass(7e-26), Name("first"), Radius(1))
        world.spawn(Position(4e-10, 0), Velocity(0, 0), Mass(7e-26))
        show(world)
        """
    )
    assert result[0] == code
    assert "its scene's bodies" in result[1]
    assert "window" not in result[1]


def test_what_a_failing_script_has_defined_is_still_examined(check):
    code, said = check(one_body(force="b.position", potential=WELL) + "1 / 0")
    assert code == 1
    assert "ZeroDivisionError" in said
    assert "wrong sign" in said


@pytest.mark.parametrize("factor", [1, 2])
def test_a_constraints_gradient_must_be_the_slope_of_its_error(check, factor):
    text = one_body(error=f"{WELL} - 1", gradient=f"{factor} * b.position")
    code, said = check(text.replace("Force", "Constraint"))
    assert (code, "not the slope" in said) == (factor - 1, factor == 2)


@pytest.mark.parametrize(
    ("rate", "fault"), [("-b.mass", 0), ("b.mass * np.nan", 1), ("np.random.rand(len(b.mass))", 1)]
)
def test_a_rate_must_be_finite_and_repeatable(check, rate, fault):
    assert check(one_body(rate=f"{{Mass: {rate}}}").replace("Force", "Rate"))[0] == fault


CHAIN = """
class Chain(Force):
    stiffness = np.linspace(1, 2, 19)

    def force(self, b, t):
        pull = self.stiffness[:, None] * np.diff(b.position, axis=0)
        return np.diff(pull, axis=0, prepend=0, append=0) * FACTOR

    def potential(self, b, t):
        return self.stiffness @ (np.diff(b.position, axis=0) ** 2).sum(axis=1) / 2

world = World(Chain(), Integrator())
world.spawn_many({Position: [(k, 0) for k in range(20)], Velocity: (0, 0), Mass: 1})
"""
WRAPPED = """
class Wrapped(Force):
    def force(self, b, t):
        apart = (b.position[:, None] - b.position + 1) % 2 - 1
        return (apart * np.exp(-8 * (apart**2).sum(axis=2, keepdims=True))).sum(axis=1)
"""
LINK = """
@component
class Cubic(Link):
    k: float

class Hard(LinkForce):
    requires = (Cubic,)

    def tension(self, links, time):
        return FACTOR * links.cubic * (links.length - 1) ** 3

    def potential(self, links, time):
        return links.cubic * (links.length - 1) ** 4 / 4

class Level(LinkConstraint):
    requires = (Cubic,)

    def error(self, a, b, links, time):
        return a.position[:, 1] - b.position[:, 1]
"""
HUNG = """
world = World(Hard(), Level(), Integrator())
a, b = world.spawn_many({Position: [(1, 0), (2.5, 0)], Velocity: (0, 0), Mass: 1})
world.spawn(Cubic(a, b, 5))
world.spawn(Cubic(a, (0, 0), 2))
"""
LAW = """
class Soft(ContactLaw):
    def restitution(self, bodies, contacts):
        return FACTOR / (1 + contacts.speed)
"""
LOCAL = "  local = True"


@pytest.mark.parametrize(
    ("text", "remark"),
    [(CHAIN, "2 times"), (LINK, "2 times"), (LINK + HUNG, "2 times"), (LAW, "from 0 to 1")],
)
def test_chains_links_and_contact_laws_are_examined_whole(check, text, remark):
    assert check("FACTOR = 1" + text)[0] == 0
    code, said = check("FACTOR = 2" + text)
    assert (code, remark in said) == (1, True)


def test_a_periodic_force_need_not_keep_angular_momentum(check):
    code, said = check(WRAPPED)
    assert (code, "favoured directions" in said) == (0, True)


def test_the_claim_to_be_local_is_tested(check):
    assert check(one_body(force="-b.position") + LOCAL)[0] == 0
    code, said = check(one_body(force="-b.position * np.linalg.norm(b.velocity)") + LOCAL)
    assert (code, "It is called local" in said) == (1, True)


EXAMPLES = sorted(Path(newtonia_plugins.__file__).parent.glob("[a-z]*.py"))
WITH_PLUGINS = ("cloth", "cyclotron", "melting", "mercury", "walkers", "water")
DEMOS = [Path(newtonia_demos.__file__).with_name(f"{name}.py") for name in WITH_PLUGINS]


@pytest.mark.parametrize("path", EXAMPLES + DEMOS, ids=lambda path: path.name)
def test_the_examples_have_no_faults(newtonia, path):
    result = newtonia("check", str(path))
    assert result.code == 0, result.out
    assert "  ok  " in result.out
