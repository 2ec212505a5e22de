"""How options change what a program does. A program's row holds for its subcommands too."""

from __future__ import annotations

from memlib.gate.shell.intent_programs import each

_SNAPSHOTS = "-u --update --updateSnapshot --update-snapshots"

# Any of these makes it a write, unless its value is one of HARMLESS_VALUES.
WRITING = each(
    {
        "sed, gsed": "-i -I --in-place -f --file",
        "awk, gawk, mawk": "-i --include -f --file",
        "find": "-delete -fprint -fprint0 -fprintf -fls",
        "sort, shuf, iconv, tree, base64, sdiff, info, cloc, scc": "-o --output --out",
        "yq": "-i --inplace --in-place -s --split-exp",
        "xmllint": "-o --output",
        "xxd": "-r",
        "rg": "--pre",
        "date": "-s --set",
        "dmesg": "-c -C --clear",
        "history": "-c -d -w -a",
        "sysctl": "-w -p --system",
        "mount": "-a --all",
        "ss": "-K --kill",
        "journalctl": "--vacuum-size --vacuum-time --vacuum-files --rotate --flush",
        "curl": """-o -O -T -d -F -X -c -D -K --output --remote-name --remote-name-all --upload-file --data --data-raw
            --data-binary --data-ascii --data-urlencode --json --form --form-string --request --cookie-jar
            --dump-header --config --trace""",
        "wget": "--post-data --post-file --method -o",
        "gh api": "-X -f -F --method --field --raw-field --input",
        "git": "--output --lost-found",
        "git branch": """-d -D -m -M -c -C -f -u --delete --move --copy --force --set-upstream-to --unset-upstream
            --edit-description""",
        "git tag, git symbolic-ref": "-d --delete",
        "git config": "-e --edit --add --unset --unset-all --replace-all --remove-section --rename-section",
        "git apply": "--apply",
        "tar": "-x -c -r -u --extract --create --append --update --delete",
        "crontab": "-r -e",
        "ruff": "--fix --fix-only --add-noqa -o --output-file",
        "eslint, stylelint, oxlint, markdownlint, golangci-lint": "--fix -o --output-file --init",
        "prettier": "-w --write",
        "biome": "--write --fix --apply --apply-unsafe",
        "rubocop": "-a -A -x --autocorrect --autocorrect-all --auto-correct --fix-layout --auto-gen-config",
        "gofmt, goimports, shfmt, codespell": "-w --write --write-changes",
        "clang-format": "-i",
        "clang-tidy": "-fix --fix -fix-errors --fix-errors",
        "ast-grep": "-U -i --update-all --interactive",
        "jest, vitest, ava, playwright": f"{_SNAPSHOTS} --init",
        "npm, pnpm, yarn, bun, deno": f"{_SNAPSHOTS} --fix --write",
        "pytest, py.test": "--snapshot-update --force-regen --inline-snapshot",
        "mypy": "--install-types",
        "cargo": "--fix --bless",
        "go": "-w -u -c -o -update",
        "terraform, tofu": "-out -generate-config-out",
        "helm": "--output-dir",
        "docker compose config": "-o --output",
        "psql": "-f -o --file --output",
        "mem doctor": "--fix --repair",
    }
)
HARMLESS_VALUES = frozenset("- /dev/null /dev/stdout /dev/stderr GET HEAD OPTIONS get false".split())

# Any of these makes it a read. `-O=-` is the option with that value.
READING = each(
    {
        "git branch": """-l -a -r --list --all --remotes --contains --no-contains --merged --no-merged --points-at
            --show-current""",
        "git tag": "-l -n -v --list --contains --no-contains --merged --no-merged --points-at --verify",
        "git config": "-l --list --get --get-all --get-regexp",
        "git clean, git add, git rm, git mv, git push, rsync": "-n --dry-run",
        "git commit, git fetch, npm pack, npm publish, pip install": "--dry-run",
        "git apply": "--check --stat --numstat --summary",
        "git format-patch": "--stdout",
        "make, gmake, just": "-n --dry-run --just-print --list",
        "tar": "-t --list",
        "unzip": "-l -t -p -v -Z",
        "gzip, gunzip, bzip2, xz, zstd": "-l -t -c --list --test --stdout",
        "wget": "--spider -O=- --output-document=-",
        "ruff format, black, isort, rustfmt, cargo fmt, deno fmt, nixfmt": "--check --check-only --diff",
        "terraform fmt, tofu fmt": "-check",
        "uv lock": "--check",
        "dotnet format": "--verify-no-changes",
        "tsc, vue-tsc": "--noEmit --showConfig",
        "node": "--check -c --test",
        "bash, sh, zsh": "-n",
        "php, crontab, kill, psql": "-l --list",
        "ruby": "-c",
        "dpkg": "-l -L -s -S --list --listfiles --status --search",
        "rpm": "-q --query",
        "pacman": "-Q",
        "sysctl": "-a",
        "dotnet": "--info --list-sdks",
    }
)

# Options that take a value, where mistaking it for an operand or for more options would matter.
VALUED = each(
    {
        "git": "-C -c --git-dir --work-tree --namespace",
        "git branch, git tag": "--sort --format",
        "git reflog": "-n",
        "git config": "-f --file --type",
        "git commit, git push": "-m -o",
        "git clean": "-e",
        "gh, glab": "-R --repo",
        "gh api": "-X --method -H -q -f -F",
        "sed, gsed": "-e --expression -f",
        "awk, gawk, mawk": "-F -v -f -i -e",
        "sort": "-k -t -o -S -T --output",
        "uniq": "-f -s -w",
        "xxd": "-l -s -c -g",
        "tree": "-I -P -L -o",
        "date": "-d -r -f --date --reference",
        "yq": "-o -p -I",
        "json.tool": "--indent",
        "curl": "-o -X -H -A -u -w -m -e -b -x -d -D -c --output --request --header --dump-header --write-out",
        "wget": "-O --output-document",
        "tar": "-f -C",
        "unzip": "-d",
        "rsync": "-e",
        "make, gmake, just": "-C -f --directory --file",
        "git stash": "-m --message",
        "mvn, mvnw, gradle, gradlew": "-pl -f -p --tests",
        "npm": "-w --workspace --prefix",
        "pnpm, yarn": "-C -F --filter --dir --cwd",
        "cargo": "--manifest-path --color",
        "go": "-C",
        "ruff": "--config",
        "pytest, py.test": "-k -m",
        "docker, podman": "-H --host --context",
        "docker compose, docker-compose": "-f -p --file --project-name --profile --env-file",
        "kubectl, oc, helm": "-n --namespace --context --kube-context --kubeconfig",
        "aws, gcloud, az": "--profile --region --project --output",
        "redis-cli": "-h -p -n -a -u",
        "psql": "-c --command -d -h -p -U -v -F -P -f -o",
        "mysql, mariadb": "-e --execute -u -h -P -D",
        "sqlite3, duckdb": "-c -cmd -separator",
        "node, ruby": "-e -r",
        "mem": "--cwd --db",
    }
)

# Programs whose options end at the first operand, and those that pass on the options after `--`.
INTERPRETERS = frozenset("bash sh zsh node php ruby".split())
FORWARDERS = frozenset("npm pnpm yarn bun cargo".split())

# Programs for which `-abc` is one option.
UNBUNDLED = frozenset(
    """
    find go gofmt goimports terraform tofu clang-format clang-tidy xmllint xxd sqlite3 duckdb mvn mvnw gradle
    gradlew java javac
    """.split()
)
