"""A model's files from Hugging Face, downloaded once into its own cache."""

from contextlib import suppress
from pathlib import Path

import speechecoc as se

CONFIG, WEIGHTS = "config.json", "model.safetensors"
CARD, PREPROCESSOR = "README.md", "preprocessor_config.json"
FILES = (CONFIG, WEIGHTS, CARD, PREPROCESSOR)
REQUIRED = (CONFIG, WEIGHTS)
CONVERSION = (
    "Only safetensors weights are read. Load the model in transformers, call "
    "save_pretrained(FOLDER, max_shard_size='100GB'), and give that folder as 'model'"
)
TIMEOUT_SECONDS = 10


def snapshot(name: str, revision: str) -> Path:
    """The folder, named by its commit, that holds the files. If it has them, no call is made."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
    except HFValidationError:
        raise se.InputError(
            f"model '{name}' is neither a folder nor a Hugging Face name like openai/whisper-base"
        ) from None
    # Each is a path, a mark that the repository has no such file, or None if it is not known.
    cached = {file: try_to_load_from_cache(name, file, revision=revision) for file in FILES}
    if not all(isinstance(cached[file], str) for file in REQUIRED):
        return _download(name, revision)
    folder = Path(str(cached[CONFIG])).parent
    if None in cached.values():
        # Another program has fetched the weights, but not the card that names their licence.
        with suppress(se.InputError):
            _download(name, folder.name)
    return folder


def _download(name: str, revision: str) -> Path:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # One quick question first: with no network, a download would keep trying for a long time.
        get_hf_file_metadata(hf_hub_url(name, WEIGHTS, revision=revision), timeout=TIMEOUT_SECONDS)
        folder = Path(hf_hub_download(name, CONFIG, revision=revision)).parent
        hf_hub_download(name, WEIGHTS, revision=folder.name)
        for file in (CARD, PREPROCESSOR):
            with suppress(errors.EntryNotFoundError):
                hf_hub_download(name, file, revision=folder.name)
    except errors.RevisionNotFoundError:
        raise se.InputError(f"{name} has no revision '{revision}' on Hugging Face") from None
    except errors.RepositoryNotFoundError:
        raise se.InputError(
            f"model '{name}' is no folder here, and Hugging Face has no such model that you may "
            "read. Check the name; for a private or gated model, set HF_TOKEN"
        ) from None
    except Exception as error:  # Which library's errors these are depends on the hub's release.
        unreachable = isinstance(error, errors.LocalEntryNotFoundError)
        if isinstance(error, errors.EntryNotFoundError) and not unreachable:
            raise se.InputError(f"{name} lacks {WEIGHTS} or {CONFIG}. {CONVERSION}") from None
        cause = str(error).partition("\n")[0]
        raise se.InputError(
            f"{name} could not be downloaded ({cause}). Where there is a network, save "
            f"{', '.join(FILES)} from https://huggingface.co/{name}/tree/{revision} in one folder. "
            "Bring that here, and give it as the extractor's model: "
            "--set features.NAME.model=FOLDER, where NAME is its table in the recipe, as in "
            "features.whisper.model"
        ) from error
    return folder
