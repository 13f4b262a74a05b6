#!/usr/bin/env bash
# Runs a benchmark script in an environment that has this checkout's labelrank and its peers:
#   benchmarks/peers.sh benchmarks/speed/race.py FOLDER
# scikit-lr needs Python 3.13. Set PYTHON if it is not on the path as python3.13.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
environment=$root/benchmarks/cache/venv
[ -d "$environment" ] || "${PYTHON:-python3.13}" -m venv "$environment"
"$environment/bin/pip" install --quiet scikit-lr==0.3.0 scipy faiss-cpu "$root"
exec "$environment/bin/python" "$@"
