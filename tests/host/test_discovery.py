"""Plugins from packages and files, and what happens when they are broken, slow or misspelled."""

import json
import subprocess
import sys

import pytest

import speechecoc as se
from speechecoc.host.registry import registry

DECODER = '''
import speechecoc as se
from pydantic import PositiveFloat

class Mine(se.Decoder):
    """Votes."""

    gain: PositiveFloat = 2.0
    """How much."""

    def decode(self, xp, scores, code):
        return xp.matmul(xp.tanh(self.gain * scores), code.T)

@se.hookimpl
def register_decoders(register):
    register("mine", Mine)
'''
# It leaves a trace where a slow package would take its time.
SLOW = "open('imported', 'w').close()\n" + DECODER


def write(site, source, name="mine.py"):
    (site / name).write_text(source, encoding="utf-8")
    return name


def test_an_installed_plugin_is_listed_with_owner_options_and_abilities(install, cli):
    install("their-votes", votes="print('a banner')\n" + DECODER)
    assert json.loads(cli("plugins", "their-votes", "--json").out)["plugins"] == [
        {
            "kind": "decoder",
            "name": "mine",
            "owner": "their-votes",
            "version": "1.2",
            "summary": "Votes.",
            "options": [
                {
                    "name": "gain",
                    "type": "float > 0",
                    "required": False,
                    "default": 2.0,
                    "help": "How much.",
                }
            ],
            "exports": True,
            "export_problem": None,
            "streams": True,
        }
    ]
    assert "gain=2.0    float > 0\n        How much." in cli("plugins", "mine").out
    assert (
        "mine (their-votes 1.2): exports, streams\n    Votes.\n    gain=2.0\n" in cli("plugins").out
    )


def test_the_list_says_what_streams_and_what_does_not_export(site, cli):
    file = write(site, DECODER.replace("xp.tanh", "__import__('numpy').tanh"))
    found = json.loads(
        cli(
            "plugins", "mine", "cmvn", "deltas", "formants", "timit", "--json", "--plugin", file
        ).out
    )
    assert {each["name"]: (each["exports"], each["streams"]) for each in found["plugins"]} == {
        "mine": (False, False),
        "cmvn": (True, False),
        "deltas": (True, True),
        "formants": (True, False),
        "timit": (None, None),
    }


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("raise SystemExit('no licence')", "SystemExit: no licence"),
        ("def (", "SyntaxError"),
        ("x = 1", "registers no plugin"),
        (DECODER.replace("register_decoders", "register_decodres"), "mean 'register_decoders'"),
        (DECODER + "def register_code(register): ...", "mean 'register_codes'"),
        (DECODER.replace("@se.hookimpl", ""), "needs the @speechecoc.hookimpl"),
        (DECODER + "    1 / 0", "ZeroDivisionError"),
        (DECODER + "class Other(Mine):\n    gain = 3.0", "write gain: float = 3.0"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_broken_module_is_named_and_the_others_work(site, install, cli, source, cause):
    install("broken-one", broken=source)
    assert se.make("decoder", "hinge").margin == 1
    with pytest.raises(se.InputError, match=f"no decoder 'mine'.*broken-one.*{cause}"):
        se.make("decoder", "mine")
    listing = cli("plugins", "hinge")
    assert listing.ok and "broken-one" in listing.err and cause in listing.err
    with pytest.raises(se.InputError, match=f"mine.py failed to load.*{cause}"):
        se.load_plugin(write(site, source))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (DECODER.replace('", Mine', '", "absent:Mine"'), "No module named 'absent'"),
        (DECODER.replace('", Mine', '", Mine()'), "must be a subclass of speechecoc.Decoder"),
        (DECODER.replace("def decode", "def decodes"), "must define decode"),
    ],
    ids=["import", "instance", "abstract"],
)
def test_a_broken_class_is_listed_as_such_and_fails_the_check(install, cli, source, cause):
    install("half-broken", half=source)
    listing = cli("plugins")
    assert listing.ok and "BROKEN" in listing.out and "hinge" in listing.out
    checked = cli("plugins", "mine", "--check")
    assert not checked.ok and cause in checked.out


def test_a_files_error_comes_with_its_line(site, cli):
    assert "mine.py failed to load at line 2: KeyError" in (
        cli("plugins", "--plugin", write(site, "x = {}\nx[1]")).err
    )
    assert "absent.py: no such plugin file" in cli("plugins", "--plugin", "absent.py").err
    assert "must end in .py" in cli("plugins", "--plugin", write(site, DECODER, "mine.txt")).err


def test_two_owners_of_one_name_are_both_named(site, install, cli):
    install("their-votes", votes=DECODER.replace('"mine"', '"hinge"'))
    with pytest.raises(se.InputError, match="speechecoc and their-votes both define"):
        se.make("decoder", "hinge")
    assert not cli("plugins", "hinge", "--check").ok
    se.make("decoder", "hamming")


def test_a_file_that_redefines_a_reader_is_not_passed_over(site):
    source = DECODER.replace("register_decoders", "register_readers").replace('"mine"', '"timit"')
    se.load_plugin(write(site, source))
    with pytest.raises(se.InputError, match=r"mine\.py and speechecoc both define"):
        se.make("reader", "timit")


def test_loading_a_file_twice_by_any_path_registers_it_once(site):
    se.load_plugin(write(site, DECODER))
    se.load_plugin(site / "mine.py")
    assert se.make("decoder", "mine", gain=3).gain == 3


def test_misspellings_get_the_nearest_name(site, cli):
    se.load_plugin(write(site, DECODER))
    for arguments, options, message in [
        (("decoder", "mime"), {}, "Did you mean 'mine'"),
        (("decodr", "mine"), {}, "Did you mean 'decoder'"),
        (("decoder", "mine"), {"gian": 1}, "gian: unknown key. Did you mean 'gain'"),
        (("decoder", "mine"), {"gain": -1}, "gain: should be greater than 0"),
    ]:
        with pytest.raises(se.InputError, match=message):
            se.make(*arguments, **options)
    assert "Did you mean 'mfcc'" in cli("plugins", "mfc").err


def test_a_class_registered_as_text_is_imported_only_when_used(site, install):
    write(site, SLOW, "heavy.py")
    install("lazy-one", hooks=DECODER.replace('", Mine', '", "heavy:Mine"'))
    se.make("decoder", "hinge")
    assert not (site / "imported").exists()
    se.make("decoder", "mine")
    assert (site / "imported").exists()


def test_help_imports_no_plugin(site, install):
    install("slow-one", slow=SLOW)
    command = [sys.executable, "-X", "importtime", "-m", "speechecoc", "--help"]
    imports = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    assert "speechecoc.cli" in imports and "speechecoc_builtin" not in imports
    assert not (site / "imported").exists()


@pytest.mark.parametrize("options", [[], ["--reader", "manifest"]], ids=["recognised", "named"])
def test_predict_imports_no_other_package(site, install, cli, segment_run, talkers, options):
    install("slow-one", slow=SLOW)
    assert cli("predict", segment_run / "model.onnx", talkers, *options).ok
    assert not (site / "imported").exists()
    list(registry().entries())
    assert (site / "imported").exists()
