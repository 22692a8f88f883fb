"""Rates a transformers model on puzzles, in this process. It needs torch and transformers."""

import plyground
from transformers import pipeline

generate = pipeline("text-generation", model="HuggingFaceTB/SmolLM2-135M-Instruct")


def smollm(messages: list[plyground.Message]) -> str:
    [answer] = generate(messages, max_new_tokens=16, max_length=None, do_sample=False)
    return str(answer["generated_text"][-1]["content"])


score = plyground.puzzles(smollm, count=4, seed=1)
print(f"It solved {score.solved} of {score.attempted}, with {score.illegal} illegal moves.")
