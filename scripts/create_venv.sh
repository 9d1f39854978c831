#!/usr/bin/env bash
# Usage: create_venv.sh DIRECTORY INTERPRETER...
# Create a virtual environment with the first INTERPRETER that is Python 3.14 or later.
# An existing environment is kept if its Python is recent enough.
set -euo pipefail
venv=$1
shift

print_supported_executable() {
  "$1" -c 'import sys; sys.version_info >= (3, 14) or sys.exit(1); print(sys.executable)' 2>/dev/null
}

print_supported_executable "$venv/bin/python" >/dev/null && exit
# In the checkout, pyenv's shims fail if the version in .python-version is not installed.
# In /, they select the user's global version.
for directory in . /; do
  for interpreter in "$@"; do
    if executable=$(cd "$directory" && print_supported_executable "$interpreter"); then
      # --clear deletes everything in the directory, so it is only for an outdated environment.
      [ -f "$venv/pyvenv.cfg" ] && exec "$executable" -m venv --clear "$venv"
      exec "$executable" -m venv "$venv"
    fi
  done
done
echo "none of '$*' is Python 3.14 or later: install one, or run make with PYTHON=/path/to/python" >&2
exit 1
