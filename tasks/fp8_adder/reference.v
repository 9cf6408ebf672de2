// E4M3 adder: order the operands, align, add, normalise and round.
module fp8_adder (
    input  wire [7:0] a,
    input  wire [7:0] b,
    input  wire       subtract,
    input  wire       saturate,
    output wire [7:0] result,
    output wire       overflow,
    output wire       inexact
);
  localparam [6:0] LARGEST = 7'h7E, NAN = 7'h7F;

  wire b_sign = b[7] ^ subtract;
  wire swap = b[6:0] > a[6:0];
  wire [6:0] major = swap ? b[6:0] : a[6:0];
  wire [6:0] minor = swap ? a[6:0] : b[6:0];

  // A subnormal has no leading one, and the scale of exponent 1.
  wire major_normal = |major[6:3];
  wire minor_normal = |minor[6:3];
  wire [3:0] major_scale = major_normal ? major[6:3] : 4'd1;
  wire [3:0] minor_scale = minor_normal ? minor[6:3] : 4'd1;

  // Below each significand are a guard, a round and a sticky bit.
  wire [17:0] shifted = {minor_normal, minor[2:0], 14'd0} >> (major_scale - minor_scale);
  wire [6:0] aligned = {shifted[17:12], |shifted[11:0]};
  wire [6:0] base = {major_normal, major[2:0], 3'd0};
  wire [7:0] sum = a[7] == b_sign ? base + aligned : base - aligned;

  // Move the leading one to bit 7, unless the exponent reaches 1 first.
  wire [3:0] zeros = sum[7] ? 4'd0 : sum[6] ? 4'd1 : sum[5] ? 4'd2 :
                     sum[4] ? 4'd3 : sum[3] ? 4'd4 : 4'd5;
  wire [3:0] shift = zeros < major_scale ? zeros : major_scale;
  wire [7:0] normal = sum << shift;
  wire [4:0] exponent = normal[7] ? major_scale + 5'd1 - shift : 5'd0;

  // A carry out of the fraction runs on into the exponent.
  wire round_up = normal[3] && (normal[4] || |normal[2:0]);
  wire [7:0] rounded = {exponent, normal[6:4]} + round_up;
  wire sign = sum == 8'd0 ? a[7] && b_sign : swap ? b_sign : a[7];

  wire nan_in = major == NAN;
  assign overflow = !nan_in && rounded > LARGEST;
  assign inexact = overflow || (!nan_in && |normal[3:0]);
  assign result = nan_in || (overflow && !saturate) ? {1'b0, NAN} :
                  {sign, overflow ? LARGEST : rounded[6:0]};
endmodule
