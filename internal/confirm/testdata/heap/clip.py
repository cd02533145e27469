"""Makes and drops ten CLIP tokenizers."""
import json
import pathlib
import sys

from transformers import CLIPTokenizerFast

vocabulary, merges = pathlib.Path(sys.argv[1], "vocab.json"), pathlib.Path(sys.argv[1], "merges.txt")
words = ["<|startoftext|>", "<|endoftext|>", "a", "b</w>", "ab</w>"]
vocabulary.write_text(json.dumps({word: i for i, word in enumerate(words)}))
merges.write_text("#version: 0.2\na b</w>\n")
for _ in range(10):
    assert CLIPTokenizerFast(str(vocabulary), str(merges)).encode("ab") == [0, 4, 1]
in_use = CLIPTokenizerFast(str(vocabulary), str(merges))
