"""Downloads the small model of the live tests and writes it for llama.cpp: `python to_gguf.py FILE`.

conda-forge's llama.cpp comes without its converter. This runs in an environment of its own.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  lets NumPy read bfloat16
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def add_architecture(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if each in special else "NORMAL"] for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def add_weights(writer, folder, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size, eight_bits = (
        config["hidden_size"] // config["num_attention_heads"],
        gguf.GGMLQuantizationType.Q8_0,
    )
    for name, stored in load_file(folder / "model.safetensors").items():
        weights, known_as = stored.astype(np.float32), names.get_name(name, try_suffixes=[".weight"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Rotary pairs lie half a head apart in the published weights, and side by side in llama.cpp.
            halves = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(known_as, weights)
        else:
            writer.add_tensor(known_as, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)


if __name__ == "__main__":
    folder = Path(snapshot_download(MODEL, allow_patterns=["model.safetensors", "config.json", "tokenizer*"]))
    config, partial = json.loads((folder / "config.json").read_bytes()), Path(f"{sys.argv[1]}.part")
    writer = gguf.GGUFWriter(partial, "llama")
    add_architecture(writer, config)
    add_vocabulary(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.rename(sys.argv[1])
