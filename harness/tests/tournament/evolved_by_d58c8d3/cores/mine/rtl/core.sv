mhz 60
per_mhz 2
lut4 2000
unseen 1000
stalled 1000
