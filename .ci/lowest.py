"""Print the package's dependencies, each pinned to the lowest version that it declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for line in project["dependencies"] + project["optional-dependencies"]["video"]:
    print(re.sub(r">=([^,]*).*", r"==\1", line))
