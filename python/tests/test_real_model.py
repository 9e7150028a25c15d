"""The `llm:` player against a real model behind llama.cpp's server: `scripts/test models`.

DAMIER_TEST_MODEL names the GGUF file of a chat model. Without it, distilgpt2 is given a chat
template. That shows that the wire works, and no more: it was never taught to follow a prompt.
"""

import json
import os
import socket
import subprocess
import urllib.request
from pathlib import Path

import pytest
from arena_host import eventually

SERVER = os.environ.get("DAMIER_TEST_LLAMA_SERVER")
CONTEXT = 4096
KEY = "sk-a-test-key"

pytestmark = pytest.mark.skipif(not SERVER, reason="needs llama.cpp: scripts/test models")


def convert_distilgpt2(path):
    import gguf
    import numpy as np
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    def fetch(name):
        return Path(hf_hub_download("distilbert/distilgpt2", name))

    config = json.loads(fetch("config.json").read_text())
    vocabulary = json.loads(fetch("vocab.json").read_text(encoding="utf-8"))
    out = gguf.GGUFWriter(path, "gpt2")
    out.add_context_length(CONTEXT)
    out.add_block_count(config["n_layer"])
    out.add_embedding_length(config["n_embd"])
    out.add_feed_forward_length(4 * config["n_embd"])
    out.add_head_count(config["n_head"])
    out.add_layer_norm_eps(config["layer_norm_epsilon"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("gpt-2")
    out.add_token_list(sorted(vocabulary, key=vocabulary.get))
    out.add_token_merges(fetch("merges.txt").read_text(encoding="utf-8").splitlines()[1:])
    out.add_eos_token_id(config["eos_token_id"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    for name, values in load_file(fetch("model.safetensors")).items():
        if name.endswith((".attn.bias", ".attn.masked_bias")):
            continue
        if name.endswith("wpe.weight"):
            # Its own 1,024 positions are too few for a prompt and its retries.
            values = np.resize(values, (CONTEXT, config["n_embd"]))
        elif values.ndim == 2 and "wte" not in name:
            values = np.ascontiguousarray(values.T).astype(np.float16)
        out.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), values)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    return path


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    model = os.environ.get("DAMIER_TEST_MODEL")
    template = [] if model else ["--chat-template", "chatml"]
    model = model or convert_distilgpt2(tmp_path_factory.mktemp("model") / "distilgpt2.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --api-key {KEY} -c {CONTEXT} -np 1 -t 1 --log-disable"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def is_up():
        assert server.poll() is None
        try:
            return opener.open(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    with subprocess.Popen([SERVER, "-m", model, *flags.split(), *template]) as server:
        try:
            eventually(is_up, 120)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.parametrize("options", ["", ",stream=yes", ",tools=yes"])
def test_it_is_rated_with_its_tokens_and_refusals(damier, url, options):
    damier.options["env"]["OPENAI_API_KEY"] = KEY
    player = f"llm,model=small,max-tokens=24{options}:{url}"
    done = damier.run("rate", player, "--games", 4, "--seed", 1, "--log", "logs", "--json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    print(options, {key: value for key, value in found.items() if key != "opponents"})
    assert found["games"] == 4 and found["moves"] + found["refused"] >= 4
    assert found["prompt_tokens"] > 1000 and found["completion_tokens"] > 0
    logs = "".join(log.read_text() for log in (damier.folder / "logs").iterdir())
    assert "Legal moves" in logs and KEY not in logs + done.stdout + done.stderr


def test_a_wrong_key_is_reported_before_the_first_game(damier, url):
    damier.options["env"]["OPENAI_API_KEY"] = "sk-another"
    done = damier.run("match", f"llm,model=small:{url}", "random", "--pdn", "games.pdn")
    assert done.returncode == 2 and "401" in done.stderr
    assert not (damier.folder / "games.pdn").exists()
