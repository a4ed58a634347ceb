import numpy as np
import pytest
import soundfile


@pytest.fixture
def write(tmp_path):
    """Writes files into a fresh folder and returns it. ``None`` stands for two seconds of audio."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                soundfile.write(path, np.zeros(32000), 16000, format="WAV")
            elif isinstance(content, np.ndarray):
                soundfile.write(path, content, 16000, format="WAV")
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """A folder for property tests, which run many times on one set of fixtures."""
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture
def grid():
    """Makes a short TextGrid of two seconds; a tier is its name and labels of equal length."""

    def grid(*tiers, seconds=2):
        parts = [f'"ooTextFile"\n"TextGrid"\n0 {seconds} <exists> {len(tiers)}']
        for name, *labels in tiers:
            parts.append(f'"IntervalTier" "{name}" 0 {seconds} {len(labels)}')
            step = seconds / len(labels)
            parts += [f'{i * step} {(i + 1) * step} "{label}"' for i, label in enumerate(labels)]
        return "\n".join(parts)

    return grid
