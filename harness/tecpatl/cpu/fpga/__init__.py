"""Build a core for the Gowin GW2A-18 of the Tang Nano 20K, and time it."""
