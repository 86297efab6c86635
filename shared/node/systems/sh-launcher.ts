/** The launcher on Linux and macOS. A hook goes by curl, which starts faster than Node. */
import type { Home } from '../home.js';
import { UNANSWERED_NAME } from '../hung-daemon.js';
import {
  DIRECTORY_HEADER,
  HOOK_SECONDS,
  SOCKET_NAME,
  STATUS_LINE_FLAG,
  STATUS_LINE_PATH,
} from '../socket.js';
import { NOTE_SUFFIX, SPOOL_FLAG, SPOOL_NAME } from '../spool.js';
import type { Install, LauncherFiles } from './launcher-files.js';

function shellQuoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The socket's name is relative, since its length is limited. */
const ASK_BY_CURL = `
ask() {
  LC_ALL=C curl -q -gsfN --noproxy '*' --max-time "\${RUNI_HOOK_TIMEOUT:-${HOOK_SECONDS}}" -T . \\
    --unix-socket ${SOCKET_NAME} "$@"
}`;

/** It never starts the daemon, and prints nothing without one. */
const STATUS_LINE = `
if [ "$*" = statusline ]; then
  exec 2>/dev/null
  # Neither a terminal nor tmux, which runs it outside any pane, ends its input.
  if [ -t 0 ] || { [ -n "$TMUX" ] && [ -z "$TMUX_PANE" ]; }; then exec </dev/null; fi
  here=$PWD
  case $here in *[[:cntrl:]]*) here= ;; esac
  cd "$HOME/.runi" && [ -S ${SOCKET_NAME} ] || exit 0
  set -- -H Expect: -H "${DIRECTORY_HEADER}: $here" http://runi${STATUS_LINE_PATH}
  ask "$@"
  case $? in
    # curl prints nothing while its input stays open.
    28 | 55) ask "$@" </dev/null ;;
    127) cd "$here" && "$node" "$dist/hook.cjs" ${STATUS_LINE_FLAG} ;;
  esac
  exit 0
fi
`;

const HOOK_BY_CURL = `
    # curl reads the payload only once the daemon asks for it, and never blocks on it. That leaves
    # it for Node when there is no curl, no daemon, or one that is too busy to ask.
    [ -S ${SOCKET_NAME} ] && ask -H 'Expect: 100-continue' --expect100-timeout 86400 \\
      "http://runi/hook?agent=$2&event=$3&parent=$PPID&pid=$$"
    case $? in
      # Answered or refused.
      0 | 22) exit 0 ;;
      # Out of time, so Node works on after the hook has ended.
      28)
        # A daemon that still runs deletes this mark.
        true >>${UNANSWERED_NAME}
        [ -d ${SPOOL_NAME} ] || mkdir -m 700 ${SPOOL_NAME}
        true >${SPOOL_NAME}/$$${NOTE_SUFFIX}
        [ -x "$node" ] || node=node
        { "$node" "$dist/hook.cjs" ${SPOOL_FLAG} "$2" "$3" "$PPID" $$ <&3 >/dev/null & } 3<&0
        exit 0
        ;;
    esac`;

function launcherScript(home: Home, { node, dist }: Install): string {
  return `#!/bin/sh
# Written by Runi each time its daemon starts. Agents run it for hooks and for the MCP server.
export HOME=${shellQuoted(home.user)}
node=${shellQuoted(node)}
dist=${shellQuoted(dist)}
${ASK_BY_CURL}
${STATUS_LINE}
run() {
  if [ "$1" = hook ]; then
    exec 2>/dev/null
    cd "$HOME/.runi" || exit 0${HOOK_BY_CURL}
  fi

  [ -x "$node" ] || node=node
  if [ -f "$dist/cli.cjs" ]; then
    [ "$1" = hook ] || exec "$node" "$dist/cli.cjs" "$@"
    "$node" "$dist/hook.cjs" "$2" "$3" "$PPID"
    exit 0
  fi

  # That install has been removed, as it is with its Node. Another may be on the PATH.
  other=$(command -v runi)
  if [ -n "$other" ] && ! [ "$other" -ef "$HOME/.runi/bin/runi" ]; then
    [ "$1" = hook ] || exec "$other" "$@"
    "$other" "$@"
  fi
  [ "$1" = hook ] && exit 0
  echo "runi: $dist is gone. Install Runi again, and run: runi setup" >&2
  exit 1
}

# Cursor, which runs Claude Code's hooks too, blocks a tool when a hook prints no JSON.
case "$1 $2 $CURSOR_VERSION" in
  'hook cursor '* | 'hook claude '?*)
    answer=$(run "$@")
    [ -n "$answer" ] || answer={}
    printf %s "$answer"
    ;;
  *) run "$@" ;;
esac
`;
}

export function shLauncher(home: Home, install: Install): LauncherFiles {
  return { runi: launcherScript(home, install) };
}
