// SPDX-License-Identifier: Apache-2.0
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
    parameter int Slack   = 0   // cycles from a room_o to the push that it allows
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
  // That wants gamma and the addend 5 cycles after a push, and each takes 2 from its index.
  localparam int IndexDelay = 3;

  typedef logic [$clog2(Words)-1:0] index_t;

  typedef struct packed {
    logic [TagBits-1:0] tag;
    logic last;
  } label_t;

  typedef struct packed {
    logic [TagBits-1:0] tag;
    coeff_t [Width-1:0] word;
  } beat_t;

  // The gamma of this pair of coefficients, in each word of a polynomial.
  function automatic coeff_t [Words-1:0] gamma_table(int pair);
    coeff_t [Words-1:0] gammas;
    for (int word = 0; word < Words; word++) begin
      gammas[word] = coeff_t'(zeta_power(2 * bit_rev7(word * Width / 2 + pair) + 1));
    end
    return gammas;
  endfunction

  logic [Latency:1] valid_q;  // bit n: a word was pushed n cycles ago
  label_t in_label;
  label_t label;  // of `sum`
  coeff_t [Width-1:0] sum;
  logic sum_valid;

  // The sum so far goes round through a RAM.
  index_t read_index_q;
  index_t gamma_index_q;
  index_t write_index_q;
  coeff_t [Width-1:0] stored;
  coeff_t [Width-1:0] addend_q;
  coeff_t [Width-1:0] kept_q;  // what to write back: zero, unless the sum goes on
  logic write_q;
  logic sweeping_q;  // after reset, until the RAM is zero
  logic open_q;  // the RAM holds a sum that has not left

  beat_t finished;
  beat_t out;
  logic fifo_room;
  logic fifo_idle;

  assign in_label  = '{tag: in_tag_i, last: in_last_i};
  assign sum_valid = valid_q[Latency];

  kemcore_delay #(
      .Bits  ($bits(label_t)),
      .Cycles(Latency)
  ) u_sideband (
      .clk_i,
      .data_i(in_label),
      .data_o(label)
  );

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[Latency-1:1], push_i};
    if (valid_q[IndexDelay]) read_index_q <= read_index_q + 1'b1;
    gamma_index_q <= read_index_q;
    addend_q <= stored;

    kept_q <= sum_valid && !label.last && !rst_i ? sum : '0;
    write_q <= sum_valid;
    if (sum_valid) open_q <= !label.last;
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

  assign finished = '{tag: label.tag, word: sum};

  kemcore_fifo #(
      .Bits ($bits(beat_t)),
      .Depth(2 * Words),
      .Slack(Slack + Latency)
  ) u_out (
      .clk_i,
      .rst_i,
      .room_o(fifo_room),
      .push_i(sum_valid && label.last),
      .in_data_i(finished),
      .out_valid_o,
      .out_ready_i,
      .out_data_o(out),
      .idle_o(fifo_idle)
  );

  assign out_tag_o = out.tag;
  assign out_word_o = out.word;

  assign room_o = fifo_room && !sweeping_q;
  assign idle_o = fifo_idle && valid_q == '0 && !open_q;

`ifndef SYNTHESIS
  // verilog_format: off
  NoPushWithoutRoom :
  assert property (@(posedge clk_i) disable iff (rst_i) push_i |=> $past(room_o, Slack + 1));

  LastHoldsWithinAPolynomial :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   sum_valid && label.last == open_q |=> write_index_q == '0);
  // verilog_format: on
`endif

endmodule
