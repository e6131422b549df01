// Sums of MultiplyNTTs (FIPS 203, Algorithm 11), `Width` coefficients a cycle.
//
// Each pair of polynomials adds its product to the sum. With in_last_i, which like the tag comes
// with every word of the pair, the sum leaves and zeros take its place.
// No output depends combinationally on an input. Latency 13.
module kemcore_multiply_ntts
  import kemcore_pkg::*;
#(
    parameter int Width   = 4,
    parameter int TagBits = 1,
    parameter int Slack   = 0   // cycles that a push may come after the room_o that allowed it
) (
    input logic clk_i,
    input logic rst_i,

    output logic                 room_o,
    input  logic                 push_i,
    input  coeff_t [  Width-1:0] in_a_i,
    input  coeff_t [  Width-1:0] in_b_i,
    input  logic                 in_last_i,
    input  logic   [TagBits-1:0] in_tag_i,

    output logic                 out_valid_o,
    input  logic                 out_ready_i,
    output coeff_t [  Width-1:0] out_word_o,
    output logic   [TagBits-1:0] out_tag_o,

    output logic idle_o
);

  localparam int Words = N / Width;
  localparam int Latency = 9;  // of kemcore_base_case_multiply

  typedef logic [$clog2(Words)-1:0] index_t;

  function automatic coeff_t [Words-1:0] gamma_table(int pair);
    coeff_t [Words-1:0] gammas;
    for (int word = 0; word < Words; word++) begin
      gammas[word] = coeff_t'(zeta_power(2 * bit_rev7(word * Width / 2 + pair) + 1));
    end
    return gammas;
  endfunction

  logic [  Latency:1] valid_q;  // bit n: a word was pushed n cycles ago
  logic [TagBits-1:0] tag;
  logic last, write_q, sweeping_q, open_q, fifo_room, fifo_idle;
  index_t read_index_q, gamma_index_q, write_index_q;
  coeff_t [Width-1:0] stored, addend_q, sum, kept_q;

  kemcore_delay #(
      .Bits  (TagBits + 1),
      .Cycles(Latency)
  ) u_sideband (
      .clk_i,
      .data_i({in_tag_i, in_last_i}),
      .data_o({tag, last})
  );

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[Latency-1:1], push_i};
    if (valid_q[3]) read_index_q <= read_index_q + 1'b1;
    gamma_index_q <= read_index_q;
    addend_q <= stored;

    kept_q <= valid_q[Latency] && !last && !rst_i ? sum : '0;
    write_q <= valid_q[Latency];
    if (valid_q[Latency]) open_q <= !last;
    if (write_q || sweeping_q) write_index_q <= write_index_q + 1'b1;
    if (write_index_q == '1) sweeping_q <= 1'b0;

    if (rst_i) begin
      valid_q <= '0;
      write_q <= 1'b0;
      open_q <= 1'b0;
      sweeping_q <= 1'b1;
      read_index_q <= '0;
      write_index_q <= '0;
    end
  end

  kemcore_ram #(
      .Bits (12 * Width),
      .Depth(Words)
  ) u_sum (
      .clk_i,
      .write_i(write_q || sweeping_q),
      .write_addr_i(write_index_q),
      .write_data_i(kept_q),
      .read_i(1'b1),
      .read_addr_i(read_index_q),
      .read_data_o(stored)
  );

  for (genvar pair = 0; pair < Width / 2; pair++) begin : g_pair
    localparam coeff_t [Words-1:0] Gamma = gamma_table(pair);
    coeff_t gamma_q;

    always_ff @(posedge clk_i) gamma_q <= Gamma[gamma_index_q];

    kemcore_base_case_multiply u_multiply (
        .clk_i,
        .a_i(in_a_i[2*pair+:2]),
        .b_i(in_b_i[2*pair+:2]),
        .gamma_i(gamma_q),
        .addend_i(addend_q[2*pair+:2]),
        .c_o(sum[2*pair+:2])
    );
  end

  kemcore_fifo #(
      .Bits (TagBits + 12 * Width),
      .Depth(2 * Words),
      .Slack(Slack + Latency)
  ) u_out (
      .clk_i,
      .rst_i,
      .room_o(fifo_room),
      .push_i(valid_q[Latency] && last),
      .in_data_i({tag, sum}),
      .out_valid_o,
      .out_ready_i,
      .out_data_o({out_tag_o, out_word_o}),
      .idle_o(fifo_idle)
  );

  assign room_o = fifo_room && !sweeping_q;
  assign idle_o = fifo_idle && valid_q == '0 && !open_q;

endmodule
