schema_version: 1
nret: 1

# Goals for a core that is forked from this one. They reject nothing.
targets:
  fitness: 150
  lut4: 4000

# From result.json, which `tecpatl core eval baseline --json` wrote.
current:
  fitness: 98.52
  coremark_per_mhz: 1.8163
  cycles: 5505687
  fmax_mhz: 54.24
  lut4: 2294
  ff: 615
  lut_ram: 32
  block_ram: 0
  dsp: 8
