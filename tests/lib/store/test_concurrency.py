import json
import sys
from concurrent.futures import ThreadPoolExecutor

from support.home import texts
from support.mcp_client import connect

WRITER = """
import sys, memlib
mem = memlib.open()
print("ready", flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[2])):
    print(mem.add(f"note {number} of writer{sys.argv[1]}").id, flush=True)
"""


def assert_sound(home):
    assert {finding["status"] for finding in home.json("doctor")} == {"ok"}


def test_racing_writers_lose_no_acknowledged_write_though_some_are_killed(home, mem):
    doomed = range(0, 24, 4)
    writers = [home.start(sys.executable, "-c", WRITER, n, 10_000 if n in doomed else 8) for n in range(24)]
    for writer in writers:
        assert writer.stdout.readline() == "ready\n"
    for writer in writers:
        writer.stdin.write("\n")
        writer.stdin.flush()

    def acknowledged(number):
        writer, ids = writers[number], []
        if number in doomed:
            ids = [writer.stdout.readline().strip() for _ in range(1 + number // 4)]
            writer.kill()
        with writer:
            ids += writer.stdout.read().split()
            assert writer.stderr.read() == ""
        assert number in doomed or (writer.returncode, len(ids)) == (0, 8)
        return ids

    with ThreadPoolExecutor(24) as pool:
        ids = {each for some in pool.map(acknowledged, range(24)) for each in some}
    assert ids <= {memory.id for memory in mem.list()}
    assert len(mem.scopes()) == 2
    assert_sound(home)


def test_the_first_open_does_not_race_on_the_switch_to_wal(home):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: home.mem("add", f"note {number}"), range(12)))
    assert len(home.json("list")) == 12


def test_servers_and_command_lines_write_together(home, mem):
    def over_mcp(name):
        with connect(home) as client:
            for number in range(25):
                client.call("remember", text=f"note {name}x{number}")

    def from_a_shell(name):
        for number in range(25):
            home.mem("add", f"note {name}x{number}")

    with ThreadPoolExecutor(8) as pool:
        for done in [pool.submit(over_mcp if n < 2 else from_a_shell, f"w{n}") for n in range(8)]:
            done.result()
    words = [f"w{name}x{number}" for name in range(8) for number in range(25)]
    assert sorted(texts(home.json("list", "--all"))) == sorted(f"note {word}" for word in words)
    assert all(mem.search(word)[0].text == f"note {word}" for word in words)
    assert_sound(home)


def test_the_same_text_from_racing_writers_is_one_memory(home):
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda _: home.mem("add", "once", "--jsonl").stdout, range(6))
    assert len({json.loads(reply)["id"] for reply in replies}) == 1
