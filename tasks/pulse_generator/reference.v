// Retriggerable pulse generator, with a limit on the length of a pulse and a gap after it.
module pulse_generator (
    input  wire       clk,
    input  wire       rst,
    input  wire       trigger,
    input  wire [2:0] delay,
    input  wire [3:0] width,
    input  wire       cancel,
    output wire       pulse,
    output wire       busy,
    output reg        done
);
  reg       trigger_before;
  reg [2:0] waiting;  // cycles until the planned pulse begins
  reg [3:0] left;  // its cycles still to come, this one included
  reg [4:0] age;  // its cycles so far, this one excluded
  reg [2:0] gap;  // cycles after this one in which no new pulse may begin

  wire request = trigger && !trigger_before && width != 4'd0;
  wire stretches = request && width >= left;
  wire ends = age == 5'd20 || (left == 4'd1 && !stretches);

  assign busy  = left != 4'd0;
  assign pulse = busy && waiting == 3'd0 && !cancel;

  always @(posedge clk) begin
    if (rst) begin
      trigger_before <= 1'b1;
      waiting <= 3'd0;
      left <= 4'd0;
      age <= 5'd0;
      gap <= 3'd0;
      done <= 1'b0;
    end else begin
      trigger_before <= trigger;
      age <= pulse ? age + 5'd1 : 5'd0;
      done <= pulse && ends;

      if (pulse) gap <= 3'd2;
      else if (gap != 3'd0) gap <= gap - 3'd1;

      if (cancel) begin
        left <= 4'd0;
      end else if (pulse) begin
        left <= ends ? 4'd0 : stretches ? width : left - 4'd1;
      end else if (request) begin
        left <= width;
        waiting <= delay > gap ? delay : gap;
      end else if (busy) begin
        waiting <= waiting - 3'd1;
      end
    end
  end
endmodule
