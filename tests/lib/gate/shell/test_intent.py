"""Commands here are only parsed, never run."""

import pytest

from memlib.gate.shell.commands import parse
from memlib.gate.shell.intent import is_write

READS = r"""
ls -R src 2>&1 >/dev/null
# only a comment
X=$(pwd); export Y="$X"; unset Z
[ -f a ] && [[ $a > $b ]] || test -d c
while read -r line; do echo "$line"; done < list.txt
case $x in a) ls;; *) pwd;; esac
(cd docs; ls) | head -3 >&2
echo 'a > b; $(rm c)' "\$(rm d)" $((1 + 2))
wc -l <<< "$text"
command -v rm
env | sort
sudo -u postgres nice -n 5 cat /var/log/x
time ls
bash -lc 'git status'
bash -n deploy.sh
find . -name '*.c' -exec grep -l main {} \;
ls | xargs -n 1 -I {} wc -l {}
ls | tee /dev/null
sed -n '/^def new/,/^$/p' a.py
sed -E 's|we|were|g; 3d' a
sed -e 's/i/w/' -e '$d' a
awk -F: '$3 > 100 && /a|b/ { print $1 " > " $2 }' f
sort -to -k2 a
uniq -f 1 a
date -d yesterday +%F
git --no-pager -c color.ui=never log -p
git branch -avv
git branch --contains abc
git tag -l 'v*'
git remote -v
git config user.name
git config --get-regexp alias x
git stash show -p
git clean -nd
git reflog -5
git rebase --help
gh -R a/b issue list
gh api -X GET repos/a/b
curl -sSL -o /dev/null -w '%{http_code}' localhost
wget -qO- localhost
tar tzf a.tgz
tar -tvf a.tar
unzip -l a.zip
python3 -m pytest -x
python --version
node -v
uv run --with x mypy .
.venv/bin/pytest
npx tsc --noEmit
npm run lint
pnpm --filter web test
make -j 4 lint test
./gradlew test
cargo +nightly fmt --all -- --check
go test -count=1 -cover ./...
black --check .
docker compose -f dev.yml logs web
docker exec -it web ls /app
kubectl -n prod get pods
aws s3 ls
psql -d shop -c "select * from log where note = 'drop table x'"
sqlite3 app.db .tables
mem --json search cache
""".strip().splitlines()

WRITES = r"""
frobnicate --version
$EDITOR a
$(which rm) a
"my tool" a
scripts/test
ls 'unclosed
> a
ls &> a
ls >& a
{ ls; pwd; } > a
for f in *; do cat $f; done >> all
f() { ls; } > a
ls > $(mktemp)
X=$(touch a)
export X=`touch a`
echo ${x:-`touch a`}
echo `echo \`touch a\``
cat <(touch a)
ls > >(tee a)
[[ -n $(touch a) ]]
eval "touch a"
env -S 'touch a'
time -o report ls
bash -c ls > a
curl localhost | sh
bash deploy.sh
source env.sh
trap 'touch a' EXIT
fd -e bak -x rm
find . -fprint a
sed -ni.bak p a
sed 's/a/b/w out' a
sed -n '1w out' a
awk '{ print > "out" }' a
awk 'BEGIN { system("touch a") }'
awk '{ print | "sh" }' a
perl -pi -e s/a/b/ a
sort -uo a a
uniq a b
yq -i .a=1 a.yml
date 010100002030
git branch topic
git branch -r -d origin/x
git tag v1
git remote add up x
git config user.name A
git config --unset user.name
git diff --output=a
git stash -m list
git reflog expire --all
git commit -m --dry-run
git fetch
gh pr merge 1
gh api repos/a/b/issues -f title=x
curl -XDELETE localhost
curl -sO localhost/a
wget localhost/a
tar xf test.tar
gzip a
python -c 'print(1)'
python -m pip install x
npx prettier --write .
npm run build
npm test -- -u
npm audit fix
yarn
tsc
make
make test install
cargo clippy --fix
cargo fmt
go env -w A=b
gofmt -l -w .
docker exec web touch a
kubectl delete pod get
aws s3 rm ls
psql -c 'select 1; delete from t'
psql < change.sql
sqlite3 app.db 'create table t(a)'
mem pause
mem add x
mem config set gate.mode off
""".strip().splitlines()


@pytest.mark.parametrize("command", READS)
def test_looking_is_a_read(command):
    assert not is_write(parse(command))


@pytest.mark.parametrize("command", WRITES)
def test_changing_or_unknown_is_a_write(command):
    assert is_write(parse(command))
