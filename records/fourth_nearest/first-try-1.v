// The map is cut into 8x8 tiles. In each tile
//   distance = base + x ramp + y ramp + a one-bit correction,
// with ramp slopes of 0, +-1/2 or +-1. The constant function `fit` derives
// the tables from the stations at elaboration; it builds no hardware.
module fourth_nearest (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [5:0] in_x,
    input  wire [5:0] in_y,
    output reg        out_valid,
    input  wire       out_ready,
    output wire [5:0] out_distance
);
  // One 14-bit lane per station: x, y and x*x + y*y.
  localparam [265:0] SX = {
    14'd2, 14'd4, 14'd12, 14'd13, 14'd15, 14'd16, 14'd20, 14'd23, 14'd23, 14'd25,
    14'd31, 14'd33, 14'd33, 14'd39, 14'd42, 14'd45, 14'd48, 14'd55, 14'd55};
  localparam [265:0] SY = {
    14'd40, 14'd53, 14'd0, 14'd59, 14'd18, 14'd31, 14'd24, 14'd6, 14'd41, 14'd58,
    14'd54, 14'd16, 14'd45, 14'd0, 14'd61, 14'd19, 14'd32, 14'd22, 14'd35};
  localparam [265:0] SQ = {
    14'd1604, 14'd2825, 14'd144, 14'd3650, 14'd549, 14'd1217, 14'd976, 14'd565,
    14'd2210, 14'd3989, 14'd3877, 14'd1345, 14'd3114, 14'd1521, 14'd5485,
    14'd2386, 14'd3328, 14'd3509, 14'd4250};
  localparam [265:0] ONES = {19{14'd1}};

  // Ramps 4..0: slopes -1, +1, -1/2, +1/2, 0. One nibble per position.
  localparam [159:0] RAMPS = {
    32'h01234567, 32'h76543210, 32'h00112233, 32'h33221100, 32'h00000000};

  // Masks for one-hot to binary.
  localparam [239:0] ENC = {
    40'hFF00000000, 40'h00FFFF0000, 40'h00FF00FF00,
    40'hF0F0F0F0F0, 40'hCCCCCCCCCC, 40'hAAAAAAAAAA};

  // Returns {y ramp, x ramp, 6 base bit planes over 2x2 blocks, corrections}.
  // Sets of values are held as 40-bit masks.
  function [165:0] fit;
    input integer tx;
    input integer ty;
    integer i, j, k, x, y, r, t, n, mx, my, bx, by, cost, best;
    reg [265:0] d, m;
    reg [2559:0] w;
    reg [639:0] h, blk, pick;
    reg [159:0] quad, ramps;
    reg [239:0] enc;
    reg [39:0] a, s, whole;
    reg [31:0] ox, oy;
    reg [15:0] o;
    reg [95:0] planes;
    reg [63:0] ok0, ok1, corr, cube, grown;
    reg [2:0] cx, cy;
    begin
      w = 2560'd0;
      h = 640'd0;
      pick = 640'd0;
      quad = 160'd0;
      planes = 96'd0;
      ok0 = 64'd0;
      ok1 = 64'd0;
      corr = 64'd0;
      ramps = RAMPS;
      enc = ENC;

      // For each point, the values v such that v or v + 1 is a right result.
      // r = ceil(true result) changes by at most 1 along this snake path.
      r = 6;
      for (j = 0; j < 8; j = j + 1) begin
        for (i = 0; i < 8; i = i + 1) begin
          k = (j % 2 == 1) ? 7 - i : i;
          x = tx * 8 + k;
          y = ty * 8 + j;
          t = x * x + y * y;
          d = SQ + {19{t[13:0]}} - SX * {259'd0, x[5:0], 1'b0}
                                 - SY * {259'd0, y[5:0], 1'b0};
          r = r - 2;
          n = 0;
          while (n < 4) begin
            r = r + 1;
            t = 8192 + r * r;
            m = ((({19{t[13:0]}} - d) >> 13) & ONES) * ONES;
            n = {18'd0, m[265:252]};
          end
          t = t - 1;
          m = ((({19{t[13:0]}} - d) >> 13) & ONES) * ONES;
          a = (m[265:252] < 14'd4) ? 40'd63 : 40'd31;
          w[(j*8+k)*40 +: 40] = a << (r - 3);
        end
      end

      // Choose the pair of ramps that needs the fewest corrections.
      best = 100000;
      bx = 0;
      by = 0;
      for (mx = 0; mx < 5; mx = mx + 1) begin
        for (i = 0; i < 16; i = i + 1) begin
          o = ramps[mx*32+(i%2)*16 +: 16];
          h[i*40 +: 40] = (w[i*160 +: 40] >> o[3:0])
                        & (w[i*160+40 +: 40] >> o[7:4])
                        & (w[i*160+80 +: 40] >> o[11:8])
                        & (w[i*160+120 +: 40] >> o[15:12]);
        end
        for (my = 0; my < 5; my = my + 1) begin
          for (i = 0; i < 4; i = i + 1) begin
            o = ramps[my*32+(i/2)*16 +: 16];
            k = (i / 2) * 320 + (i % 2) * 40;
            quad[i*40 +: 40] = (h[k +: 40] >> o[3:0])
                             & (h[k+80 +: 40] >> o[7:4])
                             & (h[k+160 +: 40] >> o[11:8])
                             & (h[k+240 +: 40] >> o[15:12]);
          end
          whole = quad[39:0] & quad[79:40] & quad[119:80] & quad[159:120];
          if ((whole & (whole << 1)) != 40'd0) cost = 0;
          else if (whole != 40'd0) cost = 8;
          else cost = 100;
          if (cost != 0 && cost < best) begin
            for (i = 0; i < 4; i = i + 1) begin
              a = quad[i*40 +: 40];
              s = a & (a << 1);
              if (a == 40'd0) cost = cost + 100;
              else if (s == 40'd0) cost = cost + 14;
              else if ((s & whole) == 40'd0) cost = cost + 3;
            end
          end
          cost = cost + (mx + 1) / 2 + (my + 1) / 2;
          if (mx != 0 && mx % 2 != tx / 4) cost = cost + 1;
          if (my != 0 && my % 2 != ty / 4) cost = cost + 1;
          if (cost < best) begin
            best = cost;
            bx = mx;
            by = my;
          end
        end
      end
      ox = ramps[bx*32 +: 32];
      oy = ramps[by*32 +: 32];

      // Possible bases of each 2x2 block, each quadrant and the whole tile.
      blk = {640{1'b1}};
      quad = {160{1'b1}};
      for (i = 0; i < 64; i = i + 1) begin
        a = (w[i*40 +: 40] >> ox[(i%8)*4 +: 4]) >> oy[(i/8)*4 +: 4];
        k = ((i / 16) * 4 + (i % 8) / 2) * 40;
        blk[k +: 40] = blk[k +: 40] & a;
        k = ((i / 32) * 2 + (i % 8) / 4) * 40;
        quad[k +: 40] = quad[k +: 40] & a;
      end
      whole = quad[39:0] & quad[79:40] & quad[119:80] & quad[159:120];

      // Take the base from the largest region that has one.
      for (i = 0; i < 16; i = i + 1) begin
        a = whole;
        if (a == 40'd0) a = quad[((i/8)*2+(i%4)/2)*40 +: 40];
        if (a == 40'd0) a = blk[i*40 +: 40];
        s = a & (a << 1);
        if (s != 40'd0) a = s;
        s = a & 40'h5555555555;
        if (s != 40'd0) a = s;
        s = a & 40'h1111111111;
        if (s != 40'd0) a = s;
        a = a & ~(a - 40'd1);
        pick[i*40 +: 40] = a;
        for (k = 0; k < 6; k = k + 1) begin
          planes[k*16+i] = |(a & enc[k*40 +: 40]);
        end
      end

      // Where may the correction be 0, and where 1?
      for (i = 0; i < 64; i = i + 1) begin
        a = w[i*40 +: 40];
        a = ((a & (a << 1)) >> ox[(i%8)*4 +: 4]) >> oy[(i/8)*4 +: 4];
        s = pick[((i/16)*4+(i%8)/2)*40 +: 40];
        ok0[i] = |(a & s);
        ok1[i] = |((a >> 1) & s);
      end

      // Cover the points that need it with large cubes.
      for (i = 0; i < 64; i = i + 1) begin
        if (!ok0[i] && !corr[i]) begin
          cube = 64'd1 << i;
          for (k = 0; k < 6; k = k + 1) begin
            t = 1 << (k / 2 + 3 * (k % 2));
            if ((i & t) != 0) grown = cube | (cube >> t);
            else grown = cube | (cube << t);
            if ((grown & ~ok1) == 64'd0) cube = grown;
          end
          corr = corr | cube;
        end
      end

      // Ramp code: {falling, full slope, half slope}.
      cx = {(bx == 2 || bx == 4 || (bx == 0 && tx < 4)), (bx > 2), (bx == 1 || bx == 2)};
      cy = {(by == 2 || by == 4 || (by == 0 && ty < 4)), (by > 2), (by == 1 || by == 2)};
      fit = {cy, cx, planes, corr};
    end
  endfunction

  wire [5:0] tile  = {in_y[5], in_x[5], in_y[4], in_x[4], in_y[3], in_x[3]};
  wire [3:0] pair  = {in_y[2:1], in_x[2:1]};
  wire [5:0] point = {in_y[2:0], in_x[2:0]};

  wire [831:0] columns;
  wire [12:0]  entry;

  genvar g, b;
  generate
    for (g = 0; g < 64; g = g + 1) begin : g_tile
      localparam integer TX = (g % 2) + 2 * ((g / 4) % 2) + 4 * ((g / 16) % 2);
      localparam integer TY = ((g / 2) % 2) + 2 * ((g / 8) % 2) + 4 * (g / 32);
      localparam [165:0] F = fit(TX, TY);
      wire [63:0] fixes = F[63:0];
      assign columns[g] = fixes[point];
      for (b = 0; b < 6; b = b + 1) begin : g_bit
        wire [15:0] plane = F[64+b*16 +: 16];
        assign columns[(1+b)*64+g] = plane[pair];
        assign columns[(7+b)*64+g] = F[160+b];
      end
    end
    for (g = 0; g < 13; g = g + 1) begin : g_column
      wire [63:0] column = columns[g*64 +: 64];
      assign entry[g] = column[tile];
    end
  endgenerate

  wire [2:0] ux = in_x[2:0] ^ {3{entry[9]}};
  wire [2:0] uy = in_y[2:0] ^ {3{entry[12]}};
  wire [2:0] ramp_x = (ux & {3{entry[8]}})  | {1'b0, ux[2:1] & {2{entry[7]}}};
  wire [2:0] ramp_y = (uy & {3{entry[11]}}) | {1'b0, uy[2:1] & {2{entry[10]}}};

  reg [5:0] base_q;
  reg [2:0] ramp_x_q, ramp_y_q;
  reg       corr_q;

  assign in_ready = !out_valid || out_ready;

  always @(posedge clk) begin
    out_valid <= !rst && (in_valid || !in_ready);
    if (in_ready) begin
      base_q   <= entry[6:1];
      ramp_x_q <= ramp_x;
      ramp_y_q <= ramp_y;
      corr_q   <= entry[0];
    end
  end

  assign out_distance = base_q + {3'd0, ramp_x_q} + {3'd0, ramp_y_q} + {5'd0, corr_q};
endmodule
