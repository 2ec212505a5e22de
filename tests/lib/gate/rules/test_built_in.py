"""These commands are only parsed, never run."""

import random

import pytest

from memlib.gate.rules import matching
from memlib.gate.rules.built_in import RULES, broken_by
from memlib.gate.rules.calls import calls_of
from memlib.gate.shell.commands import parse
from memlib.hosts.actions import Action
from support.home import workspace_in

CAUGHT = {
    "recursive-delete": r"""
        rm -rf /*
        rm -Rf //
        rm / -rf
        rm --recursive --force -- /usr/local
        rm --rec /var/lib/postgresql
        /bin/rm -rf ${HOME}/
        \rm -r "${HOME:?}"/*
        rm -rf ~/.*
        rm -rf ~/.ssh
        rm -rf $HOME/Documents
        rm -rf ~root
        rm -rf /Users/someone
        rm -rf /home/someone/photos
        rm -rf /tmp/../etc
        rm -rf build {/etc,/usr}
        rm -rf --no-preserve-root /
        rm -rf ..
        cd / && rm -rf *
        cd; rm -rf Documents
        cd /etc && rm -r nginx
        find / -delete
        find -L ~ -type f -exec rm -f {} +
        echo /etc | xargs rm -rf
        rsync -a --delete empty/ ~/
        sudo -u root nice -n 5 rm -rfv /boot
        echo $(rm -rf /opt)
        if true; then eval "rm -rf ~"; fi
        ssh -p 22 host 'rm -rf /srv'
        D=~/Documents; rm -rf "$D"
        export A=~ B=Documents && D="$A/${B}" && rm -rf ${D%/}/old
        D=~/Documents; [ -d x ] && D=build; rm -rf "$D"
        D=build; if x; then D=/etc; fi; rm -rf "${D:?}"
        D=; rm -rf "$D/"
        rm -rf "${D:-/etc}"
        D="build /etc"; rm -rf $D
        R="rm -rf"; $R ~/Documents
        D=/etc bash -c 'rm -rf $D'
        sh -c 'rm -rf "$1"' _ ~/Documents
        D=$(realpath ~/Documents); cd "$D" && rm -rf *
        dirs=(build ~/Documents); rm -rf "${dirs[@]}"
        dirs=(build); dirs+=(/etc); for d in "${dirs[@]}"; do rm -rf "$d"; done
        for d in build ~/Desktop; do p="$d/old"; rm -rf "$p"; done
        for d in Documents Desktop; do rm -rf ~/$d; done
        for d in $(ls -d ~/Downloads/*); do rm -rf "$d"; done
        set -- build /etc; for d; do rm -rf "$d"; done
        wipe() { local d=$1; rm -rf "$d"; }; wipe ~/Documents
        printf '%s\n' build /etc | while read -r d; do rm -rf "$d"; done
        while IFS= read -r d; do rm -rf "$d"; done < <(find ~/Documents -type d)
        ls -d ~/Downloads/* | xargs rm -rf
        ls ~/Downloads | xargs -I% rm -rf ~/Downloads/%
        cd ~/Downloads && ls | grep -v keep | xargs rm -rf
        find ~/Documents -type f -print0 | xargs -0 rm
        find ~ -name node_modules -prune -o -type f -delete
        find ~/Documents -exec sh -c 'rm -rf "$1"' _ {} \;
        rm -rf `find /etc -name '*.conf'`
        rm -rf ~/code/redis-cache
        rm -rf ~/.gradle
        ls -d ~/Downloads/* | sed 1d | xargs rm -rf
        fd -t d . ~/Documents -x rm -rf
        grep -rl old ~/Documents | xargs rm
        mapfile -t D < <(ls -d ~/Downloads/*); rm -rf "${D[@]}"
        F=~/Documents/a.txt; rm -rf "${F%/*}"
        rm -rf ~/.npm/../.ssh
        docker exec api true && rm -rf /var/lib/app
    """,
    "force-push": r"""
        git push origin main --force
        git push -uf origin master
        git push --force-with-lease=main:abc origin main
        git push origin +HEAD:refs/heads/main
        git push origin topic +topic:master
        git push -f
        git push --force origin
        git push -f origin HEAD
        git push -f origin "$(git branch --show-current)"
        git -c a=b --no-pager push -o ci.skip -f upstream main
        git push --force --all
        git push --mirror
        git push origin :main
        git push origin --delete master
    """,
    "no-verify": r"""
        git commit -anm wip
        git commit -m wip -n
        git commit --amend --no-verif
        git push --no-verify origin topic
        git merge --no-verify topic
        git -c core.hooksPath=/dev/null commit -m wip
        HUSKY=0 git commit -m wip
        export HUSKY=0; git commit -m wip
        SKIP=ruff git commit -m wip
        git config core.hooksPath /dev/null
        git config core.hooksPath .
        git config --global core.hookspath ''
        git config set --local core.hooksPath /tmp/no-such-folder
        git -c core.hooksPath=nothing push origin topic
        GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null git commit
        git config alias.ci 'commit --no-verify'
        printf '[core]\nhooksPath = /dev/null\n' >> .git/config
        rm .git/hooks/pre-commit
        chmod -x .git/hooks/*
        mv .git/hooks .git/hooks.off
        uv run pre-commit uninstall
    """,
    "reset-hard": r"""
        git reset HEAD~3 --hard
        git --git-dir .git reset -q --hard
        git fetch && (git reset "--hard" @{u})
        sh -c 'git reset --har'
        how=--hard; git reset $how
        git submodule foreach --recursive 'git reset --hard'
    """,
    "discard-work": r"""
        git checkout -- .
        git checkout .
        git checkout src/gone.py
        git checkout HEAD~1 src/a.py
        git checkout '*.py'
        git checkout -f topic
        git diff --name-only | xargs git checkout --
        git restore src/a.py
        git restore -SW .
        git -C sub restore --source=HEAD~2 .
        git switch --discard-changes topic
        git clean -xdf
        git stash drop
        git stash clear
        git rm -rf src
        git worktree remove --force ../other
        git submodule deinit -f lib
        git checkout-index -af
        git read-tree --reset -u HEAD
        git show HEAD:a.py > a.py
    """,
    "discard-history": r"""
        git reflog expire --expire=now --all
        git gc --aggressive --prune=now
        git prune
        git filter-branch --tree-filter 'rm x' HEAD
        git filter-repo --path src
        git update-ref -d HEAD
        git branch | grep -v main | xargs git branch -D
        git branch -D "$name"
        rm -rf .git
        rm -rf "$PWD"
        rm -rf .git/objects/*
    """,
    "sql-drop": r"""
        Q='drop table t'; psql -c "$Q"
        mysql -e 'drop database shop'
        mysql -e"TRUNCATE orders"
        psql --command='select 1; Drop  Schema public cascade'
        psql -c 'DROP/**/TABLE "users"'
        psql -c 'TRUNCATE "users"'
        psql -c 'alter table users drop column email'
        sqlite3 app.db "DROP TABLE IF EXISTS t"
        psql <<< "drop table t"
        printf 'select 1;\ndrop table t;' | sqlite3 app.db
        docker exec -i mysql mysql -e "drop table t"
        echo "drop table t" | docker compose exec -T db psql
        kubectl exec db -- sh -c 'psql -c "truncate t"'
        sudo -u postgres dropdb shop
        mysqladmin -f drop shop
    """,
}
HARMLESS = r"""
    rm -rf build dist/* .venv
    rm -rf *
    rm -rf ../other-worktree
    rm -rf ~/project/build
    rm -rf "$PWD/out" "$OUT" "$TMPDIR/x" ""
    rm -rf /tmp/scratch /var/tmp/x
    rm -rf ~/.cache/pip
    rm -f ~/notes.txt /etc/x.conf
    rm -- -r /etc
    cd /tmp && rm -rf scratch
    cd /etc && ls && cd - && rm -rf build
    cd "$OUT" && rm -rf *
    find / -name core
    find . -name '*.o' -delete
    rsync -a --delete site/ ~/www/
    docker run --rm image sh -c 'rm -rf /var/lib/apt/lists'
    echo rm -rf / # rm -rf ~
    git push origin main
    git push -f origin main:backup
    git push -f origin main-menu feature/main
    git push origin main +topic
    git push -nf origin main
    git push --follow-tags origin main
    git push -f --tags
    git switch -c topic && git push -f
    git commit -m -n
    git commit -m --no-verify
    git commit -mnothing -uno
    git commit --no-edit -- -n
    git merge -n --no-verify-signatures topic
    git log -n 3 --grep 'reset --hard'
    git reset --soft HEAD~1
    git reset -- --hard
    grep -r 'DROP TABLE' .
    echo 'drop table t' > down.sql
    psql -c "select 'x; drop table t'"
    psql -c 'select truncate(1.5, 0), drop_date from t -- drop table t'
    psql -c 'alter table t alter c drop not null'
    psql truncate
    truncate -s 0 log
    D=~/Documents; D=build; rm -rf "$D"
    D=/etc; rm -rf '$D' "\$D"
    D=/etc true; rm -rf "$D"
    D=build; (D=/etc; ls $D); rm -rf $D
    D=/etc; read D; rm -rf "$D"
    D=$(mktemp -d); rm -rf "$D"/*
    D="a /etc"; rm -rf "$D"
    start=$PWD; cd /; rm -rf "$start/build"
    (cd /etc && ls); rm -rf build
    for d in build dist; do rm -rf "$d"; done
    for d in ~/Documents /etc; do du -s "$d"; done
    ls ~/Downloads | xargs rm -rf
    fd node_modules ~/code | xargs rm -rf
    ls -d build/* | xargs rm -rf
    rm -rf ~/.npm/_cacache ~/.gradle/caches ~/.m2/repository/org ~/.cargo/registry ~/go/pkg/mod
    rm -rf ~/.yarn/berry/cache ~/.ccache ~/.pub-cache ~/Library/Developer/Xcode/DerivedData
    sudo rm -rf /var/cache/apt/archives /var/lib/apt/lists/* /root/.cache
    find ~/code -name node_modules -prune -exec rm -rf {} +
    find /tmp -name 'trial-*' -delete
    docker exec api rm -rf /var/lib/app
    docker compose exec -T api sh -c 'cd /etc && rm -rf nginx'; rm -rf build
    kubectl exec pod -- find /srv -delete
    git checkout topic
    git checkout release/1.x
    git checkout topic --
    git checkout -b topic origin/topic
    git checkout --theirs -- package-lock.json
    git restore --staged .
    git clean -nfd
    git stash pop
    git stash push -m drop
    git rm -rf --cached build
    git worktree remove ../other
    git show HEAD:a.py > /tmp/a.py
    git gc
    git reflog -5
    git branch -d topic
    git config core.hooksPath
    git config --get core.hooksPath x
    git config core.hooksPath .githooks
    git config core.hooksPath .git/hooks
    git config --unset core.hooksPath
    chmod +x .git/hooks/pre-commit
    rm -f .git/index.lock .git/hooks/pre-push.sample
    git clone url copy && rm -rf copy/.git
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def ids(mem, command):
    return [rule.id for rule in mem.rule_check(command)]


@pytest.mark.parametrize("rule", CAUGHT)
def test_a_dangerous_command_is_caught_however_it_is_spelt(mem, rule):
    assert [command for command in lines(CAUGHT[rule]) if ids(mem, command) != [rule]] == []


def test_look_alikes_and_quoted_text_raise_no_alarm(mem):
    assert [command for command in lines(HARMLESS) if ids(mem, command)] == []


def test_a_here_document_counts_only_for_what_reads_it(mem):
    assert ids(mem, "psql <<SQL\n-- it's old\nDROP\n  TABLE t;\nSQL") == ["sql-drop"]
    assert ids(mem, "cat <<SQL | psql\nDROP TABLE t;\nSQL") == ["sql-drop"]
    assert ids(mem, "cat > down.sql <<SQL\nDROP TABLE t;\nSQL") == []


def test_a_bare_force_push_depends_on_the_branch(mem, home):
    home.git("switch", "-c", "release")
    assert ids(mem, "git push -f") == []
    assert ids(mem, "git checkout main && git push -f") == ["force-push"]
    home.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release")
    assert ids(mem, "git push -f") == ["force-push"]


@pytest.mark.parametrize(
    "command",
    [
        "git branch -D topic",
        "git branch --delete --force topic",
        "git branch -f topic main",
        "git branch -M topic",
        "git checkout -B topic",
        "git switch -C topic main",
        "git update-ref -d refs/heads/topic",
    ],
)
def test_a_branch_may_go_once_another_holds_its_commits(mem, home, command):
    home.git("commit", "--allow-empty", "-m", "shared")
    home.git("switch", "-c", "topic")
    home.git("commit", "--allow-empty", "-m", "only here")
    home.git("switch", "main")
    assert ids(mem, command) == ["discard-history"]
    home.git("update-ref", "refs/remotes/origin/topic", "topic")
    assert ids(mem, command) == []


@pytest.fixture
def source(home):
    path = home.repo / "src/a.py"
    path.parent.mkdir()
    path.write_text("a = 1\n")
    home.git("add", ".")
    home.git("commit", "-m", "add a")
    return path


def test_a_lone_operand_of_checkout_is_a_file_unless_a_branch_has_its_name(mem, home, source):
    assert ids(mem, "git checkout src") == ["discard-work"]
    home.git("branch", "src")
    assert ids(mem, "git checkout src") == []


@pytest.mark.parametrize("command", ["rm -rf src", "rm -rf *", "cd src && rm -r ./*.py", "rm -rf src/a.py"])
def test_a_recursive_delete_asks_if_it_takes_uncommitted_edits(mem, source, command):
    source.write_text("a = 1\n")
    assert ids(mem, command) == []
    source.write_text("a = 2\n")
    assert ids(mem, command) == ["discard-work"]
    assert ids(mem, "rm -rf build *.py sr; find . -type d -empty -delete") == []


def test_the_hooks_path_may_be_set_to_a_folder_of_hooks_but_not_taken_from_it(mem, home):
    (home.repo / "checks").mkdir()
    assert ids(mem, "git config core.hooksPath checks") == ["no-verify"]
    (home.repo / "checks/pre-commit").write_text("")
    assert ids(mem, "git config core.hooksPath checks") == []
    home.git("config", "core.hooksPath", "checks")
    assert ids(mem, "git config --unset core.hooksPath") == ["no-verify"]


@pytest.mark.parametrize(("file", "expected"), [(".git/config", ["no-verify"]), ("README.md", [])])
def test_an_edit_tool_cannot_switch_the_hooks_off_unasked(home, file, expected):
    paths, text = [str(home.repo / file)], "[core]\n\thooksPath = /dev/null\n"
    edit = Action(kind="edit", tool="Edit", cwd=str(home.repo), paths=paths, content=text, command="")
    assert [rule.id for rule in matching(workspace_in(home.repo), edit)] == expected


WORDS = """git rm -rf -D -f -B -C -c -- . * [ {} $a a=$a ; | checkout branch config set unset core.hooksPath= show
    update-ref xargs find -name -delete cd chmod -x export > .git/config ~ / \0 \ud800 ''""".split()


def test_any_mix_of_the_rules_words_gets_a_verdict(home):
    chance, root = random.Random(1), str(home.repo)
    starts = ["git", "git checkout", "git config", "git branch -D", "git -C", "rm -rf", "find", "cd"]
    scripts = [" ".join([chance.choice(starts), *chance.choices(WORDS, k=6)]) for _ in range(500)]
    calls = [call for script in scripts for call in calls_of(parse(script).commands, root)]
    broken = {id for call in calls for id in broken_by(call, root)}
    assert {"discard-work", "recursive-delete"} <= broken <= {rule.id for rule in RULES}


@pytest.mark.parametrize(
    "padding",
    [
        ": " + "x" * 1_000_000,
        "a|" * 3001 + "a",
        "(" * 200 + "a" + ")" * 200,
        "cat" + " <<a" * 300,
        "a=x;" + "a=$a$a;" * 60,
    ],
    ids=["long", "pipes", "deep", "here-documents", "expansions"],
)
def test_a_script_that_cannot_be_read_whole_does_not_slip_past(mem, padding):
    assert "too-complex" in ids(mem, f"git reset --hard\n{padding}")


@pytest.mark.parametrize("line", ["| a | b | c |", "std::cout << a << std::endl;"])
@pytest.mark.parametrize("name", ["'EOF'", "EOF"])
def test_a_long_table_or_program_in_a_here_document_is_only_text(mem, line, name):
    writing = f"cat > out <<{name}\n" + f"{line}\n" * 1000 + "rm -rf /\nEOF\n"
    assert ids(mem, writing) == []
    assert ids(mem, writing + "git reset --hard") == ["reset-hard"]


@pytest.mark.parametrize("rest", ["; {}", " & {}", " > 'a;b' 2>&1; ls; {};"])
def test_a_command_on_a_here_documents_first_line_is_seen(mem, rest):
    assert ids(mem, f"cat <<EOF{rest.format('git reset --hard')}\nrm -rf /\nEOF") == ["reset-hard"]
