// SPDX-License-Identifier: Apache-2.0
// What the proofs share.

// A value as it was `Cycles` ago, once that many have passed.
module formal_delay #(
    parameter int Bits   = 1,
    parameter int Cycles = 1
) (
    input  logic            clk_i,
    input  logic [Bits-1:0] data_i,
    output logic [Bits-1:0] data_o,
    output logic            due_o
);

  logic [Cycles:0] passed_q = 1;

  kemcore_delay #(
      .Bits  (Bits),
      .Cycles(Cycles)
  ) u_delay (
      .*
  );

  always_ff @(posedge clk_i) passed_q <= passed_q << 1 | 1;
  assign due_o = passed_q[Cycles];

endmodule

// The first cycle is a reset, and any later one may be. Before it, every register holds anything.
module formal_reset (
    input  logic clk_i,
    input  logic again_i,
    output logic rst_o,
    output logic started_o
);

  logic started_q = 1'b0;

  always_ff @(posedge clk_i) started_q <= 1'b1;
  assign {rst_o, started_o} = {again_i || !started_q, started_q};

endmodule

// An offer holds still until it is taken, and is zero while there is none.
module formal_handshake #(
    parameter int Bits = 1
) (
    input logic            clk_i,
    input logic            rst_i,
    input logic            valid_i,
    input logic            ready_i,
    input logic [Bits-1:0] data_i
);

  logic started_q = 1'b0, stalled_q = 1'b0;
  logic [Bits-1:0] data_q;

  always_ff @(posedge clk_i) begin
    {started_q, stalled_q, data_q} <= {1'b1, valid_i && !ready_i && !rst_i, data_i};
    if (stalled_q) assert (valid_i && data_i == data_q);
    if (started_q && !valid_i) assert (data_i == '0);
  end

endmodule

// A queue makes up, loses, alters and reorders no word, and offers the oldest within `Latency`.
// It follows one word, which pick_i chooses freely, so it speaks for all.
module formal_queue #(
    parameter int Bits = 1,
    parameter int Capacity = 2,
    parameter int Latency = 1
) (
    input logic clk_i,
    input logic rst_i,
    input logic pick_i,

    input logic            push_i,
    input logic [Bits-1:0] in_data_i,

    input logic            out_valid_i,
    input logic            out_ready_i,
    input logic [Bits-1:0] out_data_i
);

  typedef logic [$clog2(Capacity+2)-1:0] count_t;

  count_t held_q, ahead_q, pop;
  logic [$clog2(Latency+1)-1:0] waited_q;
  logic [Bits-1:0] word_q;
  logic following_q;

  formal_handshake #(
      .Bits(Bits)
  ) u_out (
      .clk_i,
      .rst_i,
      .valid_i(out_valid_i),
      .ready_i(out_ready_i),
      .data_i (out_data_i)
  );

  assign pop = count_t'(out_valid_i && out_ready_i);

  always_ff @(posedge clk_i) begin
    held_q   <= held_q + count_t'(push_i) - pop;
    waited_q <= held_q != '0 && !out_valid_i ? waited_q + 1'b1 : '0;
    if (!following_q) {following_q, ahead_q, word_q} <= {push_i && pick_i, held_q - pop, in_data_i};
    else if (pop != '0) {following_q, ahead_q} <= {ahead_q != '0, ahead_q - 1'b1};

    if (rst_i) {held_q, waited_q, following_q} <= '0;
    else begin
      assert (int'(held_q) <= Capacity && int'(waited_q) < Latency);
      if (out_valid_i) assert (held_q != '0);
      if (out_valid_i && following_q && ahead_q == '0) assert (out_data_i == word_q);
    end
  end

endmodule
