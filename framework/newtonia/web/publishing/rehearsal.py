"""Trying a teacher's scene in the browser's own Python, before any pupil does."""

import json

from newtonia.core.base.errors import SceneError
from newtonia.web.live.scripts import Script
from newtonia.web.publishing.programs import ProgramFailed, run_in_node, scratch_folder

REHEARSE = """
import json, pathlib
from newtonia.web.live.stage import Stage

stage = Stage({script!r})
stage.run(stage.script.code, True)
errors = [json.loads(stage.frame("[[], 1280, 720, 0.05]")[0])["error"] for _ in range(3)]
pathlib.Path("/host/error.json").write_text(json.dumps(next(filter(None, errors), None)))
"""


def rehearse(script: Script, bundles: list[bytes]) -> None:
    with scratch_folder() as folder:
        try:
            run_in_node(REHEARSE.format(script=json.dumps(script)), bundles, folder)
            error = json.loads((folder / "error.json").read_bytes())
        except ProgramFailed as failure:
            error = {"text": str(failure), "line": None}
    if error:
        place = f", at line {error['line']}" if error["line"] else ""
        raise SceneError(
            f"{script.file} would fail in a browser{place}: {error['text']}\nKeep what it reads "
            'in its own folder, and move what a page cannot do under `if __name__ == "__main__":`.'
        )
