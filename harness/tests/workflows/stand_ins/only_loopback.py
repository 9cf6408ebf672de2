"""Inside a new network namespace: bring loopback up, and run a command if it is all there is."""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

if (interfaces := [name for _, name in socket.if_nameindex()]) != ["lo"]:
    sys.exit(f"This network namespace has more than loopback: {interfaces}")
with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execv(sys.argv[1], sys.argv[1:])
