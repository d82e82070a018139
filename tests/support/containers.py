"""Sound files put together by hand, from their specifications."""

import struct

import numpy as np

PCM_GUID = bytes.fromhex("0100000000001000800000aa00389b71")
W64_GUID = bytes.fromhex("f3acd3118cd100c04f8edb8a")


def pcm16(samples, order="<"):
    return np.round(np.asarray(samples) * 32_768).astype(f"{order}i2").tobytes()


def riff(fmt, data, data_size=None):
    size = len(data) if data_size is None else data_size
    chunks = b"fmt " + struct.pack("<I", len(fmt)) + fmt + b"data" + struct.pack("<I", size) + data
    return b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WAVE" + chunks


def wav_format(channels, bits, width, codec=1):
    return struct.pack("<HHIIHH", codec, channels, 48_000, 48_000 * channels * width, channels * width, bits)


def masked_format(channels, mask):
    return wav_format(channels, 16, 2, 0xFFFE) + struct.pack("<HHI", 22, 16, mask) + PCM_GUID


def wav(samples, mask):
    return riff(masked_format(samples.shape[1], mask), pcm16(samples))


def rf64(samples, mask):
    sizes = b"ds64" + struct.pack("<IQQQI", 28, 96 + 2 * samples.size, 2 * samples.size, len(samples), 0)
    return (
        b"RF64\xff\xff\xff\xffWAVE"
        + sizes
        + riff(masked_format(samples.shape[1], mask), pcm16(samples), 2**32 - 1)[12:]
    )


def w64(samples, mask):
    parts = {b"fmt ": masked_format(samples.shape[1], mask), b"data": pcm16(samples)}
    chunks = b"".join(name + W64_GUID + struct.pack("<Q", 24 + len(body)) + body for name, body in parts.items())
    start = b"riff" + bytes.fromhex("2e91cf11a5d628db04c10000")
    return start + struct.pack("<Q", 40 + len(chunks)) + b"wave" + W64_GUID + chunks


def core_audio_layout(tag=0, mask=0, labels=()):
    return struct.pack(">III", tag, mask, len(labels)) + b"".join(struct.pack(">I16x", label) for label in labels)


def aiff(samples, layout):
    rate = bytes.fromhex("400ebb80000000000000")
    common = struct.pack(">HIH", samples.shape[1], len(samples), 16) + rate
    parts = {b"CHAN": layout, b"COMM": common, b"SSND": bytes(8) + pcm16(samples, ">")}
    chunks = b"".join(name + struct.pack(">I", len(body)) + body for name, body in parts.items())
    return b"FORM" + struct.pack(">I", 4 + len(chunks)) + b"AIFF" + chunks


def caf(samples, layout):
    description = struct.pack(">d4s5I", 48_000, b"lpcm", 0, 2 * samples.shape[1], 1, samples.shape[1], 16)
    parts = {b"desc": description, b"chan": layout, b"data": bytes(4) + pcm16(samples, ">")}
    return b"caff\0\1\0\0" + b"".join(name + struct.pack(">Q", len(body)) + body for name, body in parts.items())


def ogg_page(flags, position, serial, sequence, lengths, body):
    page = bytearray(struct.pack("<4sBBqIIIB", b"OggS", 0, flags, position, serial, sequence, 0, len(lengths)))
    page += bytes(lengths) + body
    checksum = 0
    for byte in page:
        checksum = (checksum << 8 & 0xFFFF_FFFF) ^ OGG_CHECKSUMS[checksum >> 24 ^ byte]
    page[22:26] = struct.pack("<I", checksum)
    return bytes(page)


def _checksum_of(byte):
    value = byte << 24
    for _ in range(8):
        value = (value << 1 & 0xFFFF_FFFF) ^ (0x04C1_1DB7 if value >> 31 else 0)
    return value


OGG_CHECKSUMS = [_checksum_of(byte) for byte in range(256)]


def ogg_pages(contents):
    """[flags, position, segment lengths, body] for each."""
    pages = []
    while contents:
        start = 27 + contents[26]
        lengths = list(contents[27:start])
        pages.append([contents[5], struct.unpack_from("<q", contents, 6)[0], lengths, contents[start:][: sum(lengths)]])
        contents = contents[start + sum(lengths) :]
    return pages


def ogg(pages):
    return b"".join(ogg_page(flags, at, 7, n, lengths, body) for n, (flags, at, lengths, body) in enumerate(pages))


def with_comments(contents, comments):
    """A FLAC, Vorbis or Opus file with these in place of its own, which must be short."""
    texts = [comment.encode() for comment in comments]
    block = struct.pack("<II", 0, len(texts)) + b"".join(struct.pack("<I", len(text)) + text for text in texts)
    if contents.startswith(b"fLaC"):
        return contents[:42] + b"\4" + len(block).to_bytes(3, "big") + block + contents[42:]
    first, (_, _, lengths, body), *rest = ogg_pages(contents)
    packet = b"OpusTags" + block if body.startswith(b"Opus") else b"\3vorbis" + block + b"\1"
    body, lengths = packet + body[lengths[0] :], [255] * (len(packet) // 255) + [len(packet) % 255] + lengths[1:]
    pages = []
    while lengths:
        size = sum(lengths[:255])
        pages.append([1 if pages else 0, 0, lengths[:255], body[:size]])
        body, lengths = body[size:], lengths[255:]
    return ogg([first, *pages, *rest])
