"""Which programs and subcommands only look. Whatever is in no table, here or in intent_options, writes.

Tests, linters and type checkers count as reads although they fill caches; builds and installs are writes.
"""

from __future__ import annotations


def each(table: dict[str, str]) -> dict[str, str]:
    """Gives a row of its own to each of the names that a key lists between commas."""
    return {name.strip(): value for names, value in table.items() for name in names.split(",")}


READERS = frozenset(
    """
    : [ [[ alias break cd continue declare dirs echo exit export false getopts hash help history jobs let local
    popd printf pushd pwd read readarray mapfile readonly return set shift shopt sleep test true type typeset
    ulimit umask unalias unset wait clear
    ack ag awk b2sum base32 base64 basename bat bc bzcat cal cat cksum cloc cmp col colordiff column comm cut
    date delta df diff diff3 difft dir dirname du dust egrep exa expand expr eza factor fd fdfind fgrep file
    find fmt fold gawk getfacl grep head hexdump iconv join jq less locate look ls lsattr lsd mawk md5 md5sum
    more namei nl numfmt od paste pr readlink realpath rev rg scc sdiff sed gsed seq sha1sum sha224sum sha256sum
    sha384sum sha512sum shasum shuf sort stat strings sum tac tail tokei tr tree tsort unexpand wc xmllint xzcat
    yes yq zcat zdiff zgrep zipinfo zless zstdcat pdfinfo identify ffprobe
    apropos arch dmesg free getconf getent groups htop id info iostat journalctl last ldd locale logname lsb_release
    lsblk lscpu lsmod lsof lspci lsusb man netstat nm nproc objdump otool pgrep pidof printenv ps pstree readelf
    size ss sw_vers top tput tty uname uptime users vm_stat vmstat w whatis whereis which who whoami nvidia-smi
    curl dig host nslookup ping traceroute whois pg_isready pkg-config apt-cache dpkg-query
    actionlint ava bandit basedpyright bats cppcheck ctest eslint flake8 golint hadolint jest json.tool
    lint-imports markdownlint mocha mypy oxlint phpstan phpunit prettier py.test pycodestyle pydocstyle pyflakes
    pylint pyright pytest rspec rubocop shellcheck staticcheck stylelint unittest vitest vulture yamllint
    gofmt goimports shfmt clang-format clang-tidy codespell ast-grep doctest
    """.split()
)

# Known well enough to trust their `--help` and `--version`.
OTHER_PROGRAMS = frozenset(
    """
    bash cc chmod clang cmake cp g++ gcc java javac ln mkdir mv npx perl php python python2 python3 rm rsync ruby
    rustc ssh touch tox zsh
    """.split()
)
SHORT_VERSION = frozenset("node npm pnpm yarn bun ruby php perl docker tsc gcc make".split())  # by `-v`

_CHECKS = "test tests lint check typecheck type-check check-types"
_SCRIPTS = f"""{_CHECKS} test:unit test:integration test:e2e test:ci test:coverage lint:check format:check
    fmt:check"""
_PACKAGES = "ls list view info outdated why audit help"

# The subcommands that read. One that has a row in any table need not be listed.
SUBCOMMANDS = each(
    {
        "git": """annotate blame cat-file check-attr check-ignore check-ref-format cherry count-objects describe diff
            diff-files diff-index diff-tree for-each-ref fsck grep help log ls-files ls-remote ls-tree merge-base
            name-rev range-diff rev-list rev-parse shortlog show show-branch show-ref status var verify-commit
            verify-tag version whatchanged""",
        "git stash, git notes": "list show",
        "git remote": "show get-url",
        "git reflog": "show list exists",
        "git worktree, git sparse-checkout": "list",
        "git submodule": "status summary",
        "git bisect": "log",
        "git config": "get list",
        "git lfs": "ls-files status env",
        "hg, svn, jj": "status st diff log cat blame annotate info show",
        "gh": "status search version help api",
        "gh pr, glab mr": "view list diff checks status",
        """gh issue, gh repo, gh release, gh run, gh workflow, gh gist, gh label, gh auth, gh cache, gh secret,
            gh variable, glab issue, glab ci""": "view list status watch",
        "glab": "version",
        "npm": f"test t tst {_PACKAGES} ll la show search explain root prefix whoami ping doctor query",
        "pnpm, yarn": f"{_SCRIPTS} {_PACKAGES} jest vitest eslint",
        "bun": "test outdated",
        "npm run, npm run-script, pnpm run, yarn run, bun run, composer run": _SCRIPTS,
        "npm config, npm pkg, pnpm config, yarn config, pip config, pip3 config": "get list ls",
        "deno": "test check lint info doc",
        "pip, pip3, uv pip": "list show freeze check index inspect tree help",
        "uv": "tree help",
        "uv python, uv tool": "list find dir",
        "poetry, pdm, pipx, pipenv": "show check list graph",
        "conda, mamba, micromamba, conda env, poetry env": "list info search",
        "ruff": "check rule config linter version help",
        "ty, pyrefly, biome": "check lint",
        "coverage": "report",
        "playwright": "test",
        "cargo": "check test t c clippy bench nextest tree metadata search info audit version help locate-project",
        "rustup": "show which check",
        "go": "test vet list version env doc help",
        "go mod": "graph verify why",
        "golangci-lint": "run linters version",
        "dotnet, swift, mix, flutter, dart, zig, bazel": "test analyze query version",
        "rails": "test routes",
        "bundle, gem, composer": "list show info outdated check search validate",
        "docker, podman": "ps images logs inspect version info stats top diff history port search events",
        """docker container, docker image, docker volume, docker network, docker context, docker system,
            podman container, podman image""": "ls list inspect logs history df info show",
        "docker compose, docker-compose": "ps logs config ls images top version port",
        "kubectl, oc": "get describe logs top explain version diff events api-resources api-versions cluster-info",
        "kubectl config": "view current-context get-contexts get-clusters",
        "kubectl rollout": "status history",
        "kubectl auth": "can-i whoami",
        "helm": "list ls status get history show search template lint version env",
        "terraform, tofu": "plan validate show output version graph",
        "terraform state, terraform workspace, tofu state": "list show",
        "systemctl": "status show cat is-active is-enabled is-failed list-units list-unit-files list-timers",
        "apt, dnf, yum, brew": "list search show info policy outdated deps doctor leaves",
        "nix": "eval search log path-info why-depends",
        "nix flake": "check show metadata",
        "tmux": "ls list-sessions list-windows list-panes",
        "redis-cli": "get GET keys KEYS scan SCAN info INFO ping PING ttl TTL hgetall HGETALL dbsize DBSIZE",
        "mem": """ask search list show history graph brief log context symbol impact edges changes why doctor stats
            export eval completion""",
        "mem session": "list get transcript search",
        "mem config, mem rule, mem override, mem backup, mem scope, mem space": "list get check",
        "mem workflow": "list status show",
        "mem kg": "query timeline",
        "mem-chat": "who inbox tail",
        "mem-watch": "list events",
    }
)

# These read if they have operands, and all of them match.
OPERANDS = each(
    {
        "make, gmake, just, task, rake": _CHECKS.replace(" ", "|") + r"|vet|spec|help|test-unit|unit-tests?",
        "mvn, mvnw, gradle, gradlew": r"(.*:)?(test|check|validate|tasks|dependencies)|dependency:tree",
        "ip": r"a|addr|address|r|route|link|neigh|show|list",
        "sysctl": r"[^=]+",
        "date": r"\+.*",
    }
)

# These read if their operands, each followed by a space, start like this.
LEADING_OPERANDS = each(
    {
        "aws": r"\S+ (ls|(describe|list|get)-(?!object |job-output )\S+) ",
        "gcloud, az": r"((?!create |delete |deploy |set |update )\S+ ){1,3}(list|describe|show) ",
    }
)

# These read with at most so many operands; one more is an output file, or something to set or create.
MOST_OPERANDS = {
    **dict.fromkeys(("git branch", "git tag", "git remote", "git submodule", "git notes", "git"), 0),
    **dict.fromkeys(("env", "xargs", "hostname", "mount", "date", "tee", "npm run", "npm audit"), 0),
    **dict.fromkeys(("mem", "mem config", "mem rule", "mem override", "mem scope", "mem space"), 0),
    **dict.fromkeys(("git config", "git symbolic-ref", "uniq", "xxd", "json.tool", "ifconfig"), 1),
    "git reflog": 0,
}

# Database clients, and the options that carry their statements.
SQL_CLIENTS = each(
    {"psql": "-c --command", "mysql, mariadb": "-e --execute", "sqlite3, duckdb": "-c -cmd"},
)
