/* What the riscv-tests need of a machine with no CSRs. The verdict is one byte on the UART. */
#pragma once

#define TESTNUM gp
#define RVTEST_RV32U
#define RVTEST_RV64U

#define RVTEST_CODE_BEGIN .include "clear_registers.s"
#define RVTEST_CODE_END
#define RVTEST_DATA_BEGIN .balign 16;
#define RVTEST_DATA_END

#define REPORT(letter) li t0, 0x10000000; li t1, letter; sb t1, 0(t0); ebreak; j .;
#define RVTEST_PASS REPORT('P')
#define RVTEST_FAIL REPORT('F')
