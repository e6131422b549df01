// SPDX-License-Identifier: Apache-2.0
// Two-word stream buffer that cuts every combinational path between its sides.
//
// Latency 1, a word a cycle. out_data_o is zero while not valid. An empty slot keeps loading
// in_data_i, so the buffer is wiped one cycle after its source goes to zero.
module kemcore_skid #(
    parameter int Bits = 8
) (
    input logic clk_i,
    input logic rst_i,

    input  logic            in_valid_i,
    output logic            in_ready_o,
    input  logic [Bits-1:0] in_data_i,

    output logic            out_valid_o,
    input  logic            out_ready_i,
    output logic [Bits-1:0] out_data_o
);

  logic [Bits-1:0] slot_q[2];
  logic [1:0] empty_d;
  logic [1:0] empty_q;  // a bit for each slot
  logic head_q;  // the slot to read next
  logic tail_q;  // the slot to write next
  logic push;
  logic pop;

  assign push = in_valid_i && in_ready_o;
  assign pop  = out_valid_o && out_ready_i;

  for (genvar i = 0; i < 2; i++) begin : g_slot
    logic fills;
    logic empties;

    assign fills = in_valid_i && tail_q == i;
    assign empties = out_ready_i && head_q == i;
    assign empty_d[i] = empty_q[i] ? !fills : empties;

    always_ff @(posedge clk_i) begin
      if (empty_q[i]) slot_q[i] <= in_data_i;
    end
  end

  always_ff @(posedge clk_i) begin
    empty_q <= empty_d;
    head_q <= head_q ^ pop;
    tail_q <= tail_q ^ push;
    // Both repeat what empty_q says, so that each comes straight from a register.
    in_ready_o <= out_ready_i || !out_valid_o || (in_ready_o && !in_valid_i);
    out_valid_o <= in_valid_i || !in_ready_o || (out_valid_o && !out_ready_i);
    if (rst_i) begin
      empty_q <= '1;
      head_q <= 1'b0;
      tail_q <= 1'b0;
      in_ready_o <= 1'b1;
      out_valid_o <= 1'b0;
    end
  end

  assign out_data_o = {Bits{out_valid_o}} & (head_q ? slot_q[1] : slot_q[0]);

`ifndef SYNTHESIS
  // verilog_format: off
  HeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   out_valid_o && !out_ready_i |=> out_valid_o && $stable(out_data_o));

  HandshakesFollowTheSlots :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   1'b1 |=> in_ready_o == (empty_q != '0) && out_valid_o == (empty_q != '1));
  // verilog_format: on
`endif

endmodule
