"""Builds the stand-in PyTorch wheels in the running interpreter, against its installed SDK."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from packaging.version import Version
from script_support import HERE, THEROCK_DIR, output_of, run, run_hook

PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
ROCM_INIT = """\
def initialize():
    import rocm_sdk

    rocm_sdk.initialize_process(preload_shortnames={preloads!r}, check_version={version!r})
"""


def beside_script(name):
    """A checkout here is built without being asked for."""
    return HERE / name if (HERE / name).exists() else None


def rocm_sdk(*arguments):
    return output_of(sys.executable, "-m", "rocm_sdk", *arguments, cwd=Path.cwd())


def wanted(switch, folder):
    if switch and not folder:
        raise ValueError("a project was asked for without its folder")
    return folder is not None and switch is not False


class Builds:
    def __init__(self, args):
        self.args = args
        self.sdk_version = rocm_sdk("version")
        self.version_suffix = args.version_suffix
        if self.version_suffix is None:
            self.version_suffix = "+rocm" + self.sdk_version.replace("+", "-")
        self.targets = args.pytorch_rocm_arch or rocm_sdk("targets")
        self.with_triton = wanted(args.build_triton, args.triton_dir)
        self.env = {**os.environ, "ROCM_PATH": rocm_sdk("path", "--root")}
        if (note := THEROCK_DIR / ".zig-path").exists():
            self.env.setdefault("MINIATURE_ZIG", note.read_text(encoding="utf-8"))
        if args.use_ccache:
            self.env["CMAKE_C_COMPILER_LAUNCHER"] = "ccache"

    def run(self, preloads, flash_attention):
        args = self.args
        self.env["PYTORCH_ROCM_ARCH"] = self.targets
        wheels, requires = [], [f"rocm[libraries]=={self.sdk_version}"]
        if self.with_triton:
            env_file = args.triton_dir / "build_env.json"
            settings = json.loads(env_file.read_text()) if env_file.exists() else {}
            wheels.append(self.build("triton", args.triton_dir, **settings))
            name = settings.get("TRITON_WHEEL_NAME", "triton")
            requires.append(f"{name}=={self.version_of(args.triton_dir)}")
        if args.pytorch_dir:
            init = ROCM_INIT.format(preloads=preloads, version=self.sdk_version)
            (args.pytorch_dir / "torch" / "_rocm_init.py").write_text(init)
            settings = {
                "USE_FLASH_ATTENTION": "ON" if flash_attention else "OFF",
                "PYTORCH_EXTRA_INSTALL_REQUIREMENTS": "|".join(requires),
            }
            wheels.append(self.build("torch", args.pytorch_dir, **settings))
        if wheels:
            options = ["--no-index", "--no-deps", "--no-compile", "--force-reinstall"]
            run(*PIP_INSTALL, *options, *wheels, cwd=tempfile.gettempdir())
        if args.pytorch_dir:
            check = "import torch; print(torch.cuda.is_available())"
            run(sys.executable, "-c", check, cwd=HERE)
        if wanted(args.build_pytorch_audio, args.pytorch_audio_dir):
            self.build("torchaudio", args.pytorch_audio_dir)
        if wanted(args.build_pytorch_vision, args.pytorch_vision_dir):
            self.build("torchvision", args.pytorch_vision_dir)
        print("--- Builds all completed")

    def version_of(self, folder):
        return str(Version((folder / "version.txt").read_text().strip() + self.version_suffix))

    def build(self, step, folder, **settings):
        """The project's dist folder is emptied; the output folder only ever grows."""
        print(f"+++ Building {step}:")
        run_hook(step)
        for name in ["dist", "build"] if self.args.clean else ["dist"]:
            shutil.rmtree(folder / name, ignore_errors=True)
        env = {**self.env, **settings, "BUILD_VERSION": self.version_of(folder)}
        run(sys.executable, "setup.py", "bdist_wheel", cwd=folder, env=env)
        (wheel,) = (folder.resolve() / "dist").glob("*.whl")
        print(f"Found built wheel: {wheel}")
        self.args.output_dir.mkdir(parents=True, exist_ok=True)
        shutil.copy2(wheel, self.args.output_dir)
        return wheel
