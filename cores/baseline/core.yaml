schema_version: 1

# Goals in a tournament. `core eval` rejects nothing for them.
targets:
  fitness: 350
  lut4: 10000
  block_ram: 23
  dsp: 48

# The figures of result.json.
current:
  fitness: 93.34
  coremark_per_mhz: 1.8163
  cycles: 5505687
  fmax_mhz: 51.39
  lut4: 2276
  ff: 614
  lut_ram: 32
  block_ram: 0
  dsp: 8
