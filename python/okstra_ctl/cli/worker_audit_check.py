"""Look up the citations of a worker's answer, so that it can mend them before it hands in.

The exit status is 1 if a citation is not found.

Example:
  okstra worker-audit-check --result answer.md
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okstra_ctl.cli import _arguments, _runs
from okstra_ctl.cli._output import print_json
from okstra_ctl.insight import citations
from okstra_ctl.project import files
from okstra_ctl.project.refusal import reading


def configure(parser: ArgumentParser) -> None:
    _runs.add_run_manifest(parser)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--result", type=Path, metavar="FILE", help="an answer not yet handed in")
    which.add_argument("--worker", metavar="ID", help="check this worker's stored answers")
    _arguments.add_json(parser)


def run(args: Namespace) -> int:
    chosen = _runs.chosen_run(args)
    if args.worker:
        cited = citations.of_worker(chosen, args.worker)
    else:
        with reading(args.result):
            cited = citations.in_answer(files.read_text(args.result))
    checked = citations.check(chosen, cited)
    ok = all(citation.holds for citation in checked)
    print_json({"ok": ok, "citations": checked})
    return 0 if ok else 1
