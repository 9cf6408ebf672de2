module tt_um_commands_checker (
    input  wire       clk,
    input  wire       rst_n,
    input  wire [7:0] free_ui_in,
    input  wire [7:0] free_uio_in,
    output wire [7:0] ui_in,
    output wire [7:0] uio_in,
    input  wire [7:0] uo_out,
    input  wire [7:0] uio_out,
    input  wire [7:0] uio_oe,
    output wire [6:0] bad,
    output wire       done
);
  // Six letters each, padded with spaces. Word i is of unit i / 6, so unit 7 comes first here.
  localparam [48*48-1:0] WORDS = {
    "BLINK CALIB DELAY GAIN  INIT  LOAD  ",
    "ERASE POLL  RESET SAVE  SLEEP WAKE  ",
    "ECHO  FETCH HALT  PING  RANGE SEEK  ",
    "JUMP  LOCK  MODE  PARITYPAUSE RESUME",
    "COUNT HOLD  MUTE  START STEP  TRIM  ",
    "CLOSE DUMP  FLUSH MASK  OPEN  READ  ",
    "ARM   CLEAR LIMIT OFFSETSCAN  STOP  ",
    "ABORT BAUD  BOOT  IDLE  STATUSSYNC  "
  };

  wire rst = !rst_n, in_ready = uio_out[2], out_valid = uio_out[3], out_ready = free_uio_in[1];
  wire in_valid, in_last;
  assign uio_in = {free_uio_in[7:5], in_last, free_uio_in[3:1], in_valid};

  wire [47:0] spelling[0:63];
  for (genvar i = 0; i < 64; i = i + 1) assign spelling[i] = WORDS[48*(i%48)+:48];

  reg [2:0] place = 0;  // how many letters of this word have moved
  reg [5:0] word = 0;  // a word that begins with all that have been offered
  reg refused = 0;

  // A free letter may turn it into another word with the same beginning. Four letters tell all
  // words apart. If the letter fits none, the word stays, or at its start is any of the 48.
  wire [31:0] so_far = spelling[word][47:16] & ~(~32'd0 >> 8 * place);
  wire [31:0] wanted = so_far | {free_ui_in, 24'd0} >> 8 * place;
  wire [31:0] compared = ~(32'h00FF_FFFF >> 8 * place);
  wire [5:0] any_word = free_ui_in[5:0] < 48 ? free_ui_in[5:0] : {2'b00, free_ui_in[3:0]};
  wire [5:0] fitting[0:48];
  assign fitting[0] = place == 0 ? any_word : word;
  for (genvar i = 0; i < 48; i = i + 1)
    assign fitting[i+1] = (WORDS[48*i+16+:32] & compared) == wanted ? i : fitting[i];

  wire is_held = !rst && refused, is_letter = !rst && in_valid;
  wire [5:0] offered = is_held ? word : fitting[48];
  wire [55:0] rest = {spelling[offered], " "} << 8 * place;
  assign in_valid = is_held || free_uio_in[0];
  assign ui_in = is_letter ? rest[55:48] : free_ui_in;
  assign in_last = is_letter ? rest[47:40] == " " : free_uio_in[4];

  wire [2:0] unit = offered / 6'd6;
  always @(posedge clk) begin
    refused <= is_letter && !in_ready;
    if (is_letter) word <= offered;
    if (rst) place <= 0;
    else if (in_valid && in_ready) place <= in_last ? 0 : place + 1;
  end

  // To the scoreboard, a request is a word's last letter.
  wire [8:0] broken;
  tecpatl_scoreboard #(
      .REQUEST_BITS(9), .REQUEST("in_letter in_last"),
      .RESULT_BITS(8), .RESULT("uo_out"),
      .LATENCY(16), .CAPACITY(4)
  ) board (
      .clk, .rst, .free_in_valid(in_valid && in_last), .free_request({ui_in, in_last}),
      .in_valid(), .in_ready, .request(), .answer({5'd0, unit}),
      .out_valid, .out_ready, .result(uo_out), .bad(broken), .done
  );
  assign bad[4:0] = broken[4:0];

  wire late;
  tecpatl_timer #(16) timer (
      .clk, .running(!rst && in_valid && !in_ready), .counts(!out_valid || out_ready), .late
  );
  tecpatl_rule #("wait", "a letter may be refused in at most {} cycles, stalls aside", 16) waiting (
      .broken(late), .bad(bad[5])
  );
  tecpatl_rule #("pins", "uio_oe must be 00001100, and the unused bits of uio_out must be 0") pins (
      .broken(uio_oe != 8'b0000_1100 || (uio_out & 8'b1111_0011) != 0), .bad(bad[6])
  );
endmodule
