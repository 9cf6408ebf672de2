/* Memory past the image is zero, so .bss needs no clearing. */
  .include "clear_registers.s"
  la sp, stack_top
  call main
  ebreak
  j .
