"""Machine code on disk never gives an error or old code."""

import errno
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import pytest
from numba import types

from newtonia.core.jit.native import cache
from newtonia.core.jit.native.processors import Processor, levels_within, this_processor

SOURCE = """
from newtonia.core.jit import kernel

@kernel
def scale(x):
    return {} * x
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "SHIPPED", tmp_path / "shipped")
    return cache.cache_folders()[0]


@pytest.fixture
def define(tmp_path, folder):
    """Gives the kernel as a new process would have it."""

    def scaling_by(factor):
        (tmp_path / "scaling.py").write_text(SOURCE.format(factor))
        return runpy.run_path(str(tmp_path / "scaling.py"))["scale"]

    return scaling_by


def outcome(kernel):
    """What it makes of 1, and whether it had to be compiled."""
    return kernel(1), bool(kernel.part.overloads)


def test_a_kernel_is_compiled_once_and_again_after_an_edit(define, folder):
    found = [outcome(define(factor)) for factor in (2, 2, 3, 3)]
    assert found == [(2, True), (2, False), (3, True), (3, False)]
    assert len(list(folder.iterdir())) == 1


def test_an_edit_after_the_import_does_not_file_old_code_as_new(define):
    old, _ = define(2), define(3)
    assert old(1) == 2
    assert define(3)(1) == 3


def test_another_numba_compiles_again(define, monkeypatch):
    define(2)(1)
    monkeypatch.setattr(numba, "__version__", "0.0")
    assert outcome(define(2)) == (2, True)


DAMAGE = {
    "empty": lambda new, old: b"",
    "cut short": lambda new, old: new[: len(new) // 2],
    "a bit flipped": lambda new, old: new[:-99] + bytes([new[-99] ^ 1]) + new[-98:],
    "zeros": lambda new, old: bytes(len(new)),
    "a save that stopped over old code": lambda new, old: new[:32] + old[32:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_compiled_again_and_mended(define, folder, damage):
    define(2)(1)
    (file,) = folder.iterdir()
    old = file.read_bytes()
    define(3)(1)
    file.write_bytes(DAMAGE[damage](file.read_bytes(), old))
    assert [outcome(define(3)) for _ in range(2)] == [(3, True), (3, False)]


def test_a_full_disk_stops_nothing(define, monkeypatch):
    def fill(path, contents, write=Path.write_bytes):
        write(path, contents[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    define(2)(1)
    monkeypatch.setattr(Path, "write_bytes", fill)
    assert [outcome(define(3)) for _ in range(2)] == [(3, True), (3, True)]


def test_a_folder_that_refuses_is_tried_once_and_the_next_is_used(define, tmp_path, monkeypatch):
    """Under Program Files on Windows, `tempfile` tries billions of names before it gives up."""

    def refuse_program_files(path, contents, write=Path.write_bytes):
        tried.append(path.parent.name)
        if path.parent.name == "Program Files":
            raise PermissionError(errno.EACCES, "Access is denied")
        write(path, contents)

    tried, folders = [], [tmp_path / "Program Files", tmp_path / "home"]
    monkeypatch.setattr(cache, "cache_folders", lambda: folders)
    monkeypatch.setattr(Path, "write_bytes", refuse_program_files)
    monkeypatch.setattr(tempfile, "_get_candidate_names", lambda: pytest.fail("It would hang."))
    assert [outcome(define(2)) for _ in range(2)] == [(2, True), (2, False)]
    assert tried == ["Program Files", "home"]


def test_four_processes_with_two_versions_of_a_kernel_share_a_cache(tmp_path, folder):
    script = """
import runpy, sys
runpy.run_path("scaling.py")["scale"](True)
print(flush=True)
sys.stdin.readline()
print({runpy.run_path("scaling.py")["scale"](x) for _ in range(15) for x in (1, 1.0)} == {%d})
"""
    children, pipes = [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    for index, factor in enumerate((2, 3, 2, 3)):
        (home := tmp_path / str(index)).mkdir()
        (home / "scaling.py").write_text(SOURCE.format(factor))
        command = [sys.executable, "-c", script % factor]
        children.append(subprocess.Popen(command, cwd=home, text=True, **pipes))
    for child in children:
        child.stdout.readline()
    for child in children:  # all start together
        print(file=child.stdin, flush=True)
    assert [child.communicate(timeout=120)[0] for child in children] == ["True\n"] * 4
    assert len(list(folder.iterdir())) == 3


def ship(kernel, level):
    arguments = (types.int64,)
    kernel.entry(arguments).write(kernel.build(arguments, level), cache.SHIPPED, level)


def test_shipped_code_runs_with_no_compiling_until_its_source_changes(define, folder):
    ship(define(2), levels_within(this_processor())[-1])
    assert outcome(define(2)) == (2, False)
    assert not folder.exists()
    assert outcome(define(3)) == (3, True)


def test_shipped_code_that_the_processor_cannot_run_is_passed_over(define, monkeypatch):
    ship(define(2), levels_within(this_processor())[-1])
    monkeypatch.setattr("llvmlite.binding.get_process_triple", lambda: "x86_64-unknown-linux-gnu")
    celeron = "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3,-avx,+movbe,+xsave"
    assert levels_within(Processor("goldmont", celeron)) == [Processor("x86-64-v2")]
    monkeypatch.setattr(cache, "this_processor", lambda: Processor("core2", "+sse3,-sse4.2"))
    assert define(2).entry((types.int64,)).find() is None


def test_an_update_of_macos_keeps_the_kernels(define, monkeypatch):
    def name_under(triple):
        monkeypatch.setattr("llvmlite.binding.get_process_triple", lambda: triple)
        return define(2).entry((types.int64,)).path(Path(), Processor("generic"))

    before = name_under("arm64-apple-darwin24.5.0")
    assert name_under("arm64-apple-darwin25.0.0") == before
    assert name_under("aarch64-unknown-linux-gnu") != before


def test_shipped_code_for_another_numba_says_why_it_is_of_no_use(folder, monkeypatch):
    cache.SHIPPED.mkdir()
    (cache.SHIPPED / cache.COMPILERS_FILE).write_text(built_with := cache.compilers())
    assert not cache.why_not_shipped()
    monkeypatch.setattr(numba, "__version__", "0.0")
    assert f"need {built_with}, and here are numba==0.0" in cache.why_not_shipped()
