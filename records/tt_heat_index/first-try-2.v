// 8 * index = A(heat) + B(heat) * damp + C(heat) * W(damp), with W a 16-level
// parabola. Both products use radix-4 digits from {-1, 0, 1, 2}.
//
// The three register stages have no enables. A refused result waits in `held`,
// and the two behind it circle through stages 2 and 3 in place of the A term.
module tt_um_heat_index (
    input  wire       clk,
    input  wire       rst_n,
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena
);
  // ---------------------------------------------------------------- tables
  // Entry 0 comes first in each.
  localparam [639:0] TAB_B = {
    -10'd100, -10'd96, -10'd90, -10'd86, -10'd80, -10'd76, -10'd70, -10'd66,
    -10'd56,  -10'd54, -10'd48, -10'd42, -10'd36, -10'd30, -10'd22, -10'd17,
    -10'd9,   10'd13,  10'd17,  10'd21,  10'd25,  10'd29,  10'd34,  10'd39,
    10'd43,   10'd48,  10'd53,  10'd58,  10'd64,  10'd69,  10'd75,  10'd80,
    10'd86,   10'd92,  10'd98,  10'd104, 10'd111, 10'd117, 10'd124, 10'd131,
    10'd137,  10'd144, 10'd151, 10'd159, 10'd166, 10'd173, 10'd181, 10'd189,
    10'd197,  10'd205, 10'd213, 10'd221, 10'd230, 10'd238, 10'd247, 10'd255,
    10'd264,  10'd273, 10'd283, 10'd292, 10'd301, 10'd311, 10'd321, 10'd330
  };

  // Entries 0 to 16 are not used.
  localparam [319:0] TAB_C = {
    5'd6,   5'd6,   5'd5,   5'd5,   5'd4,   5'd3,   5'd2,   5'd2,
    5'd1,   5'd0,   5'd0,   -5'd1,  -5'd2,  -5'd2,  -5'd3,  -5'd3,
    5'd6,   5'd6,   5'd5,   5'd5,   5'd4,   5'd3,   5'd2,   5'd2,
    5'd1,   5'd0,   5'd0,   -5'd1,  -5'd2,  -5'd2,  -5'd3,  -5'd3,
    -5'd4,  -5'd5,  -5'd5,  -5'd6,  -5'd6,  -5'd7,  -5'd7,  -5'd8,
    -5'd8,  -5'd9,  -5'd9,  -5'd10, -5'd10, -5'd11, -5'd11, -5'd11,
    -5'd12, -5'd12, -5'd13, -5'd13, -5'd13, -5'd14, -5'd14, -5'd14,
    -5'd15, -5'd15, -5'd15, -5'd15, -5'd16, -5'd16, -5'd16, -5'd16
  };

  // Two digits of W, each as the selects {2, 1, -1}.
  localparam [191:0] TAB_W = {
    6'o11, 6'o11, 6'o11, 6'o11, 6'o11, 6'o11, 6'o10, 6'o10,
    6'o10, 6'o10, 6'o12, 6'o12, 6'o12, 6'o14, 6'o14, 6'o01,
    6'o01, 6'o00, 6'o00, 6'o02, 6'o02, 6'o04, 6'o21, 6'o21,
    6'o20, 6'o22, 6'o24, 6'o24, 6'o41, 6'o40, 6'o42, 6'o44
  };

  // A, in quarters: for the severe formula, then for the mild one.
  localparam [639:0] TAB_A = {
    10'd60,  10'd64,  10'd70,  10'd74,  10'd80,  10'd84,  10'd90,  10'd94,
    10'd103, 10'd107, 10'd112, 10'd118, 10'd126, 10'd132, 10'd138, 10'd146,
    10'd152, 10'd162, 10'd168, 10'd174, 10'd182, 10'd188, 10'd194, 10'd201,
    10'd208, 10'd216, 10'd222, 10'd230, 10'd238, 10'd244, 10'd252, 10'd260,
    10'd268, 10'd276, 10'd284, 10'd292, 10'd299, 10'd308, 10'd315, 10'd324,
    10'd332, 10'd340, 10'd349, 10'd357, 10'd366, 10'd375, 10'd384, 10'd392,
    10'd401, 10'd410, 10'd419, 10'd428, 10'd436, 10'd446, 10'd454, 10'd464,
    10'd473, 10'd482, 10'd491, 10'd500, 10'd510, 10'd519, 10'd528, 10'd537
  };

  localparam [319:0] TAB_M = {
    10'd90,  10'd94,  10'd98,  10'd102, 10'd106, 10'd108, 10'd112, 10'd116,
    10'd120, 10'd122, 10'd126, 10'd130, 10'd134, 10'd139, 10'd142, 10'd146,
    {16{10'd150}}
  };

  // The inverted sign bits of the product rows add this many quarters.
  localparam [9:0] BIAS = 10'd180;

  function automatic maj(input fa, input fb, input fc);
    maj = (fa & fb) | ((fa | fb) & fc);
  endfunction

  function automatic [2:0] digit(input [1:0] fd);
    digit = {fd[1] & fd[0], fd[1] & ~fd[0], ~fd[1] & ~fd[0]};
  endfunction

  // --------------------------------------------------------------- control
  wire       in_valid  = uio_in[0];
  wire       out_ready = uio_in[1];
  wire [5:0] h = ui_in[5:0];
  wire [5:0] y = {uio_in[7:4], ui_in[7:6]};
  wire       unused = &{1'b0, ena, uio_in[3:2]};

  reg v1, v2, v3;
  reg hv;  // `held` is on offer
  reg ph;  // the two circling results are in swapped order

  wire out_valid = hv | (v3 & ~ph);
  wire stall     = out_valid & ~out_ready;
  wire ph_next   = hv & ~ph;
  wire in_ready  = ~(stall | ph_next);
  wire take      = in_valid & in_ready;

  always @(posedge clk) begin
    v1 <= rst_n & take;
    v2 <= rst_n & (v1 | (v3 & (hv | ph)));
    v3 <= rst_n & v2;
    hv <= rst_n & stall;
    ph <= rst_n & ph_next;
  end

  assign uio_out = {4'b0000, out_valid, in_ready, 2'b00};
  assign uio_oe  = 8'b0000_1100;

  // ------------------------------------------------- stage 1: coefficients
  wire h_lt16 = ~h[5] & ~h[4];
  wire h_le16 = ~h[5] & ~(h[4] & (|h[3:0]));
  wire y_ge20 = y[5] | (y[4] & (y[3] | y[2]));
  wire y_ge24 = y[5] | (y[4] & y[3]);
  wire mild   = (h_le16 & y_ge24) |
                (h_lt16 & (y_ge20 | (y[4] & ~(&h[3:1])) | (~h[3] & (&y[3:1]))));

  wire [4:0] fold = y[4:0] ^ {5{~y[5]}};
  wire [9:0] b_tab;
  wire [4:0] c_tab;
  wire [5:0] w_tab;

  hi_table #(.W(10), .DATA(TAB_B), .SUB(10'd0)) rom_b (.addr(h), .q(b_tab));
  hi_table #(.W(5), .DATA(TAB_C), .SUB(5'd0)) rom_c (.addr(h), .q(c_tab));
  hi_table #(.W(6), .DATA({TAB_W, TAB_W}), .SUB(6'd0)) rom_w (.addr({1'b0, fold}), .q(w_tab));

  reg [9:0] b;
  reg [4:0] c;
  reg [5:0] h1;
  reg       mild1;
  reg [2:0] d2, d1, d0, e1, e0;

  always @(posedge clk) begin
    b     <= (b_tab & {10{~mild}}) | (10'd25 & {10{mild}});
    c     <= c_tab;
    h1    <= h;
    mild1 <= mild;
    d2    <= digit(y[5:4]) & {3{take}};
    d1    <= digit(y[3:2]) & {3{take}};
    d0    <= digit(y[1:0]) & {3{take}};
    e1    <= w_tab[5:3] & {3{take & ~h_le16}};
    e0    <= w_tab[2:0] & {3{take & ~h_le16}};
  end

  // ------------------------------------------------- stage 2: product rows
  wire [10:0] bx = {b[9], b};
  wire [5:0]  cx = {c[4], c};

  wire [10:0] pt  = ({11{d2[2]}} & {b, 1'b1}) | ({11{d2[1]}} & bx) | ({11{d2[0]}} & ~bx);
  wire [8:0]  pms = ({9{d1[2]}} & b[9:1]) | ({9{d1[1]}} & bx[10:2]) | ({9{d1[0]}} & ~bx[10:2]);
  wire [6:0]  pls = ({7{d0[2]}} & b[9:3]) | ({7{d0[1]}} & bx[10:4]) | ({7{d0[0]}} & ~bx[10:4]);
  wire [5:0]  qts = ({6{e1[2]}} & {c, 1'b1}) | ({6{e1[1]}} & cx) | ({6{e1[0]}} & ~cx);
  wire [3:0]  qls = ({4{e0[2]}} & c[4:1]) | ({4{e0[1]}} & cx[5:2]) | ({4{e0[0]}} & ~cx[5:2]);

  // Every row is 0 when stage 1 is empty.
  wire [8:0] pm = {v1 & ~pms[8], pms[7:0]};
  wire [6:0] pl = {v1 & ~pls[6], pls[5:0]};
  wire [5:0] qt = {v1 & ~qts[5], qts[4:0]};
  wire [3:0] ql = {v1 & ~qls[3], qls[2:0]};

  wire [6:0] sa = (pm[6:0] ^ pl) ^ pt[6:0];
  wire [6:0] ka = (pm[6:0] & pl) | ((pm[6:0] | pl) & pt[6:0]);
  wire [5:0] zz = {ka[4:3], ql};
  wire [5:0] sb = (qt ^ zz) ^ sa[5:0];
  wire [5:0] kb = (qt & zz) | ((qt | zz) & sa[5:0]);
  wire sc7 = (pt[7] ^ pm[7]) ^ ka[6];
  wire kc7 = maj(pt[7], pm[7], ka[6]);
  wire sc8 = (pt[8] ^ pm[8]) ^ kc7;
  wire kc8 = maj(pt[8], pm[8], kc7);

  wire [9:0] a_severe;
  wire [9:0] a_mild;
  wire [7:0] result;

  hi_table #(.W(10), .DATA(TAB_A), .SUB(BIAS)) rom_a (.addr(h1), .q(a_severe));
  hi_table #(.W(10), .DATA({TAB_M, TAB_M}), .SUB(BIAS)) rom_m (.addr({1'b0, h1[4:0]}), .q(a_mild));

  // Bit i weighs 2^i eighths.
  reg [10:1] a;
  reg [10:1] u;
  reg [6:1]  w;
  reg        t1, t2, t3, t6, t9;

  always @(posedge clk) begin
    a  <= v1 ? (mild1 ? a_mild : a_severe) : {result, 2'b00};
    u  <= {pt[10:9], sc8, sc7, sa[6], sb[5:1]};
    w  <= kb;
    t1 <= ka[0];
    t2 <= ka[1];
    t3 <= ka[2];
    t6 <= ka[5];
    t9 <= kc8;
  end

  // ------------------------------------------------- stage 3: down to two rows
  wire k1a = ((u[1] | w[1]) & (t1 | a[1])) | (u[1] & w[1]) | (t1 & a[1]);
  wire k1b = u[1] & w[1] & t1 & a[1];

  wire s2  = u[2] ^ w[2] ^ t2;
  wire k2a = maj(u[2], w[2], t2);
  wire k2b = k1b | maj(a[2], k1a, s2);
  wire k2c = a[2] & k1b & s2;

  wire s3  = u[3] ^ w[3] ^ t3;
  wire k3a = maj(u[3], w[3], t3);
  wire s3b = (a[3] ^ k2a) ^ s3;
  wire k3b = maj(a[3], k2a, s3);
  wire s3c = s3b ^ (k2b & ~k2c);
  wire k3c = k2c | (k2b & s3b);

  wire s4  = u[4] ^ w[4] ^ a[4];
  wire k4a = maj(u[4], w[4], a[4]);
  wire s4b = (s4 ^ k3a) ^ k3b;
  wire k4b = maj(s4, k3a, k3b);

  wire s5  = u[5] ^ w[5] ^ a[5];
  wire k5a = maj(u[5], w[5], a[5]);
  wire s5b = s5 ^ k4a;
  wire k5b = s5 & k4a;

  wire s6  = u[6] ^ w[6] ^ t6;
  wire k6a = maj(u[6], w[6], t6);
  wire s6b = (a[6] ^ k5a) ^ s6;
  wire k6b = maj(a[6], k5a, s6);

  wire s7 = (u[7] ^ a[7]) ^ k6a;
  wire k7 = maj(u[7], a[7], k6a);
  wire s8 = (u[8] ^ a[8]) ^ k7;
  wire k8 = maj(u[8], a[8], k7);
  wire s9 = u[9] ^ t9 ^ a[9];
  wire k9 = maj(u[9], t9, a[9]);

  reg p3, m4, n4, p5, g5, p6, g6, p7, g7, p8, p9, g9, p10;

  always @(posedge clk) begin
    p3  <= s3c;
    m4  <= s4b;
    n4  <= k3c;
    p5  <= s5b ^ k4b;
    g5  <= s5b & k4b;
    p6  <= s6b ^ k5b;
    g6  <= s6b & k5b;
    p7  <= s7 ^ k6b;
    g7  <= s7 & k6b;
    p8  <= s8;
    p9  <= s9 ^ k8;
    g9  <= s9 & k8;
    p10 <= (u[10] ^ a[10]) ^ k9;
  end

  // ------------------------------------------------- stage 4: carries, output
  wire c5  = m4 & n4;
  wire c6  = g5 | (p5 & c5);
  wire c7  = g6 | (p6 & c6);
  wire c8  = (g7 | (p7 & g6)) | ((p7 & p6) & c6);
  wire c9  = p8 & c8;
  wire c10 = g9 | ((p9 & p8) & c8);

  assign result = {p10 ^ c10, p9 ^ c9, p8 ^ c8, p7 ^ c7, p6 ^ c6, p5 ^ c5, m4 ^ n4, p3};

  reg [7:0] held;

  assign uo_out = hv ? held : result;

  always @(posedge clk) held <= uo_out;
endmodule

// 64 constants of W bits, entry 0 in the top bits of DATA, each less SUB.
module hi_table #(
    parameter            W    = 10,
    parameter [64*W-1:0] DATA = 0,
    parameter [W-1:0]    SUB  = 0
) (
    input  wire [5:0]   addr,
    output wire [W-1:0] q
);
  wire [64*W-1:0] l6;

  genvar j;
  generate
    for (j = 0; j < 64; j = j + 1) begin : entry
      // Bit-reversed position, so that the low address bits select first.
      localparam integer POS = (j % 2) * 32 + ((j / 2) % 2) * 16 + ((j / 4) % 2) * 8 +
                               ((j / 8) % 2) * 4 + ((j / 16) % 2) * 2 + (j / 32);
      localparam [W-1:0] VAL = DATA[(63-j)*W +: W] - SUB;
      assign l6[POS*W +: W] = VAL;
    end
  endgenerate

  wire [32*W-1:0] l5 = addr[0] ? l6[64*W-1:32*W] : l6[32*W-1:0];
  wire [16*W-1:0] l4 = addr[1] ? l5[32*W-1:16*W] : l5[16*W-1:0];
  wire [8*W-1:0]  l3 = addr[2] ? l4[16*W-1:8*W] : l4[8*W-1:0];
  wire [4*W-1:0]  l2 = addr[3] ? l3[8*W-1:4*W] : l3[4*W-1:0];
  wire [2*W-1:0]  l1 = addr[4] ? l2[4*W-1:2*W] : l2[2*W-1:0];

  assign q = addr[5] ? l1[2*W-1:W] : l1[W-1:0];
endmodule
