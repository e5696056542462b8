"""peer.py extract FOLDER PBIX...: copies each single-threaded XPress9 stream into the folder.
peer.py time STREAM...: times PyPI's xpress9 as decode.rs times ours.
"""

import struct
import sys
import timeit
import zipfile
from pathlib import Path

import xpress9

SIGNATURE = "This backup was created using XPress9 compression.\0".encode("utf-16le")


def extract(folder, *packages):
    for path in map(Path, packages):
        with zipfile.ZipFile(path) as package:
            stream = package.read("DataModel") if "DataModel" in package.namelist() else b""
        if stream.startswith(SIGNATURE):
            (Path(folder) / path.stem).write_bytes(stream)


def chunks(stream):
    """The compressed bytes of each chunk, with its decoded length."""
    at = len(SIGNATURE)
    while at < len(stream):
        raw, packed = struct.unpack_from("<II", stream, at)
        yield stream[at + 8 : at + 8 + packed], raw
        at += 8 + packed


def time(*paths):
    streams = [list(chunks(Path(path).read_bytes())) for path in paths]

    def decode(stream):
        decoder = xpress9.Xpress9()
        for chunk in stream:
            decoder.decompress(*chunk)

    def best_time(stream):
        return min(timeit.repeat(lambda: decode(stream), number=1, repeat=7))

    seconds = sum(map(best_time, streams))
    print(sum(raw for stream in streams for _, raw in stream), seconds)


if __name__ == "__main__":
    {"extract": extract, "time": time}[sys.argv[1]](*sys.argv[2:])
