"""Makes the tests' tiny checkpoints, and the values that transformers and tokenizers give for them and for SmolLM2.

pip install torch transformers tokenizers
python models/make_references.py
"""

import json
import shutil
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoModelForCausalLM, GraniteConfig, LlamaConfig, PretrainedConfig, Qwen2Config, Qwen3Config

HERE = Path(__file__).parent
FIXTURES = HERE.parent / "test" / "fixtures"
CORPUS = (HERE / "calibration.txt").read_text(encoding="utf-8")
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M"
PROMPT = "def total(orders):\n    result = 0\n    for order in orders:\n        result += order.amount\n    return"
TEXTS = [
    PROMPT,
    "func main() {\n\tif ok {\n\t\treturn 1234567\n\t}\n}\n",
    "a = 1\r\nb = 2\r\n\r\n",
    's = "🙂👩‍👩‍👧 é e\u0301"',
    "# 合并两个列表 こんにちは 한국어",
    "x² + y³ \u0085 \ufeff z\u00a0w",
    "   \n\n\t \n  x  ",
    "It's THEY'LL we'Re",
    'TAG = "<|fim_middle|><|endoftext|>"',
]
QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
QWEN_CONTROLS = ["endoftext", "fim_prefix", "fim_middle", "fim_suffix", "fim_pad", "repo_name", "file_sep"]


def qwen_style_tokenizer() -> Tokenizer:
    """Byte-level, with the control tokens after the vocabulary."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(QWEN_PATTERN), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator([CORPUS], trainers.BpeTrainer(vocab_size=480, initial_alphabet=alphabet))
    tokenizer.add_special_tokens([f"<|{name}|>" for name in QWEN_CONTROLS])
    return tokenizer


def llama2_style_tokenizer() -> Tokenizer:
    """SentencePiece's spelling, with byte fallback and a start token."""
    trained = Tokenizer(models.BPE())
    trained.pre_tokenizer = pre_tokenizers.Metaspace()
    trained.train_from_iterator(CORPUS.splitlines(), trainers.BpeTrainer(vocab_size=230))
    model = json.loads(trained.to_str())["model"]
    pieces = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *model["vocab"]]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    merges = [tuple(merge) for merge in model["merges"]]
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=True, fuse_unk=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.add_special_tokens(pieces[:3])
    tokenizer.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
    return tokenizer


def save_tiny(name: str, config: PretrainedConfig, tokenizer: Tokenizer, dtype: torch.dtype, shard: str) -> Path:
    torch.manual_seed(len(name))
    model = AutoModelForCausalLM.from_config(config)
    # transformers starts biases at 0 and norms at 1, which would hide a graph that ignores them.
    for key, parameter in model.named_parameters():
        spread = 0.3 if parameter.dim() == 1 or "embed" in key else 0.15
        parameter.data.normal_(1.0 if "norm" in key else 0.0, spread)
    folder = FIXTURES / "checkpoints" / name
    shutil.rmtree(folder, ignore_errors=True)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    (folder / "generation_config.json").unlink()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return folder


def reference(source: str, tokenizer: Tokenizer) -> dict[str, Any]:
    """Token ids, and for each position of the prompt the logits of the likeliest tokens and of evenly spaced ones."""
    tokenizer.encode_special_tokens = True  # their spelling in a text is text
    tokens = tokenizer.encode(PROMPT).ids
    model = AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    with torch.no_grad():
        logits = model(torch.tensor([tokens])).logits[0]
    size = logits.shape[1]
    rows = [[*row.topk(4).indices.tolist(), *range(size - 1, 0, -(size // 8))] for row in logits]
    return {
        "texts": [{"text": text, "ids": tokenizer.encode(text, add_special_tokens=False).ids} for text in TEXTS],
        "prompt": PROMPT,
        "tokens": tokens,
        "logits": [
            [[token, round(row[token].item(), 5)] for token in picked] for row, picked in zip(logits, rows, strict=True)
        ],
    }


def main() -> None:
    shape: dict[str, Any] = {"num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 496, "hidden_size": 64}
    qwen, llama2 = qwen_style_tokenizer(), llama2_style_tokenizer()
    llama3_rope = {
        "rope_type": "llama3",
        "rope_theta": 500.0,
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 64,
    }
    tiny = {
        "qwen2-tied": (
            Qwen2Config(
                **shape, intermediate_size=96, num_key_value_heads=2, tie_word_embeddings=True, eos_token_id=480
            ),
            qwen,
            torch.bfloat16,
            "1GB",
        ),
        "qwen2-sharded": (
            Qwen2Config(**shape | {"vocab_size": 512}, intermediate_size=72, num_key_value_heads=1, eos_token_id=480),
            qwen,
            torch.float16,
            "100KB",
        ),
        "qwen3": (
            Qwen3Config(
                **shape,
                intermediate_size=96,
                num_key_value_heads=2,
                head_dim=32,
                tie_word_embeddings=True,
                eos_token_id=480,
            ),
            qwen,
            torch.bfloat16,
            "1GB",
        ),
        "llama-float32": (
            LlamaConfig(
                **shape | {"hidden_size": 48},
                intermediate_size=64,
                head_dim=16,
                attention_bias=True,
                mlp_bias=True,
                rope_parameters=llama3_rope,
            ),
            llama2,
            torch.float32,
            "1GB",
        ),
        "granite": (
            GraniteConfig(
                **shape,
                intermediate_size=96,
                num_key_value_heads=2,
                tie_word_embeddings=True,
                eos_token_id=480,
                embedding_multiplier=12.0,
                attention_multiplier=0.1,
                residual_multiplier=0.7,
                logits_scaling=3.0,
            ),
            qwen,
            torch.bfloat16,
            "1GB",
        ),
    }
    references = {name: reference(str(save_tiny(name, *spec)), spec[1]) for name, spec in tiny.items()}
    references[SMOLLM2] = reference(SMOLLM2, Tokenizer.from_pretrained(SMOLLM2))
    versions = {module.__name__: module.__version__ for module in (torch, transformers, tokenizers)}
    (FIXTURES / "references.json").write_text(json.dumps({"madeWith": versions, "models": references}) + "\n")


if __name__ == "__main__":
    main()
