#!/bin/sh
# mem's main job, in a throwaway home. Only the model is kept, in .cache/models.
set -eu
models="$PWD/.cache/models"
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
unset MEM_DB MEM_MODEL MEM_SPACE MEM_AGENT
export HOME="$home" MEM_HOME="$home/mem" MEM_MODEL_CACHE="$models"

show() {
    printf '\n$ mem'
    for word; do case $word in *" "*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac; done
    printf '\n'
    mem "$@"
}

git init -q -b main "$home/fleet"
cd "$home/fleet"
mem config set jobs.background false >/dev/null
show prefetch
show add "The automobile fleet is insured until March"
show add "Invoices are rounded half to even" --kind decision
show ask "when does our car coverage expire?"
show search invocies
