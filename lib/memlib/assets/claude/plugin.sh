# Each command of the Claude Code plugin reads this first. It is shell, as it must work without mem.

# Where setup, pipx, uv and Nix put mem. A host that is started from a desktop may not look there.
export PATH="$PATH:$HOME/.local/share/mem/bin:$HOME/.local/bin:$HOME/.nix-profile/bin"

is_installed() {
    command -v mem >/dev/null
}

# Where `mem setup` has wired Claude Code, its hooks and server do the work.
is_needed() {
    is_installed && ! grep -qsF 'mem hook --host claude' \
        "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" \
        "$CLAUDE_PROJECT_DIR/.claude/settings.json" \
        "$CLAUDE_PROJECT_DIR/.claude/settings.local.json"
}

say_once_if_missing() {
    told="$CLAUDE_PLUGIN_DATA/told-how-to-install"
    if is_installed; then
        rm -f "$told"
    elif [ ! -e "$told" ]; then
        echo '{"systemMessage": "mem is not installed, so its plugin does nothing yet. Run `python3 install.py` in a clone of the repository that the plugin came from, and restart Claude Code."}'
        touch "$told"
    fi
}

# An MCP server with no tools. With no server at all, Claude Code would report a failed hook at every prompt.
serve_nothing() {
    while read -r request; do
        id=$(printf '%s\n' "$request" | sed -n 's/.*"id": *\([^,}]*\).*/\1/p')
        case $request in
            *'"method":"initialize"'*)
                reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"mem","version":"0"}}' ;;
            *'"method":"tools/call"'*) reply='"result":{"content":[]}' ;;
            *'"method":"ping"'*) reply='"result":{}' ;;
            *) reply='"error":{"code":-32601,"message":"Method not found"}' ;;
        esac
        [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
    done
    exit 0
}
