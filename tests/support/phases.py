"""What workers and the writer might say about the demo's shop, in each phase up to the plan."""

from copy import deepcopy

from okstra_ctl.demo.shop import FILES, cite
from support import direct
from support.sandbox import code

TASK = ("--task-group", "billing", "--task-id", "refunds")


def _found(summary, category, severity, path, quote):
    evidence = [cite(path, quote)]
    return {"summary": summary, "category": category, "severity": severity, "evidence": evidence}


FINDINGS = [
    _found(
        "`to_cents` truncates a float product, so `19.99` becomes 1998 cents.",
        *("correctness", "high", "money.py", "int(float(dollars) * 100)"),
    ),
    _found(
        "`refund` accepts a negative amount, which lowers the refunded total.",
        *("security", "medium", "refunds.py", 'if cents > order["paid"]'),
    ),
]
LENS_NOTES = [
    {"lens": "performance", "rationale": "Read both modules: no loop and no I/O."},
    {"lens": "architecture", "rationale": "Conversion lives in `money.py` alone."},
]


def route(phase, why="That is what is left to do."):
    return {"nextPhase": phase, "rationale": why}


def _seen(statement, location, *ids):
    return {"statement": statement, "location": location, "findingIds": list(ids)}


def stage(number, title="Do it", after=(), steps=None, command="python3 -m unittest"):
    return {
        "number": number,
        "title": title,
        "dependsOn": list(after),
        "steps": steps or [{"action": "Edit `to_cents`.", "files": ["money.py"]}],
        "validationCommands": [command],
    }


def question(blocks, name="C-001"):
    text = "Should half a cent round up?"
    return {"id": name, "question": text, "options": ["Up", "To even"], "blocks": blocks}


_REQUIREMENTS = {
    "goal": "A customer gets back exactly the amount that the clerk typed.",
    "workCategory": "bugfix",
    "requirements": [
        {
            "id": "R-001",
            "statement": "A refund of any amount with two decimals is exact.",
            "source": "stated",
            "today": "`19.99` is refunded as $19.98.",
            "acceptance": "`test_cents` passes.",
            "findingIds": ["F-001"],
        },
        {"id": "R-002", "statement": "A negative refund is refused.", "source": "assumed"},
    ],
    "constraints": ["Amounts stay whole cents outside `money.py`."],
    "outOfScope": ["Paying back customers who were short-changed."],
    "routing": route("implementation-option-selection", "The cause and the goal are both known."),
}
CANDIDATE = {
    "id": "I-001",
    "lens": "correctness",
    "title": "Parse typed amounts as decimals",
    "scope": ["money.py"],
    "effort": "small",
    "expectedBehaviorAfter": "Refunding `19.99` returns 1999 cents.",
    "recommendedNextPhase": "implementation-planning",
    "findingIds": ["F-001"],
}
_IMPROVEMENTS = {
    "userNarrative": "Start with I-001: it loses money on ordinary refunds, and is one line.",
    "candidates": [CANDIDATE],
    "routing": route(None, "Each candidate is a task of its own."),
}
_PROJECT = {
    "purpose": "A small library with which a shop's clerks refund part of an order.",
    "components": [
        {"name": "money", "paths": ["money.py"], "responsibility": "Parses and prints amounts."},
        {
            "name": "refunds",
            "paths": ["refunds.py"],
            "responsibility": "Applies a refund to an order.",
            "dependsOn": ["money"],
            "findingIds": ["F-002"],
        },
    ],
    "features": [
        {
            "id": "PF-001",
            "name": "Partial refund",
            "description": "Refunds up to what is left of an order.",
            "entryPoints": ["refunds.py:4"],
        }
    ],
    "buildAndTest": ["python3 -m unittest"],
    "hazards": [_seen("Typed amounts pass through a float.", "money.py:6", "F-001")],
    "unknowns": ["Who calls `refund`, and where orders are stored."],
    "routing": route(None, "The map is all that was asked for."),
}
_FEATURE = {
    "behavior": "A clerk types an amount, and gets the line for the receipt.",
    "flow": [
        _seen("The amount is converted to cents.", "money.py:6", "F-001"),
        _seen("It is compared with what is left.", "refunds.py:7", "F-002"),
    ],
    "sideEffects": [_seen("`order['refunded']` grows in place.", "refunds.py:9")],
    "testGaps": [_seen("Nothing tests a refund past the limit.", "test_refunds.py:6")],
    "routing": route("error-analysis", "The conversion loses a cent."),
}
_IMPACT = {
    "change": "`to_cents` parses with `Decimal` in place of `float`.",
    "risk": "medium",
    "impacts": [
        {
            "location": "refunds.py:6",
            "kind": "behaves-differently",
            "effect": "Text that is no number raises `InvalidOperation`, not `ValueError`.",
            "findingIds": ["F-001"],
        },
        {"location": "money.py:10", "kind": "unaffected", "effect": "`show` takes whole cents."},
    ],
    "tests": [_seen("`test_cents` starts to pass.", "test_refunds.py:11")],
    "routing": route("implementation-option-selection"),
}
_OPTIONS = {
    "requirements": [
        {"id": "R-001", "statement": "A refund of any amount with two decimals is exact."},
        {"id": "R-002", "statement": "A negative refund is refused."},
    ],
    "invariants": ["`refund` keeps its signature and its receipt line."],
    "options": [
        {
            "id": "IO-001",
            "title": "Parse with Decimal, and check the sign",
            "approach": "`to_cents` parses with `Decimal`; `refund` refuses less than a cent.",
            "files": ["money.py", "refunds.py"],
            "covers": ["R-001", "R-002"],
            "effort": "small",
            "risk": "low",
            "advantages": ["Exact at any size.", "One place to change."],
            "drawbacks": ["Bad text raises another exception, which must be mapped."],
            "findingIds": ["F-001", "F-002"],
        },
        {
            "id": "IO-002",
            "title": "Round the float",
            "approach": "`to_cents` calls `round` in place of `int`.",
            "covers": ["R-001"],
            "effort": "small",
            "risk": "medium",
            "drawbacks": ["Half cents round unpredictably."],
        },
    ],
    "recommendedOptionId": "IO-001",
    "recommendation": "IO-001 meets both requirements. IO-002 would do as a stopgap.",
    "routing": route("implementation-planning", "A direction can be chosen."),
}
_PLAN = {
    "approach": "Make the conversion exact, then refuse amounts below one cent.",
    "stageMap": [
        stage(
            1,
            "Convert amounts exactly",
            steps=[
                {"action": "Parse with `Decimal` in `to_cents`.", "files": ["money.py"]},
                {"action": "Test `0.29` and `1.15`.", "files": ["test_refunds.py"]},
            ],
        )
        | {"acceptance": ["`19.99` is refunded as $19.99."], "rollback": "Revert the commit."},
        stage(
            2,
            "Refuse negative refunds",
            after=[1],
            steps=[{"action": "Raise `ValueError` below one cent.", "files": ["refunds.py"]}],
        )
        | {"conformanceCommands": ["git diff --check"]},
    ],
    "requirementCoverage": [
        {"requirement": "R-001: refunds are exact", "stageRefs": [1]},
        {"requirement": "R-002: a negative refund is refused", "stageRefs": [2]},
    ],
    "risks": [{"risk": "A caller may rely on negative refunds.", "findingIds": ["F-002"]}],
    "routing": route("implementation", "Both stages can be built as written."),
}
_BLOCKS = {
    "requirements-discovery": ("requirementsDiscovery", _REQUIREMENTS),
    "improvement-discovery": ("improvementDiscovery", _IMPROVEMENTS),
    "project-analysis": ("projectAnalysis", _PROJECT),
    "feature-analysis": ("featureAnalysis", _FEATURE),
    "change-impact-analysis": ("changeImpactAnalysis", _IMPACT),
    "implementation-option-selection": ("implementationOptionSelection", _OPTIONS),
    "implementation-planning": ("implementationPlanning", _PLAN),
}
TYPES = list(_BLOCKS)


def narrative(task_type, questions=(), **changes):
    name, block = _BLOCKS[task_type]
    summary = "Refunds lose a cent because `to_cents` truncates a float."
    written = {"humanSummary": summary, "clarificationItems": list(questions)}
    return written | {name: deepcopy(block) | changes}


def ballot(**dissent):
    """Agree with every item but those given, each as the fields of its vote."""
    return code(
        f"own = {dissent!r}\n"
        "agree = {'verdict': 'agree', 'explanation': 'The code is as the item says.'}\n"
        "ids = [item['itemId'] for item in given['items']]\n"
        "answer = {'votes': [{'itemId': n} | agree | own.get(n, {}) for n in ids]}"
    )


def objection(probe=None, explanation="`to_cents` is not in that file."):
    claim = {"claim": "fact", "probe": probe} if probe else {"claim": "judgement"}
    return {"verdict": "disagree", "explanation": explanation, **claim}


def run(box, task_type, *arguments, report=None, a=None, b=None, task=TASK, **options):
    """Run a phase on the shop. `a` and `b` are those workers' ballots on the plan."""
    if not (box.repo / "money.py").exists():
        box.commit(FILES)
    analysis = {"findings": FINDINGS, "lensCoverage": LENS_NOTES}
    for name, votes in (("a", a), ("b", b)):
        steps = {"report": report or narrative(task_type), "plan-verification": votes or ballot()}
        box.provider(name, analysis=analysis, **steps)
    asked = options.pop("question", "Why are refunds a cent short?")
    flags = ("--task-type", task_type, *task, "--workers", "a,b", "--json", *arguments)
    return direct.call(box, "run", *filter(None, [asked]), *flags, **options)


def plan(box, *arguments, questions=(), changes=None, **options):
    options.setdefault("report", narrative("implementation-planning", questions, **changes or {}))
    chosen = ("--selected-direction", "Parse with Decimal")
    return run(box, "implementation-planning", *chosen, *arguments, **options)


def status(box):
    return direct.call(box, "status", "refunds", "--json").json


def audited(box, done):
    return direct.call(box, "run-audit", "--run-manifest", done.json["runManifest"], "--json").json
