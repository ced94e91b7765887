#!/usr/bin/env bash
# Fails if a file includes one that its layer may not. docs/source.md describes the layers.
# Usage: check-layers.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

layers=(include base compute io results machine harness analysis report cli mex)
status=0

# forbid PATTERN FILE_OR_FOLDER...
forbid() {
  if grep -rnE "^\s*#\s*include\s*[\"<](\.\./|src/|($1)/)" "${@:2}"; then status=1; fi
}

either() { local IFS='|' && echo "$*"; }

for i in "${!layers[@]}"; do
  forbid "$(either "${layers[@]:i+1}" bench tests)" "src/${layers[i]}"
done
forbid "$(either compute io machine harness)" src/report
forbid "$(either "${layers[@]}" tests)" bench/*.c bench/support bench/examples

for folder in src/*/; do
  [[ " ${layers[*]} " == *" $(basename "$folder") "* ]] || { echo "$folder is not a known layer" && status=1; }
done
((status == 0)) || echo "These go against the order of the layers: ${layers[*]}" >&2
exit $status
