yaml_version: 6
project:
  title: Tiny Tapeout wrapper for a counter
  author: Tecpatl
  description: A 4-bit counter with an enable
  language: Verilog
  clock_hz: 50000000
  tiles: 1x1
  top_module: tt_um_counter
  source_files:
  - project.v
  - counter_4bit.v
pinout:
  ui[0]: enable
  ui[1]: ''
  ui[2]: ''
  ui[3]: ''
  ui[4]: ''
  ui[5]: ''
  ui[6]: ''
  ui[7]: ''
  uo[0]: count[0]
  uo[1]: count[1]
  uo[2]: count[2]
  uo[3]: count[3]
  uo[4]: ''
  uo[5]: ''
  uo[6]: ''
  uo[7]: ''
  uio[0]: ''
  uio[1]: ''
  uio[2]: ''
  uio[3]: ''
  uio[4]: ''
  uio[5]: ''
  uio[6]: ''
  uio[7]: ''
