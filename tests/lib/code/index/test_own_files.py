from contextlib import closing

from memlib.code.index.places import index_path
from memlib.code.index.tables import IndexDatabase
from memlib.hosts import HOSTS
from support.home import workspace_in


def test_what_setup_installs_is_not_indexed_but_a_projects_own_skill_is(home, mem):
    for host in HOSTS:
        home.mem("setup", host, "--skills", "all")
    installed = [path for path in home.repo.rglob("*.md") if "mem-" in str(path.relative_to(home.repo))]
    assert len({path.relative_to(home.repo).parts[0] for path in installed}) >= len(HOSTS)
    own = home.repo / ".claude/skills/mem-profiling/SKILL.md"
    own.parent.mkdir()
    own.write_text("Profile the memory of the shop.\n")
    home.git("add", "-Af")

    with closing(IndexDatabase(index_path(workspace_in(), mem.index().root))) as db:
        listed = db.column("SELECT path FROM listed")

    assert [path for path in listed if "/mem" in path] == [".claude/skills/mem-profiling/SKILL.md"]
