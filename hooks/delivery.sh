# shellcheck shell=sh disable=SC3013,SC2329,SC2154 # Every sh has -nt; any_project calls these; common.sh sets $payload.
# Whether delivery needs Python. It decides by the files that lib/parley/delivery/store.py describes, and runs none.

# Sets $state to the folder of what is known about a project, and $top to the project's path without links.
find_state() {
  top=$1
  [ -f "$HOME/.parley/state/delivery/projects$top/.state/checked" ] || physical "$1"
  state=$HOME/.parley/state/delivery/projects$top/.state
}

physical() {
  before=$PWD
  if CDPATH='' cd -P -- "$1" 2>/dev/null; then top=$PWD; fi
  cd -- "$before" 2>/dev/null || :
}

# A tie counts as a change, since a file system's clock is coarse.
is_new() {
  ! [ "$state/checked" -nt "$1" ] && [ -e "$1" ]
}

# Also sets $repository.
log_may_have_changed() {
  repository=$top
  [ -f "$state/checked" ] && [ -f "$state/watch" ] || return 0
  is_new "$HOME/.parley/state/decisions/changed" && return 0
  {
    IFS= read -r repository
    while IFS= read -r watched; do
      case $watched in /*) ;; *) watched=$repository/$watched ;; esac
      is_new "$watched" && return 0
    done
  } <"$state/watch"
  return 1
}

has_usual_folder() {
  for folder in "$top" "${repository-}"; do
    for name in .discuss .council .parley.yaml .adr-dir discuss adr decisions .claude/council; do
      [ -e "$folder/$name" ] && return 0
    done
    for name in "$folder"/doc*/[Aa][Dd][Rr]* "$folder"/doc*/d[ei][sc][ci][us][is]* "$folder"/doc*/architecture "$folder"/docs/specifications; do
      [ -e "$name" ] && return 0
    done
    [ "$top" != "${repository-$top}" ] || break
  done
  return 1
}

# Git's index holds its paths as plain text, so one grep stands in for a walk.
tracks_likely_record() {
  index=${repository:-$top}/.git/index
  if [ -f "${index%/*}" ]; then
    IFS= read -r index <"${index%/*}"
    index=${index#gitdir: }/index
    case $index in /*) ;; *) index=$top/$index ;; esac
  fi
  [ -f "$index" ] && LC_ALL=C grep -aiqE \
    '(adrs?[-_/0-9]|decisi|rfc|design|proposal|architectur|discuss|council|/[0-9]{3,}[-_])[ -~]*\.(md|rst|adoc)' "$index"
}

names_other_checkouts() {
  is_new "$HOME/.parley/config.yaml" && grep -aqi 'checkouts\|include' "$HOME/.parley/config.yaml"
}

# For a project in which nothing was found, or nobody has looked: whether Python should look now.
may_have_first_record() {
  log_may_have_changed || return 1
  if has_usual_folder || tracks_likely_record || names_other_checkouts; then return 0; fi
  {
    [ -f "$state/watch" ] || start_watching
    if [ -f "$state/watch" ]; then true >"$state/checked"; fi
  } 2>/dev/null
  return 1
}

# Python does this at the start of a session. Where that hook never ran, each call would search the index again.
start_watching() (
  [ -f "$top/.git/index" ] || return
  umask 077
  mkdir -p "$state" && printf '%s\n' "$top" . .git/index doc docs .claude "$HOME/.parley/config.yaml" >"$state/watch"
)

has_decisions() {
  find_state "$1"
  [ -f "$state/scopes" ] || may_have_first_record
}

# A rough test, which prompts.py repeats with care.
may_state_a_decision() {
  [ ${#payload} -lt 8000 ] && case $payload in
    *[Dd]ecided* | *DECI* | *[Dd]ecision[:*]* | *[Dd]"ecision "[!a-z]* | *" agreed "* | *"rom now on"* | *"oing forward"* | *tandardi[sz]* | *决定*) ;;
    *) false ;;
  esac
}

may_break_a_rule() {
  find_state "$1"
  [ -f "$state/rules" ] && return 0
  if [ -f "$state/checked" ]; then
    is_new "$HOME/.parley/state/decisions/changed" || return 1
    [ -f "$state/scopes" ] && return 0
  fi
  may_have_first_record
}

# Adds "files" or "rules" to what Python is to look at.
ask_delivery_for() {
  export PARLEY_DELIVERY="${PARLEY_DELIVERY-} $1"
}
PARLEY_DELIVERY=
