#!/usr/bin/env bash
# Install the last commit in new environments, and use each install.
#   checks/install.sh [OVERRIDE...]   all three checks. The overrides are for the table.
#   ONLY=light checks/install.sh      one of them: light, wheels or full.
# TORCH chooses a torch build, as in the Makefile.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LEGAL_NLP_RUNS PYTHONPATH
git clone --quiet "$checkout" source
constraints=(--constraint "$work/source/constraints.txt")

# The README's light install is under 150 MB, has no torch, reads a judgment, and names the full install.
light() {
  python3 -m venv env
  env/bin/pip install --quiet "${constraints[@]}" ./source/light
  size="$(du -sm env | cut -f1)"
  test "$size" -lt 150
  env/bin/python -c 'import importlib.util, sys; sys.exit(bool(importlib.util.find_spec("torch")))'
  env/bin/legal-nlp text source/tests/documents/ruling.doc | grep 偿还借款 >/dev/null
  env/bin/legal-nlp extract source/examples --jobs 2 --csv fields.csv --html fields.html >/dev/null
  grep -q 白鹭县人民法院 fields.csv
  if env/bin/legal-nlp table cjrc-fgm 2>refusal; then exit 1; fi
  grep -q "pip install ." refusal
  rm -rf env
  echo "The light install works, in $size MB."
}

# On x86-64 Linux with glibc 2.28, every requirement has a wheel, but for two in pure Python, which are built here.
wheels() {
  python3 -m pip wheel --quiet --no-deps --wheel-dir pure "${constraints[@]}" antlr4-python3-runtime rouge-score
  test -z "$(find pure -name '*.whl' ! -name '*-none-any.whl')"
  platforms=(--platform=manylinux2014_x86_64 --platform=manylinux_2_{5..28}_x86_64)
  python3 -m pip install --quiet --dry-run --ignore-installed --target none --only-binary :all: --find-links pure \
    "${platforms[@]}" "${constraints[@]}" torch==2.13.0 './source[dask,ocr]'
  echo "It needs no compiler on glibc 2.28."
}

# The full install makes a table, from a wheel and from a git URL.
full() {
  python3 -m pip wheel --quiet --no-deps --wheel-dir dist ./source
  for package in dist/*.whl "git+file://$checkout"; do
    rm -rf env runs
    python3 -m venv env
    # shellcheck disable=SC2086  # TORCH may hold several arguments
    env/bin/pip install --quiet --no-compile ${TORCH:-torch==2.13.0}
    env/bin/pip install --quiet --no-compile "${constraints[@]}" "$package"
    env/bin/legal-nlp table cjrc-fgm "$@"
    test -s runs/tables/cjrc-fgm/demo/report.html
    echo "It works from $package."
  done
}

for check in ${ONLY:-light wheels full}; do
  "$check" "$@"
done
