// SPDX-License-Identifier: Apache-2.0
// Regroups the words between two layers, so that the next layer's pairs share a word.
//
// Of every 2 * span words, word i = (a, b) and word span + i = (c, d) leave as (a, c) and (b, d).
// The span depends on the direction; 0 passes words through. Latency span + 1.
//
// The input may pause anywhere. The second half of a group leaves without waiting for more input,
// and is overwritten as it goes: by the next group, or else by zeros. That needs in_word_i to be
// zero while not valid, as out_word_o is.
module kemcore_ntt_commutator #(
    parameter int HalfBits    = 24,
    parameter int ForwardSpan = 1,
    parameter int InverseSpan = 1
) (
    input logic clk_i,
    input logic rst_i,
    input logic inverse_i,

    input  logic                     in_valid_i,
    input  logic [1:0][HalfBits-1:0] in_word_i,
    output logic                     out_valid_o,
    output logic [1:0][HalfBits-1:0] out_word_o,

    input logic sweep_i  // after reset, for a multiple of the longer span: zeroes the memory
);

  localparam int Depth = ForwardSpan > InverseSpan ? ForwardSpan : InverseSpan;
  localparam int AddrBits = Depth > 1 ? $clog2(Depth) : 1;

  typedef logic [AddrBits-1:0] addr_t;

  // The first half of a group waits here as (a, b). The second half leaves (b, d) in its place.
  logic [1:0][HalfBits-1:0] words[Depth];
  logic [1:0][HalfBits-1:0] stored;
  logic [1:0][HalfBits-1:0] to_store;
  addr_t write_q;  // the place of the next input word
  addr_t read_q;  // of the next word to leave or be wiped
  addr_t span_end;
  addr_t read_end;
  addr_t store_addr;
  logic second_half_q;  // the input is in the second half of its group
  logic draining_q;  // the (b, d) of a group are leaving
  logic through;  // the span is 0
  logic accept;  // an input word is stored
  logic exchange;  // an (a, c) leaves
  logic emit;

  assign span_end = addr_t'((inverse_i ? InverseSpan : ForwardSpan) - 1);
  assign read_end = sweep_i ? addr_t'(Depth - 1) : span_end;
  assign through = (inverse_i ? InverseSpan : ForwardSpan) == 0;
  assign accept = in_valid_i && !through;
  assign exchange = in_valid_i && second_half_q;
  assign emit = exchange || draining_q;

  assign stored = words[read_q];
  assign store_addr = in_valid_i ? write_q : read_q;
  assign to_store = {in_word_i[1], second_half_q ? stored[1] : in_word_i[0]};

  always_ff @(posedge clk_i) begin
    if (accept || draining_q || sweep_i) words[store_addr] <= to_store;
  end

  always_ff @(posedge clk_i) begin
    if (emit || sweep_i) begin
      read_q <= read_q == read_end ? '0 : read_q + 1'b1;
      if (read_q == span_end) draining_q <= exchange;
    end
    if (accept) begin
      write_q <= write_q == span_end ? '0 : write_q + 1'b1;
      if (write_q == span_end) second_half_q <= !second_half_q;
    end

    out_valid_o <= through ? in_valid_i : emit;
    if (through) out_word_o <= in_word_i;
    else if (emit) out_word_o <= {second_half_q ? in_word_i[0] : stored[1], stored[0]};
    else out_word_o <= '0;

    if (rst_i) begin
      write_q <= '0;
      read_q <= '0;
      second_half_q <= 1'b0;
      draining_q <= 1'b0;
      out_valid_o <= 1'b0;
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  ZeroWhileNotValid :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   1'b1 |=> in_valid_i || sweep_i || in_word_i == '0);

  TurnsOnlyWhenEmpty :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   1'b1 |=> $stable(inverse_i) || (write_q == '0 && !second_half_q && !draining_q));

  DrainsBeforeTheNextExchange :
  assert property (@(posedge clk_i) disable iff (rst_i) 1'b1 |=> !(exchange && draining_q));
  // verilog_format: on
`endif

endmodule
