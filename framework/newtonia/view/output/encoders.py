"""Writing frames to a GIF or an MP4 as they come, so that memory does not grow with length."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

UNCHANGED = 255  # the palette's transparent entry
EXACT_COLORS = 10
# FFmpeg's codes.
BT709 = 1
LIMITED_RANGE = 1


def write_gif(path: Path, frames: Iterable[Image.Image], fps: float) -> None:
    with path.open("wb") as file:
        stream_gif(file, frames, fps)


def stream_gif(file: BinaryIO, frames: Iterable[Image.Image], fps: float) -> None:
    """Each frame holds only the pixels that changed, in colors of its own."""
    last = None
    for index, frame in enumerate(frames):
        if last is None:
            box = (0, 0, *frame.size)
            part = indexed(frame)
            file.writelines(GifImagePlugin.getheader(part, info={"loop": 0})[0])
        else:
            box = ImageChops.difference(frame, last).getbbox() or (0, 0, 1, 1)
            part = indexed(frame.crop(box), last.crop(box))
        # A GIF counts in hundredths of a second, so round the running time, not each frame's.
        hundredths = round(100 * (index + 1) / fps) - round(100 * index / fps)
        options = {"include_color_table": True, "disposal": 1, "transparency": UNCHANGED}
        file.writelines(GifImagePlugin.getdata(part, box[:2], duration=10 * hundredths, **options))
        last = frame
    file.write(b";")


def indexed(image: Image.Image, before: Image.Image | None = None) -> Image.Image:
    """The commonest colors are kept exactly, or a moving body would leave a smear on them."""
    rough = image.quantize(UNCHANGED - EXACT_COLORS, Image.Quantize.FASTOCTREE)
    palette = np.zeros((256, 3), np.uint8)
    indices = np.array(rough)
    pixels = packed(image)
    found = np.reshape(rough.getpalette() or [], (-1, 3))
    palette[: len(found)] = found
    colors, counts = np.unique(pixels[::3, ::3], return_counts=True)
    for slot, color in enumerate(colors[np.argsort(-counts)[:EXACT_COLORS]], 1):
        indices[pixels == color] = UNCHANGED - slot
        palette[UNCHANGED - slot] = np.array([color]).view(np.uint8)[:3]
    if before is not None:
        indices[pixels == packed(before)] = UNCHANGED
    result = Image.fromarray(indices)
    result.putpalette(palette.tobytes())
    return result


def packed(image: Image.Image) -> Any:
    """One number for each pixel."""
    return np.asarray(image.convert("RGBA")).view(np.uint32)[..., 0]


def write_mp4(path: Path, frames: Iterable[Image.Image], fps: float) -> None:
    import av

    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"
        # A player guesses the colors of an untagged video from its size.
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range = LIMITED_RANGE
        for index, frame in enumerate(frames):
            if index == 0:
                codec.width, codec.height = frame.size
            rgb = av.VideoFrame.from_image(frame)
            container.mux(stream.encode(rgb.reformat(format="yuv420p", dst_colorspace="ITU709")))
        container.mux(stream.encode())
