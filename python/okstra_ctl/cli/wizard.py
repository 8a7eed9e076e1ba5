"""Set up a run one question at a time, for a skill to relay. It prints JSON.

A bare `okstra run` on a terminal asks the same questions.

Example:
  okstra wizard init --state-file w.json && okstra wizard step --state-file w.json --answer 1
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okstra_ctl.cli import _arguments
from okstra_ctl.cli._output import print_json
from okstra_ctl.cli._summaries import print_result
from okstra_ctl.lead.wizard import Wizard, WizardState
from okstra_ctl.project import files, registration
from okstra_ctl.project.refusal import Refusal

_VERBS = {
    "init": "start afresh, and give the first question",
    "step": "take an answer, and give the next question",
    "render-args": "give the flags of `okstra run`",
    "confirmation": "give the answers as text for the user",
    "outcome": "give the flags, the text and the whole command",
}


def configure(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    parsers = {name: verbs.add_parser(name, help=does) for name, does in _VERBS.items()}
    for verb in parsers.values():
        verb.add_argument("--state-file", type=Path, required=True, metavar="FILE")
    _arguments.add_project_root(parsers["init"])
    either = parsers["step"].add_mutually_exclusive_group(required=True)
    either.add_argument("--answer", help="a number, a value or a label; empty takes the default")
    either.add_argument("--no-submit", action="store_true", help="only show the question")


def run(args: Namespace) -> int:
    path = args.state_file.absolute()
    if args.verb == "init":
        # Only an earlier wizard's file, or an empty one from mktemp, is replaced.
        if path.exists() and files.read_bytes(path):
            WizardState.load(path)
        state = WizardState(project_root=str(registration.locate(args.project_root).root))
    else:
        state = WizardState.load(path)
    wizard = Wizard(registration.locate(Path(state.project_root)), state.answers)
    if args.verb == "render-args":
        print_result(renderArgs=wizard.render_args())
    elif args.verb == "confirmation":
        print_result(confirmationText=wizard.confirmation())
    elif args.verb == "outcome":
        print_result(
            renderArgs=wizard.render_args(),
            confirmationText=wizard.confirmation(),
            command=wizard.command(),
        )
    else:
        if args.verb == "step" and not args.no_submit:
            try:
                wizard.answer(files.tidy(args.answer))
            except Refusal as refusal:
                refused = {"ok": False, "error": str(refusal), "hint": refusal.hint}
                print_json({**refused, "prompt": wizard.prompt()})
                return 1
        state.save(path)
        prompt = wizard.prompt()
        print_result(done=prompt is None, prompt=prompt)
    return 0
