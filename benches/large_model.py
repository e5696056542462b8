"""large_model.py BASE OUT MEBIBYTES single-threaded|multi-threaded: pads a real PBIX's model.

Filler that imitates column data goes in front of the base's tables. No file of the backup refers to
it, so readers report the base's model. The compression is Power BI's: chunks of 2 MiB and a window
of 4 MiB.

The filler repeats every 32 MiB, far beyond the window. So each period after a session's first
compresses to the same blocks, which are encoded once and renumbered. That makes gigabytes in
seconds.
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
PAGE = 4096
CHUNK = 2 << 20
PERIOD = 32 << 20
WINDOW_LOG = 22
CRC32C_POLYNOMIAL = 0x82F63B78
PERIODS_PER_GROUP = 3
ROWS = 1 << 20


def filler():
    """Columns of a million rows: packed ids of several widths, runs, dictionaries and orders."""
    random = numpy.random.default_rng(1)

    def packed(width):
        ids = (random.random((ROWS // (64 // width), 64 // width)) ** 3 * 2**width).astype("<u8")
        shifts = numpy.arange(0, 64 - width + 1, width, dtype="<u8")
        words = (ids << shifts).sum(axis=1, dtype="<u8")
        return words[random.integers(len(words) // 3, size=len(words))] if width <= 8 else words

    def runs(count):
        ids = random.integers(3, 900, count)
        pairs = numpy.stack([ids, random.geometric(1 / 40, count)], axis=1)
        return numpy.append(pairs, numpy.zeros(count // 2)).astype("<u4")

    def amounts(count):
        return numpy.round(random.exponential(1000, count), 2)

    def order(count):
        return random.permutation(count).astype("<u4")

    out = bytearray()
    while len(out) < PERIOD:
        for width in (12, 4, 21, 16, 8, 21, 7):
            distinct = min(2**width, ROWS // 10)
            column = [amounts(distinct), packed(width), runs(ROWS // 100)]
            for part in column + [order(distinct), order(distinct)]:
                out += part.tobytes()
    return bytes(out[:PERIOD])


def encode(*stretches):
    """The blocks of each stretch, as one session.

    It calls the C library directly, since the package's own API has no window above 64 KiB.
    """
    library = ctypes.CDLL(xpress9.__file__)
    library.Xpress9EncoderCreate.restype = ctypes.c_void_p
    status = (ctypes.c_uint * 1024)()

    def call(step, *args):
        result = library[f"Xpress9Encoder{step}"](status, *args)
        assert status[0] == 0, f"The encoder's {step} failed"
        return result

    def block(raw):
        buffer = ctypes.create_string_buffer(2 * CHUNK)
        fetched = ctypes.c_uint()
        packed = b""
        call("Attach", encoder, raw, len(raw), 1)
        while call("Compress", encoder, None, None):
            call("FetchCompressedData", encoder, buffer, len(buffer), ctypes.byref(fetched))
            packed += buffer[: fetched.value]
        call("Detach", encoder, raw, len(raw))
        return packed

    allocate = library.XpressAllocMemoryCb
    encoder = ctypes.c_void_p(library.Xpress9EncoderCreate(status, None, allocate, WINDOW_LOG, 0))
    settings = dict(
        size=32,
        longest=0,
        recent=4,
        depth=3,
        window_log=WINDOW_LOG,
        lazy=1,
        shortest_new=4,
        shortest_recent=2,
    )
    call("StartSession", encoder, struct.pack("<8I", *settings.values()), 1)

    def blocks(stretch):
        return [block(stretch[at : at + CHUNK]) for at in range(0, len(stretch), CHUNK)]

    return [blocks(stretch) for stretch in stretches]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ CRC32C_POLYNOMIAL * (crc & 1)
    return crc ^ 0xFFFFFFFF


def renumbered(block, index):
    """The block as a chunk, at that place in a session.

    A block's header is 32 bytes. It ends with the session's id, the block's index and a checksum.
    """
    header = block[:20] + struct.pack("<II", 1, index)
    decoded_length = block[4:8]
    prefix = decoded_length + struct.pack("<I", len(block))
    return prefix + header + struct.pack("<I", crc32c(header)) + block[32:]


def split(backup, place):
    """The backup's head and tail, with offsets that put the tail at `place`."""
    offset = re.compile(r"(?<=<m_cbOffsetHeader>)\d+")
    size = re.compile(r"(?<=<DataSize>)\d+")
    header = backup[:PAGE].decode("utf-16le").rstrip("\0")
    start = int(offset.search(header)[0])
    directory = backup[start : start + int(size.search(header)[0])].decode()
    # The first four files are about the database as a whole, and stay in the head.
    cut = int(offset.findall(directory)[4])

    def moved(match):
        old = int(match[0])
        return str(old + place - cut if old >= cut else old)

    directory = offset.sub(moved, directory).encode()
    files = padded(backup[cut:start])
    header = size.sub(str(len(directory)), offset.sub(str(place + len(files)), header))
    return padded(header.encode("utf-16le")) + backup[PAGE:cut], files + padded(directory)


def padded(data):
    return data + bytes(-len(data) % PAGE)


def stream(base_stream, periods, multi_threaded):
    """The pieces of the padded DataModel."""
    assert base_stream.startswith(SIGNATURE), "The base must have been saved in 2019 or later"
    decoder = xpress9.Xpress9()
    backup = b"".join(decoder.decompress(*chunk) for chunk in chunks(base_stream))
    head, tail = split(backup, periods * PERIOD)
    period = filler()
    first, later, last = encode(head + period[len(head) :], period, tail)

    if multi_threaded:
        # Each group of chunks is a session of its own, so its first period has no history.
        [fresh] = encode(period)
        full_groups = (periods - 1) // PERIODS_PER_GROUP
        lengths = [PERIODS_PER_GROUP] * full_groups + [periods - full_groups * PERIODS_PER_GROUP]
        openings = [first] + [fresh] * full_groups
        sessions = [opening + later * (length - 1) for opening, length in zip(openings, lengths)]
        layout = (len(sessions[-1] + last), len(sessions[0]), full_groups, 1, CHUNK)
        yield MULTI_THREADED + struct.pack("<5Q", *layout)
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
