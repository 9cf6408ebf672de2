// The memories and devices around a core. It records what the core does, and judges nothing.
//
//   bench STALL_SEED FETCH_STALLS DATA_STALLS INSTRUCTIONS MOST_CYCLES SCRAMBLED WAIT
//         EARLIER_WAIT FALSE_START RESETS
//
// It runs image.bin. Before that, earlier.bin runs for FALSE_START cycles, unrecorded, and is
// ended by RESETS resets, a cycle apart. A WAIT is the cycles before any fetch is answered.
// It writes retired.bin and stores.bin, in the layouts of simulator.py, and prints how it ended.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "Vcore.h"

constexpr uint32_t MEMORY_BYTES = 1 << 20;
constexpr uint32_t UART = 0x10000000, START_MARKER = 0x10000100, STOP_MARKER = 0x10000104;
constexpr int RESET_CYCLES = 5;
constexpr uint32_t PATIENCE = 2000;  // cycles with no retirement
constexpr uint32_t DRAIN = 100;      // cycles after the last one, for stores still on their way
constexpr uint32_t USUAL_STALLS = 28;  // in 128, before and after the program

// Seed 0 never stalls.
struct Stalls {
  uint32_t state;
  bool ready(uint32_t stalls) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (state & 127) < 128 - stalls;
  }
};

#define RECORD(n)                                                                            \
  if (core.io_rvfi_valid_##n && retired < instructions) {                                    \
    const uint32_t words[] = {cycle, uint32_t(core.io_rvfi_order_##n),                       \
        uint32_t(core.io_rvfi_order_##n >> 32), core.io_rvfi_insn_##n,                       \
        core.io_rvfi_pc_rdata_##n, core.io_rvfi_pc_wdata_##n, core.io_rvfi_rs1_rdata_##n,    \
        core.io_rvfi_rs2_rdata_##n, core.io_rvfi_rd_wdata_##n, core.io_rvfi_mem_addr_##n,    \
        core.io_rvfi_mem_rdata_##n, core.io_rvfi_mem_wdata_##n};                             \
    const uint8_t bytes[] = {core.io_rvfi_trap_##n, core.io_rvfi_halt_##n,                   \
        core.io_rvfi_intr_##n, core.io_rvfi_mode_##n, core.io_rvfi_ixl_##n,                  \
        core.io_rvfi_rs1_addr_##n, core.io_rvfi_rs2_addr_##n, core.io_rvfi_rd_addr_##n,      \
        core.io_rvfi_mem_rmask_##n, core.io_rvfi_mem_wmask_##n};                             \
    fwrite(words, sizeof words, 1, trace);                                                   \
    fwrite(bytes, sizeof bytes, 1, trace);                                                   \
    retired++;                                                                               \
    last_retirement = cycle;                                                                 \
  }

std::vector<uint32_t> read_image(const char* name) {
  std::vector<uint32_t> words(MEMORY_BYTES / 4);
  FILE* image = fopen(name, "rb");
  if (!image || !fread(words.data(), 1, MEMORY_BYTES, image)) exit(1);
  return words;
}

int main(int, char** argv) {
  auto number = [&] { return uint32_t(atoll(*++argv)); };
  Stalls stalls{number()};
  const uint32_t fetch_stalls = number(), data_stalls = number();
  const uint32_t instructions = number(), most_cycles = number();
  const uint32_t scrambled = number(), wait = number();
  const uint32_t earlier_wait = number(), false_start = number(), resets = number();
  FILE* trace = fopen("retired.bin", "wb");
  FILE* stores = fopen("stores.bin", "wb");
  if (!trace || !stores) return 1;
  std::vector<uint32_t> code, data;
  std::mt19937 garbage(stalls.state);

  VerilatedContext context;
  context.randReset(scrambled ? 2 : 0);  // what has no initial value powers up with any, or 0
  context.randSeed(1 + stalls.state % 1000003);
  Vcore core(&context);
  uint32_t cycle = 0, retired = 0, last_retirement = 0;

  auto end = [&](const char* how, uint32_t address = 0) {
    if (fclose(trace) || fclose(stores)) exit(1);
    printf("%s %" PRIu32 " %" PRIu32 "\n", how, cycle, address);
    exit(0);
  };
  auto edge = [&] {
    core.clock = 1;
    core.eval();
    core.clock = 0;
  };

  auto answer = [&](bool imem_ready, bool dmem_ready) {
    core.io_imemReady = imem_ready;
    core.io_dmemReady = dmem_ready;
    const uint32_t fetch_noise = garbage(), load_noise = garbage();
    auto fetched = [&] {
      const bool answers = imem_ready && core.io_imemAddr < MEMORY_BYTES;
      return answers ? code[core.io_imemAddr / 4] : fetch_noise;
    };
    auto loaded = [&] {
      const bool answers = dmem_ready && core.io_dmemREn && core.io_dmemAddr < MEMORY_BYTES;
      return answers ? data[core.io_dmemAddr / 4] : load_noise;
    };
    // Reads are combinational, and one bus's address may depend on the other's data.
    for (int tries = 0;; tries++) {
      core.io_imemData = fetched();
      core.io_dmemRData = loaded();
      core.eval();
      if (core.io_imemData == fetched() && core.io_dmemRData == loaded()) return;
      if (tries == 3) end("unsettled");
    }
  };
  auto answer_or_stall = [&](bool in_program, bool waiting) {
    const bool imem_ready = stalls.ready(in_program ? fetch_stalls : USUAL_STALLS);
    answer(imem_ready && !waiting, stalls.ready(in_program ? data_stalls : USUAL_STALLS));
  };
  auto store = [&] {
    uint32_t bits = 0;
    for (int lane = 0; lane < 4; lane++)
      if (core.io_dmemReady && core.io_dmemWEn >> lane & 1) bits |= 0xFFu << 8 * lane;
    if (const uint32_t word = core.io_dmemAddr / 4; word < data.size())
      data[word] = (data[word] & ~bits) | (core.io_dmemWData & bits);
    return core.io_dmemWData & bits;
  };
  auto reset = [&] {
    core.reset = 1;
    for (int i = 0; i < RESET_CYCLES; i++) {
      answer(true, true);
      edge();
    }
    core.reset = 0;
  };

  core.clock = 0;
  if (false_start) {
    data = code = read_image("earlier.bin");
    for (uint32_t run = 0; run < resets; run++) {
      reset();
      for (uint32_t left = run ? 1 : earlier_wait + false_start; left; left--) {
        answer_or_stall(false, left > false_start);
        store();
        edge();
      }
    }
  }
  data = code = read_image("image.bin");
  reset();

  for (;; cycle++) {
    const bool running = retired < instructions;
    answer_or_stall(running, cycle < wait);
    if (cycle < wait) last_retirement = cycle;
    RECORD(0)
#if CHANNELS == 2
    if (running && core.io_rvfi_valid_1 && !core.io_rvfi_valid_0) end("lone_channel");
    RECORD(1)
#endif
    const uint32_t address = core.io_dmemAddr & ~3u;
    if (running && core.io_imemReady && core.io_imemAddr >= MEMORY_BYTES)
      end("stray_fetch", core.io_imemAddr);
    if (running && core.io_dmemReady && core.io_dmemREn && address >= MEMORY_BYTES)
      end("stray_load", address);
    if (core.io_dmemReady && core.io_dmemWEn) {
      const uint32_t carried[] = {cycle, address, core.io_dmemWEn, store()};
      fwrite(carried, sizeof carried, 1, stores);
      const bool is_device = address == UART || address == START_MARKER || address == STOP_MARKER;
      if (address >= MEMORY_BYTES && !is_device) end("stray_store", address);
    }

    if (!running && cycle - last_retirement > DRAIN) end("done");
    if (cycle - last_retirement > PATIENCE) end("hung");
    if (cycle >= most_cycles) end("slow");
    edge();
  }
}
