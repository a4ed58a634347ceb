"""The plugin pages, run as they are written."""

import inspect
import json
import re
import runpy
import shlex
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import speechecoc as se
from speechecoc.host.registry import HOOKS, registry
from speechecoc.xp.namespace import STANDARD

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "plugins.md").read_text(encoding="utf-8")
REFERENCE = "\n".join(
    (DOCS / page).read_text(encoding="utf-8")
    for page in ("plugin-reference.md", "readers.md", "xp.md")
)
FILES = dict(re.findall(r"`([\w.]+)`:\n\n```(?:python|toml)\n(.*?)```", TUTORIAL, re.DOTALL))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def section(title):
    return REFERENCE.partition(f"# {title}\n")[2].partition("\n#")[0]


def test_the_tutorial_leads_to_an_installed_and_exported_plugin(site, cli, install):
    assert len(FILES) == len(blocks(TUTORIAL, "python") + blocks(TUTORIAL, "toml"))
    for name, text in FILES.items():
        (site / name).write_text(text, encoding="utf-8")
    for line in "".join(blocks(TUTORIAL, "sh")).splitlines():
        registry.cache_clear()
        program, *arguments = shlex.split(line)
        if program == "speechecoc":
            result = cli(*arguments)
            assert result.ok, (line, result)
        elif program == "pip":
            project = tomllib.loads(FILES["pyproject.toml"])["project"]
            modules = dict.fromkeys(project["entry-points"]["speechecoc"].values())
            install(project["name"], project["version"], **modules)
        else:
            names = runpy.run_path(arguments[0])
            for name in filter(re.compile("test_").match, names):
                names[name]()
    metrics = json.loads((site / "first" / "metrics.json").read_text(encoding="utf-8"))
    assert {"soft_vote.py", "moments.py"} < {each["owner"] for each in metrics["plugins"]}
    assert metrics["error"] < 0.5
    assert len((site / "predicted.csv").read_text(encoding="utf-8").splitlines()) == 1 + 6 * 24
    assert all(len(FILES[name].splitlines()) <= 25 for name in ("soft_vote.py", "moments.py"))


def test_the_tutorials_mistake_prints_what_it_says(site, cli):
    mistaken = FILES["soft_vote.py"].replace("xp.matmul", "-xp.matmul")
    (site / "soft_vote.py").write_text(mistaken, encoding="utf-8")
    result = cli("plugins", "--plugin", "soft_vote.py", "--check")
    assert not result.ok
    assert blocks(TUTORIAL, "text")[0] in result.out


@pytest.mark.parametrize(
    "code", blocks(REFERENCE, "python"), ids=lambda code: re.findall(r"se\.(\w+)", code)[0]
)
def test_the_references_code_runs(site, code):
    (site / "example.py").write_text(code, encoding="utf-8")
    __import__("example")


def test_each_public_name_is_in_the_manual():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert [name for name in se.__all__ if not re.search(rf"[`.]{name}\b", manual)] == []


def test_the_references_augmenter_writer_and_extractor_work_together(
    site, cli, talkers, quick_recipe
):
    kinds = {"Contrast": "extractors", "Dropouts": "augmenters", "Mlf": "writers"}
    plugins = []
    for name, kind in kinds.items():
        [code] = (block for block in blocks(REFERENCE, "python") if f"class {name}(" in block)
        call = f"    register({name.lower()!r}, {name})\n"
        hook = f"@se.hookimpl\ndef register_{kind}(register):\n" + call
        text = code.replace(f"se.testing.assert_conforms({name})\n", hook)
        assert len(text.splitlines()) <= 25
        (site / f"{name}.py").write_text(text, encoding="utf-8")
        plugins += ["--plugin", f"{name}.py"]
    settings = ["--set", "features.contrast.points=2", "--set", "augment.dropouts.share=0.1"]
    assert cli("run", quick_recipe, "--data", talkers, *settings, "--out", "run", *plugins).ok
    assert cli("predict", "run/model.onnx", talkers, "--out", "out.mlf", *plugins).ok
    assert len(se.open_corpus("out.mlf", {"audio": str(talkers.parent)}).segments) > 140


def test_the_reference_lists_every_hook_and_all_of_xp():
    assert set(re.findall(r"`(register_\w+)`", section("Hooks"))) == set(HOOKS)
    table = section("From the array API standard").strip().partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == STANDARD
    documented = dict(re.findall(r"^\| `(\w+)\((.*?)\)` \|", section("Primitives"), re.MULTILINE))
    assert documented == {
        name: re.sub(r": [\w\[\]., |]+?(?=, \*?[a-z]\w*:| =|$)", "", parameters).replace(" = ", "=")
        for name, method in vars(se.Namespace).items()
        if not name.startswith("_")
        for parameters in re.findall(r"\(self, (.*)\) ->", str(inspect.signature(method)))
    }


@pytest.mark.parametrize(
    ("wrong", "right"), re.findall(r"^\| `(.*?)` \| `(.*?)` \|", section("Limits"), re.MULTILINE)
)
def test_each_limit_of_xp_is_real_and_its_remedy_works(wrong, right):
    x = np.linspace(0.5, 2, 12, dtype=np.float32).reshape(3, 4)
    faulty, mended = (eval(f"lambda xp, x: {text}", {"np": np}) for text in (wrong, right))
    np.testing.assert_allclose(se.testing.both_ways(mended, x)[1], faulty(se.NUMPY, x), atol=1e-6)
    with pytest.raises((TypeError, ValueError, IndexError, AttributeError)):
        se.testing.both_ways(lambda xp, x: xp.map_blocks(partial(faulty, xp), x), x)
