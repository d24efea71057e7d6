"""Generates text with a small model, and fails unless the answer is right."""

import argparse
import sys

from transformers import AutoModelForCausalLM, AutoTokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="PyTorch's name for AMD's GPUs too")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    model = AutoModelForCausalLM.from_pretrained(arguments.model, device_map=arguments.device)
    prompt = tokenizer("The capital of France is", return_tensors="pt").to(arguments.device)
    tokens = model.float().generate(**prompt, max_new_tokens=8, do_sample=False)
    text = tokenizer.decode(tokens[0], skip_special_tokens=True)
    print(f"On {model.device}: {text}")
    if "Paris" not in text:
        sys.exit(f"error: the text generated on {model.device} is wrong: {text!r}")


if __name__ == "__main__":
    main()
