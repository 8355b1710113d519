"""Download a model from the Hugging Face hub, or from the mirror that `HF_ENDPOINT` names."""

import json
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import EntryNotFoundError

from edge.errors import ModelError
from edge.runtimes.cpu.layout import read_layout

_WEIGHTS = "model.safetensors"
_WAIT_S = 10


def size_bytes(model: str, file: str, wait_s: float) -> int:
    """Raises within `wait_s` even where the name lookup hangs, which the client's own timeout does not cover."""
    answer: Future[int] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(hf_hub_url(model, file), timeout=wait_s).size or 0)
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, name="hub", daemon=True).start()
    return answer.result(wait_s)


def offers(model: str, wait_s: float) -> bool:
    try:
        size_bytes(model, _WEIGHTS, wait_s)
    except Exception:  # the client's errors change with its version and its HTTP library
        return False
    return True


def download(model: str, folder: Path) -> None:
    """Says the size before it fetches the weights. Running it again resumes."""

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(model, file, local_dir=folder, etag_timeout=_WAIT_S))

    try:
        try:
            sizes = {_WEIGHTS: size_bytes(model, _WEIGHTS, _WAIT_S)}
        except EntryNotFoundError:
            shards = json.loads(fetch(f"{_WEIGHTS}.index.json").read_bytes())["weight_map"].values()
            sizes = {shard: size_bytes(model, shard, _WAIT_S) for shard in sorted(set(shards))}
        size_mb = sum(sizes.values()) / 1e6
        print(f"Downloading {model} ({size_mb:,.0f} MB) from {constants.ENDPOINT}, once.", file=sys.stderr)
        read_layout(fetch("config.json"), model)  # refuse a model that we cannot run before its gigabytes arrive
        for file in ("tokenizer.json", *sizes):
            fetch(file)
    except ModelError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or "no answer"
        raise ModelError(
            "model_unavailable",
            f"Cannot download {model} from {constants.ENDPOINT}: {cause.rstrip('.')}. Check the name and the network, "
            "set HF_ENDPOINT to a mirror, or set runtime.model to a folder that holds the model.",
        ) from error
