# shellcheck shell=sh disable=SC2154,SC2141 # payload.sh sets the variables; a backslash does split words here.
# The files of a tool call, found with no other process: all those that tool_paths.py finds, and maybe more.
# Sourced by payload.sh. Every scan uses up $unread.

# Sets $paths to the files, one a line, absolute or from the payload's cwd. Fails if only Python can tell.
find_tool_paths() {
  paths='' unsure=''
  [ ${#fields} -lt 6000 ] || return 1
  case $fields in *\"toolArgs\":\"\{* | *\"toolArgs\":\ \"\{*) return 1 ;; esac
  field cwd || value=${project-$PWD}
  tool_folder=$value
  if field workdir dir_path working_directory; then
    case $value in /*) tool_folder=$value ;; *) tool_folder=$tool_folder/$value ;; esac
  fi

  add_named_files file_path filePath path notebook_path target_file
  add_patched_files
  for key in command cmd; do
    if take_string "$key"; then add_files_among_words "$text"; fi
  done
  for key in commands files file_paths paths; do
    if skip_to "$key"; then add_files_among_words "${unread%%]*}"; fi
  done
  paths=${paths#"$line_end"}
  [ -z "$unsure" ]
}

skip_to() {
  case $fields in *\""$1"\"*) unread=${fields#*\""$1"\"} ;; *) return 1 ;; esac
}

add_path() {
  case $1 in
    *\\*) unsure=yes ;;
    /*) paths=$paths$line_end$1 ;;
    ?*) paths=$paths$line_end$tool_folder/${1#./} ;;
  esac
  [ ${#paths} -lt 4000 ] || unsure=yes
}

add_named_files() {
  for key; do
    unread=$fields
    while case $unread in *\""$key"\"*) ;; *) false ;; esac do
      unread=${unread#*\""$key"\"}
      case ${unread%%\"*} in *[!:[:space:]]*) continue ;; esac
      unread=${unread#*\"}
      add_path "${unread%%\"*}"
    done
  done
}

add_patched_files() {
  unread=$fields
  while case $unread in *'*** '*) ;; *) false ;; esac do
    unread=${unread#*'*** '}
    case $unread in 'Add File: '* | 'Update File: '* | 'Delete File: '* | 'Move to: '*) ;; *) continue ;; esac
    text=${unread#*: }
    text=${text%%[\""$line_end"]*}
    add_path "${text%%\\[nr]*}"
  done
}

# Sets $text to the command under a key, with its JSON escapes, and without a here-document's text. A patch is none.
take_string() {
  skip_to "$1" || return 1
  unread=${unread#*\"} text=''
  case $unread in '*** '*) return 1 ;; esac
  while
    piece=${unread%%[\""$line_end"]*}
    text=$text$piece
    [ "$piece" != "$unread" ] && [ "$piece" != "${piece%\\}" ]
  do
    text=$text\" unread=${unread#*[\""$line_end"]}
  done
  case $text in *'<<'*)
    piece=${text#*<<}
    text="${text%%<<*} ${piece%%\\n*}"
    ;;
  esac
}

# A file's name is a word, or all that stands between two quotes.
add_files_among_words() {
  case $1 in *\\u[0-9a-f]* | *'\\ '*) unsure=yes ;; esac
  usual_ifs=$IFS moved_to='' previous=''
  set -f
  IFS=\"\'\\
  for piece in $1; do
    case $piece in *[' ,;|&<>()']*) add_if_file "$piece" ;; esac
    set -f
    IFS=' ,;|&<>()'
    for word in $piece; do
      add_if_file "$word"
      previous=${word:-$previous}
    done
  done
  IFS=$usual_ifs
  set +f
}

add_if_file() {
  case $1 in
    '' | -*) return ;;
    /*) set -- "$1" ;;
    \~/*) set -- "$HOME/${1#??}" ;;
    *) set -- ${moved_to:+"$moved_to/${1#./}"} "$tool_folder/${1#./}" ;;
  esac
  # After a line break, the n of its escape leads the word.
  case $previous in cd | ncd) if [ -d "$1" ]; then moved_to=${1%/}; fi ;; esac
  IFS=''
  set +f
  for candidate; do
    if [ -f "$candidate" ]; then add_path "$candidate"; fi
    case $candidate in *\**) ;; *) continue ;; esac
    for match in $candidate; do
      if [ -z "$unsure" ] && [ -f "$match" ]; then add_path "$match"; fi
    done
  done
}
