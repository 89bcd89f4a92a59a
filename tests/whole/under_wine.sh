#!/usr/bin/env bash
# Builds the Windows wheel with Windows's own CPython under Wine, and runs the quick tests on it.
#
#     tests/whole/under_wine.sh FOLDER                    # all of it
#     tests/whole/under_wine.sh FOLDER tests/storage -x   # these tests, on the wheel last built
#
# It needs Linux on x86-64, micromamba, and Debian's wine and wine64. FOLDER takes about 3 GB.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
cd "$1"
shift
python=$PWD/python
libraries=$python/Lib/site-packages

unset PYTHONPATH
export WINEPREFIX=$PWD/prefix WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b"
export WINEPATH="Z:$python;Z:$python/Library/bin"
export MPLBACKEND=agg # there is no display

# Wine's Python cannot write to a file that Linux has opened for it, but it can to a pipe.
windows() { true | wine "$python/python.exe" "$@" 2>&1 | cat; }

requirements() {
    python3 - "$checkout/pyproject.toml" <<'END'
import pathlib, sys, tomllib
project = tomllib.loads(pathlib.Path(sys.argv[1]).read_text("utf-8"))["project"]
extras = [project["optional-dependencies"][name] for name in ("lab", "video", "cluster", "test")]
print(*(line for line in sum(extras, project["dependencies"]) if "newtonia" not in line), sep="\n")
END
    # pip here goes by Linux's markers, so it misses what only Windows needs.
    printf '%s\n' pip hatchling colorama tzdata
    # Newer ones call on the console in a way that Wine 8 lacks.
    printf '%s\n' "typer==0.18.*" "click<8.3"
}

fill_gaps_in_wine() {
    rm -f "$python/DLLs/_wmi.pyd"
    echo "import _winapi; del _winapi.CopyFile2" >"$libraries/sitecustomize.py"
    sed -i 's/\b108\b/100/' "$libraries/pyglet/input/win32/xinput.py"
    winecfg -v win10
}

if [ ! -e ready ]; then
    micromamba create -y -q -p "$python" --platform win-64 -c conda-forge python=3.12
    requirements >requirements.txt
    python3 -m pip install -q --upgrade --no-compile --target "$libraries" -r requirements.txt \
        --platform win_amd64 --python-version 3.12 --only-binary=:all:
    fill_gaps_in_wine
    touch ready
fi

if [ $# = 0 ]; then
    rm -rf dist
    windows -m pip wheel --no-index --no-deps --no-build-isolation --wheel-dir dist "Z:$checkout"
    windows -m pip install --no-index --no-deps --force-reinstall dist/*.whl
    NUMBA_CACHE_DIR=compiled windows -m newtonia run bouncing-ball --output ball.png
    test -s ball.png
    test ! -e compiled # the wheel has every kernel
    set -- -m quick -n 2
fi

cd "$checkout"
# These import libraries that are written in Rust, and need a DLL which Wine 8 lacks.
windows -B -m pytest -q -p no:cacheprovider --ignore tests/view/test_player.py \
    --deselect tests/lab/test_read_data.py::test_phyphoxs_zip_and_workbook \
    --deselect tests/lab/test_read_data.py::test_files_that_are_no_tables "$@"
