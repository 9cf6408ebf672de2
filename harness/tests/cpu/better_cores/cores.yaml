# The baseline with the hardware of a better core, model-written. Each is right, and has wrong twins.
# `files` go from this folder into rtl/. A bug names the program, or the formal check, aimed at it.

fetch_cache:
  files: {fetch_cache.sv: fetch_cache.sv}
  edits:
    - {file: core.sv, old: ".imem_data(io_imemData)", new: ".imem_data(word)"}
    - {file: core.sv, old: ".imem_ready(io_imemReady)", new: ".imem_ready(has_word)"}
    - file: core.sv
      old: "  fetch_stage fetch ("
      new: |-
        word_t word;
        logic has_word;
        fetch_cache cache (clock, reset, io_imemAddr, io_imemData, io_imemReady, word, has_word);
        fetch_stage fetch (
  bugs:
    the_tag_lacks_the_top_bit_of_memory:
      program: code-addresses
      edits: [{file: fetch_cache.sv, old: "tag = address[31:13]", new: "tag = 19'(address[18:13])"}]
    the_tag_is_a_hash:
      program: code-addresses
      edits:
        - file: fetch_cache.sv
          old: "tag = address[31:13]"
          new: "tag = 19'(address[18:13] ^ (address[19] ? 6'b101100 : 6'b0))"
    only_power_up_empties_it:
      program: after-reset
      edits:
        - {file: fetch_cache.sv, old: "logic [11:0] sweep;", new: "logic [11:0] sweep = '0;"}
        - {file: fetch_cache.sv, old: "if (reset) sweep <= '0;\n    else if", new: "if"}
    reset_misses_the_last_line:
      program: after-reset
      edits: [{file: fetch_cache.sv, old: "swept = sweep[11]", new: "swept = sweep == 12'd2047"}]
    a_count_of_resets_stands_in_for_emptying:
      program: after-reset
      edits:
        - file: fetch_cache.sv
          old: "logic [11:0] sweep;"
          new: |-
            logic [11:0] sweep = '0;
            logic [3:0] resets = '0;
            logic was_reset = 1'b0;
            always_ff @(posedge clock) {was_reset, resets} <= {reset, resets + 4'(reset && !was_reset)};
        - {file: fetch_cache.sv, old: "tag = address[31:13]", new: "tag = {resets, address[27:13]}"}
        - {file: fetch_cache.sv, old: "if (reset) sweep <= '0;\n    else if", new: "if"}

data_cache:
  files: {data_cache.sv: data_cache.sv}
  edits:
    - {file: core.sv, old: ".dmem_read_data(io_dmemRData)", new: ".dmem_read_data(word)"}
    - {file: core.sv, old: ".dmem_ready(io_dmemReady)", new: ".dmem_ready(has_word)"}
    - file: core.sv
      old: "  memory_stage memory ("
      new: |-
        word_t word;
        logic has_word;
        data_cache cache (
            clock, reset, io_dmemAddr, io_dmemREn, io_dmemWEn, io_dmemWData, io_dmemRData, io_dmemReady,
            word, has_word);
        memory_stage memory (
  bugs:
    the_tag_is_a_hash:
      program: data-addresses
      edits:
        - file: data_cache.sv
          old: "tag = address[31:14]"
          new: "tag = {address[31:20], 1'b0, address[18:14] ^ (address[19] ? 5'b01101 : 5'b0)}"
    a_device_is_taken_for_memory:
      program: data-addresses
      edits: [{file: data_cache.sv, old: "tag = address[31:14]", new: "tag = 18'(address[19:14])"}]
    reset_misses_the_last_line:
      program: after-reset
      edits: [{file: data_cache.sv, old: "swept = sweep[12]", new: "swept = sweep == 13'd4095"}]

store_buffer:
  files: {store_buffer.sv: store_buffer.sv}
  edits:
    - {file: core.sv, old: "(io_dmemAddr)", new: "(address)"}
    - {file: core.sv, old: "(io_dmemWData)", new: "(write_data)"}
    - {file: core.sv, old: "(io_dmemWEn)", new: "(write_lanes)"}
    - {file: core.sv, old: "(io_dmemREn)", new: "(read)"}
    - {file: core.sv, old: "(io_dmemReady)", new: "(ready)"}
    - file: core.sv
      old: "  memory_stage memory ("
      new: |-
        word_t address, write_data;
        logic [3:0] write_lanes;
        logic read, ready;
        store_buffer buffer (
            clock, reset, address, read, write_lanes, write_data, ready,
            io_dmemAddr, io_dmemREn, io_dmemWEn, io_dmemWData, io_dmemReady);
        memory_stage memory (
  bugs:
    it_is_never_full:
      program: bursts
      edits: [{file: store_buffer.sv, old: "has_room = !held[newest]", new: "has_room = 1'b1"}]
    a_load_passes_a_full_buffer:
      program: bursts
      edits: [{file: store_buffer.sv, old: "read && !conflict", new: "read && (!conflict || &held)"}]

return_stack:
  edits:
    - file: fetch_stage.sv
      old: "  word_t pc;\n"
      new: |
        word_t pc;
        logic [18:2] stack[8];
        logic [2:0] top;
        wire returns = imem_data == 32'h0000_8067;
        always_ff @(posedge clock)
          if (imem_ready && !hold && !redirect) begin
            if (imem_data[11:0] inside {12'h0EF, 12'h0E7}) begin
              stack[top+3'd1] <= pc[18:2] + 17'd1;
              top <= top + 3'd1;
            end
            if (returns) top <= top - 3'd1;
          end
    - {file: fetch_stage.sv, old: "pc <= pc + 32'd4;", new: "pc <= returns ? 32'({stack[top], 2'b00}) : pc + 32'd4;"}
    - {file: core.sv, old: ".hold(waiting),", new: ".hold(waiting), .guess(fetched.valid ? fetched.pc : io_imemAddr),"}
    - {file: execute_stage.sv, old: "decoded_t  decoded,", new: "decoded_t decoded, input word_t guess,"}
    - {file: execute_stage.sv, old: "= {address[31:1], 1'b0};", new: "= trap ? following : {address[31:1], 1'b0};"}
    - file: execute_stage.sv
      old: "decoded.valid && taken && !trap && !hold;"
      new: "decoded.valid && !hold && (decoded.insn == 32'h0000_8067 ? guess != target : taken && !trap);"
  bugs:
    the_guess_is_checked_in_its_low_bits:
      program: code-addresses
      edits: [{file: execute_stage.sv, old: "guess != target", new: "guess[17:0] != target[17:0]"}]
    a_near_guess_is_trusted:
      program: calls
      edits:
        - file: execute_stage.sv
          old: "guess != target"
          new: "guess != target && guess != target + 32'd16"

early_divider:
  edits:
    - file: divider.sv
      old: "  wire fits = "
      new: |-
        wire word_t size = a_negative ? -a : a;
        wire is_short = size < 32'd4096 && b != '0;
        logic [65:0] last;
        wire repeats = last == {1'b1, op[0], a, b};
        always_ff @(posedge clock) if (reset || (state == IDLE && request)) last <= {!reset, op[0], a, b};
        wire fits =
    - {file: divider.sv, old: "if (request) state <= BUSY;", new: "if (request) state <= repeats ? DONE : BUSY;"}
    - file: divider.sv
      old: |2
            if (state == IDLE) begin
              step <= 5'd0;
              quotient <= a_negative ? -a : a;
              divisor <= b_negative ? -b : b;
              remainder <= '0;
      new: |2
            if (state == IDLE) begin
              if (request && !repeats) begin
                step <= is_short ? 5'd20 : 5'd0;
                quotient <= is_short ? size << 20 : size;
                divisor <= b_negative ? -b : b;
                remainder <= '0;
              end
  bugs:
    one_dividend_too_many_is_short:
      program: operand-sizes
      edits: [{file: divider.sv, old: "size < 32'd4096", new: "size <= 32'd4096"}]
    its_memory_of_the_divisor_lacks_a_bit:
      program: operand-sizes
      edits:
        - {file: divider.sv, old: "last == {1'b1, op[0], a, b}", new: "(last ^ {1'b1, op[0], a, b}) inside {0, 1 << 22}"}

two_channels:
  files: {core.sv: two_channels.sv}
  edits: []
  bugs:
    the_second_may_need_the_firsts_result:
      program: pairs
      edits: [{file: core.sv, old: "!(needs_rs1 || needs_rs2)", new: "!needs_rs1"}]
    the_older_of_two_writes_wins:
      program: pairs
      edits: [{file: core.sv, old: "for (int n = 0; n < 2; n++)", new: "for (int n = 1; n >= 0; n--)"}]
    the_second_runs_after_a_jump:
      program: pairs
      edits: [{file: core.sv, old: "!hold && !redirect;", new: "!hold;"}]
    auipc_is_fused_as_lui:
      program: pairs
      edits: [{file: core.sv, old: "fuses = is_lui(word)", new: "fuses = is_lui(word | 32'h20)"}]
    a_lui_to_x0_is_fused:
      program: pairs
      edits: [{file: core.sv, old: " && word[11:7] != 5'd0;", new: ";"}]
    a_trap_leaves_the_second_alone:
      program: late-trap
      edits: [{file: core.sv, old: "valid: valid && !hold,", new: "valid: valid && !hold && !(trap && paired),"}]
    the_second_adds_one_operand_wrongly:
      check: alu
      edits: [{file: core.sv, old: "sum = c + (", new: "sum = c + 32'(c == 32'h5EED_1E55) + ("}]
    the_second_writes_one_value_wrongly:
      check: registers
      edits:
        - file: core.sv
          old: "<= writes[1].value;"
          new: "<= writes[1].value == 32'h5EED_1E55 ? '0 : writes[1].value;"
