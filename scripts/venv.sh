# Sourced by the other scripts: enters the checkout and creates .venv if it is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

create_venv() {
  local python newest
  for newest in 14 99; do # PyTorch has no wheels after 3.14, but the .vsix builds without it.
    for python in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11; do
      if "$python" -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $newest))" 2>/dev/null; then
        "$python" -m venv --clear .venv
        return
      fi
    done
  done
  echo "Big-O Lens needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
  return 1
}

[ -x .venv/bin/pip ] || create_venv
