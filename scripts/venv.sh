# Sourced by the other scripts: enters the checkout and creates .venv if it is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

create_venv() {
  local python
  for python in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -m venv --clear .venv
      return
    fi
  done
  echo "Big-O Lens needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
  return 1
}

[ -x .venv/bin/pip ] || create_venv
