/* Code in 128 KiB at 0. Data, and then the stack, in 64 KiB after it. */
MEMORY {
  code (rx) : ORIGIN = 0, LENGTH = 128K
  data (rw) : ORIGIN = 0x20000, LENGTH = 64K
}
SECTIONS {
  .text : { *(.text.start) *(.text .text.*) } > code
  .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) } > data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > data
  /DISCARD/ : { *(.eh_frame) }
  stack_top = ORIGIN(data) + LENGTH(data);
}
