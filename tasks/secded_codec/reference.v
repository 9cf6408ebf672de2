// Extended Hamming code. The syndrome of a word is the XOR of the positions of its ones.
module secded_codec #(
    parameter  K = 8,
    localparam R = $clog2(K + 1 + $clog2(K + 1)),
    localparam N = K + R + 1
) (
    input  wire [K-1:0] wr_data,
    output wire [N-1:0] wr_code,
    input  wire [N-1:0] rd_code,
    output wire [K-1:0] rd_data,
    output wire         corrected,
    output wire         uncorrectable
);
  function automatic [R-1:0] syndrome_of(input [N-1:0] word);
    syndrome_of = '0;
    for (int p = 1; p < N; p++) begin
      syndrome_of = syndrome_of ^ (word[p] ? p : '0);
    end
  endfunction

  wire [N-1:0] placed;  // wr_data in its positions, with zeros between
  wire [R-1:0] check = syndrome_of(placed);
  wire [R-1:0] syndrome = syndrome_of(rd_code);

  assign placed[0]  = '0;
  assign wr_code[0] = ^{wr_data, check};

  for (genvar r = 0; r < R; r++) begin : check_bit
    assign placed[2**r]  = '0;
    assign wr_code[2**r] = check[r];
  end

  for (genvar k = 0; k < K; k++) begin : data_bit
    // It is the last bit of the code for k + 1 data bits.
    localparam P = k + 1 + $clog2(k + 2 + $clog2(k + 2));
    assign placed[P]  = wr_data[k];
    assign wr_code[P] = wr_data[k];
    assign rd_data[k] = rd_code[P] ^ (syndrome == P);
  end

  // In a shortened code, three errors can point at a position that does not exist.
  assign corrected = ^rd_code && syndrome < N;
  assign uncorrectable = !corrected && syndrome != '0;
endmodule
