#!/usr/bin/env bash
# Install the last commit from a wheel and from a git URL, each in a new environment, and make a table with it.
# Arguments are overrides for the table. TORCH chooses a torch build, as in the Makefile.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LEGAL_NLP_RUNS PYTHONPATH

git clone --quiet "$checkout" source
python3 -m pip wheel --quiet --no-deps --wheel-dir dist ./source
rm -rf source

for package in dist/*.whl "git+file://$checkout"; do
  rm -rf env runs
  python3 -m venv env
  # shellcheck disable=SC2086  # TORCH may hold several arguments
  env/bin/pip install --quiet --no-compile ${TORCH:-torch==2.13.0}
  env/bin/pip install --quiet --no-compile --constraint "$checkout/constraints.txt" "$package"
  env/bin/legal-nlp table cjrc-fgm "$@"
  test -s runs/tables/cjrc-fgm/demo/report.html
  echo "It works from $package."
done
