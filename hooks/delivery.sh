# shellcheck shell=sh disable=SC3013,SC2329,SC2154 # Every sh has -nt; any_project calls these; common.sh sets $payload.
# Whether delivery needs Python. It decides by the files that lib/parley/delivery/store.py describes, and runs none.

newline='
'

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

may_govern_a_path() {
  find_state "$1"
  if [ ! -f "$state/scopes" ]; then
    may_have_first_record || wrote_likely_record
    return
  fi
  tool_paths || return 0
  [ -n "${paths?}" ] || return 1
  log_may_have_changed && return 0
  field cwd || value=$1
  rest=$paths$newline relatives='' anchors=':*:'
  while [ -n "$rest" ]; do
    path=${rest%%"$newline"*} rest=${rest#*"$newline"}
    case $path in '') continue ;; /*) ;; *) path=$value/${path#./} ;; esac
    case $path in */../* | */./* | *//*) return 0 ;; *.md | *.rst | *.adoc) is_new "$path" && return 0 ;; esac
    case $path in "$repository"/*) ;; *)
      top=${path%/*}
      physical "$top"
      path=$top/${path##*/}
      ;;
    esac
    case $path in "$repository"/*) add_relative "${path#"$repository"/}" ;; esac
    if [ -d "$repository/.git/worktrees" ]; then add_relative_to_worktree "$path"; fi
  done
  [ -n "$relatives" ] && matches_a_scope
}

# An agent may work in a linked worktree while its session stays where it started.
add_relative_to_worktree() {
  folder=${1%/*}
  while [ ! -e "$folder/.git" ] && [ "$folder" != "${folder%/*}" ]; do folder=${folder%/*}; done
  if [ -f "$folder/.git" ]; then add_relative "${1#"$folder"/}"; fi
}

# A pattern's anchor is one of the names in any path that it matches.
add_relative() {
  relatives=$relatives$1$newline
  names=$1/
  while [ -n "$names" ]; do
    anchors=$anchors$newline:${names%%/*}:
    names=${names#*/}
  done
}

matches_a_scope() (
  set -f
  IFS=$newline
  # shellcheck disable=SC2013 # Split at line ends only.
  for line in $(LC_ALL=C grep -F -e "$anchors" "$state/scopes"); do
    for path in $relatives; do
      # shellcheck disable=SC2254 # It is meant as a pattern.
      case $path in ${line#* }) return 0 ;; esac
    done
  done
  return 1
)

# The project's first record may be written anywhere, with an ordinary editing tool.
wrote_likely_record() {
  case ${fields?} in *.md* | *.rst* | *.adoc*) ;; *) [ ${#payload} -ge 3000 ] || return 1 ;; esac
  tool_paths || return 1
  rest=$paths$newline
  while [ -n "$rest" ]; do
    path=${rest%%"$newline"*} rest=${rest#*"$newline"}
    case ${path#"$top"} in *.md | *.rst | *.adoc) ;; *) continue ;; esac
    case ${path#"$top"} in *[Aa][Dd][Rr]* | *[Dd]ecisi* | *[Rr][Ff][Cc]* | */[0-9][0-9][0-9]*) is_new "$path" && return 0 ;; esac
  done
  return 1
}

# Adds "files" or "rules" to what Python is to look at.
ask_delivery_for() {
  export PARLEY_DELIVERY="${PARLEY_DELIVERY-} $1"
}
PARLEY_DELIVERY=
