"""Running all of `newtonia check`'s tests on each force in a file, and printing the results."""

import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from newtonia.cli.check.bench import Bench
from newtonia.cli.check.consistency import (
    examine_compiled,
    examine_constraint,
    examine_contact_law,
    examine_locality,
    examine_other_values,
    examine_text,
    examine_values,
)
from newtonia.cli.check.energy import examine_energy
from newtonia.cli.check.findings import Finding
from newtonia.cli.check.momenta import examine_momenta
from newtonia.cli.check.specimens import read_file, specimen_of
from newtonia.cli.error_messages import in_brief
from newtonia.core.base.errors import SceneError
from newtonia.systems.user_forces.constraint import Constraint
from newtonia.systems.user_forces.contact_law import ContactLaw
from newtonia.systems.user_forces.force import Force
from newtonia.systems.user_forces.link_constraint import LinkConstraint
from newtonia.systems.user_forces.link_force import LinkForce
from newtonia.systems.user_forces.plugin import Plugin

# Each, with the kinds of plugin that it is for.
EXAMINATIONS: dict[Callable[[Bench], Iterator[Finding]], Any] = {
    examine_text: Plugin,
    examine_values: Force | LinkForce | LinkConstraint,
    examine_other_values: Plugin,
    examine_constraint: Constraint,
    examine_locality: Force,
    examine_contact_law: ContactLaw,
    examine_compiled: Plugin,
    examine_energy: Force | LinkForce,
    examine_momenta: Force | LinkForce,
}
MARGIN = " " * 9


def check_file(path: Path) -> bool:
    """Whether all is well."""
    with redirect_stdout(sys.stderr):
        kinds, values, error = read_file(path)
    if not kinds:
        raise error or SceneError(
            f"{path} has no class that is derived from Force or PairForce, "
            "nor from LinkForce, Rate, Constraint, LinkConstraint or ContactLaw."
        )
    faults = 0
    if error:
        print(path)
        faults += show(Finding("FAULT", f"Running the file failed. {in_brief(error)}"))
    for kind in kinds:
        print(kind.__name__)
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            faults += sum(map(show, examine(kind, values)))
    print(f"\n{faults or 'No'} fault{'' if faults == 1 else 's'} found.")
    return not faults


def examine(kind: Any, values: list[Any]) -> Iterator[Finding]:
    try:
        specimen = specimen_of(kind, values)
        print(f"  Tried on {specimen.source}.")
        bench = Bench(specimen)
        for examination, kinds in EXAMINATIONS.items():
            if isinstance(bench.force, kinds):
                yield from examination(bench)
    except Exception as error:
        yield Finding("FAULT", in_brief(error))


def show(finding: Finding) -> bool:
    """Print it, and say whether it is a fault."""
    lead = f"  {finding.mark}".ljust(len(MARGIN))
    for line in finding.text.splitlines():
        quotes_code = line.startswith(" ")
        wrapped = textwrap.fill(line, 100, initial_indent=lead, subsequent_indent=MARGIN)
        print(lead + line if quotes_code else wrapped)
        lead = MARGIN
    return finding.mark == "FAULT"
