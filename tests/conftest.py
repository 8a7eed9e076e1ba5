import signal

import pytest

from support.direct import DirectSandbox
from support.sandbox import Sandbox

# A shell starts a background job with SIGINT ignored, and okstra would inherit that from us.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def box(tmp_path, request):
    kind = DirectSandbox if request.node.get_closest_marker("direct") else Sandbox
    return kind(tmp_path.resolve())
