"""`Renderer` against Jinja2 itself. A new line in a fixture is a new test."""

import copy
import itertools
import json
import random
import sys
from pathlib import Path

import jinja2
import pytest
from markupsafe import Markup, escape

from okstra_core import ReportError, report

FIXTURES = Path(__file__).parents[1] / "fixtures" / "jinja"
CASES = json.loads((FIXTURES / "cases.json").read_text())
CONTEXT = {
    "n": 3,
    "z": 0,
    "tiny": 1e-7,
    "l": [3, 1, 2],
    "d": {"z": 1, "a": 2},
    "s": "The well-known brown fox--it's o'er",
    "p": "a b\n\nc\r\nd\n",
    "h": '<a href="/">&\'',
    "m": Markup("<b>x</b> y"),
    "r": [{"n": "b", "k": "x", "v": 2}, {"n": "A", "k": "y", "v": 1}, {"n": "c", "k": "x", "v": 3}],
}
FILTERS = {
    "mdcell": lambda value: str(value).replace("|", "\\|").replace("\n", " "),
    "mdquote": lambda value, indent: value.replace("\n", f"\n{' ' * indent}> "),
    "inline_code": escape,
}
GLOBALS = {"t": lambda key: f"<{key}>"}
FAMILY = {
    "base": "<h1>{% block title %}<{{ h }}>{% endblock %}</h1>\n"
    "  {% block body %}\n  b{% block inner %}i{% endblock %}\n  {% endblock %}\n",
    "middle": "{% extends 'base' %}\n{% block title %}[{{ super() }}]{% endblock %}\n",
    "forms": "{% set unit = '<cm>' %}\n{% macro field(name, value='&') -%}\n"
    "<i>{{ name }}={{ value }}{{ unit }}{{ caller() if caller }}</i>\n{%- endmacro %}\n",
    "row": "  {% for x in l %}\n    {{ x }}{{ h }}\n  {%+ endfor +%}\n{# gone #}\n",
    "t": "{% extends 'middle' %}\n{% import 'forms' as forms %}\n"
    "{% from 'forms' import field as f %}\n"
    "{% block title %}{{ super() ~ h }}{{ super()|upper }}{% endblock %}\n"
    "{% block inner %}\n  {{ forms.field(h) }}{% call f('a', m) %}{{ h }}{% endcall %}\n"
    "  {% include 'row' %}{% include 'no' ignore missing %}{{ self.title() }}\n{% endblock %}\n",
}


def expected(templates, context, strict_undefined=False, **options):
    undefined = jinja2.StrictUndefined if strict_undefined else jinja2.Undefined
    loader = jinja2.DictLoader(templates)
    environment = jinja2.Environment(loader=loader, undefined=undefined, **options)
    environment.filters |= FILTERS
    environment.globals |= GLOBALS
    try:
        return environment.get_template("t").render(copy.deepcopy(context))
    except Exception:
        return None


def actual(templates, context, **options):
    try:
        return report.Renderer(templates, globals=GLOBALS, **options).render("t", context)
    except ReportError:
        return None


def lines(name):
    return (FIXTURES / name).read_text().splitlines()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_awkward_case(case):
    templates, context = {"t": case["template"]}, case["context"]
    wanted = expected(templates, context, autoescape=case["autoescape"])
    if case["name"] == "urlize":
        wanted = None
    for given in (context, json.dumps(context).encode()):
        assert actual(templates, given, autoescape=case["autoescape"]) == wanted


@pytest.mark.parametrize("autoescape", [False, True])
def test_snippets_render_to_the_same_bytes(autoescape):
    for source in lines("rendered.txt"):
        wanted = expected({"t": source}, CONTEXT, autoescape=autoescape)
        renderer = report.Renderer({"t": source}, autoescape=autoescape)
        assert renderer.render("t", CONTEXT) == wanted, source


def test_what_jinja2_refuses_is_refused():
    for source in lines("refused.txt"):
        assert expected({"t": source}, CONTEXT) is None, source
        assert actual({"t": source}, CONTEXT) is None, source


def test_strict_undefined_fails_where_jinja2_does():
    uses = "x d.x l[9] x~1 x|upper x|e x|list x|length x|join x|trim x|mdcell '%s'%x [x]|join"
    for use in [*uses.split(), "x|default(1)", "x is defined", "1 if z", "(1 if z)|upper"]:
        templates = {"t": f"{{{{ {use} }}}}"}
        wanted = expected(templates, CONTEXT, strict_undefined=True)
        assert actual(templates, CONTEXT, strict_undefined=True) == wanted, use


def test_inheritance_macros_and_super_under_every_option():
    names = ("autoescape", "trim_blocks", "lstrip_blocks", "keep_trailing_newline")
    for values in itertools.product([False, True], repeat=len(names)):
        options = dict(zip(names, values, strict=True))
        wanted = expected(FAMILY, CONTEXT, **options)
        assert "<i>" in wanted
        assert actual(FAMILY, CONTEXT, **options) == wanted, options


def test_random_expressions_keep_their_meaning():
    chance = random.Random(1)
    atoms = ["n", "z", "2", "7", "0.5", "'a'", "l[1]", "d.a"]
    operators = ["+", "-", "*", "//", "%", "~", "<", ">=", "==", "and", "or"]

    def expression(depth):
        if depth == 0:
            return chance.choice(atoms)
        a, b = expression(depth - 1), expression(chance.randrange(depth))
        joined = f"{a} {chance.choice(operators)} {b}"
        forms = [joined, joined, f"({joined})", f"(not {a})", f"({a} if {b} else n)", f"({a})|d"]
        return chance.choice(forms)

    compared = 0
    for _ in range(300):
        templates = {"t": f"{{{{ {expression(3)} }}}}"}
        if (wanted := expected(templates, CONTEXT)) is not None:
            assert actual(templates, CONTEXT) == wanted, templates
            compared += 1
    assert compared > 150


def test_random_text_is_wrapped_cut_and_split_alike():
    chance = random.Random(2)
    pieces = ["a", "bc", "word", "é", "1", " ", " ", "  ", "-", "-", "--", "\n", ".", "\t", "'"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(14))) for _ in range(800)]
    # Jinja2 wraps with textwrap, which has changed since the version that we follow.
    wraps = "{{ s|wordwrap(w) }}|{{ s|wordwrap(w, false) }}|" * (sys.version_info[:2] == (3, 11))
    source = wraps + (
        "{{ s|truncate(w + 3, leeway=0) }}|"
        "{{ s|indent(w) }}|{{ s|title }}|{{ s.rsplit(none, w % 3) }}|{{ s|center(w) }}|{{ [s] }}"
    )
    ours, theirs = report.Renderer({"t": source}), jinja2.Template(source)
    for text in texts:
        context = {"s": text, "w": chance.randrange(1, 12)}
        assert ours.render("t", context) == theirs.render(context), context
