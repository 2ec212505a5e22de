"""These commands are only parsed, never run."""

import pytest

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
    """,
    "reset-hard": r"""
        git reset HEAD~3 --hard
        git --git-dir .git reset -q --hard
        git fetch && (git reset "--hard" @{u})
        sh -c 'git reset --har'
    """,
    "sql-drop": r"""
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
    "padding",
    [": " + "x" * 1_000_000, "a|" * 3001 + "a", "(" * 200 + "a" + ")" * 200, "cat" + " <<a" * 300],
    ids=["long", "pipes", "deep", "here-documents"],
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
