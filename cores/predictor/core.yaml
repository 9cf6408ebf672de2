schema_version: 1

# Goals in a tournament. `core eval` rejects nothing for them.
targets:
  fitness: 350
  lut4: 10000
  block_ram: 23
  dsp: 48

# The figures of result.json.
current:
  fitness: 111.07
  coremark_per_mhz: 2.0489
  cycles: 4880675
  fmax_mhz: 54.21
  lut4: 2451
  ff: 632
  lut_ram: 36
  block_ram: 0
  dsp: 8
