#!/usr/bin/env python3
"""Compile a tiny Genie bundle whose reply is scripted, for the real libGenie.so on x86-64.

    make_scripted_bundle.py OUT_DIR [--loop-to N] PIECE...

Each PIECE becomes one token. After a prompt that ends in a newline, or in any other plain byte,
the model says the pieces in order and stops; with --loop-to N it returns to piece N for ever.
Pieces must differ from each other and be longer than one byte.

Needs: onnxruntime-qnn==2.3.0 onnxruntime==1.24.4 onnx tokenizers==0.21.1
"""

import argparse
import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
import onnxruntime_qnn as qnn
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

STEP = 128  # tokens per forward pass, as in real bundles
CONTEXT = 4096
HEAD = 64
END_OF_TURN = 258


def write_tokenizer(path: Path, pieces: list[str]) -> list[int]:
    """One token per byte, ChatML's three control tokens, then one per piece."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({char: i for i, char in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|endoftext|>", "<|im_start|>", "<|im_end|>"])
    tokenizer.add_tokens(pieces)
    tokenizer.save(str(path))
    return [tokenizer.token_to_id(piece) for piece in pieces]


def next_token_table(ids: list[int], loop_to: int | None) -> np.ndarray:
    """Row t holds the logits that follow token t."""
    size = -(-(max(ids) + 1) // 64) * 64
    successor = np.full(size, ids[0])
    successor[ids] = [*ids[1:], END_OF_TURN if loop_to is None else ids[loop_to]]
    return 20 * np.eye(size)[successor]


def build_graph(table: np.ndarray) -> onnx.ModelProto:
    """Logits are a table look-up; a negligible attention term keeps Genie's other tensors alive."""
    vocab, past, half = len(table), CONTEXT - STEP, TensorProto.FLOAT16
    tensor, node = helper.make_tensor_value_info, helper.make_node
    inputs = [
        tensor("input_ids", TensorProto.INT32, [1, STEP]),
        tensor("attention_mask", half, [1, 1, STEP, CONTEXT]),
        tensor("position_ids_cos", half, [1, 1, STEP, HEAD // 2]),
        tensor("position_ids_sin", half, [1, 1, STEP, HEAD // 2]),
        tensor("past_key_0_in", half, [1, 1, HEAD, past]),
        tensor("past_value_0_in", half, [1, 1, past, HEAD]),
    ]
    outputs = [
        tensor("logits", half, [1, STEP, vocab]),
        tensor("past_key_0_out", half, [1, 1, HEAD, STEP]),
        tensor("past_value_0_out", half, [1, 1, STEP, HEAD]),
    ]
    constants = {
        "table": table.astype(np.float16),
        "scale": np.array([0.5], np.float16),
        "zero": np.array([0], np.int64),
        "head": np.array([HEAD], np.int64),
        "rows": np.array([2], np.int64),
        "columns": np.array([3], np.int64),
        "shape": np.array([1, STEP, HEAD], np.int64),
        "project": np.full((HEAD, vocab), 1e-4, np.float16),
    }
    nodes = [
        node("Gather", ["table", "input_ids"], ["scripted"]),
        node("Concat", ["position_ids_cos", "position_ids_sin"], ["query"], axis=3),
        node("Transpose", ["query"], ["past_key_0_out"], perm=[0, 1, 3, 2]),
        node("Mul", ["query", "scale"], ["past_value_0_out"]),
        node("Slice", ["past_key_0_in", "zero", "head", "columns"], ["keys"]),
        node("Slice", ["past_value_0_in", "zero", "head", "rows"], ["values"]),
        node("Slice", ["attention_mask", "zero", "head", "columns"], ["mask"]),
        node("MatMul", ["query", "keys"], ["scores"]),
        node("Add", ["scores", "mask"], ["masked"]),
        node("Softmax", ["masked"], ["weights"], axis=-1),
        node("MatMul", ["weights", "values"], ["attended"]),
        node("Reshape", ["attended", "shape"], ["flat"]),
        node("MatMul", ["flat", "project"], ["noise"]),
        node("Add", ["scripted", "noise"], ["logits"]),
    ]
    weights = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "scripted", inputs, outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def compile_for_htp(model: onnx.ModelProto, out: Path) -> None:
    """Write OUT/model_qnn.bin, a Hexagon v73 context binary."""
    ort.register_execution_provider_library(qnn.get_ep_name(), qnn.get_library_path())
    options = ort.SessionOptions()
    options.add_session_config_entry("ep.context_enable", "1")
    options.add_session_config_entry("ep.context_embed_mode", "0")
    options.add_session_config_entry("ep.context_file_path", str(out / "model.onnx"))
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    devices = [d for d in ort.get_ep_devices() if d.ep_name == qnn.get_ep_name()]
    target = {"soc_model": "77", "htp_arch": "73", "offload_graph_io_quantization": "0"}
    options.add_provider_for_devices(devices[:1], {"backend_path": qnn.get_qnn_htp_path(), **target})
    ort.InferenceSession(model.SerializeToString(), options)
    (out / "model.onnx").unlink()


def dialog_config(vocab: int) -> dict:
    def block(**keys: object) -> dict:
        return {"version": 1, **{key.replace("_", "-"): value for key, value in keys.items()}}

    htp = block(
        use_mmap=False,
        spill_fill_bufsize=0,
        mmap_budget=0,
        poll=False,
        cpu_mask="0x0",
        pos_id_dim=HEAD // 2,
        kv_dim=HEAD,
        rope_theta=1000000,
        allow_async_init=False,
    )
    return {
        "dialog": block(
            type="basic",
            context=block(size=CONTEXT, n_vocab=vocab, bos_token=-1, eos_token=END_OF_TURN),
            sampler=block(seed=42, temp=0.8, top_k=40, top_p=0.95),
            tokenizer=block(path="tokenizer.json"),
            engine=block(
                n_threads=0,
                backend=block(type="QnnHtp", QnnHtp=htp),
                model=block(type="binary", binary=block(ctx_bins=["model_qnn.bin"])),
            ),
        )
    }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("pieces", nargs="+")
    parser.add_argument("--loop-to", type=int)
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    table = next_token_table(write_tokenizer(args.out / "tokenizer.json", args.pieces), args.loop_to)
    compile_for_htp(build_graph(table), args.out)
    (args.out / "genie_config.json").write_text(json.dumps(dialog_config(len(table)), indent=2))


if __name__ == "__main__":
    main()
