"""Run the named benchmarks, or all of them. A topic is a module here with a ``main()``."""

import argparse
import importlib
from pathlib import Path


def topics() -> list[str]:
    # Read, not imported: one topic's peers need not be installed to run another.
    sources = sorted(Path(__file__).parent.glob("[!_]*.py"))
    return [path.stem for path in sources if "\ndef main(" in path.read_text(encoding="utf-8")]


def main() -> None:
    known = topics()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topic", nargs="*", help=f"any of: {', '.join(known)}")
    chosen = parser.parse_args().topic or known
    if unknown := [topic for topic in chosen if topic not in known]:
        parser.error(f"no topic '{unknown[0]}'; choose from: {', '.join(known)}")
    for topic in chosen:
        print(f"## {topic}\n", flush=True)
        importlib.import_module(f"{__package__}.{topic}").main()


if __name__ == "__main__":
    main()
