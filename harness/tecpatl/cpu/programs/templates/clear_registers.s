# The start of every compiled program. A core's registers power up with any value.
  .section .text.start, "ax"
  .globl _start
_start:
  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  li x\n, 0
  .endr
