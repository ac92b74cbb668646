"""STANAG 4586 Edition 2 from the standard's tables, with nothing of fieldtrial's."""

import struct

BROADCAST = 0xFFFFFFFF
# Each message's size in the standard, and its fields after the time and the two ids.
LAYOUTS = {
    1: (35, "iiHHBIBB"),
    20: (97, "iiHHB16s20s32s"),
    21: (35, "iiBBIBHH"),
    41: (40, "BfffBfBfB"),
    42: (17, "B"),
    43: (74, "BffBffffffBHfBdd"),
    101: (89, "ddfB3f3f3f3ff"),
    102: (76, "15f"),
    103: (40, "6f"),
    104: (61, "fBfffffBhbbBfffBB"),
    105: (38, "iBBff8B"),
    106: (17, "B"),
    800: (39, "20sBH"),
    801: (52, "H33sB"),
    802: (60, "HddBfBfBHHHdB"),
    900: (18, "BB"),
    1400: (40, "iidII"),
    1401: (28, "iiI"),
}


def frame(number, *fields, vehicle=1, station=7, instance=1, time=1e9):
    size, layout = LAYOUTS[number]
    body = struct.pack(">dII" + layout, time, vehicle, station, *fields)
    assert len(body) == size
    wrapped = struct.pack(">10sIIIIi", b"8", instance, number, size, 0, -1) + body
    return wrapped + struct.pack(">I", sum(wrapped))


def unpack(datagram):
    """The number, the vehicle and the fields of each message."""
    assert len(datagram) <= 548
    while datagram:
        instance, number = struct.unpack_from(">II", datagram, 10)
        time, vehicle, station, *fields = struct.unpack_from(">dII" + LAYOUTS[number][1], datagram, 30)
        again = frame(number, *fields, vehicle=vehicle, station=station, instance=instance, time=time)
        assert datagram.startswith(again)
        yield number, vehicle, fields
        datagram = datagram[len(again) :]
