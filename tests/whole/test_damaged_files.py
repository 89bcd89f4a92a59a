"""A quick share of the damaged files. CONTRIBUTING.md gives the command for many."""

import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux.")
def test_a_damaged_file_is_read_or_refused(tmp_path):
    command = [sys.executable, Path(__file__).with_name("damaged_files.py"), "60"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert len(re.findall(r"[1-9]\d* read, [1-9]\d* refused, 0 failed", run.stdout)) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="Each forgery is tried in a fork.")
def test_forged_numbers_that_kernels_go_by_do_not_crash_the_process():
    some = "fehlberg:ahead fehlberg:status.dt wisdom-holman:holman.rows wire:_section[ heap:s.shape"
    command = [sys.executable, Path(__file__).with_name("forged_files.py"), *some.split()]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert len(re.findall(r"[1-9]\d* forgeries, 0 crashes", run.stdout)) == 5
