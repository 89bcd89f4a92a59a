"""Files that import each other in a circle must be read as one, so such circles stay small."""

import ast
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

import newtonia

LARGEST_CIRCLE = 4


def modules_in(package):
    paths = {
        path.relative_to(package.parent).with_suffix(""): path for path in package.rglob("*.py")
    }
    return {".".join(name.parts).removesuffix(".__init__"): path for name, path in paths.items()}


def imported_by(path, modules):
    """Imports inside functions and under TYPE_CHECKING count too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import, which the kernel cache misses."
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in modules else node.module


def circles(package):
    """The strongly connected components of the graph of imports."""
    modules = modules_in(package)
    names = sorted(modules)
    imports = [np.isin(names, list(imported_by(modules[name], modules))) for name in names]
    count, labels = connected_components(np.array(imports), connection="strong")
    groups = [np.array(names)[labels == label].tolist() for label in range(count)]
    return [group for group in groups if len(group) > 1]


def test_a_circle_is_found_through_every_kind_of_import(tmp_path):
    texts = {
        "a": "from ring.b import f",
        "b": "if TYPE_CHECKING:\n    from ring import c",
        "c": "def f():\n    import ring.a",
        "outside": "import ring.a",
    }
    (package := tmp_path / "ring").mkdir()
    for name, text in texts.items():
        (package / f"{name}.py").write_text(text)
    assert circles(package) == [["ring.a", "ring.b", "ring.c"]]


def test_no_circle_of_imports_is_large():
    found = circles(Path(newtonia.__file__).parent)
    assert [circle for circle in found if len(circle) > LARGEST_CIRCLE] == []
