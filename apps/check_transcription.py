"""Transcribes Whisper's own sample of speech, and fails unless the words are right."""

import argparse
import sys

import numpy
import soundfile
import whisper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", help="tests/jfk.flac of Whisper's repository")
    parser.add_argument("--device", default="cuda", help="PyTorch's name for AMD's GPUs too")
    parser.add_argument("--model", default="tiny", help="a model's name or file")
    arguments = parser.parse_args()
    # Read here, so that the check does not depend on ffmpeg.
    channels, rate = soundfile.read(arguments.sample, always_2d=True)
    moments = numpy.arange(0, len(channels), rate / whisper.audio.SAMPLE_RATE)
    audio = numpy.interp(moments, numpy.arange(len(channels)), channels.mean(axis=1))
    model = whisper.load_model(arguments.model, device=arguments.device)
    half = arguments.device != "cpu"
    text = model.transcribe(audio.astype("float32"), language="en", temperature=0, fp16=half)[
        "text"
    ]
    print(f"On {model.device}: {text}")
    if "your country" not in text.lower():
        sys.exit(f"error: the transcription on {model.device} is wrong: {text!r}")


if __name__ == "__main__":
    main()
