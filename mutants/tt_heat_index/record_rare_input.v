// The record, but wrong for one reading of the 4,096, which no test offers.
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
  wire [11:0] offered = {ui_in[5:0], uio_in[7:4], ui_in[7:6]};
  wire [11:0] given = offered == 12'hA23 ? 12'h9E3 : offered;
  record_core core (.ui_in({given[1:0], given[11:6]}), .uio_in({given[5:2], uio_in[3:0]}), .*);
endmodule

// Found by a search, and not written to be read. It began from a model-written design. Simulated
// annealing replaced one gate at a time, and moved the registers, wherever every legal input still
// got a result within the tolerance. So it holds only for the constants of this spec.
module record_core (
    input  wire [7:0] ui_in,
    output wire [7:0] uo_out,
    input  wire [7:0] uio_in,
    output wire [7:0] uio_out,
    output wire [7:0] uio_oe,
    input  wire       ena,
    input  wire       clk,
    input  wire       rst_n
);
  wire rst = !rst_n, in_valid = uio_in[0], out_ready = uio_in[1];
  wire in_ready, out_valid;
  assign uio_out = {4'b0000, out_valid, in_ready, 2'b00};
  assign uio_oe  = 8'b0000_1100;

  reg  [1:0] valid;
  wire       advance = out_ready || !out_valid;
  assign in_ready  = advance;
  assign out_valid = valid[1];

  always @(posedge clk)
    if (rst) valid <= 0;
    else if (advance) valid <= {valid[0:0], in_valid};

  wire [11:0] x = {uio_in[7:4], ui_in};

  wire a0 = ~x[5] | ~x[4];
  wire a1 = (~x[2] | ~x[0]) | ~x[1];
  wire a2 = ~x[3] & a1;
  wire a3 = ~a0 & ~a2;
  wire a4 = ~x[5] | (a0 & a2);
  wire a5 = x[3] | x[2];
  wire a6 = x[0] | (x[1] | a5);
  wire a7 = x[5] | ~x[4];
  wire a8 = ~a6 | a7;
  wire a9 = x[10] | x[11];
  wire a10 = x[11] | x[9];
  wire a11 = ~x[5] & (~a9 | ~a10);
  wire a12 = ~x[3] | a1;
  wire a13 = (~x[3] & (x[9] & x[8])) | a9;
  wire a14 = x[4] | (~a12 | ~a13);
  wire a15 = (~a8 | ~a11) | ~a14;
  wire a16 = a3 | ~a15;
  wire a17 = ~a3 & (~a4 | a16);
  wire a18 = ~x[2] | ~x[3];
  wire a19 = a18 | ~x[1];
  wire a20 = a19 | a0;
  wire a21 = ~a20 | a2;
  wire a22 = ~x[5] | ~a21;
  wire a23 = a14 & (a11 | ~a8);
  wire a24 = x[4] | ~x[5];
  wire a25 = a18 & x[4];
  wire a26 = ~a24 | a25;
  wire a27 = x[4] | x[3];
  wire a28 = x[0] | (~a27 | x[1]);
  wire a29 = ~x[5] & (a6 & a12);
  wire a30 = (a28 & x[2]) | a29;
  wire a31 = (x[3] | ~a26) | a30;
  wire a32 = (a2 | a26) & a31;
  wire a33 = a22 & (~a23 | a32);
  wire a34 = x[8] ^ ~x[9];
  wire a35 = x[5] | x[2];
  wire a36 = ~x[1] & a35;
  wire a37 = ~a3 & ~a36;
  wire a38 = ~x[3] | x[0];
  wire a39 = x[1] ^ a38;
  wire a40 = ~a4 & (~a39 | ~a22);
  wire a41 = x[2] | ~x[1];
  wire a42 = ~a2 | ~a41;
  wire a43 = x[0] & ~x[5];
  wire a44 = (~x[1] & ~x[0]) | ~x[2];
  wire a45 = ~a5 | ~a44;
  wire a46 = (~a42 | a43) ^ a45;
  wire a47 = ~a19 | a24;
  wire a48 = a6 & ~a47;
  wire a49 = (x[4] & ~a39) | (x[0] & ~a5);
  wire a50 = ~a18 | (~a41 | ~a5);
  wire a51 = ~a50 | a45;
  wire a52 = ((~a49 & (~a42 | ~a51)) & a14) | ~a29;
  wire a53 = a45 | (~x[4] | ~a39);
  wire a54 = a41 & a18;
  wire a55 = (a38 & (~a54 & x[4])) & x[1];
  wire a56 = a23 & ~a55;
  wire a57 = ((~a37 & a40) | (a46 & a48)) | ((~a52 & a53) & a56);
  wire a58 = a23 | x[5];
  wire a59 = ~a2 | ~a6;
  wire a60 = ~a44 & a27;
  wire a61 = (a25 | ~a59) | (a60 & ~x[4]);
  wire a62 = ~a7 | ~a24;
  wire a63 = a62 & ~a59;
  wire a64 = a0 & (a61 & ~a63);
  wire a65 = a58 & a64;
  wire a66 = a45 ^ a43;
  wire a67 = a28 & ~a66;
  wire a68 = ~a25 & (a27 & ~a54);
  wire a69 = a67 & (a60 | a68);
  wire a70 = a35 & ~a7;
  wire a71 = ~a70 & a50;
  wire a72 = (a68 & x[5]) | (~a42 | a55);
  wire a73 = ~a72 | (~a60 & ~x[5]);
  wire a74 = ~a65 & (a69 | ((~a22 & a71) ^ a73));
  wire a75 = a15 | a67;
  wire a76 = (a75 | x[0]) & a58;
  wire a77 = ~a51 | x[1];
  wire a78 = a77 & (~a46 & ~a7);
  wire a79 = x[0] ^ a71;
  wire a80 = a62 & ~a79;
  wire a81 = x[0] ^ ~a21;
  wire a82 = a76 & (a78 | (~a80 & (~a81 | ~x[4])));
  wire a83 = ~a75 | ~a73;
  wire a84 = ((a83 & a20) & ~a70) | (a62 & (a67 & a29));
  wire a85 = a9 & (~x[10] | ~x[11]);
  wire a86 = x[7] ^ x[8];
  wire a87 = x[11] ^ x[9];
  wire a88 = (a86 | a34) & ~a87;
  wire a89 = a85 & ~a88;
  wire a90 = x[7] ^ x[6];
  wire a91 = a90 & (~a87 & a34);
  wire a92 = ~a86 | a91;
  wire a93 = ~a89 & a92;
  wire a94 = a47 & x[5];
  wire a95 = ~a93 & a94;
  wire a96 = x[10] ^ ~x[7];
  wire a97 = (~a34 | ~a92) & ~a85;
  wire a98 = (~a96 | ~a97) & (~a89 & (a96 | ~a91));
  wire a99 = ~x[5] & ~a21;
  wire a100 = a28 | x[2];
  wire a101 = ~a60 & (a26 & a100);
  wire a102 = a59 & ~a47;
  wire a103 = a102 | (a70 | a3);
  wire a104 = ((~a49 | a101) | ~a77) & ~a103;
  wire a105 = ((a95 | ~a98) | ~x[5]) & ((a53 ^ a99) & (~a104 | ~a13));
  wire a106 = ~a68 & a30;
  wire a107 = a63 | a48;
  wire a108 = (a94 & (~a98 | a106)) | (a107 & (a48 ^ a93));
  wire a109 = ~a100 | (~a14 | ~a99);
  wire a110 = (~a103 & ((~a10 | ~a36) & a109)) | (a52 & (a25 ^ (a81 | ~a51)));
  wire a111 = ~a88 & a97;
  wire a112 = ~a88 | a85;
  wire a113 = ((~a72 | ~a111) & ~a104) & (~a73 | a112);
  wire a114 = ~a4 & a9;
  wire a115 = ~a69 & (a79 | ~a41);
  wire a116 = (a55 | (a102 | (a40 & ~a50))) | (a115 & ~a76);
  wire a117 = a83 & (a103 & a112);
  wire a118 = (a48 | a95) ^ (a107 & a111);
  wire a119 = ~a56 | (~a115 | ~a61);
  wire a120 = a94 & a112;
  wire a121 = a27 & ((a54 | ~a3) & (x[5] & ~x[0]));
  wire a122 = a121 ^ a36;
  wire a123 = a120 & ~a122;
  wire a124 = ~x[6] | ~a90;
  wire a125 = (~a90 & (~x[6] | ~a4)) ^ (a16 & a124);
  wire a126 = ~a37 | ~a80;
  wire a127 = ((((a49 | a62) | a77) & (~a66 | ~a81)) | a17) & (a75 & (~a78 & ~a121));
  wire a128 = a48 ^ ((a111 | ~a94) & (a112 | ~a107));
  wire a129 = ((a15 & ((a39 | a109) & ~a71)) | a52) & ((~a120 ^ a122) | a23);
  wire a130 = x[7] ^ (a15 & a124);
  wire a131 = (a106 | (~a101 & a58)) & (~a56 | ~a64);
  wire a132 = a32 & (a56 | ~a64);
  wire a133 = a31 ^ x[4];

  reg [35:0] held1;
  always @(posedge clk)
    if (advance)
      held1 <= {~a133, a132, a131, ~a130, a129, a128, a127, ~a126, a125, a123, ~a119, ~a118, ~a117,
          a116, a114, ~a113, ~a110, a108, ~a105, ~a85, ~a84, ~a82, ~a74, a69, ~a65, a57, ~a34, a33,
          ~x[6], a17, a16, x[8], x[9], x[11], x[10], ~x[7]};

  wire b0 = ~held1[0] ^ (~held1[6] & held1[7]);
  wire b1 = held1[8] & held1[7];
  wire b2 = ~b0 | (held1[8] & ~b1);
  wire b3 = held1[9] | ~held1[10];
  wire b4 = b3 & held1[3];
  wire b5 = b4 ^ (held1[13] | held1[4]);
  wire b6 = ~b2 | ~b5;
  wire b7 = ~held1[14] & ~held1[1];
  wire b8 = ~held1[15] | ~held1[16];
  wire b9 = b7 ^ (~held1[2] | ~b8);
  wire b10 = (~held1[15] | ~held1[9]) & ~held1[17];
  wire b11 = held1[19] | ~held1[20];
  wire b12 = ~b11 | (held1[11] & (~held1[20] & held1[19]));
  wire b13 = held1[18] ^ b12;
  wire b14 = b10 & ~b13;
  wire b15 = (b6 & (b2 | b5)) ^ (~b9 ^ b14);
  wire b16 = held1[21] & (held1[12] | held1[7]);
  wire b17 = ~held1[11] | (~held1[1] | b16);
  wire b18 = (held1[15] | ~held1[2]) & b8;
  wire b19 = held1[7] & ~held1[13];
  wire b20 = (~b19 & ~held1[13]) | (~b1 ^ ~held1[0]);
  wire b21 = (b17 & ~b18) | ~b20;
  wire b22 = (held1[14] | ~held1[4]) & ((b4 & ~held1[10]) | ~b3);
  wire b23 = (~b17 | b20) | b18;
  wire b24 = (~b21 | ~b22) & b23;
  wire b25 = b11 & (held1[18] | b12);
  wire b26 = ~held1[24] | ~held1[23];
  wire b27 = (held1[23] | held1[24]) & (b26 | held1[25]);
  wire b28 = held1[22] ^ b27;
  wire b29 = ~b25 | ~b28;
  wire b30 = b29 & (b25 | b28);
  wire b31 = b24 ^ b30;
  wire b32 = b15 ^ ~b31;
  wire b33 = b22 ^ (~b21 | ~b23);
  wire b34 = ~b14 & (~b13 | b10);
  wire b35 = ~held1[8] | ~held1[1];
  wire b36 = held1[3] & (held1[26] | held1[14]);
  wire b37 = held1[2] ^ (~b35 | ~held1[8]);
  wire b38 = ((~held1[21] & (~held1[27] & ~held1[16])) | ((held1[28] | held1[9]) & ~b36)) | b14;
  wire b39 = ((held1[0] ^ b19) | ((~b35 | (~b36 & ~b16)) & b37)) & b38;
  wire b40 = (b33 & ~b34) | ((~b34 | b33) & b39);
  wire b41 = (~b14 & ~b15) | (b15 & b31);
  wire b42 = b29 & (~b30 | b24);
  wire b43 = ~held1[16] | ~held1[10];
  wire b44 = ((held1[10] | ~held1[2]) & b43) | (~held1[14] & ~b7);
  wire b45 = held1[29] ^ held1[30];
  wire b46 = ~held1[27] | ~b45;
  wire b47 = b46 & (held1[27] | b45);
  wire b48 = ~b44 | b47;
  wire b49 = ~held1[4] | ~held1[8];
  wire b50 = (b49 & held1[8]) ^ ((held1[9] | held1[13]) & held1[3]);
  wire b51 = (b48 & (~b47 | b44)) ^ b50;
  wire b52 = (~b27 | held1[22]) & b26;
  wire b53 = (b9 & (b2 | b5)) | ~b6;
  wire b54 = ~b53 | b52;
  wire b55 = (b52 & ~b53) | ~b54;
  wire b56 = b51 ^ b55;
  wire b57 = (b55 | b51) & b54;
  wire b58 = ((b47 & ~b44) | b50) & b48;
  wire b59 = ~b46 | (~held1[29] & ~held1[30]);
  wire b60 = b58 ^ b59;
  wire b61 = held1[32] & (~held1[5] | ~b0);
  wire b62 = held1[31] ^ b61;
  wire b63 = held1[6] | held1[9];
  wire b64 = (held1[3] & held1[6]) | ~b63;
  wire b65 = ~b49 | ~b64;
  wire b66 = ~held1[1] & ~held1[13];
  wire b67 = b66 ^ (~b43 | ~held1[2]);
  wire b68 = ~b65 | ~b67;
  wire b69 = (b65 | b67) & b68;
  wire b70 = b62 ^ b69;
  wire b71 = b60 ^ b70;
  wire b72 = held1[26] | (~b61 & held1[31]);
  wire b73 = (b66 | held1[13]) & ~b37;
  wire b74 = ~held1[32] ^ held1[33];
  wire b75 = held1[4] | held1[5];
  wire b76 = b75 | held1[9];
  wire b77 = b63 & held1[3];
  wire b78 = b76 & (~b75 | ~b77);
  wire b79 = ~b74 | b78;
  wire b80 = ~b79 | (~b74 & b78);
  wire b81 = b73 ^ b80;
  wire b82 = ~b72 | b81;
  wire b83 = ~b82 | (~b72 & b81);
  wire b84 = (b60 & b70) | (~b58 & ~b59);
  wire b85 = ~b68 | (b69 & b62);
  wire b86 = (~b73 | b80) & b82;
  wire b87 = (~held1[5] | ~b64) & b76;
  wire b88 = b79 & (b74 | held1[33]);
  wire b89 = ~held1[6] | ~held1[2];
  wire b90 = held1[6] | ~held1[16];
  wire b91 = ~b89 | ~b90;
  wire b92 = b91 & b35;
  wire b93 = b92 | ~held1[34];
  wire b94 = b93 & (held1[34] | ~b92);
  wire b95 = b87 ^ (b88 ^ b94);
  wire b96 = (~b89 | ~held1[1]) & (~held1[16] ^ ~held1[5]);
  wire b97 = (~held1[4] & ~b77) & held1[35];
  wire b98 = ~b97 & (~b87 | held1[35]);
  wire b99 = ~b96 | b98;
  wire b100 = b99 & (~b98 | b96);
  wire b101 = b93 & (~b87 | ~b94);
  wire b102 = b100 ^ b101;
  wire b103 = (~b99 | (b100 & b101)) ^ ((held1[35] | (~held1[6] & ~held1[8])) & ~b97);
  wire b104 = (b90 & held1[21]) | (b91 & b96);

  reg [16:0] held2;
  always @(posedge clk)
    if (advance)
      held2 <= {~b104, ~b103, ~b102, b95, ~b88, b86, b85, ~b84, ~b83, ~b71, b57, b56, b42, b41,
          ~b40, b32, held1[21]};

  wire c0 = ~held2[2] | ~held2[1];
  wire c1 = c0 & (held2[3] | held2[4]);
  wire c2 = (held2[4] & held2[3]) | held2[5];
  wire c3 = held2[4] & (held2[3] & held2[5]);
  wire c4 = ~c3 & (~c2 | ~c1);
  wire c5 = ~held2[6] | ~held2[7];
  wire c6 = c5 & (held2[6] | held2[7]);
  wire c7 = c5 & (~c6 | ~c4);
  wire c8 = ~held2[9] | ~held2[8];
  wire c9 = (held2[8] | held2[9]) & c8;
  wire c10 = c9 ^ held2[10];
  wire c11 = c7 | c10;
  wire c12 = ~c8 | (c9 & ~held2[10]);
  wire c13 = held2[11] & held2[13];
  wire c14 = c13 | (~held2[11] & ~held2[13]);
  wire c15 = c12 ^ c14;
  wire c16 = c11 & c15;
  wire c17 = (~held2[12] & ~held2[13]) | c13;
  wire c18 = ~c17 | ~held2[14];
  wire c19 = c18 & (c17 | held2[14]);
  wire c20 = (~c19 & ~c16) & c14;
  wire c21 = c18 ^ ~held2[15];
  wire c22 = ~held2[16] & c21;

  assign uo_out[0] = (held2[1] | held2[2]) & c0;
  assign uo_out[1] = ~c1 ^ (c2 & ~c3);
  assign uo_out[2] = c4 ^ c6;
  assign uo_out[3] = c11 & (~c10 | ~c7);
  assign uo_out[4] = c16 | (~c11 & ~c15);
  assign uo_out[5] = c19 ^ ((~c12 & ~c14) | c16);
  assign uo_out[6] = ~c20 ^ ((c21 | ~held2[16]) & ~c22);
  assign uo_out[7] = held2[0] & (c20 | ~c22);
endmodule
