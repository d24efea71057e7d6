# Proven: its check has transcribed real speech, on a CPU. It has never run on a GPU.
# The `whisper` command also needs ffmpeg on PATH.
format: 1
about: OpenAI's Whisper
kind: python
source:
  repo: https://github.com/openai/whisper.git
  ref: main
# On Linux it asks for PyPI's triton, which is for CUDA, so its other requirements are named here.
requirements: [more-itertools, numba, numpy, soundfile, tiktoken, tqdm]
without_dependencies: ["{source}"]
launch: ["{python}", -m, whisper]
gpu_check: ["{python}", "{here}/check_transcription.py", "{source}/tests/jfk.flac"]
