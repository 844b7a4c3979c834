#!/usr/bin/env bash
# Checks a change to a pipeline, and publishes nothing: validates its file, shows how that differs
# from the saved definition, and audits what COMMAND writes as a dry run.
#
# It leaves summary.md and junit.xml in REPORTS, and exits with the code of the step that failed.
set -uo pipefail

if (($# < 5)) || [[ $4 != -- ]]; then
  echo "Usage: check.sh PIPELINE FILE KEY -- COMMAND..." >&2
  exit 1
fi
pipeline=$1 file=$2 key=$3
shift 4

reports=${REPORTS:-tidegate-reports}
mkdir -p "$reports" || exit 1
rm -f "$reports"/{summary.md,junit.xml}
scratch=$(mktemp -d) || exit 1

# The verdict goes first, though it is the last to be known.
# shellcheck disable=SC2329 # The trap calls it.
finish() {
  cat "$scratch"/*.md >"$reports/summary.md"
  rm -r "$scratch"
}
trap finish EXIT

# Runs a step, and adds its output to the summary. Indented, it is code, whatever it holds.
step() {
  local heading=$1 code
  shift
  "$@" 2>&1 | tee "$scratch/output"
  code=${PIPESTATUS[0]}
  {
    printf '\n### %s\n\n' "$heading"
    sed 's/^/    /' "$scratch/output"
  } >>"$scratch/2-steps.md"
  return "$code"
}

step "Validation" tidegate validate "$file" || exit
step "Changes to the definition" tidegate apply --dry-run "$file" || exit

# The answer holds failing rows, which do not belong in a build log. With --json it alone is on standard output.
tidegate run "$pipeline" --dry-run --key "$key" --definition "$file" --or-saved --timeout 20m \
  --markdown "$scratch/1-verdict.md" --junit "$reports/junit.xml" --json -- "$@" >/dev/null
code=$?
if [[ ! -f $scratch/1-verdict.md ]]; then
  printf '## The dry run did not reach a verdict\n\nThe log says why.\n' >"$scratch/1-verdict.md"
fi
exit "$code"
