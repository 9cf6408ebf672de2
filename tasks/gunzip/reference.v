// Reads the file a bit at a time, and copies a byte in each cycle.
module gunzip (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [7:0] in_data,
    input  wire       in_last,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [7:0] out_data,
    output wire       done,
    output wire       error
);
  enum logic [4:0] {
    START, MAGIC, FLAGS, MTIME, XFL_OS, XLEN, EXTRA, NAME, COMMENT, HEADER_CRC,
    BLOCK, STORED_SIZE, STORED_BYTE, CODE_SIZES, RUN_LENGTHS, CLEAR, BUILD, RUN_CODE, RUN,
    LITERAL_CODE, LITERAL, DISTANCE_CODE, DISTANCE, SEND, COPY, END_OF_BLOCK,
    DONE, FAILED, CRC, ISIZE
  } state;

  // A block's three codes. The run code is the one in which the others' lengths are written.
  localparam RUNS = 0, LITERALS = 1, DISTANCES = 2;
  localparam STORED = 0, FIXED = 1, DYNAMIC = 2;
  localparam FULL = 1 << 15;  // the space of a complete code, in codes of 15 bits
  localparam RUN_ORDER = {
    5'd15, 5'd1, 5'd14, 5'd2, 5'd13, 5'd3, 5'd12, 5'd4, 5'd11, 5'd5,
    5'd10, 5'd6, 5'd9, 5'd7, 5'd8, 5'd0, 5'd18, 5'd17, 5'd16
  };

  function automatic [31:0] crc_after(input [31:0] so_far, input [7:0] data);
    crc_after = so_far ^ data;
    repeat (8) crc_after = crc_after >> 1 ^ (crc_after[0] ? 32'hEDB88320 : 0);
  endfunction

  reg has_crc, has_extra, has_name, has_comment, is_final;
  reg [ 1:0] kind;
  reg [ 8:0] literals;
  reg [ 5:0] distances;
  reg [ 4:0] runs;
  reg [15:0] left;  // of the extra field, a stored block, a run or a copy
  reg [31:0] crc;  // of the header, and then of the data
  reg [63:0] size;  // of the member so far; unlike ISIZE, it must not wrap
  reg [ 8:0] symbol;  // the last that was decoded
  wire more = |left;

  // What a symbol stands for, once its extra bits are in `field`.
  reg  [31:0] field;
  wire [ 4:0] step = symbol[4:0] - 5'd1;
  wire [ 2:0] length_bits = symbol > 264 && symbol < 285 ? step[4:2] - 1 : 0;
  wire [ 7:0] length_base = symbol == 285 ? 255 : {|step[4:2], step[1:0]} << length_bits;
  wire [ 3:0] distance_bits = |symbol[4:1] ? symbol[4:1] - 1 : 0;
  // The distance, less 1.
  wire [14:0] gap = ({|symbol[4:1], symbol[0]} << distance_bits) + field[14:0];

  // Each state names the size of its field, and acts once that many bits have come.
  reg [8:0] index;
  reg [5:0] wanted, got;
  always @*
    case (state)
      MAGIC: wanted = 24;
      FLAGS: wanted = 8;
      MTIME, STORED_SIZE, CRC, ISIZE: wanted = 32;
      XFL_OS: wanted = 16;
      XLEN: wanted = has_extra ? 16 : 0;
      EXTRA, STORED_BYTE: wanted = more ? 8 : 0;
      NAME: wanted = has_name ? 8 : 0;
      COMMENT: wanted = has_comment ? 8 : 0;
      HEADER_CRC: wanted = has_crc ? 16 : 0;
      BLOCK: wanted = 3;
      CODE_SIZES: wanted = 14;
      RUN_LENGTHS: wanted = index < runs ? 3 : 0;
      RUN_CODE, LITERAL_CODE, DISTANCE_CODE: wanted = 1;
      RUN: wanted = symbol == 16 ? 2 : symbol == 17 ? 3 : symbol[4] ? 7 : 0;
      LITERAL: wanted = length_bits;
      DISTANCE: wanted = distance_bits;
      default: wanted = 0;
    endcase

  reg [7:0] current;
  reg [2:0] position;  // of the next bit; bit 0 comes straight from the port
  reg ended;
  wire hungry = got < wanted;
  assign in_ready = hungry && !position;

  // Symbols are filed by code, length and rank. The RAM is sparse, but nothing needs sorting.
  reg [8:0] count[3 * 16];
  reg [8:0] symbols[3 * 16 * 512];
  reg [2:0] run_lengths[19];
  reg [1:0] code;  // the one being built
  reg [3:0] repeated;
  reg [23:0] space;
  reg deep;  // it has a code of more than one bit
  wire from_runs = kind == DYNAMIC && code != RUNS;
  wire [8:0] alphabet = code == RUNS ? 19 : code == LITERALS ? literals : distances;
  wire [3:0] fixed_length =
      code == DISTANCES ? 5 : index < 144 ? 8 : index < 256 ? 9 : index < 280 ? 7 : 8;
  wire [3:0] length = from_runs ? repeated : code == RUNS ? run_lengths[index] : fixed_length;

  // Decoding goes down a level with each bit. A level's codes come first, then its branches.
  reg  [3:0] depth;
  reg  [7:0] branch;
  wire [1:0] reading = state == RUN_CODE ? RUNS : state == LITERAL_CODE ? LITERALS : DISTANCES;
  wire [5:0] level = state == BUILD ? {code, length} : {reading, depth};
  wire [8:0] codes = count[level];
  wire [8:0] rank = {branch, field[0]};

  reg [ 7:0] window[32768];
  reg [14:0] source;
  reg [ 7:0] literal;
  assign out_valid = state == SEND || state == COPY && more;
  assign out_data = state == SEND ? literal : window[source];
  assign done = state == DONE;
  assign error = state == FAILED;

  always @(posedge clk)
    if (rst) begin
      state <= START;
      {field, got, position, ended, branch} <= '0;
      depth <= 1;
    end else if (hungry) begin
      if (!in_ready || in_valid) begin
        field[got] <= in_ready ? in_data[0] : current[position];
        got <= got + 1;
        position <= position + 1;
      end
      if (in_ready && in_valid) begin
        {ended, current} <= {in_last, in_data};
        if (state < HEADER_CRC) crc <= crc_after(crc, in_data);
      end
      if (in_ready && ended) state <= FAILED;
    end else begin
      {field, got} <= '0;
      if (out_valid && out_ready) begin
        window[size[14:0]] <= out_data;
        size <= size + 1;
        crc <= crc_after(crc, out_data);
      end

      case (state)
        START: begin
          crc <= '1;
          size <= '0;
          state <= MAGIC;
        end
        MAGIC:
          if (field == 24'h088B1F) state <= FLAGS;
          else state <= FAILED;
        FLAGS: begin
          {has_comment, has_name, has_extra, has_crc} <= field[4:1];
          if (|field[7:5]) state <= FAILED;
          else state <= MTIME;
        end
        MTIME: state <= XFL_OS;
        XFL_OS: state <= XLEN;
        XLEN: begin
          left <= field[15:0];
          state <= EXTRA;
        end
        EXTRA:
          if (more) left <= left - 1;
          else state <= NAME;
        NAME: if (!field) state <= COMMENT;
        COMMENT: if (!field) state <= HEADER_CRC;
        HEADER_CRC: begin
          crc <= '1;
          if (has_crc && field[15:0] != ~crc[15:0]) state <= FAILED;
          else state <= BLOCK;
        end

        BLOCK: begin
          {kind, is_final} <= field[2:0];
          {index, space, deep} <= '0;
          case (field[2:1])
            STORED: begin
              position <= 0;
              state <= STORED_SIZE;
            end
            FIXED: begin
              literals <= 288;
              distances <= 32;
              code <= LITERALS;
              state <= CLEAR;
            end
            DYNAMIC: state <= CODE_SIZES;
            default: state <= FAILED;
          endcase
        end
        STORED_SIZE: begin
          left <= field[15:0];
          if (field == {~field[15:0], field[15:0]}) state <= STORED_BYTE;
          else state <= FAILED;
        end
        STORED_BYTE:
          if (more) begin
            left <= left - 1;
            literal <= field[7:0];
            state <= SEND;
          end else state <= END_OF_BLOCK;

        CODE_SIZES: begin
          literals <= field[4:0] + 257;
          distances <= field[9:5] + 1;
          runs <= field[13:10] + 4;
          code <= RUNS;
          if (field[4:0] > 29 || field[9:5] > 29) state <= FAILED;
          else state <= RUN_LENGTHS;
        end
        RUN_LENGTHS: begin
          run_lengths[RUN_ORDER[5*index+:5]] <= field[2:0];
          if (index < 18) index <= index + 1;
          else begin
            index <= 0;
            state <= CLEAR;
          end
        end
        CLEAR: begin
          count[index] <= 0;
          if (index < 47) index <= index + 1;
          else begin
            index <= 0;
            state <= BUILD;
          end
        end
        // A block with no code for 256 needs no check here: it never ends, so the file is cut short.
        BUILD:
          if (index == alphabet) begin
            {index, space, deep} <= '0;
            code <= code + 1;
            if ((deep ? space != FULL : space > FULL) || code == DISTANCES && more) state <= FAILED;
            else if (code == DISTANCES) state <= LITERAL_CODE;
          end else if (from_runs && !more) state <= RUN_CODE;
          else begin
            index <= index + 1;
            if (from_runs) left <= left - 1;
            if (length > 1) deep <= 1;
            if (|length) begin
              symbols[{level, codes}] <= index;
              count[level] <= codes + 1;
              space <= space + (FULL >> length);
            end
          end
        RUN: begin
          left <= field[6:0] + (symbol < 16 ? 1 : symbol < 18 ? 3 : 11);
          if (symbol != 16) repeated <= symbol[4] ? 0 : symbol[3:0];
          if (symbol == 16 && code == LITERALS && !index) state <= FAILED;
          else state <= BUILD;
        end

        RUN_CODE, LITERAL_CODE, DISTANCE_CODE:
          if (rank < codes) begin
            symbol <= symbols[{level, rank}];
            branch <= 0;
            depth <= 1;
            case (reading)
              RUNS: state <= RUN;
              LITERALS: state <= LITERAL;
              DISTANCES: state <= DISTANCE;
            endcase
          end else begin
            branch <= 8'(rank - codes);
            depth <= depth + 1;
            if (&depth) state <= FAILED;
          end
        LITERAL:
          if (symbol < 256) begin
            literal <= symbol[7:0];
            state <= SEND;
          end else if (symbol < 257) state <= END_OF_BLOCK;
          else if (symbol < 286) begin
            left <= length_base + field[4:0] + 3;
            state <= DISTANCE_CODE;
          end else state <= FAILED;
        DISTANCE: begin
          source <= size[14:0] - gap - 1;
          if (symbol < 30 && gap < size) state <= COPY;
          else state <= FAILED;
        end
        SEND:
          if (out_ready) begin
            if (|kind) state <= LITERAL_CODE;
            else state <= STORED_BYTE;
          end
        COPY:
          if (!more) state <= LITERAL_CODE;
          else if (out_ready) begin
            left <= left - 1;
            source <= source + 1;
          end

        END_OF_BLOCK:
          if (is_final) begin
            position <= 0;
            state <= CRC;
          end else state <= BLOCK;
        CRC:
          if (field == ~crc) state <= ISIZE;
          else state <= FAILED;
        ISIZE:
          if (field != size[31:0]) state <= FAILED;
          else if (ended) state <= DONE;
          else state <= START;
      endcase
    end
endmodule
