"""Linking every kernel into one WebAssembly module, which Pyodide loads as a shared library."""

import json
from collections import defaultdict

from newtonia.core.base.errors import SceneError
from newtonia.core.jit.kernels import RUNNER
from newtonia.core.jit.webassembly import FORMS, MODULE, Form, key_of
from newtonia.warming import webassembly
from newtonia.warming.catalogue import signatures, whole_kernels
from newtonia.warming.workers import warm
from newtonia.web.publishing.bundles import Files
from newtonia.web.publishing.programs import ProgramFailed, linker, run, scratch_folder

OPTIONS = (
    "-shared",
    "--experimental-pic",
    "--unresolved-symbols=import-dynamic",  # Python's functions, and those of C's library
    "--export-dynamic",
    "--strip-debug",
)


def linked_kernels() -> Files:
    """The module, and the list of its exports."""
    if not RUNNER.compiles:
        raise SceneError("Nothing is compiled while NUMBA_DISABLE_JIT is set. Unset it.")
    warm(web=True)
    forms: defaultdict[str, list[Form]] = defaultdict(list)
    with scratch_folder() as folder:
        for kernel in whole_kernels():
            for arguments in signatures(kernel):
                code = webassembly.find(kernel, arguments) or webassembly.build(kernel, arguments)
                forms[key_of(kernel.py_func)].append(code.signature)
                (folder / f"{code.signature.symbol}.o").write_bytes(code.object_file)
        # In a file, since Windows allows only a short command.
        (folder / "objects").write_text("\n".join(sorted(p.name for p in folder.glob("*.o"))))
        try:
            run([*linker(), *OPTIONS, "@objects", "-o", MODULE], folder)
        except ProgramFailed as failure:
            raise SceneError(
                f"The linker failed. Install the extra `web` again. It said:\n{failure}"
            ) from None
        return {MODULE: (folder / MODULE).read_bytes(), FORMS: json.dumps(forms).encode()}
