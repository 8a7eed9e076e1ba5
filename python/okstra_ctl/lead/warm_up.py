"""Work that later steps would do on first use, done while the first calls are under way."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Timer

import msgspec

from okstra_core import OkstraError, report
from okstra_ctl.agent import answers, prompts
from okstra_ctl.agent.evidence import Evidence
from okstra_ctl.report.record import Record

# Long enough for the workers to have started.
_DELAY_SECONDS = 0.5


@contextmanager
def meanwhile(task_type: str) -> Iterator[None]:
    timer = Timer(_DELAY_SECONDS, _warm_up, [task_type])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _warm_up(task_type: str) -> None:
    for shape in (answers.Analysis, answers.Grouping, answers.Ballot):
        prompts.schema_of(shape)
        msgspec.json.Decoder(shape)
    msgspec.json.Decoder(Evidence)
    msgspec.json.Decoder(Record)
    import_module("okstra_ctl.lifecycle.standing")
    report.view_digests()
    # The core compiles a schema when it first checks a document against it.
    with suppress(OkstraError):
        report.check_narrative({}, task_type)
    with suppress(OkstraError):
        report.render_markdown({})
    with suppress(OkstraError):
        report.render_html({})
