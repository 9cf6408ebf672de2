targets:
  fitness: 150
current:
  fitness: 120.0
  coremark_per_mhz: 2.0
  cycles: 5000000
  fmax_mhz: 60.0
  lut4: 2000
  ff: 600
  lut_ram: null
  block_ram: null
  dsp: null
