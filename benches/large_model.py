"""large_model.py BASE OUT MEBIBYTES single-threaded|multi-threaded: pads a real PBIX's model to a synthetic one.

Filler that imitates column data goes in front of the base's tables. No file of the backup refers to it, so readers
report the base's model. The compression is Power BI's: chunks of 2 MiB and a window of 4 MiB.

The filler repeats every 32 MiB, far beyond the window. So each stretch of it after a session's first compresses to
the same blocks, which are encoded once and renumbered. That makes gigabytes in seconds.
"""

import ctypes
import re
import struct
import sys
import zipfile

import numpy
import xpress9
from decoder.peer import SIGNATURE, chunks

MULTI_THREADED = "This backup was created using multithreaded XPrs9.\0".encode("utf-16le")
PAGE, CHUNK, PERIOD = 4096, 2 << 20, 32 << 20
PERIODS_PER_GROUP = 3
ROWS = 1 << 20


def filler():
    """Columns of a million rows: packed ids of several widths, runs, dictionaries and sort orders."""
    random = numpy.random.default_rng(1)

    def packed(width):
        ids = (random.random((ROWS // (64 // width), 64 // width)) ** 3 * 2**width).astype("<u8")
        words = (ids << numpy.arange(0, 64 - width + 1, width, dtype="<u8")).sum(axis=1, dtype="<u8")
        return words[random.integers(len(words) // 3, size=len(words))] if width <= 8 else words

    def runs(count):
        pairs = numpy.stack([random.integers(3, 900, count), random.geometric(1 / 40, count)], axis=1)
        return numpy.append(pairs, numpy.zeros(count // 2)).astype("<u4")

    def amounts(count):
        return numpy.round(random.exponential(1000, count), 2)

    def order(count):
        return random.permutation(count).astype("<u4")

    out = bytearray()
    while len(out) < PERIOD:
        for width in (12, 4, 21, 16, 8, 21, 7):
            distinct = min(2**width, ROWS // 10)
            for part in (amounts(distinct), packed(width), runs(ROWS // 100), order(distinct), order(distinct)):
                out += part.tobytes()
    return bytes(out[:PERIOD])


def encode(*stretches):
    """The blocks of each stretch, as one session. The package's own API has no window above 64 KiB."""
    library = ctypes.CDLL(xpress9.__file__)
    library.Xpress9EncoderCreate.restype = ctypes.c_void_p
    status = (ctypes.c_uint * 1024)()

    def call(step, *args):
        result = library[f"Xpress9Encoder{step}"](status, *args)
        assert status[0] == 0, f"The encoder's {step} failed"
        return result

    def block(raw):
        room, got, packed = ctypes.create_string_buffer(2 * CHUNK), ctypes.c_uint(), b""
        call("Attach", encoder, raw, len(raw), 1)
        while call("Compress", encoder, None, None):
            call("FetchCompressedData", encoder, room, len(room), ctypes.byref(got))
            packed += room[: got.value]
        call("Detach", encoder, raw, len(raw))
        return packed

    encoder = ctypes.c_void_p(library.Xpress9EncoderCreate(status, None, library.XpressAllocMemoryCb, 22, 0))
    settings = dict(size=32, longest=0, recent=4, depth=3, window_log=22, lazy=1, shortest_new=4, shortest_recent=2)
    call("StartSession", encoder, struct.pack("<8I", *settings.values()), 1)
    return [[block(data[at : at + CHUNK]) for at in range(0, len(data), CHUNK)] for data in stretches]


def renumbered(block, index):
    """The block as a chunk, at that place in a session."""
    header = block[:20] + struct.pack("<II", 1, index)
    crc = 0xFFFFFFFF
    for byte in header:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return block[4:8] + struct.pack("<I", len(block)) + header + struct.pack("<I", crc ^ 0xFFFFFFFF) + block[32:]


def split(backup, place):
    """The backup's head and tail, with offsets that put the tail at `place`."""
    offset = re.compile(r"(?<=<m_cbOffsetHeader>)\d+")
    size = re.compile(r"(?<=<DataSize>)\d+")
    header = backup[:PAGE].decode("utf-16le").rstrip("\0")
    start = int(offset.search(header)[0])
    directory = backup[start : start + int(size.search(header)[0])].decode()
    # The files about the database as a whole come first.
    cut = int(offset.findall(directory)[4])
    directory = offset.sub(lambda old: str(int(old[0]) + (place - cut) * (int(old[0]) >= cut)), directory).encode()
    files = padded(backup[cut:start])
    header = size.sub(str(len(directory)), offset.sub(str(place + len(files)), header))
    return padded(header.encode("utf-16le")) + backup[PAGE:cut], files + padded(directory)


def padded(data):
    return data + bytes(-len(data) % PAGE)


def stream(base_stream, periods, multi_threaded):
    assert base_stream.startswith(SIGNATURE), "The base must be a PBIX that was saved in 2019 or later"
    decoder, period = xpress9.Xpress9(), filler()
    head, tail = split(b"".join(decoder.decompress(*chunk) for chunk in chunks(base_stream)), periods * PERIOD)
    first, later, last = encode(head + period[len(head) :], period, tail)
    if multi_threaded:
        [fresh] = encode(period)
        full = (periods - 1) // PERIODS_PER_GROUP
        lengths = [PERIODS_PER_GROUP] * full + [periods - full * PERIODS_PER_GROUP]
        sessions = [(fresh if n else first) + later * (length - 1) for n, length in enumerate(lengths)]
        yield MULTI_THREADED + struct.pack("<5Q", len(sessions[-1] + last), len(sessions[0]), full, 1, CHUNK)
    else:
        sessions = [first + later * (periods - 1)]
        yield SIGNATURE
    sessions[-1] += last
    for session in sessions:
        yield from (renumbered(block, index) for index, block in enumerate(session))


def main(base_path, out_path, mebibytes, kind):
    with zipfile.ZipFile(base_path) as base, zipfile.ZipFile(out_path, "w") as out:
        for member in base.infolist():
            if member.filename != "DataModel":
                out.writestr(member.filename, base.read(member), member.compress_type)
        with out.open("DataModel", "w", force_zip64=True) as model:
            periods = (int(mebibytes) << 20) // PERIOD
            model.writelines(stream(base.read("DataModel"), periods, kind == "multi-threaded"))


if __name__ == "__main__":
    main(*sys.argv[1:])
