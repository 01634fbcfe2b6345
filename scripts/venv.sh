#!/usr/bin/env bash
# Makes a Python environment in the folder $1, and installs the other arguments there.
# It gets no pip of its own and no bytecode, which would take most of the time.
set -euo pipefail
python3 -m venv --clear --without-pip "$1"
python3 -m pip --python "$1/bin/python" install --quiet --disable-pip-version-check --no-compile "${@:2}"
