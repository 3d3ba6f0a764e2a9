#!/usr/bin/env bats
# The shell layer alone: the launcher, and what hooks do before Python.

setup() {
  parley=$PARLEY_ROOT/bin/parley
  stop=$PARLEY_ROOT/hooks/stop
}

replace_python() {
  rm "$TOOLS/python3"
  printf '#!/bin/sh\n%s\n' "$1" >"$TOOLS/python3"
  chmod +x "$TOOLS/python3"
}

@test "the launcher works through a chain of links" {
  ln -s "$parley" "$HOME/first"
  ln -s first "$HOME/second"
  run "$HOME/second" --version
  [ "$status" -eq 0 ]
  [[ $output == "parley "[0-9]* ]]
}

@test "the launcher runs nothing but its own scripts" {
  for name in nonsense ../hooks/stop _lib.py parley; do
    run "$parley" "$name"
    [ "$status" -eq 2 ]
    [[ $output == *"no script is named '$name'"* ]]
  done
}

# shellcheck disable=SC2034 # The completion function reads them.
@test "completion offers scripts and their flags" {
  PATH=$PARLEY_ROOT/bin:$PATH
  eval "$(parley list-scripts --completion bash)"
  COMP_WORDS=(parley record-d) COMP_CWORD=1
  _parley
  [ "${COMPREPLY[*]}" = record-decision ]
  COMP_WORDS=(parley record-decision --sup) COMP_CWORD=2
  _parley
  [ "${COMPREPLY[*]}" = --supersedes ]
}

@test "a project without Parley starts no Python and gets no files" {
  replace_python 'echo started'
  for hook in stop prompt after-tool; do
    run "$PARLEY_ROOT/hooks/$hook" claude-code <<<"{\"cwd\": \"$PWD\", \"prompt\": \"sk-secret\"}"
    [ "$status" -eq 0 ]
    [ -z "$output" ]
  done
  [ "$(ls -A "$HOME")" = project ]
  [ "$(ls -A)" = .git ]
}

@test "any stdin is survived" {
  "$parley" new-discussion Cache
  for payload in '' '{' '[1]' '"cwd"' '{"cwd": 7, "session_id": [], "workspace_roots": "x"}' '{"workspace_roots": [null'; do
    echo "- Q: $payload" >>"$(echo .discuss/*/cache/outline.md)"
    run "$stop" claude-code <<<"$payload"
    [ "$status" -eq 0 ]
  done
  grep -q 'change_count: 6' .discuss/.snapshot.yaml
}

@test "a broken Python fails into the log, not into the turn" {
  "$parley" new-discussion Cache
  replace_python 'echo broken >&2; exit 2'
  run "$stop" claude-code <<<'{}'
  [ "$status" -eq 0 ]
  [ -z "$output" ]
  grep -q 'ERROR.*check-precipitation could not run' "$HOME"/.parley/logs/*.log
}

@test "a Python without PyYAML reads the settings" {
  "$parley" new-discussion Cache
  echo 'stale_threshold: 1' >.parley.yaml
  replace_python "exec '$(readlink "$TOOLS/python3")' -S \"\$@\""
  run "$stop" claude-code <<<'{}'
  [[ $output == *suggestion* ]]
}
