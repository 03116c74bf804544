"""Makes the tests' GGUF files, and blocks of each type with their values, by llama.cpp's tools.

pip install torch transformers sentencepiece
python models/make_gguf_references.py LLAMA_CPP_SOURCE FOLDER_OF_ITS_PROGRAMS
"""

import importlib
import json
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).parent.parent / "test" / "fixtures"
OUTPUT = FIXTURES / "gguf"
SOURCE, PROGRAMS = (Path(argument) for argument in sys.argv[1:3])
sys.path[:0] = [str(SOURCE), str(SOURCE / "gguf-py")]
gguf = importlib.import_module("gguf")


def convert(name: str, outtype: str) -> Path:
    """All get the byte-level tokenizer. The converter knows those by checksum, so it is told this one's kind."""
    model = importlib.import_module("conversion.base").TextModel
    model.get_vocab_base_pre = lambda *_: "qwen2"
    output = OUTPUT / f"{name}-{outtype}.gguf"
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(FIXTURES / "checkpoints" / name, Path(scratch) / name)
        shutil.copy(FIXTURES / "checkpoints" / "qwen2-tied" / "tokenizer.json", folder)
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
        sys.argv = ["convert", str(folder), "--outtype", outtype, "--outfile", str(output)]
        runpy.run_path(str(SOURCE / "convert_hf_to_gguf.py"), run_name="__main__")
    return output


def blocks(name: str) -> dict[str, object]:
    """Two blocks of random bytes, drawn until their scales are finite."""
    kind = gguf.GGMLQuantizationType[name]
    random = np.random.default_rng(0)
    while True:
        raw = random.integers(0, 256, 2 * gguf.GGML_QUANT_SIZES[kind][1], dtype=np.uint8)
        values = gguf.dequantize(raw, kind)
        if np.isfinite(values).all():
            return {"bytes": raw.tobytes().hex(), "values": values.astype("<f4").tobytes().hex()}


def main() -> None:
    OUTPUT.mkdir(exist_ok=True)
    convert("llama-float32", "f32")
    convert("qwen2-tied", "bf16")
    convert("qwen3", "bf16")
    whole = convert("granite", "f16")
    quantized = OUTPUT / "granite-Q4_0.gguf"
    subprocess.run([PROGRAMS / "llama-quantize", whole, quantized, "Q4_0"], check=True)
    subprocess.run([PROGRAMS / "llama-quantize", whole, OUTPUT / "granite-Q4_1.gguf", "Q4_1"], check=True)
    split: list[str | Path] = ["--split-max-tensors", "12", quantized, OUTPUT / "granite-Q4_0"]
    subprocess.run([PROGRAMS / "llama-gguf-split", *split], check=True)
    names = ["Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]
    (OUTPUT / "blocks.json").write_text(json.dumps({name: blocks(name) for name in names}) + "\n")


if __name__ == "__main__":
    main()
