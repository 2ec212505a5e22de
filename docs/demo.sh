#!/bin/sh
# Invents a small project with a past, and runs the README's transcript in it.
# It works in a throwaway home, and needs neither the network nor a model.
set -eu

# Start again with an empty environment, so that no variable leads mem or git to your own files.
[ "${1:-}" = --again ] || exec env -i PATH="$PATH" sh "$0" --again

commands=$(sed -n 's/^\$ //p' "$(dirname "$0")/../README.md")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" MEM_HOME="$scratch/mem" MEM_SYSTEM_CONFIG="$scratch/none.toml" MEM_MODEL=none TZ=UTC

commit() { # DAY MESSAGE
    git add .
    GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z" \
        git -c user.name=dev -c user.email=dev@example.com commit -q -m "$2"
}

# Conversations are written as Claude Code keeps them.
conversation() { # DAY
    day=$1
    turn=10
}

say() { # ROLE CONTENT
    turn=$((turn + 1))
    printf '{"type":"%s","sessionId":"%s","uuid":"%s-%s","timestamp":"%sT10:%s:00Z","cwd":"%s","message":{"role":"%s","content":%s}}\n' \
        "$1" "$day" "$day" "$turn" "$day" "$turn" "$PWD" "$1" "$2" >>"$HOME/.claude/projects/shop/$day.jsonl"
}

ran() { # COMMAND FAILED OUTPUT
    call="$day-call-$turn"
    say assistant '[{"type":"tool_use","id":"'"$call"'","name":"Bash","input":{"command":"'"$1"'"}}]'
    say user '[{"type":"tool_result","tool_use_id":"'"$call"'","is_error":'"$2"',"content":"'"$3"'"}]'
}

run_the_tests() {
    ran 'pytest' true 'Exit code 127\nbash: pytest: command not found'
    ran 'uv run pytest' false '1 passed'
}

invent_a_project() {
    mkdir -p "$HOME/.claude/projects/shop"
    git init -q -b main "$HOME/shop"
    cd "$HOME/shop"
    mem config set jobs.background false
    mem config set capture.output_days 36500 # the invented days are long past

    printf 'def retry_delay(attempt):\n    return 2**attempt\n' >retry.py
    printf 'from retry import retry_delay\n\ndef charge(attempt):\n    return retry_delay(attempt)\n' >pay.py
    commit 2026-02-02 'Take payments'

    conversation 2026-03-01
    say user '"No, retry_delay must stay under 30 seconds, because the bank drops the payment after that."'
    run_the_tests
    printf 'def retry_delay(attempt):\n    return min(2**attempt, 25)\n' >retry.py
    commit 2026-03-02 'Cap the delay at 25 seconds

A longer wait charged customers twice, because they paid again.'

    conversation 2026-03-09
    say user '"Run the tests."'
    run_the_tests

    mem prime --no-agent
}

invent_a_project >/dev/null

printf '%s\n' "$commands" | while IFS= read -r command; do
    printf '$ %s\n' "$command"
    eval "$command" </dev/null
done
