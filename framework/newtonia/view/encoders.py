"""Writing frames to a GIF or an MP4 as they come, so that memory does not grow with length."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from PIL import GifImagePlugin, Image, ImageChops


def write_gif(path: Path, frames: Iterable[Image.Image], fps: float) -> None:
    with path.open("wb") as file:
        stream_gif(file, frames, fps)


def stream_gif(file: BinaryIO, frames: Iterable[Image.Image], fps: float) -> None:
    """Each frame holds only the box that changed, in its own 256 colors."""
    last = None
    for index, frame in enumerate(frames):
        changed = ImageChops.difference(frame, last).getbbox() if last else (0, 0, *frame.size)
        box = changed or (0, 0, 1, 1)
        part = frame.crop(box).quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        if last is None:
            file.writelines(GifImagePlugin.getheader(part, info={"loop": 0})[0])
        # A GIF counts in hundredths of a second, so round the running time, not each frame's.
        hundredths = round(100 * (index + 1) / fps) - round(100 * index / fps)
        options = {"duration": 10 * hundredths, "include_color_table": True, "disposal": 1}
        file.writelines(GifImagePlugin.getdata(part, box[:2], **options))
        last = frame
    file.write(b";")


def write_mp4(path: Path, frames: Iterable[Image.Image], fps: float) -> None:
    import av

    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        stream.pix_fmt = "yuv420p"
        for index, frame in enumerate(frames):
            if index == 0:
                stream.width, stream.height = frame.size
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
