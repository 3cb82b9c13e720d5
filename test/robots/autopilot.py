"""A MAVLink vehicle with three parameters and an attitude. It packs its own frames."""

import argparse
import socket
import struct

# Each message's id, the seed of its checksum, and its fields in the order of the wire.
HEARTBEAT = 0, 50, "<IBBBBB"
PARAM_REQUEST_READ = 20, 214, "<hBB16s"
PARAM_REQUEST_LIST = 21, 159, "<BB"
PARAM_VALUE = 22, 220, "<4sHH16sB"
PARAM_SET = 23, 168, "<4sBB16sB"
ATTITUDE = 30, 39, "<I6f"
COMMAND_LONG = 76, 152, "<7fHBBB"
INT32, REAL32 = 6, 9
RANGES = {"TOP_SPEED": (0, 20), "TOP_TILT": (20, 89), "COUNT": (-1, 4)}

parser = argparse.ArgumentParser()
parser.add_argument("port", type=int)
parser.add_argument("--keeps-ranges", action="store_true")
options = parser.parse_args()
values = {"TOP_SPEED": ("<f", 12.1), "TOP_TILT": ("<f", 45), "COUNT": ("<i", -1)}
link = socket.socket(type=socket.SOCK_DGRAM)
link.bind(("127.0.0.1", 0))
link.settimeout(0.02)


def send(kind, *fields):
    number, seed, layout = kind
    payload = struct.pack(layout, *fields)
    frame, crc = bytes([len(payload), 0, 0, 0, 7, 1, number, 0, 0]) + payload, 0xFFFF
    for byte in [*frame, seed]:
        mixed = byte ^ crc & 0xFF
        mixed = (mixed ^ mixed << 4) & 0xFF
        crc = crc >> 8 ^ mixed << 8 ^ mixed << 3 ^ mixed >> 4
    link.sendto(b"\xfd" + frame + struct.pack("<H", crc), ("127.0.0.1", options.port))


def tell(name):
    layout, value = values[name]
    kind = REAL32 if layout == "<f" else INT32
    send(PARAM_VALUE, struct.pack(layout, value), len(values), list(values).index(name), name.encode(), kind)


def read(kind, frame):
    size = struct.calcsize(kind[2])
    return frame[7] == kind[0] and struct.unpack(kind[2], frame[10:-2].ljust(size, b"\0"))


streams, time_ms = set(), 0
while True:
    try:
        frame = link.recv(300)
    except TimeoutError:
        time_ms += 20
        send(HEARTBEAT, 0, 2, 12, 0, 3, 3)
        if ATTITUDE[0] in streams:
            send(ATTITUDE, time_ms, 0.25, 0, 0, 0, 0, 0)
        continue
    if read(PARAM_REQUEST_LIST, frame) == (7, 1):
        # The second is lost on the way.
        tell("TOP_SPEED")
        tell("COUNT")
    elif fields := read(PARAM_REQUEST_READ, frame):
        tell(list(values)[fields[0]])
    elif fields := read(COMMAND_LONG, frame):
        streams.add(fields[0])
    elif fields := read(PARAM_SET, frame):
        name = fields[3].rstrip(b"\0").decode()
        layout, (low, high) = values[name][0], RANGES[name]
        (value,) = struct.unpack(layout, fields[0])
        if low <= value <= high or not options.keeps_ranges:
            values[name] = layout, value
        tell(name)
