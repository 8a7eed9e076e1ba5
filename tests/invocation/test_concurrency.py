import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import dedent

import pytest

from okstra_core import _native, invocation
from support.invocations import alone, in_run, prepare_run, stored

# Forks sixteen processes, releases them together, and prints what each one's `act(n)` gave.
RACE = """
gate, release = os.pipe()
for n in range(16):
    if not os.fork():
        os.close(release)
        os.read(gate, 1)
        try:
            outcome = act(n)
        except OkstraError as error:
            outcome = error.code
        os.write(1, json.dumps([n, outcome]).encode() + b"\\n")
        os._exit(0)
os.close(release)
for n in range(16):
    os.wait()
"""


def python(root, script):
    imports = "import json, os\nfrom okstra_core import OkstraError, _native, invocation\n"
    command = [sys.executable, "-c", imports + script]
    return subprocess.check_output(command, cwd=root, text=True, timeout=60)


def race(root, script):
    outcomes = dict(map(json.loads, python(root, dedent(script) + RACE).splitlines()))
    assert len(outcomes) == 16
    return outcomes


@pytest.mark.parametrize(
    ("request_", "own"),
    [
        (alone(), "{}"),
        (in_run(), "{}"),
        (in_run(), "{'prompt_path': f'run/prompts/{n}.md'}"),
        (in_run(prompt_path="run/prompts/one.md"), "{'invocation_id': f'call-{n}'}"),
    ],
    ids=["standalone", "run", "one id", "one path"],
)
def test_sixteen_racing_publishers_give_one_winner(tmp_path, request_, own):
    prepare_run(tmp_path)
    request_ = f"{request_} | {own} | {{'instructions': f'Racer {{n}}.'}}"
    outcomes = race(tmp_path, f"act = lambda n: invocation.materialize('.', **{request_})")
    [(winner, published)] = [item for item in outcomes.items() if item[1] != "conflict"]
    prompt = invocation.verified_prompt(tmp_path, published["metadataPath"])
    assert prompt.endswith(b"Racer %d." % winner)
    assert sum(b"Racer" in content for content in stored(tmp_path).values()) == 2


def test_racers_with_one_request_all_succeed(tmp_path):
    outcomes = race(tmp_path, f"act = lambda n: invocation.materialize('.', **{alone()})")
    assert list(outcomes.values()) == [invocation.materialize(tmp_path, **alone())] * 16


def test_create_only_needs_no_lock_to_have_one_winner(tmp_path):
    outcomes = race(tmp_path, "act = lambda n: _native.create_file('a/b', b'%d' % n)")
    assert outcomes.pop(int((tmp_path / "a/b").read_bytes())) is True
    assert set(outcomes.values()) == {"already-exists"}


def test_racers_lose_no_line_and_no_locked_update(tmp_path):
    (tmp_path / "count").write_text("0")
    script = """
        def act(n):
            _native.append_line("log", b"%02d" % n * 5000)
            lock = _native.lock("count.lock")
            _native.replace_file("count", b"%d" % (int(open("count").read()) + 1))
            lock.release()
    """
    race(tmp_path, script.rstrip())
    assert (tmp_path / "count").read_text() == "16"
    assert sorted((tmp_path / "log").read_text().split()) == [f"{n:02}" * 5000 for n in range(16)]


def test_verify_many_works_in_a_forked_child(tmp_path):
    paths = [invocation.materialize(tmp_path, **alone())["metadataPath"], "absent"] * 8
    script = f"act = lambda n: [v['ok'] for v in invocation.verify_many('.', {paths})]\nact(0)"
    assert list(race(tmp_path, script).values()) == [[True, False] * 8] * 16


def test_eight_threads_equal_one(tmp_path):
    def outcome(threads):
        root = tmp_path / str(threads)
        root.mkdir()
        prepare_run(root)

        def work(n):
            request = (alone, in_run)[n % 2](invocation_id=f"call-{n}", instructions=f"Job {n}")
            published = invocation.materialize(root, **request)
            if n % 3 == 0:
                Path(published["promptPath"]).write_text("Edited.")
            verdicts = invocation.verify_many(root, [published["metadataPath"]] * 4)
            return published["digests"], [verdict["ok"] for verdict in verdicts]

        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, range(24))), stored(root)

    one = outcome(1)
    assert [oks for _, oks in one[0]] == [[n % 3 != 0] * 4 for n in range(24)]
    assert outcome(8) == one


def test_a_signal_can_end_the_wait_for_a_lock(tmp_path):
    held = _native.lock(tmp_path / "x.lock")
    script = f"""
import signal
signal.signal({signal.SIGALRM}, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    _native.lock("x.lock")
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python(tmp_path, script) == "interrupted\n"
    held.release()
