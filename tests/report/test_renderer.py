"""`Renderer` as a caller meets it: Python filters and objects, folders, errors, threads."""

import json
import subprocess
import sys
from collections import OrderedDict, namedtuple
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import jinja2
import pytest
from markupsafe import Markup

from okstra_core import JsonError, ReportError, report


def render(source, context=None, **options):
    return report.Renderer({"t": source}, **options).render("t", context)


def refusal(templates, context=None, **options):
    with pytest.raises(ReportError) as caught:
        report.Renderer(templates, **options).render("t", context)
    return caught.value


class Badge:
    name = "<new>"

    def __html__(self):
        return "<b>new</b>"

    def __str__(self):
        return "plain <new>"

    def twice(self, text, glue=""):
        return text + glue + text


@pytest.mark.parametrize("autoescape", [False, True])
def test_python_objects_filters_and_globals_act_as_in_jinja2(autoescape):
    source = (
        "{{ b }} {{ b.name }} {{ b.twice('<', glue='&') }} {{ b|e }} {{ b.nope }} {{ [b]|join }} "
        "{{ day }} {{ [day] }} {{ day < later }} {{ day == day }} {{ point.x }} {{ point[1] }} "
        "{% for k, v in table.items() %}{{ k }}{{ v }}{% endfor %} {{ huge }} {{ empty or 1 }} "
        "{{ '<'|bold }} {{ '<'|bold|bold }} {{ nope|bold }} {{ (1, [2.5, {'a': none}])|show }} "
        "{{ 'a'|upper }} {{ t('key', n=2) }} {{ version }} {{ nope|same is undefined }}"
    )
    context = {
        "b": Badge(),
        "day": date(2026, 1, 2),
        "later": date(2026, 1, 3),
        "point": namedtuple("Point", "x y")(1, 2),
        "table": OrderedDict(z=1, a=2),
        "huge": 10**50,
        "empty": set(),
    }
    filters = {
        "bold": lambda value: Markup("<b>%s</b>") % value,
        "show": repr,
        "same": lambda value: value,
        "upper": lambda value: "overridden",
    }
    names = {"t": lambda key, n: f"<{key}{n}>", "version": 3}
    environment = jinja2.Environment(autoescape=autoescape)
    environment.filters |= filters
    wanted = environment.from_string(source, names).render(context)
    assert render(source, context, filters=filters, globals=names, autoescape=autoescape) == wanted


def test_a_template_cannot_change_its_callers_data():
    context = {"rows": [1]}
    assert render("{% set _ = rows.append(2) %}{{ rows }}", context) == "[1, 2]"
    assert context == {"rows": [1]}


def test_a_folder_is_never_left(tmp_path):
    (tmp_path / "in/parts").mkdir(parents=True)
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "in/t").write_text("{% include name %}")
    (tmp_path / "in/parts/a").write_bytes("é\r\nb".encode())
    assert report.Renderer(tmp_path / "in").render("t", {"name": "parts/a"}) == "é\nb"
    for name in ("../secret", str(tmp_path / "secret"), "parts", "a\0b"):
        assert refusal(tmp_path / "in", {"name": name}).code == "template-not-found"
    assert refusal(tmp_path / "absent").file == str(tmp_path / "absent")


@pytest.mark.parametrize("trim", [False, True])
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("{% if %}", "template-syntax"),
        ("{{ a.b.c }}", "template-undefined"),
        ("{{ 1|nope }}", "template-unknown-name"),
        ("{{ none > 1 }}", "template-failed"),
        ("{% for x in none %}{% endfor %}", "template-failed"),
        ("{% include 'nope' %}", "template-not-found"),
    ],
)
def test_an_error_names_the_template_and_line(line, code, trim):
    above = "{# one\ntwo #}\n{% set a = [1,\n2] -%}\n\n{% raw %}{{\n{% endraw %}\n"
    templates = {"t": "\n{% include 'part' %}", "part": above + line}
    error = refusal(templates, trim_blocks=trim, lstrip_blocks=trim)
    assert (error.code, error.file, error.line) == (code, "part", 8)
    assert str(error).startswith("part, line 8: ")


def test_a_filters_exception_is_the_cause_and_an_interrupt_passes():
    def raising(error):
        def fail(_):
            raise error

        return {"f": fail}

    error = refusal({"t": "\n{{ 1|f }}"}, filters=raising(KeyError("title")))
    assert (error.line, type(error.__cause__)) == (2, KeyError)
    assert "KeyError: 'title'" in str(error)
    with pytest.raises(KeyboardInterrupt):
        render("{{ 1|f }}", filters=raising(KeyboardInterrupt()))


def test_what_cannot_work_is_refused():
    wants_context = jinja2.pass_context(lambda context, value: value)
    assert refusal({}, filters={"f": wants_context}).code == "unsupported-filter"
    assert refusal({"t": "{{ x|f }}"}, filters={"f": str}, strict_undefined=True).line == 1
    assert refusal({"t": ""}, b"[1]").code == "invalid-context"
    loop = []
    loop.append(loop)
    assert refusal({"t": ""}, {"loop": loop}).code == "too-deep"
    with pytest.raises(JsonError):
        render("", b"{")


def test_runaway_templates_end_in_an_error():
    sources = [
        "{% include 't' %}",
        "{% extends 't' %}",
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% macro m() %}{{ m(varargs) }}{% endmacro %}{{ m() }}",
        "{% set a = [] %}{% set _ = a.append([a]) %}",
        "{{ " + "(" * 50_000 + " }}",
        "{{ 1" + " + 1" * 200_000 + " }}",
        "{{ x" + ".y|e" * 200_000 + " }}",
        "{% if 1 %}" * 50_000,
        "{% if 1 %}" + "{% elif 1 %}" * 50_000 + "{% endif %}",
        "{{ x" + "|e" * 490 + "|nope }}",
        "{{ nope" + " + 1" * 990 + " }}",
        "{{ 'a'|center(10 ** 15) }}",
        "{{ 'a' * 10 ** 15 }}",
        "{{ [1] * 10 ** 15 }}",
        "{{ '%999999999999999s' % 1 }}",
        "{{ '{:.70000f}'.format(1.0) }}",
        "{{ [1]|slice(10 ** 12)|list }}",
        "{{ [1]|batch(10 ** 12, 0)|list }}",
        "{% for x in [1] %}{{ loop.cycle() }}{% endfor %}",
        "{{ range(10 ** 15)|list }}",
    ]
    # In a child, so that a crash fails this test alone.
    script = """
import json, sys
from okstra_core import ReportError, report
for source in json.load(sys.stdin):
    try:
        print(report.Renderer({"t": source}).render("t")[:20], flush=True)
    except ReportError:
        print("refused", flush=True)
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, input=json.dumps(sources), capture_output=True, text=True)
    assert done.stdout.split() == ["refused"] * len(sources), done.stderr


def test_eight_threads_share_one_renderer():
    templates = {"t": "{% for x in xs %}{% include 'row' %}{% endfor %}", "row": "{{ x|f }},"}
    renderer = report.Renderer(templates, filters={"f": lambda x: x * 2})
    with ThreadPoolExecutor(8) as pool:
        rendered = list(pool.map(lambda n: renderer.render("t", {"xs": [n] * 50}), range(64)))
    assert rendered == [f"{n * 2}," * 50 for n in range(64)]


@pytest.mark.parametrize("assignment", ["a.x = a", "a.x = [b]", "c, a.x = 1, {'k': b}"])
def test_a_namespace_cannot_hold_itself(assignment):
    source = "{% set a = namespace() %}{% set b = namespace(x=a) %}{% set ? %}{{ a == b }}"
    with pytest.raises(ReportError, match="cannot hold itself"):
        report.Renderer({"t": source.replace("?", assignment)}).render("t")
