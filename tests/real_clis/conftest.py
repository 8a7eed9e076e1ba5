"""Real provider CLIs against a scripted model. `make test-providers` runs these."""

import fcntl
import os
import socket
import struct
from pathlib import Path

import pytest

from support import real_cli
from support.model_server import serving
from support.real_trial import Trial

TOOLS = os.environ.get("OKSTRA_TEST_TOOLS")
SET_FLAGS, UP = 0x8914, 0x1

if not TOOLS:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session", autouse=True)
def only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("These tests need a network of their own. Run `make test-providers`.", 1)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sH14x", b"lo", UP))


@pytest.fixture(params=real_cli.ALL, ids=lambda cli: cli.name)
def cli(request):
    """Every CLI in turn. Parametrize `cli` to choose some."""
    return request.param


@pytest.fixture
def trial(cli, tmp_path, monkeypatch):
    with serving(cli.protocol, cli.path, cli.models) as server:
        trial = Trial(cli, server, tmp_path)
        for name, value in trial.set_up(Path(TOOLS)).items():
            monkeypatch.setenv(name, value)
        yield trial
