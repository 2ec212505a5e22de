# Usage: sh smoke.sh BIN. The package's check: the programs in that folder do their main jobs, with no model.
set -eu
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
export HOME PATH="$1:$PATH" MEM_MODEL=none MEM_SYSTEM_CONFIG="$HOME/system.toml"
echo 'jobs.background = false' >"$MEM_SYSTEM_CONFIG"
git init -q -b main "$HOME/shop"
cd "$HOME/shop"

# expect TEXT COMMAND...
expect() {
  wanted=$1
  shift
  output=$("$@") && case $output in *"$wanted"*) return ;; esac
  echo "no \"$wanted\" from $*: $output" >&2
  exit 1
}

for program in mem mem-mcp mem-gate mem-chat mem-watch; do
  expect "$program" "$program" --help
done

printf 'def rate():\n    return 2\n\n\ndef total():\n    return rate()\n' >tax.py
expect Saved mem add "The tax rate is 2 until March" --about tax.py::rate
expect March mem ask "tax rates" --in memories
expect "2 symbols" mem index
expect tax.py::total mem impact rate

# The server ends with its input, so that stays open until the answer is there.
greet() {
  {
    printf '%s' '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18",'
    echo '"capabilities": {}, "clientInfo": {"name": "smoke", "version": "1"}}}'
    until [ -e "$HOME/answered" ]; do sleep 0.1; done
  } | { mem-mcp || true; echo ended; } | { head -n 1; touch "$HOME/answered"; cat >/dev/null; }
}
expect serverInfo greet
echo "The smoke test passed."
