# Proven: ComfyUI 0.3.64 installs with it and runs a workflow, on a CPU. It has never run on a GPU.
format: 1
about: ComfyUI, with a launcher for each GPU
kind: python
source:
  repo: https://github.com/Comfy-Org/ComfyUI.git
  ref: master
requirements: [requests] # Some commits import it without listing it.
requirement_files: ["{source}/requirements.txt"]
launch: ["{python}", "{source}/main.py"]
gpu_check: ["{python}", "{source}/main.py", --quick-test-for-ci]
