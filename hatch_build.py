"""The build backend: Hatchling, with a hook that puts compiled kernels into the wheel."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import *  # noqa: F403
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.requirements import Requirement

ROOT = Path(__file__).parent
FOR_DRAWING = ("arcade", "fonttools", "matplotlib", "pillow")
SHIP = """
import pathlib, sys
from newtonia.warming.workers import ship
ship(pathlib.Path(sys.argv[1]))
"""


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """Asked for here and not in pyproject.toml, so that an editable install does without them."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    ours = [line for line in project["dependencies"] if Requirement(line).name not in FOR_DRAWING]
    return [*build.get_requires_for_build_wheel(config_settings), *ours]


class ShipKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        # The builder's own settings for Numba would give kernels that fit nobody else.
        settings = {key: text for key, text in os.environ.items() if not key.startswith("NUMBA_")}
        command = [sys.executable, "-B", "-c", SHIP, self.folder.name]
        subprocess.run(command, cwd=ROOT / "framework", env=settings, check=True)
        build_data["force_include"][self.folder.name] = "newtonia/shipped"
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
