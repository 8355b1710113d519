"""A real language model, and real servers that run it."""

import fcntl
import json
import os
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import gguf
import numpy as np
import pytest
from huggingface_hub import snapshot_download

from edge.runtimes.cpu.checkpoint import Checkpoint
from tests.support.waiting import free_port, wait_until

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# Threads that spin while they wait slow a busy machine a hundredfold.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def chatml(question):
    return f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"


def small_model():
    """The folder of a real checkpoint."""
    try:
        return Path(snapshot_download(SMALL_MODEL, allow_patterns=["config.json", "tokenizer.json", "*.safetensors"]))
    except OSError as error:
        return missing(f"{SMALL_MODEL} cannot be downloaded: {error}")


def small_gguf(tmp_path_factory):
    """The same model as llama.cpp reads it, written once for all workers."""
    base = tmp_path_factory.getbasetemp()
    path = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "small.gguf"
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            write_gguf(small_model(), path)
    return path


def write_gguf(folder, path):
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    weights = Checkpoint(folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]).mapping
    for name, (_, renamed) in names.items():
        if f"{name}.weight" in weights:
            values = weights.read(f"{name}.weight")
            if count := heads.get(name.rpartition(".")[2]):  # llama.cpp interleaves the rotated pairs
                values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            writer.add_tensor(f"{renamed}.weight", values.astype(np.float16) if values.ndim == 2 else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def get_json(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as response:
            return json.load(response)
    except OSError:
        return None


@contextmanager
def llama_server(tmp_path_factory):
    """Yields the URL of a real llama-server with a context of 2,048 tokens."""
    program = shutil.which("llama-server") or missing("llama-server is not on PATH; conda-forge's llama.cpp has it")
    port = free_port()
    options = ["--port", str(port), "--ctx-size", "2048", "--parallel", "1", "--threads", "1", "--no-warmup"]
    with subprocess.Popen([program, "--model", small_gguf(tmp_path_factory), "--log-disable", *options]) as server:
        try:
            wait_until(lambda: server.poll() is not None or get_json(f"http://127.0.0.1:{port}/health"), 120)
            assert server.poll() is None, "llama-server did not start"
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
