from unicodedata import normalize

import pytest

from okstra_ctl.agent import evidence
from okstra_ctl.agent.answers import Citation
from support.sandbox import Sandbox

CASES = [
    ("a.py", 2, "total  =\tprice", "verified", 2),
    ("./a.py", 2, "price * 2\n  return total", "verified", 2),
    ("a.py", 5, "return total", "verified", 5),
    ("a.py", 1, "return total", "moved", 3),
    ("a.py", 4, "def f", "moved", 1),
    ("a.py", 10**9, "return total", "moved", 5),
    ("a.py", -3, "def f", "moved", 1),
    ("a.py", 2, "total = cost", "not-found", None),
    ("a.py", 2, "  ", "not-found", None),
    ("dos.txt", 2, "two", "verified", 2),
    ("wide.txt", 2, "둘", "verified", 2),
    ("한 글.py", 1, normalize("NFD", "값"), "verified", 1),
    ("inner-link", 1, "def f", "verified", 1),
    ("WORKTREE/a.py", 1, "def f", "verified", 1),
    ("gone.py", 1, "old", "verified", 1),
    ("outer-link", 1, "secret", "not-found", None),
    ("../secret", 1, "secret", "not-found", None),
    ("ROOT/secret", 1, "secret", "not-found", None),
    (".git/config", 1, "[core]", "not-found", None),
    ("dir", 1, "b", "not-found", None),
    ("missing blob 3", 1, "x", "not-found", None),
    ("a.py\nHEAD:a.py", 1, "def f", "not-found", None),
    ("", 1, "x", "not-found", None),
    ("a.py:2", 2, "price * 2", "verified", 2),
    ("key.py", 1, "KEY = '[redacted]'", "verified", 1),
    ("key.py", 1, "TOKEN = '[redacted]'", "not-found", None),
    ("key.py", 1, "[redacted]", "not-found", None),
]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("evidence").resolve())
    (box.root / "secret").write_text("secret\n")
    base = box.commit({"gone.py": "old\n"})
    (box.repo / "gone.py").unlink()
    (box.repo / "outer-link").symlink_to("../secret")
    (box.repo / "inner-link").symlink_to("a.py")
    box.write(
        {
            "a.py": "def f(price):\n    total = price * 2\n    return total\n\n    return total\n",
            "dos.txt": "one\r\ntwo\r\n",
            "wide.txt": "하나\n둘\n".encode("utf-16"),
            normalize("NFD", "한 글.py"): "값 = 1\n",
            "key.py": f"KEY = 'sk-{'a' * 40}'\n",
            "dir/b": "b\n",
        }
    )
    box.git("add", "-A")
    box.git("commit", "-qm", "Files")
    paths = (c[0].replace("WORKTREE", str(box.repo)).replace("ROOT", str(box.root)) for c in CASES)
    cited = [Citation(path=p, line=c[1], quote=c[2]) for p, c in zip(paths, CASES, strict=True)]
    return evidence.look_up(box.repo, box.git("rev-parse", "HEAD"), base, cited, box.repo).citations


@pytest.mark.parametrize("index", range(len(CASES)))
def test_each_citation_is_judged(checked, index):
    assert (checked[index].check, checked[index].found_line) == CASES[index][3:]


def test_the_excerpt_marks_the_quoted_lines(checked):
    assert [(line.number, line.cited) for line in checked[1].excerpt] == [
        (1, False),
        (2, True),
        (3, True),
        (4, False),
        (5, False),
    ]


def test_only_a_deleted_file_is_read_from_the_base(checked):
    assert [citation.path for citation in checked if citation.in_base] == ["gone.py"]
