# shellcheck shell=sh disable=SC2329,SC2154 # any_project calls these; delivery.sh and payload.sh set the variables.
# Whether a tool call touched a file that a decision may govern. Sourced after delivery.sh.

newline='
'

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
