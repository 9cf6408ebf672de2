# `make` tests the RTL. `make GATES=yes` tests gate_level_netlist.v on the cells in PDK_ROOT.
SIM ?= icarus
TOPLEVEL_LANG := verilog
COCOTB_TOPLEVEL := tb
COCOTB_TEST_MODULES := test

ifeq ($(GATES),yes)
  CELLS := $(PDK_ROOT)/sky130A/libs.ref/sky130_fd_sc_hd/verilog
  SIM_BUILD := sim_build/gl
  COMPILE_ARGS += -DGL_TEST -DFUNCTIONAL -DUSE_POWER_PINS -DSIM -DUNIT_DELAY=\#1
  VERILOG_SOURCES := $(CELLS)/primitives.v $(CELLS)/sky130_fd_sc_hd.v gate_level_netlist.v tb.v
else
  SIM_BUILD := sim_build/rtl
  VERILOG_SOURCES := ../src/project.v ../src/counter_4bit.v tb.v
endif

include $(shell cocotb-config --makefiles)/Makefile.sim
