"""`teach` against llama.cpp. The model labels badly, so this tests the protocol and the checks."""

import json
import shutil
import socket
import subprocess
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from chat_server import OTHERS, TRADES

from spacy_semisrl import SemisrlError

from support import records

MODEL, KEY = "HuggingFaceTB/SmolLM2-135M-Instruct", "key-of-the-local-server"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH"),
]


def write_gguf(path):
    """Converts the model's weights to the format of llama.cpp, whose package has no converter."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    folder = Path(snapshot_download(MODEL, allow_patterns=["model.safetensors", "*.json"]))
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    kinds = {False: gguf.TokenType.NORMAL, True: gguf.TokenType.CONTROL}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds[at in special] for at in range(len(vocabulary))])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        weights, kind = tensor.float().numpy(), None
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, where transformers rotates two halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 2:
            kind = gguf.GGMLQuantizationType.Q8_0
            weights = gguf.quantize(weights, kind)
        writer.add_tensor(names.get_name(name, [".weight"]), weights, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def url(tmp_path):
    write_gguf(tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --threads 1 --ctx-size 4096 -np 1"
    command = ["llama-server", "--model", tmp_path / "model.gguf", *options.split()]
    with subprocess.Popen(command) as server:
        try:
            for _ in range(600):
                try:
                    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    assert server.poll() is None
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_each_sentence_gets_a_checked_answer_or_is_listed(taught, folder, url, monkeypatch, caplog):
    texts = TRADES[:2] + OTHERS[:1]
    options = {
        "url": url,
        "model": "smol",
        "text": [{"text": text} for text in texts],
        "seeds": records("[Ghana](Buyer) [bought](@Trade) [tea](Commodity)."),
        "batch_size": 2,
        "max_tokens": 150,
    }
    with pytest.raises(SemisrlError, match="needs OPENAI_API_KEY"):
        taught(**options)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(SemisrlError, match="status 404"):
        taught(**options | {"url": url.replace("v1", "v2")})

    labelled = []
    for _ in range(2):  # A run stops if none of its first sentences has a usable answer.
        try:
            labelled = taught(**options)
        except SemisrlError as error:
            assert "no usable answer" in str(error)
    journal = (folder / "out.jsonl.journal").read_text()
    replies = [e["reply"] for e in map(json.loads, journal.splitlines()) if "reply" in e]
    # The server has taken the schema: each reply keeps to it, unless it is cut off.
    assert all(reply["content"].lstrip("{ \n").startswith('"answers"') for reply in replies)
    assert all(reply["problem"] or json.loads(reply["content"]) for reply in replies)
    assert len(replies) >= 2 and min(reply["tokens"][0] for reply in replies) > 400
    for text in texts:
        assert (text in [record.text for record in labelled]) != (f"{text!r}: " in caplog.text)
    for record in labelled:
        assert all(frame.frame == "Trade" for frame in record.frames) and record.teacher == "smol"
    assert KEY not in journal + caplog.text
