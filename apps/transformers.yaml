# Proven: its check has generated text with a real model, on a CPU. It has never run on a GPU.
# For a gated model, set HF_TOKEN in your environment; rock does not store it.
format: 1
about: Hugging Face transformers, with accelerate
kind: python
requirements: [transformers, accelerate]
gpu_check: ["{python}", "{here}/check_generation.py"]
