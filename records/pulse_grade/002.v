// Found by a search, and not written to be read. It began from a model-written design. Simulated
// annealing replaced one gate at a time, and moved any registers, wherever every legal input still
// got a result within the tolerance. So it holds only for the constants of this spec.
module pulse_grade (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [ 3:0] in_a,
    input  wire [ 3:0] in_b,
    input  wire [ 3:0] in_c,
    input  wire [ 3:0] in_d,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [ 2:0] out_grade
);
  reg  [0:0] valid;
  wire       advance = out_ready || !out_valid;
  assign in_ready  = advance;
  assign out_valid = valid[0];

  always @(posedge clk)
    if (rst) valid <= 0;
    else if (advance) valid <= in_valid;

  wire [15:0] x = {in_d, in_c, in_b, in_a};

  wire a0 = ~x[11] | x[7];
  wire a1 = (~x[11] & x[7]) | ~a0;
  wire a2 = x[15] | x[11];
  wire a3 = x[6] | x[7];
  wire a4 = x[3] | x[14];
  wire a5 = (a1 & (~a2 | ~a3)) | ~a4;
  wire a6 = x[15] | x[14];
  wire a7 = ~a6 | x[2];
  wire a8 = ~x[3] & ~x[15];
  wire a9 = ~x[13] | ((a4 & ~x[7]) & ~a8);
  wire a10 = a7 ^ a9;
  wire a11 = (~a5 | ~a10) & (~a7 | ~a9);
  wire a12 = x[10] & x[5];
  wire a13 = x[15] | x[10];
  wire a14 = ~x[1] | ~x[15];
  wire a15 = a2 & (a13 & a14);
  wire a16 = a12 ^ ~a15;
  wire a17 = x[0] ^ x[4];
  wire a18 = x[8] | ~a17;
  wire a19 = ~a18 | (x[0] & x[4]);
  wire a20 = (~a12 & a15) | (a16 & ~a19);
  wire a21 = a11 ^ a20;
  wire a22 = x[6] & x[7];
  wire a23 = ~x[14] & x[7];
  wire a24 = x[14] & ~x[15];
  wire a25 = a22 & (~x[11] | (~a8 & ((~x[10] & a23) | a24)));
  wire a26 = ~x[2] | x[14];
  wire a27 = ~a26 | (x[14] & ~x[2]);
  wire a28 = x[9] ^ a27;
  wire a29 = a25 & a28;
  wire a30 = ~a29 & (a25 | a28);
  wire a31 = ~x[15] | ~x[10];
  wire a32 = (a24 | x[7]) & ((~a1 & x[15]) | (~x[3] & (~a3 | (~x[5] & ~a31))));
  wire a33 = a29 | (a30 & ~a32);
  wire a34 = (a21 & ~a33) | (a11 & a20);
  wire a35 = a13 & a31;
  wire a36 = (x[6] | ~a35) & a31;
  wire a37 = ~a36 & ~a1;
  wire a38 = a37 | (a36 & a1);
  wire a39 = a13 | ~x[5];
  wire a40 = a39 & ~x[3];
  wire a41 = ~a38 | a40;
  wire a42 = ~a41 | (~a38 & a40);
  wire a43 = x[5] & ~a12;
  wire a44 = a43 ^ a8;
  wire a45 = x[6] ^ a35;
  wire a46 = a44 | a45;
  wire a47 = ~a26 | (~x[9] & ~a27);
  wire a48 = a46 & (~a45 | ~a44);
  wire a49 = a46 & (a47 | ~a48);
  wire a50 = a42 ^ a49;
  wire a51 = x[7] & ~x[10];
  wire a52 = x[13] | ~a22;
  wire a53 = (~a23 | x[11]) & (~a52 | ((~x[3] | (~x[11] | ~x[2])) & (x[15] | x[13])));
  wire a54 = a51 | ~a53;
  wire a55 = ~a51 | (a53 & ~a24);
  wire a56 = ((x[2] | ~a23) & ((x[5] | ~x[15]) | x[6])) & (~a14 | ~x[1]);
  wire a57 = a54 & (~a55 | ~a56);
  wire a58 = x[9] | (a6 & ~x[10]);
  wire a59 = x[12] | (a58 & x[11]);
  wire a60 = (~a58 | (~x[11] | ~x[12])) & a59;
  wire a61 = ~a59 | (a60 & ~a43);
  wire a62 = (~a2 | (x[14] | (a52 & ~a8))) & (x[2] | x[15]);
  wire a63 = a18 & (a17 | ~x[8]);
  wire a64 = a62 | ~a63;
  wire a65 = (~x[9] | ~x[7]) & ((~x[13] | (~a24 | a1)) & (a0 | ~x[5]));
  wire a66 = (a39 & a63) | ~a62;
  wire a67 = a64 & (~a65 | ~a66);
  wire a68 = a61 | a57;
  wire a69 = (~a57 | ~a61) & (a67 | ~a68);
  wire a70 = a48 ^ ~a47;
  wire a71 = a69 | a70;
  wire a72 = a30 ^ a32;
  wire a73 = a19 ^ a16;
  wire a74 = a10 ^ a5;
  wire a75 = ~a74 | ~a73;
  wire a76 = (a73 | a74) & a75;
  wire a77 = (a72 | ~a76) & a75;
  wire a78 = ~a69 | ~a70;
  wire a79 = a21 ^ a33;
  wire a80 = (a68 & (~a57 | ~a61)) ^ a67;
  wire a81 = a60 ^ a43;
  wire a82 = (a55 & a54) ^ a56;
  wire a83 = a81 ^ ~a82;
  wire a84 = (a66 & a64) ^ a65;
  wire a85 = (a83 | ~a84) & (a81 | a82);
  wire a86 = a76 ^ a72;
  wire a87 = a37 | ~a0;
  wire a88 = (a49 & ~a42) | ~a41;
  wire a89 = a84 ^ a83;

  reg [11:0] held1;
  always @(posedge clk)
    if (advance)
      held1 <= {a89, a88, ~a87, ~a86, ~a85, ~a80, ~a79, a78, a77, a71, a50, a34};

  wire b0 = held1[0] ^ held1[1];
  wire b1 = held1[2] & held1[4];
  wire b2 = ~held1[2] | (~held1[3] & b1);
  wire b3 = b0 & b2;
  wire b4 = ~b3 & (b0 | b2);
  wire b5 = (~held1[6] & ~held1[7]) | ~held1[8];
  wire b6 = ~held1[7] | ~held1[6];
  wire b7 = held1[5] | (b5 & b6);
  wire b8 = held1[3] ^ b1;
  wire b9 = ~held1[5] | (~b6 | ~b5);
  wire b10 = b7 & (b8 | ~b9);
  wire b11 = ~b4 & b10;
  wire b12 = held1[9] & held1[10];
  wire b13 = ~b12 & (held1[9] | held1[10]);
  wire b14 = b13 ^ (~b3 & (held1[0] | held1[1]));
  wire b15 = b11 | ~b14;
  wire b16 = b8 ^ (b9 & b7);
  wire b17 = ((~held1[6] & ~held1[7]) | ~b6) ^ ~held1[8];
  wire b18 = (b16 & ~b17) | b11;
  wire b19 = ~b16 & b17;
  wire b20 = b10 | ~b4;
  wire b21 = held1[9] & (~b15 & (b19 | ~b20));
  wire b22 = b14 | ~b20;
  wire b23 = b16 & (b15 & b22);
  wire b24 = ~b23 & b22;
  wire b25 = b22 | (~b12 & b18);
  wire b26 = ((b15 | (b18 & held1[11])) | b21) & (b24 | ((held1[11] | ~b19) & ~b25));

  assign out_grade[0] = b26;
  assign out_grade[1] = b25 & (~b23 & ~b21);
  assign out_grade[2] = ~b12 & (~b13 | ~b24);
endmodule
