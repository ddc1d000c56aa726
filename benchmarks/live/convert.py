"""Download SmolLM2 and SmolVLM and write them as GGUF. No llama.cpp package ships a converter."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

Weights = dict[str, np.ndarray]
Config = dict[str, Any]


def load(repo: str) -> tuple[Path, Weights]:
    """Return the model's folder and its weights, widened from bfloat16 to float32."""
    folder = Path(
        snapshot_download(repo, allow_patterns=["*.json", "model.safetensors"], ignore_patterns=["*/*"])
    )
    weights = {}
    for name, t in sorted(deserialize((folder / "model.safetensors").read_bytes())):
        assert t["dtype"] == "BF16", name
        weights[name] = (np.frombuffer(t["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(t["shape"])
    return folder, weights


def read(folder: Path, name: str) -> Config:
    return json.loads((folder / name).read_text(encoding="utf-8"))


def save(w: gguf.GGUFWriter, arch: gguf.MODEL_ARCH, blocks: int, weights: Weights) -> None:
    names = gguf.get_tensor_name_map(arch, blocks)
    for name, data in weights.items():
        target = names.get_name(name, try_suffixes=(".weight", ".bias"))
        assert target, name
        kind = None
        if data.ndim == 2 and arch == gguf.MODEL_ARCH.LLAMA:
            kind = gguf.GGMLQuantizationType.Q8_0
            data = gguf.quantize(data, kind)
        w.add_tensor(target, data, raw_dtype=kind)
    w.write_header_to_file()
    w.write_kv_data_to_file()
    w.write_tensors_to_file()
    w.close()


def write_text(path: Path, folder: Path, c: Config, weights: Weights) -> None:
    w = gguf.GGUFWriter(path, "llama")
    w.add_block_count(c["num_hidden_layers"])
    w.add_context_length(c["max_position_embeddings"])
    w.add_embedding_length(c["hidden_size"])
    w.add_feed_forward_length(c["intermediate_size"])
    w.add_head_count(c["num_attention_heads"])
    w.add_head_count_kv(c["num_key_value_heads"])
    w.add_rope_freq_base(c["rope_theta"])
    w.add_layer_norm_rms_eps(c["rms_norm_eps"])

    tokenizer = read(folder, "tokenizer.json")
    added = {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    assert len(tokens) == c["vocab_size"]
    w.add_tokenizer_model("gpt2")
    w.add_tokenizer_pre("smollm")
    w.add_token_list(tokens)
    w.add_token_types([gguf.TokenType.CONTROL if t in added else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(w)

    # llama.cpp rotates adjacent pairs of a head's rows; transformers rotates its two halves.
    head = c["hidden_size"] // c["num_attention_heads"]
    for name, data in weights.items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights[name] = data.reshape(-1, 2, head // 2, data.shape[1]).swapaxes(1, 2).reshape(data.shape)
    save(w, gguf.MODEL_ARCH.LLAMA, c["num_hidden_layers"], weights)


def write_vision(path: Path, folder: Path, config: Config, weights: Weights) -> None:
    c, pre = config["vision_config"], read(folder, "preprocessor_config.json")
    w = gguf.GGUFWriter(path, "clip")
    w.add_clip_has_vision_encoder(True)
    w.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    w.add_vision_projection_dim(config["text_config"]["hidden_size"])
    w.add_vision_projector_scale_factor(config["scale_factor"])
    w.add_vision_image_size(c["image_size"])
    w.add_vision_patch_size(c["patch_size"])
    w.add_vision_embedding_length(c["hidden_size"])
    w.add_vision_feed_forward_length(c["intermediate_size"])
    w.add_vision_block_count(c["num_hidden_layers"])
    w.add_vision_head_count(c["num_attention_heads"])
    w.add_vision_attention_layernorm_eps(c["layer_norm_eps"])
    w.add_vision_use_gelu(True)
    w.add_vision_image_mean(pre["image_mean"])
    w.add_vision_image_std(pre["image_std"])
    # With no preproc_image_size, llama.cpp encodes a picture once, at 512 px, instead of in tiles.
    save(w, gguf.MODEL_ARCH.MMPROJ, c["num_hidden_layers"], weights)


def convert(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for size in ("135M", "360M", "1.7B"):
        folder, weights = load(f"HuggingFaceTB/SmolLM2-{size}-Instruct")
        write_text(out / f"smollm2-{size}.gguf", folder, read(folder, "config.json"), weights)

    folder, weights = load("HuggingFaceTB/SmolVLM-256M-Instruct")
    config = read(folder, "config.json")
    vision = {k: v for k, v in weights.items() if k.startswith(("model.vision_model.", "model.connector."))}
    text = {k.replace("text_model.", ""): v for k, v in weights.items() if k not in vision}
    write_text(out / "smolvlm.gguf", folder, config["text_config"], text)
    write_vision(out / "smolvlm-mmproj.gguf", folder, config, vision)
