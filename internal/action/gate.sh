#!/usr/bin/env bash
# The gate step of action.yml.
set -euo pipefail

out=fencesim-reports
args=(gate --seed "$SEED" --out "$out/failures" --html "$out/report.html" --junit "$out/junit.xml" --markdown "$out/summary.md")
if [ -n "$RUNS" ]; then args+=(--runs "$RUNS"); fi
if [ -n "$TIME" ]; then args+=(--time "$TIME"); fi
case $ALLOW_COMMANDS in
  true) args+=(--allow-commands) ;;
  false | "") ;;
  *) echo "fencesim: the input allow-commands is true or false" >&2 && exit 2 ;;
esac
args+=(--)
while IFS= read -r path; do
  if [ -n "$path" ]; then args+=("$path"); fi
done <<<"$PATHS"

code=0
"$SIMRUN" "${args[@]}" || code=$?
{
  # On Windows, the actions that follow need a path with a drive letter.
  echo "reports=$(pwd -W 2>/dev/null || pwd)/$out"
  echo "exit-code=$code"
} >>"$GITHUB_OUTPUT"
exit "$code"
