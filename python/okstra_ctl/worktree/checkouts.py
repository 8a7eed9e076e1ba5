"""okstra's own worktrees: made, moved, checked and removed."""

import shutil
from pathlib import Path

from okstra_ctl.project import files
from okstra_ctl.project.layout import Project
from okstra_ctl.worktree import git


def is_live(path: Path) -> bool:
    """Whether `path` is a worktree that its repository still knows."""
    return (path / ".git").is_file() and git.find_commit(path, "HEAD") is not None


def detach_at(project: Project, path: Path, commit: str) -> None:
    """Make `path` a clean, detached worktree of `commit`."""
    with files.locked(project.git_lock):
        if is_live(path) and git.attempt(path, *_reset_to(commit)).returncode == 0:
            git.output(path, "clean", "-ffdq")
            return
        # What is left of a checkout that was cut short, or whose repository has moved.
        shutil.rmtree(path, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        add = ("worktree", "add", "--quiet", "--force", "--force", "--detach")
        git.output(project.root, *git.NO_HOOKS, *add, str(path), commit)


def _reset_to(commit: str) -> tuple[str, ...]:
    return (*git.NO_HOOKS, "checkout", "--quiet", "--force", "--detach", commit)


def remove(project: Project, path: Path) -> None:
    """Remove a worktree whatever it holds. The caller has checked that no work is lost."""
    with files.locked(project.git_lock):
        git.attempt(project.root, "worktree", "remove", "--force", "--force", str(path))
        shutil.rmtree(path, ignore_errors=True)


def changes(path: Path, commit: str) -> list[str]:
    """How the worktree differs from `commit`; empty if it does not."""
    flags = ("--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=normal")
    found = []
    for entry in git.text(path, "status", *flags).split("\0"):
        if entry.startswith("# branch.oid ") and entry.split()[-1] != commit:
            found.append("HEAD")
        elif entry and entry[0] != "#":
            found.append(entry.split(" ", {"1": 8, "u": 10}.get(entry[0], 1))[-1])
    return found


def restore(path: Path, commit: str, branch: str | None) -> bytes:
    """Put the worktree back at `commit`, and answer what that undid as a patch."""
    git.attempt(path, "add", "--all")
    patch = git.output(path, "diff", "--cached", "--binary", "--no-ext-diff", commit)
    # A worker may have switched to one of the user's branches, which must not move.
    git.output(path, *_reset_to(commit))
    if branch:
        git.output(path, *git.NO_HOOKS, "checkout", "--quiet", "-B", branch)
    git.output(path, "clean", "-ffdq")
    return patch
