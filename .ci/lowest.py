"""Print the package's dependencies, each pinned to the lowest version that it declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for line in project["dependencies"] + extras["lab"] + extras["video"]:
    print(re.sub(r">=([^,]*).*", r"==\1", line))
