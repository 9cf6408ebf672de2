// Found by a search, and not written to be read. It began from a model-written design. Simulated
// annealing replaced one gate at a time, and moved the registers, wherever every legal input still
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

  wire a0 = ~x[7] | x[14];
  wire a1 = a0 & x[15];
  wire a2 = x[6] ^ x[13];
  wire a3 = ~x[12] | x[5];
  wire a4 = ~a2 & a3;
  wire a5 = x[13] | ~x[6];
  wire a6 = a4 | ~a5;
  wire a7 = (x[7] | ~x[14]) & a0;
  wire a8 = a6 & a7;
  wire a9 = x[7] ^ ~x[15];
  wire a10 = a9 | x[14];
  wire a11 = ~a1 & (a8 | ~a10);
  wire a12 = x[10] | (~x[9] | ~x[8]);
  wire a13 = x[10] & x[11];
  wire a14 = ~x[9] | ~x[10];
  wire a15 = ~x[11] & a14;
  wire a16 = ~a12 | (a13 | a15);
  wire a17 = ~a16 | ~x[11];
  wire a18 = a8 | (~a6 & ~a7);
  wire a19 = ~a1 | a8;
  wire a20 = a17 ^ a18;
  wire a21 = a4 | (~a3 & a2);
  wire a22 = ~x[10] | x[9];
  wire a23 = (a14 & (a22 | a13)) & a16;
  wire a24 = a21 & ~a23;
  wire a25 = ((a17 | ~a18) & a19) & (a20 | ~a24);
  wire a26 = a11 & a25;
  wire a27 = ~x[11] & x[7];
  wire a28 = x[11] & ~x[7];
  wire a29 = ~x[5] | x[9];
  wire a30 = x[8] | ~x[4];
  wire a31 = (~x[5] & x[9]) | (a29 & a30);
  wire a32 = ~x[10] | x[6];
  wire a33 = (~x[6] | x[10]) & a32;
  wire a34 = (a31 & a33) | ~a32;
  wire a35 = (a27 | a28) & ~a34;
  wire a36 = a27 | (~a34 & ~a28);
  wire a37 = (a35 | ~a18) & a36;
  wire a38 = a35 | (~a28 & ~a1);
  wire a39 = (a11 | a37) & (a19 & a38);
  wire a40 = a31 ^ a33;
  wire a41 = a21 & a40;
  wire a42 = a35 | ~a36;
  wire a43 = a18 ^ a42;
  wire a44 = ~a41 & (a38 & a43);
  wire a45 = a39 | a44;
  wire a46 = ~a15 | ~x[3];
  wire a47 = ~a28 & (a46 | ~a3);
  wire a48 = a10 & a47;
  wire a49 = ~a15 & ~x[3];
  wire a50 = ~a35 & (~a48 & ~a49);
  wire a51 = ((~x[9] | x[5]) & a29) ^ a30;
  wire a52 = a3 & (x[12] | ~x[5]);
  wire a53 = ~a5 | (~a2 & x[14]);
  wire a54 = a53 & a9;
  wire a55 = ~a52 & (~a54 | ~a13);
  wire a56 = (a51 & ~a55) | (a3 & ~a48);
  wire a57 = ~a41 & (a21 | a40);
  wire a58 = a56 ^ a57;
  wire a59 = ~a50 & a58;
  wire a60 = a41 | (a57 & a56);
  wire a61 = a60 ^ ~a43;
  wire a62 = a59 | ~a61;
  wire a63 = (a45 & a62) & (a61 | ~a59);
  wire a64 = ~x[3] | ~x[0];
  wire a65 = ~a64 & x[1];
  wire a66 = ~a65 | ~x[2];
  wire a67 = a66 & (a65 | x[2]);
  wire a68 = ~x[10] | ~x[8];
  wire a69 = x[9] | ~a68;
  wire a70 = a13 & a69;
  wire a71 = ~a15 & ~a70;
  wire a72 = ~a46 | (a67 & a71);
  wire a73 = a67 ^ a71;
  wire a74 = a12 & a22;
  wire a75 = (~x[9] | (a68 & x[10])) | ~x[11];
  wire a76 = (~a70 & ~a74) | ~a75;
  wire a77 = a64 ^ x[1];
  wire a78 = ~a12 | ((~x[11] ^ a69) | (a64 & (x[3] | x[0])));
  wire a79 = (a76 & a77) | ((a77 | ~a74) & ~a78);
  wire a80 = a66 & (~a73 | a79);
  wire a81 = ~a49 & (a72 | ~a80);
  wire a82 = a79 ^ a73;
  wire a83 = a9 & ~a7;
  wire a84 = ~a83 & a10;
  wire a85 = a54 ^ a84;
  wire a86 = ~a82 | a85;
  wire a87 = a1 | (~a53 & a83);
  wire a88 = a87 & (a72 | ~a49);
  wire a89 = a81 | (a86 & a88);
  wire a90 = a85 & ~a82;
  wire a91 = (a78 ^ a77) ^ a76;
  wire a92 = ((a53 | a9) & ~a54) | (x[14] & ~a5);
  wire a93 = a91 & ~a92;
  wire a94 = a89 & ((~a86 | a90) ^ a93);
  wire a95 = ~x[8] | ~x[4];
  wire a96 = (~a95 | (x[3] | ~a51)) & a0;
  wire a97 = ~a96 | x[3];
  wire a98 = x[15] ^ a40;
  wire a99 = a98 ^ a96;
  wire a100 = ~a0 | ~x[3];
  wire a101 = (a97 & ~a99) ^ ((~x[15] ^ a100) | ~a98);
  wire a102 = a36 & (a101 | a42);
  wire a103 = a102 & a99;
  wire a104 = ~a12 | x[1];
  wire a105 = x[3] | ~a104;
  wire a106 = ~a92 | (~a105 & ~a49);
  wire a107 = ~a93 & ((a106 | a91) & a89);
  wire a108 = (a59 | (~a58 & a50)) & a45;
  wire a109 = a107 & a108;
  wire a110 = a11 | a25;
  wire a111 = a110 & (a20 ^ a24);
  wire a112 = ~a13 & (a75 | a83);
  wire a113 = a70 ^ (~a112 & a84);
  wire a114 = a113 & a83;
  wire a115 = a14 & a69;
  wire a116 = (~a9 | a115) & ~a112;
  wire a117 = (a47 & ~a35) & (x[6] | ~x[2]);
  wire a118 = a117 ^ ~a21;
  wire a119 = a55 | a118;
  wire a120 = ~a117 | a21;
  wire a121 = ~a11 & (a120 | a18);
  wire a122 = (a116 & (a9 | ~a115)) | ((~a55 | ~a118) & (a119 & a121));
  wire a123 = ~a114 & a122;
  wire a124 = x[11] ^ a74;
  wire a125 = ~a105 | (~a104 & ~a100);
  wire a126 = a124 ^ a125;
  wire a127 = a126 & a106;
  wire a128 = ~a72 | a80;
  wire a129 = a16 ^ x[2];
  wire a130 = a105 & (a125 | ~a124);
  wire a131 = (x[2] & ~a16) | (~a129 & ~a130);
  wire a132 = ~a49 & (a131 | ~a46);
  wire a133 = a129 ^ a130;
  wire a134 = a85 & ~a133;
  wire a135 = ~a133 | a85;
  wire a136 = ~a134 & (~a127 | ~a135);
  wire a137 = ~a131 & a49;
  wire a138 = ~a132 & (a87 | a137);
  wire a139 = (~a128 | (~a1 & a132)) | (a136 & ~a138);
  wire a140 = (a127 | (~a126 & a92)) & ~a139;
  wire a141 = a138 & (~a136 | (a87 & a137));
  wire a142 = ~a139 & ((~a134 & a135) ^ ~a127);
  wire a143 = ((~a119 ^ (~a120 | ~a18)) | ~a121) & (~a19 | (~a116 ^ a113));
  wire a144 = a107 | a108;
  wire a145 = (~a52 | ~a1) & ~a70;
  wire a146 = ~a8 & ((x[4] | ~a25) & (a36 | ~a145));
  wire a147 = a115 | x[8];
  wire a148 = ~a27 & (a147 | (a145 & (~a112 | x[3])));
  wire a149 = ~a24 & (a21 | ~a23);
  wire a150 = a110 & (~a148 | ~a149);
  wire a151 = ~a139 & ~a141;
  wire a152 = (a145 | (a83 | ~a143)) & a19;
  wire a153 = a42 & a101;
  wire a154 = a11 & a37;
  wire a155 = (a154 & ~a60) & a50;
  wire a156 = (a39 & (a44 | (a154 | ~a62))) & ~a155;
  wire a157 = (~a128 | a87) & a81;
  wire a158 = ~a88 | a128;
  wire a159 = ~a86 | (~a90 & ~a93);
  wire a160 = (~a157 | ~a158) ^ (a159 | (~a81 & ~a88));
  wire a161 = (a148 | a149) & a150;
  wire a162 = ((~a147 | ~a95) & (a36 & a97)) | ((~a87 & (a11 | ~a51)) & ~a52);
  wire a163 = a158 & a162;
  wire a164 = a155 | ((~a159 & a157) | ~a158);

  reg [24:0] held1;
  always @(posedge clk)
    if (advance)
      held1 <= {a164, a163, ~a161, a160, a156, ~a153, ~a152, a151, a150, ~a146, a144, ~a143, ~a142,
          ~a141, ~a140, a123, a114, ~a111, ~a109, ~a103, a102, ~a94, a63, a26, ~x[15]};

  wire b0 = ~held1[3] | ~held1[2];
  wire b1 = ((~held1[2] & ~held1[3]) | ~held1[5]) & b0;
  wire b2 = held1[1] ^ ~b1;
  wire b3 = ~held1[6] | ~held1[7];
  wire b4 = ~b2 | b3;
  wire b5 = b3 & ~b2;
  wire b6 = (~held1[9] | ~held1[10]) & ~held1[8];
  wire b7 = ~held1[11] | (~held1[12] | ~held1[13]);
  wire b8 = b7 & (held1[13] | held1[12]);
  wire b9 = ~b6 & b8;
  wire b10 = ~held1[5] ^ ((~held1[2] & ~held1[3]) | ~b0);
  wire b11 = b8 | ~b6;
  wire b12 = b10 | ~b11;
  wire b13 = (~b4 | b5) ^ (~b9 & b12);
  wire b14 = held1[14] & held1[6];
  wire b15 = b14 | ~held1[15];
  wire b16 = held1[9] ^ held1[10];
  wire b17 = ~b15 | (~held1[15] & b14);
  wire b18 = b15 & (~b16 | b17);
  wire b19 = (~held1[7] & ~held1[6]) | ~b3;
  wire b20 = ~held1[16] | ~b19;
  wire b21 = b20 & (b19 | held1[16]);
  wire b22 = (b18 & b21) | ~b20;
  wire b23 = ~held1[17] | ~held1[18];
  wire b24 = ~b23 | (~held1[18] & ~held1[17]);
  wire b25 = ~b24 | ~b7;
  wire b26 = b25 & (b7 | b24);
  wire b27 = held1[19] & held1[4];
  wire b28 = held1[20] ^ held1[21];
  wire b29 = b27 ^ ~b28;
  wire b30 = b26 ^ b29;
  wire b31 = ~b22 | ~b30;
  wire b32 = b31 & (b22 | b30);
  wire b33 = b13 ^ b32;
  wire b34 = b21 ^ b18;
  wire b35 = (b9 | ~b11) ^ b10;
  wire b36 = b17 ^ b16;
  wire b37 = ~held1[15] & (held1[4] | held1[0]);
  wire b38 = ((~b34 & b35) | (~b36 & b37)) | ((~held1[22] & ~held1[23]) | ((~held1[22] | ~held1[23])
      & (~b36 | b37)));
  wire b39 = b38 & (~b34 | b35);
  wire b40 = b33 & b39;
  wire b41 = b31 & (~b32 | b13);
  wire b42 = ~b4 | (~b12 | b9);
  wire b43 = b25 & (~b26 | ~b29);
  wire b44 = ~b42 | (b5 | ~b43);
  wire b45 = ~b44 | ((b5 | ~b42) & ~b43);
  wire b46 = b1 & ~held1[1];
  wire b47 = held1[24] & held1[4];
  wire b48 = b46 & ~b47;
  wire b49 = ~held1[4] & ~held1[24];
  wire b50 = b48 ^ b49;
  wire b51 = (held1[21] & held1[20]) | (~b27 & b28);
  wire b52 = ~b23 | ~held1[11];
  wire b53 = b51 | ~b52;
  wire b54 = b50 ^ ((~b53 | (~b46 & b47)) | (b51 & ~b52));
  wire b55 = b45 ^ b54;
  wire b56 = b41 ^ ~b55;
  wire b57 = b56 | ~b40;
  wire b58 = ~b55 | ~b41;
  wire b59 = ((~b52 & b50) & b51) | (~b48 & (~b49 & b53));
  wire b60 = b44 & (b45 | b54);
  wire b61 = b59 & b60;

  assign out_grade[0] = ~b40 & (b33 | b39);
  assign out_grade[1] = (b57 & (~b58 | ~b61)) & (b40 | ~b56);
  assign out_grade[2] = (~b57 | (~b58 | (~b60 & ~b59))) & ~b61;
endmodule
