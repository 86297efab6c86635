#!/bin/sh
# `hook.sh AGENT EVENT` passes an agent's event to Runi. It installs nothing and waits for nothing.
launcher=$HOME/.runi/bin/runi

case $1 in
  claude) by_setup=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json ;;
  codex) by_setup=${CODEX_HOME:-$HOME/.codex}/hooks.json ;;
  copilot) by_setup=${COPILOT_HOME:-$HOME/.copilot}/hooks/runi.json ;;
esac

# Where `runi setup` has registered hooks too, those report the event.
if [ -x "$launcher" ] && ! grep -Eqs "\.runi/bin/runi'? hook [a-zA-Z ]+ 2>" "$by_setup"; then
  exec "$launcher" hook "$@"
fi

# An agent reports a hook that leaves a long payload unread.
{ cat <&3 >/dev/null & } 3<&0

# Cursor runs Claude Code's hooks too, and blocks a tool when one prints no JSON.
if [ -n "$CURSOR_VERSION" ]; then
  echo '{}'
  exit 0
fi

[ -x "$launcher" ] && exit 0

line="Runi's plugin is installed, but Runi is not, so nothing warns of overlaps yet."
line="$line In your repository, run: npx git+URL setup (URL is the address of the plugin's repository)"
context="$line. Tell your user so, and do not run it yourself."
case $2 in
  UserPromptSubmit)
    for_model="{\"hookEventName\":\"$2\",\"additionalContext\":\"$context\"}"
    answer="{\"systemMessage\":\"$line\",\"hookSpecificOutput\":$for_model}"
    ;;
  userPromptSubmitted) answer="{\"additionalContext\":\"$context\"}" ;;
  *) exit 0 ;;
esac

# Only one hook ever succeeds in making the folder.
mkdir -p "${CLAUDE_PLUGIN_DATA:?}" && mkdir "$CLAUDE_PLUGIN_DATA/said-how-to-install" && echo "$answer"
