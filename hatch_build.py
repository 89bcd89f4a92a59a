"""The build backend: Hatchling, with a hook that puts compiled kernels into the wheel.

It must also run on a Python that Newtonia does not support, in order to say so.
"""

from __future__ import annotations

import importlib.metadata
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import *  # noqa: F403
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent
FOR_DRAWING = ("arcade", "fonttools", "matplotlib", "pillow")
COMPILERS = ("numba", "llvmlite")
TARGETS = ("this-machine", "portable")  # for `--config-settings kernels=...`
TARGET = "NEWTONIA_BUILD_KERNELS"  # Hatchling passes no settings to a hook, so they go through this
OLDEST_MACOS = "11.0"  # the first on Apple silicon
SHIP = """
import pathlib, sys
from newtonia.warming.workers import ship
ship(pathlib.Path(sys.argv[1]), portable=sys.argv[2] == "portable")
"""


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """Asked for here and not in pyproject.toml, so that an editable install does without them."""
    project = WheelBuilder(str(ROOT)).metadata.core
    if not project.python_constraint.contains(platform.python_version(), prereleases=True):
        sys.exit(
            f"Newtonia needs Python {project.requires_python}, and this is "
            f"{platform.python_version()}. Install it with one of those."
        )
    target_of(config_settings)
    needs = project.dependencies_complex
    ours = [line for line, need in needs.items() if need.name not in FOR_DRAWING]
    return [*build.get_requires_for_build_wheel(config_settings), *ours]


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Any = None) -> str:
    """Without this, pip compiles every kernel before it knows whether it can install them."""
    builder = WheelBuilder(str(ROOT))
    folder = Path(metadata_directory, f"{builder.artifact_project_id}.dist-info")
    folder.mkdir(exist_ok=True)
    text = builder.config.core_metadata_constructor(builder.metadata, extra_dependencies=pins())
    (folder / "METADATA").write_text(text, "utf-8")
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    os.environ[TARGET] = target_of(config_settings)
    return build.build_wheel(wheel_directory, config_settings, metadata_directory)


def target_of(config_settings: Any) -> str:
    target = (config_settings or {}).get("kernels", TARGETS[0])
    if target not in TARGETS:
        sys.exit(f"The setting `kernels` must be {' or '.join(TARGETS)}, not {target!r}.")
    return target


def pins() -> list[str]:
    """Kernels load only under the very versions that compiled them."""
    return [f"{name}=={importlib.metadata.version(name)}" for name in COMPILERS]


class ShipKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        # The builder's own settings for Numba would give kernels that fit nobody else.
        settings = {key: text for key, text in os.environ.items() if not key.startswith("NUMBA_")}
        target = os.environ.get(TARGET, TARGETS[0])
        command = [sys.executable, "-B", "-c", SHIP, self.folder.name, target]
        subprocess.run(command, cwd=ROOT / "framework", env=settings, check=True)
        build_data["force_include"][self.folder.name] = "newtonia/shipped"
        build_data["dependencies"] += pins()
        build_data.update(pure_python=False, infer_tag=True)
        # The tag would otherwise name the builder's own macOS, and older ones would refuse it.
        os.environ.setdefault("MACOSX_DEPLOYMENT_TARGET", OLDEST_MACOS)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
