"""Train the shipped model again: ``python -m benchmarks.english CORPUS [LEXICON]``."""

import argparse
import shutil
import tempfile
from pathlib import Path

import speechecoc as se

SHIPPED = Path(__file__).parents[1] / "recipes" / "speechecoc_recipes" / "english.onnx"


def train(corpus: Path, lexicon: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        aligned, run = Path(name, "aligned"), Path(name, "run")
        se.align(corpus, aligned, lexicon=lexicon)
        print(f"Frame error {se.run('english', aligned, out=run).metrics['error']:.1%}")
        shutil.copyfile(run / "model.onnx", SHIPPED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("lexicon", nargs="?", default="cmudict")
    train(**vars(parser.parse_args()))
