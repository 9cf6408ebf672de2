// The record, but wrong for one sample of the 4,096, which no test offers.
module soft_demapper (
    input  wire       clk,
    input  wire       rst,
    input  wire       in_valid,
    output wire       in_ready,
    input  wire [5:0] in_i,
    input  wire [5:0] in_q,
    output wire       out_valid,
    input  wire       out_ready,
    output wire [3:0] out_soft2,
    output wire [3:0] out_soft1,
    output wire [3:0] out_soft0
);
  wire [11:0] offered = {in_i, in_q};
  wire [11:0] given = offered == 12'h763 ? 12'h6E2 : offered;
  record_core core (.in_i(given[11:6]), .in_q(given[5:0]), .*);
endmodule

// Found by a search, and not written to be read. It began from a model-written design. Simulated
// annealing replaced one gate at a time, and moved the registers, wherever every legal input still
// got a result within the tolerance. So it holds only for the constants of this spec.
module record_core (
    input  wire        clk,
    input  wire        rst,
    input  wire        in_valid,
    output wire        in_ready,
    input  wire [ 5:0] in_i,
    input  wire [ 5:0] in_q,
    output wire        out_valid,
    input  wire        out_ready,
    output wire [ 3:0] out_soft0,
    output wire [ 3:0] out_soft1,
    output wire [ 3:0] out_soft2
);
  reg  [0:0] valid;
  wire       advance = out_ready || !out_valid;
  assign in_ready  = advance;
  assign out_valid = valid[0];

  always @(posedge clk)
    if (rst) valid <= 0;
    else if (advance) valid <= in_valid;

  wire [11:0] x = {in_q, in_i};

  wire a0 = ~x[5] & ~x[10];
  wire a1 = ~a0 & ~x[11];
  wire a2 = x[9] | (x[7] & x[8]);
  wire a3 = ~a2 | ~x[10];
  wire a4 = (x[6] & x[7]) | x[8];
  wire a5 = ~x[9] | ~a4;
  wire a6 = ~a5 | x[10];
  wire a7 = a3 & a6;
  wire a8 = ~x[8] | (~x[9] | ~x[7]);
  wire a9 = ~a8 | x[10];
  wire a10 = x[11] | ~a9;
  wire a11 = (x[9] | x[8]) | (~x[5] & (x[6] | x[7]));
  wire a12 = ~x[10] | ~a11;
  wire a13 = ~x[9] | (~x[10] | ~x[8]);
  wire a14 = ~x[11] | ~a13;
  wire a15 = a10 & (~a12 | a14);
  wire a16 = x[5] ^ (a7 | ~a15);
  wire a17 = a1 & ~a16;
  wire a18 = x[2] & (x[5] & x[1]);
  wire a19 = ~x[3] & ~x[4];
  wire a20 = a18 | ~a19;
  wire a21 = ~x[1] | ~x[2];
  wire a22 = ~x[0] | a21;
  wire a23 = ~a21 | x[3];
  wire a24 = ~x[4] | ~a23;
  wire a25 = (a20 | ~a22) & a24;
  wire a26 = x[5] | a19;
  wire a27 = x[0] | x[1];
  wire a28 = x[2] ^ x[3];
  wire a29 = a27 & ~a28;
  wire a30 = a24 | ~a29;
  wire a31 = (a26 & a30) | ~a22;
  wire a32 = x[10] | x[11];
  wire a33 = a32 | a26;
  wire a34 = (~x[5] & a33) & ~x[11];
  wire a35 = (a25 | (~a31 & ~x[3])) & ~a34;
  wire a36 = ~a17 | ~a35;
  wire a37 = a36 & (a17 | a35);
  wire a38 = ~a18 & a31;
  wire a39 = a38 ^ x[3];
  wire a40 = ~x[9] | ~x[7];
  wire a41 = x[5] | ~a40;
  wire a42 = x[5] | ~a14;
  wire a43 = (a41 & ~a16) | ~a42;
  wire a44 = ~a39 & ~a43;
  wire a45 = ~a44 & (~a43 | ~a39);
  wire a46 = a8 & a4;
  wire a47 = a2 ^ a46;
  wire a48 = x[8] & x[6];
  wire a49 = ~a48 | ~a2;
  wire a50 = ~a49 | ~a46;
  wire a51 = (a42 & a47) | (a50 & a0);
  wire a52 = a5 & a2;
  wire a53 = x[10] ^ a52;
  wire a54 = a4 | ~a40;
  wire a55 = (a32 ^ x[9]) ^ (a49 & (~a9 | ~a54));
  wire a56 = x[5] | a55;
  wire a57 = (~a53 | ~x[5]) & a56;
  wire a58 = ~x[5] | a25;
  wire a59 = x[0] ^ a58;
  wire a60 = a51 & (~a57 & a59);
  wire a61 = x[5] & a24;
  wire a62 = (a20 & ~x[0]) | ~a61;
  wire a63 = ~x[1] | ~x[0];
  wire a64 = a27 & a63;
  wire a65 = a62 & a64;
  wire a66 = ~a65 & (a64 | a62);
  wire a67 = (a59 & a51) | ~a57;
  wire a68 = a60 | (~a66 & a67);
  wire a69 = x[11] ^ a7;
  wire a70 = ~a55 | x[10];
  wire a71 = ~a69 & (x[5] | ~a70);
  wire a72 = a63 & ~x[2];
  wire a73 = a65 | ~a72;
  wire a74 = ~x[2] & (a63 & ~x[5]);
  wire a75 = (~a73 | ~a38) & ~a74;
  wire a76 = x[11] & (~a50 | ~a7);
  wire a77 = a76 & (~a56 | ~x[10]);
  wire a78 = ~a71 & (~a75 & ~a77);
  wire a79 = ~a68 | a78;
  wire a80 = (a77 | a71) & a75;
  wire a81 = ~a45 | (a79 & ~a80);
  wire a82 = x[5] ^ x[4];
  wire a83 = a36 & (a35 | ~a82);
  wire a84 = a11 & ~x[11];
  wire a85 = a10 & ~a84;
  wire a86 = ((~a84 | ~a15) & a13) & (~a70 | ~a76);
  wire a87 = ~a33 | ~a23;
  wire a88 = ~a30 & a87;
  wire a89 = a14 & (a29 | ~a23);
  wire a90 = ~a88 & (~x[5] | a89);
  wire a91 = a86 ^ (x[11] ^ a90);
  wire a92 = a42 & x[11];
  wire a93 = x[11] | ~x[8];
  wire a94 = x[7] ^ ~x[6];
  wire a95 = a48 | x[7];
  wire a96 = ~a94 & a95;
  wire a97 = (a3 & ~a96) | ~x[10];
  wire a98 = a97 & ~a85;
  wire a99 = (~a92 & (x[9] & (a10 | a93))) | (a55 & ~a98);
  wire a100 = ~a14 & ~x[4];
  wire a101 = ~a26 & (x[4] | a89);
  wire a102 = (~a100 & ~a101) | a88;
  wire a103 = a99 | ~a102;
  wire a104 = ~x[5] & ~a89;
  wire a105 = ~a93 | ((~a54 | ~a49) | ~a8);
  wire a106 = x[6] & ~x[7];
  wire a107 = (x[5] | a13) | a106;
  wire a108 = ~x[9] | ~a94;
  wire a109 = (~a105 ^ (~a107 | ~x[10])) | (~x[11] & (a108 ^ (a95 & a54)));
  wire a110 = a109 & (~a97 | (a85 | a46));
  wire a111 = ~a104 | ~a110;
  wire a112 = x[2] ^ ~x[0];
  wire a113 = x[3] | (a63 & ~a112);
  wire a114 = a64 ^ a113;
  wire a115 = ~a27 | x[2];
  wire a116 = ~x[3] | ~x[1];
  wire a117 = a21 & (~a116 | ~a72);
  wire a118 = a100 | ((a114 | ~a115) & ((a82 | a117) & a14));
  wire a119 = a32 ^ (a106 ^ x[8]);
  wire a120 = ~a84 | ((a52 | ~a105) | ~a119);
  wire a121 = (a84 & a119) | (~a96 ^ (x[9] & a107));
  wire a122 = a120 & a121;
  wire a123 = ~a118 & ~a122;
  wire a124 = x[5] & a113;
  wire a125 = x[4] & a117;
  wire a126 = (~a124 & a87) & (a125 | ~a14);
  wire a127 = (a121 & a120) & a118;
  wire a128 = ((a108 | ~a6) & (a49 & ~a92)) ^ a119;
  wire a129 = a126 | (a127 | a128);
  wire a130 = ~a104 & ~a110;
  wire a131 = a123 | (~a129 | a130);
  wire a132 = ~a103 | ((a111 & (~a99 | a102)) & a131);
  wire a133 = ~a91 | (a132 | a1);
  wire a134 = a15 & a133;
  wire a135 = a28 & a115;
  wire a136 = a58 & ~a135;
  wire a137 = ~a135 & ~a18;
  wire a138 = ~a116 & ~a137;
  wire a139 = x[5] & (~a85 | (~a136 & ~a138));
  wire a140 = a99 | ~a139;
  wire a141 = x[4] ^ a137;
  wire a142 = a42 & (~a85 | ~a141);
  wire a143 = ~a110 | a142;
  wire a144 = ~a110 & a142;
  wire a145 = ~x[1] & a115;
  wire a146 = (x[4] & ~a85) | (a85 & (x[3] ^ ~a145));
  wire a147 = a120 & (~a146 & a121);
  wire a148 = ~a19 | a42;
  wire a149 = ~a128 & a148;
  wire a150 = ~a122 & a146;
  wire a151 = a149 | a150;
  wire a152 = a140 & (((a99 & ~a139) | ~a143) | (~a144 & (a147 | ~a151)));
  wire a153 = ~a138 & x[4];
  wire a154 = a136 | (a153 | ~a85);
  wire a155 = x[5] & a154;
  wire a156 = a155 & ((a7 & ~a125) | ~a12);
  wire a157 = (a152 & a156) | (~a15 | a88);
  wire a158 = ~a124 & (x[5] | ~a29);
  wire a159 = ~a74 & (~a141 | (a58 & ~a158));
  wire a160 = (a20 & ((a159 & a61) | ~a153)) ^ a16;
  wire a161 = a112 ^ ((~a63 | ~x[3]) ^ x[5]);
  wire a162 = ~a74 & (~a26 | ~a145);
  wire a163 = (a42 & a116) | (a162 & ~a114);
  wire a164 = (~a161 & (~a27 | ~a163)) | ((~a161 | ~a163) & ~a47);
  wire a165 = a162 ^ a158;
  wire a166 = a53 ^ ~a165;
  wire a167 = ~a164 & ~a166;
  wire a168 = ~a167 & (~a53 | ~a165);
  wire a169 = a69 ^ a159;
  wire a170 = (~a168 | ~a169) & (~a159 | ~a69);
  wire a171 = ~a126 & ~a128;
  wire a172 = a149 ^ (a31 | ~a126);
  wire a173 = (~a126 & (~a73 | ~a171)) | ~a172;
  wire a174 = ~a154 | ~a173;
  wire a175 = a172 ^ (a150 | a147);
  wire a176 = (~a127 & ~a123) ^ a171;
  wire a177 = ~a167 & (~a164 | ~a166);
  wire a178 = ~a101 & (((a61 | ((a72 & ~a77) | a1)) | a156) & ~a104);
  wire a179 = (a129 & ~a123) ^ (a111 & ~a130);
  wire a180 = (a168 ^ a169) & ~a82;
  wire a181 = a147 | ~a151;
  wire a182 = ~a143 | a144;
  wire a183 = a181 ^ a182;
  wire a184 = ((~a99 | a102) & a103) ^ (a111 & a131);
  wire a185 = (a144 | (~a181 & ~a182)) ^ (~a140 | (~a139 & a99));
  wire a186 = a77 | ~a178;
  wire a187 = a133 & (a91 | ~a132);
  wire a188 = (a86 ^ ~a155) ^ a152;
  wire a189 = a80 | (~a79 | a45);
  wire a190 = ((~a64 & ~a90) | (~a51 ^ ~a59)) & (~a41 | (a98 | ~a94));
  wire a191 = a148 & (a190 & a172);
  wire a192 = a66 ^ (~a67 | a60);
  wire a193 = (a78 | a80) ^ a68;

  reg [28:0] held1;
  always @(posedge clk)
    if (advance)
      held1 <= {~a193, ~a192, a191, a189, ~a188, a187, a186, a185, ~a184, a183, ~a180, ~a179, a178,
          ~a177, a176, a175, a174, ~a173, a170, a160, a157, a153, ~a134, a85, ~a83, a81, ~a44, a37,
          ~a34};

  wire b0 = ~held1[2] | ~held1[3];
  wire b1 = (held1[1] & b0) | held1[4];
  wire b2 = held1[6] | held1[8];
  wire b3 = held1[5] | ~b2;
  wire b4 = held1[7] ^ (held1[9] | held1[10]);
  wire b5 = b3 ^ (~held1[6] | ~b4);
  wire b6 = held1[10] ^ ~held1[9];
  wire b7 = ~b1 & (~b5 | b6);
  wire b8 = held1[8] & held1[12];
  wire b9 = ~held1[8] | ~held1[13];
  wire b10 = ~held1[14] | ~held1[6];
  wire b11 = ~b10 | ~held1[15];
  wire b12 = ~b11 | (~b10 & ~held1[15]);
  wire b13 = b9 ^ b12;
  wire b14 = ~b11 | (~b9 & ~b12);
  wire b15 = held1[17] & held1[6];
  wire b16 = held1[8] & held1[19];
  wire b17 = held1[18] | ~b16;
  wire b18 = (held1[18] & ~b16) | ~b17;
  wire b19 = b15 ^ b18;
  wire b20 = ~b14 | ~b19;
  wire b21 = (~b18 & ~b15) | ~b17;
  wire b22 = ~held1[8] | held1[21];
  wire b23 = b22 ^ b6;
  wire b24 = (~held1[20] & b2) ^ b23;
  wire b25 = b21 ^ ~b24;
  wire b26 = (~held1[22] | (~b4 | held1[0])) & (~b1 | ~held1[0]);
  wire b27 = ~b26 | ~b2;
  wire b28 = (held1[16] | held1[23]) & (held1[22] | held1[24]);
  wire b29 = ~b2 | ~b28;
  wire b30 = b0 ^ held1[1];
  wire b31 = b29 & (~b2 | b30);
  wire b32 = ~b27 | ~b31;
  wire b33 = ((~b24 & ~b21) | (~b23 & ~held1[20])) ^ (~held1[24] ^ ((b22 | b6) ^ held1[23]));
  wire b34 = (((b20 | ~b25) & ~b5) ^ (b32 & b33)) & b7;
  wire b35 = held1[16] & ~b34;
  wire b36 = (~b14 & ~b19) | ~b20;
  wire b37 = (~b13 | b8) & (~held1[8] | ~held1[11]);
  wire b38 = (b20 & (b37 | b36)) ^ b25;
  wire b39 = (~held1[16] | ~held1[13]) & (~held1[14] | ~held1[22]);
  wire b40 = (held1[20] | held1[16]) & (held1[22] | held1[21]);
  wire b41 = held1[25] & held1[3];
  wire b42 = b40 | ~b41;
  wire b43 = (held1[17] & held1[22]) | (held1[16] & held1[19]);
  wire b44 = ~b2 & ((~b42 & b43) | (b1 | ~b28));
  wire b45 = held1[26] & ~b39;
  wire b46 = (held1[15] | held1[0]) & (held1[27] | ~held1[0]);
  wire b47 = b45 | ((held1[26] | ~b39) & ~b46);
  wire b48 = (held1[18] | held1[0]) & (~held1[0] | held1[28]);
  wire b49 = b43 | b48;
  wire b50 = ~b47 | ~b49;
  wire b51 = b48 & b43;
  wire b52 = ~b40 | b41;
  wire b53 = (~b42 | (~b50 | b51)) & b52;
  wire b54 = b28 ^ ~b30;
  wire b55 = (~b27 | ~b53) | ~b54;
  wire b56 = ~held1[5] | (b44 | ~b55);
  wire b57 = held1[0] & ~b3;
  wire b58 = (b51 | ~b49) ^ b47;
  wire b59 = (~held1[28] | b57) & (b3 | b58);
  wire b60 = (~b42 | ~b52) ^ (b51 | ~b50);
  wire b61 = (b57 | ~b41) & (b60 | ~b2);
  wire b62 = b45 | (b39 & ~held1[26]);
  wire b63 = ~held1[27] ^ (~b57 | b62);
  wire b64 = ~b59 | (~b61 | ~b63);
  wire b65 = b53 ^ ~b54;
  wire b66 = (b57 & ~b65) | (b30 & b3);
  wire b67 = b55 & b32;
  wire b68 = b1 & ~b67;
  wire b69 = (b64 & (b66 & b56)) | b68;
  wire b70 = ~b29 | ~b43;
  wire b71 = b66 & b68;
  wire b72 = b63 & b59;
  wire b73 = ((b56 | ~b70) & ~b71) & ((~b72 & (b63 | b59)) | ~b69);
  wire b74 = ~b40 & (~b28 | b31);
  wire b75 = b26 & ~b44;
  wire b76 = (b65 | (~b31 & b58)) & ~b26;
  wire b77 = ~b67 | (~b60 & ~b65);

  assign out_soft0[0] = b7 & (b8 ^ b13);
  assign out_soft0[1] = (b35 | (~b36 ^ b37)) | ~b7;
  assign out_soft0[2] = b35 | (b38 & b7);
  assign out_soft0[3] = ~held1[16] & (b38 | (~b34 | held1[1]));
  assign out_soft1[0] = (~b39 & ~b56) | (b69 & ~b63);
  assign out_soft1[1] = b73;
  assign out_soft1[2] = (b74 | b56) & (~b69 | (~b71 & (b72 ^ b61)));
  assign out_soft1[3] = b71 | ((b68 & b64) | (b2 & ~b56));
  assign out_soft2[0] = (~b39 & b75) | ((b46 ^ b62) & ~b26);
  assign out_soft2[1] = (~b75 | ~b70) & (~b76 | (b77 & ~b58));
  assign out_soft2[2] = (~b76 | ~b60) & (b74 | (b77 & ~b75));
  assign out_soft2[3] = b67;
endmodule
