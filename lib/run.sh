# shellcheck shell=sh
# Sourced by bin/parley and the hooks, with $root set to the folder that holds bin/ and lib/.

# Replaces the shell with bin/NAME.
exec_script() {
  script=${root:?}/bin/$1
  shift
  # The installer notes its interpreter, because a host's PATH may have none or a slow shim.
  python=${PARLEY_PYTHON-}
  [ -f "$root/lib/python-path" ] && IFS= read -r python <"$root/lib/python-path"
  if [ ! -x "$python" ]; then
    # The noted one has gone. What is left may be missing, or too old even to parse a script.
    if [ -n "$python" ] && ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then
      echo "parley: $python has gone, and python3 is missing or too old; install Parley again with Python 3.9 or newer" >&2
      exit 1
    fi
    python=python3
  fi
  # With the libraries bundled, site-packages would only slow the start.
  [ -d "$root/lib/vendor" ] && isolation=-ES || isolation=-E
  exec "$python" "$isolation" -X utf8 "$script" "$@"
}
