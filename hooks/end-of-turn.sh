# shellcheck shell=sh
# What the end of a turn checks. Sourced after common.sh and delivery.sh.

# shellcheck disable=SC3013,SC2329,SC2094 # Every sh has -nt; any_project calls this; nothing is written.
discussion_touched() {
  [ -d "$1/.discuss" ] || return 1
  stamp=$1/.discuss/.state/checked
  for file in "$1"/.discuss/*/*/[Oo][Uu][Tt][Ll][Ii][Nn][Ee].[Mm][Dd] "$1"/.discuss/*/[Oo][Uu][Tt][Ll][Ii][Nn][Ee].[Mm][Dd]; do
    [ "$stamp" -nt "$file" ] || [ ! -e "$file" ] || return 0
  done
  # The stamp lists the discussions whose decisions and notes are worth watching.
  [ -f "$stamp" ] && [ ! -L "$stamp" ] && while IFS= read -r key; do
    for file in "$1/.discuss/$key"/decisions/*.md "$1/.discuss/$key"/notes/*.md; do
      [ "$stamp" -nt "$file" ] || [ ! -e "$file" ] || return 0
    done
  done <"$stamp"
  return 1
}

if any_project may_break_a_rule; then ask_delivery_for rules; fi
if any_project discussion_touched || has_notes; then
  run_hook check-precipitation
elif [ -n "$PARLEY_DELIVERY" ]; then
  run_hook deliver-decisions
fi
