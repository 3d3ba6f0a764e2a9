# shellcheck shell=sh
# Enough of a host's payload for a shell hook to tell whether Python is needed. See hook.py.

line_end='
'

# Sets $payload, and $fields to a text that is quick to search: shell patterns crawl on long ones.
read_payload() {
  payload=$(cat)
  fields=$payload
  [ ${#payload} -ge 3000 ] || return 0
  case $payload in *"$line_end"*) fields=$(printf %s "$payload" | tr -d '\n') ;; esac
  keys='cwd|transcript_path|trigger|conversation_id|session_?[iI]d|taskId|cursor_version|hookName|timestamp|checked_at'
  keys=$keys'|toolName|file_?[pP]ath|path|notebook_path|target_file|workdir|dir_path|working_directory'
  roots='"workspace_?[rR]oots" *: *\[( *"[^"]*" *,?)* *]'
  lists='"(commands|files|file_paths|paths)" *: *"?\[[^]*]*]?|"toolArgs": ?"[{]'
  shell_line='"(command|cmd)" *: *"([^"*\]|\\.)([^"<\]|\\.|<[^<"\])*(<<([^"\]|\\[^n])*)?'
  patched='[*]{3} (Add File|Update File|Delete File|Move to): [^"\]*(\\[^"])?'
  # One pattern, since BusyBox prints the matches of only one.
  fields=$(printf %s "$fields" | LC_ALL=C grep -aoE "\"($keys)\" *: *\"[^\"]*\"|$roots|$lists|$shell_line|$patched")
}

# Sets $value to the string under the first of these keys that has one.
field() {
  for key; do
    case $fields in *\""$key"\"*) ;; *) continue ;; esac
    value=${fields#*\""$key"\"}
    case ${value%%\"*} in *[!:[:space:]]*) continue ;; esac
    value=${value#*\"}
    value=${value%%\"*}
    [ -z "$value" ] || return 0
  done
  value=
  return 1
}

# Only a tool call in a project with decisions needs this, so it is read then.
tool_paths() {
  # shellcheck source=lib/parley/hosts/tool_paths.sh
  . "${root:?}/lib/parley/hosts/tool_paths.sh"
  find_tool_paths
}

# Whether notes wait for this session. An unusual id is left for Python to look up.
has_notes() {
  set -- "$HOME"/.parley/state/inbox/*
  [ -e "$1" ] || return 1
  field conversation_id session_id sessionId taskId
  case $value in *[!A-Za-z0-9_-]*) return 0 ;; esac
  [ -d "$HOME/.parley/state/inbox/${value:-unknown}" ]
}

# any_project TEST: whether `TEST FOLDER` holds for a project of this session.
any_project() {
  test=$1
  set -- "${CURSOR_PROJECT_DIR-}" "${GEMINI_PROJECT_DIR-}" "${DEVIN_PROJECT_DIR-}" "${TRAE_PROJECT_DIR-}" "${CLAUDE_PROJECT_DIR-}"
  field cwd && set -- "$@" "$value"
  case $fields in *\"workspace_roots\"* | *\"workspaceRoots\"*)
    rest=${fields#*\"workspace*[rR]oots\"}
    while case ${rest%%\"*} in "$rest" | *[!:,[:space:][]*) false ;; esac; do
      rest=${rest#*\"}
      set -- "$@" "${rest%%\"*}"
      rest=${rest#*\"}
    done
    ;;
  esac
  tried=
  for start; do
    case $start in *\\*) return 0 ;; esac # JSON escapes need Python.
    [ -d "$start" ] && [ "$start" != "$tried" ] || continue
    tried=$start
    find_project "$start"
    "$test" "$project" && return 0
  done
  [ -z "$tried" ] && find_project "$PWD" && "$test" "$project"
}

# Sets $project as places.project() does for folders with a strong mark.
find_project() {
  project=$1
  while [ "$project" != "$HOME" ] && [ "$project" != "${project%/*}" ]; do
    for mark in .discuss .council .parley.yaml .git; do
      [ -e "$project/$mark" ] && return 0
    done
    project=${project%/*}
  done
  project=$1
}

# Whether this after-tool call stands in for the end of the turn, which cannot reach the model. See the bridges.
checks_after_tools() {
  case $1 in
    opencode | kilocode) ! field checked_at ;;
    cline-extension)
      field toolName
      case $value in read_file* | search_* | list_*) has_notes ;; esac
      ;;
    *) return 1 ;;
  esac
}

# Whether the run may end unheard, so that a broken rule must be told right after the edit.
checks_rules_early() {
  [ "$1" = cline ] && ! field checked_at
}

# Whether this call is the one that should act, given $host and $scope (empty, "project" or "plugin").
# Several hosts also run Claude Code's hooks, and one host may have been set up in several ways.
# Sets $host to the host that really calls.
is_own_call() {
  registered=$host
  if [ "$host" = cline-extension ]; then
    # Cline's CLI runs these files too, but has the bridge. Its hook names are in lower case.
    field hookName && case $value in TaskStart | PostToolUse) ;; *) return 1 ;; esac
  elif [ "$host" = claude-code ]; then
    case $fields in
      *\"cursor_version\"*) host=cursor ;;
      *\"timestamp\"*) [ "${scope-}" != project ] || [ -n "${CLAUDECODE-}" ] || host=copilot ;;
    esac
    [ -z "${DEVIN_PROJECT_DIR-}" ] || host=windsurf
    [ -z "${TRAE_PROJECT_DIR-}" ] || host=trae
    [ "${scope-}" != plugin ] || [ -z "${PLUGIN_ROOT-}" ] || host=codex
  fi
  [ -n "${scope-}" ] || [ "$host" != "$registered" ] || return 0

  # The host's own hooks win over borrowed ones, the user's over a project's, and any over the plugin's.
  owner=${host%-extension}
  has_hooks "$HOME/.parley/state" && return 1
  if [ "$host" != "$registered" ] || [ "${scope-}" = plugin ]; then
    any_project has_project_hooks && return 1
  fi
  owner=${registered%-extension}
  [ "${scope-}" != project ] || [ "$host" = copilot ] || ! has_hooks "$HOME/.parley/state"
}

# Beside the plugin, a receipt may hold allow rules alone.
has_hooks() {
  [ -f "$1/installs/$owner.json" ] && { [ "${scope-}" != plugin ] || grep -q app/hooks "$1/installs/$owner.json"; }
}
has_project_hooks() { has_hooks "$1/.parley"; }
