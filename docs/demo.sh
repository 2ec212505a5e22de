#!/bin/sh
# Runs the README's transcript in a throwaway home. Only the model is kept, in .cache/models.
set -eu
commands=$(sed -n 's/^\$ //p' README.md)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
unset MEM_DB MEM_MODEL MEM_SPACE MEM_AGENT MEM_URL
export HOME="$home" MEM_HOME="$home/mem" MEM_MODEL_CACHE="$PWD/.cache/models"

git init -q -b main "$home/shop"
cd "$home/shop"
mem config set jobs.background false >/dev/null
mem prefetch
echo

while IFS= read -r command; do
    printf '$ %s\n' "$command"
    eval "$command" </dev/null
done <<END
$commands
END
