// SPDX-License-Identifier: Apache-2.0
// An SPI target in mode 0, highest bit first, that carries a stream of bytes in each direction.
//
// Bits shift on sck_i itself, which must be no faster than clk_i and need not be related to it.
// Chip select only aligns bytes, and may rise between any two. After `QuietCycles` without a byte,
// what waits to be sent is thrown away, so that a later host cannot read it. With nothing to send
// it sends zeros, and a byte leaves one byte after the one during which it was taken.
module kemcore_spi #(
    parameter int QuietCycles = 2_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input  logic sck_i,
    // verilator lint_off SYNCASYNCNET
    input  logic cs_ni,
    // verilator lint_on SYNCASYNCNET
    input  logic mosi_i,
    output logic miso_o,  // a board lets its pin float while cs_ni is high

    output logic       rx_valid_o,  // for one cycle; cannot be stalled
    output logic [7:0] rx_byte_o,

    input  logic       tx_valid_i,
    output logic       tx_ready_o,
    input  logic [7:0] tx_byte_i
);

  localparam logic [2:0] FirstBit = 3'd0;
  localparam logic [2:0] MiddleBit = 3'd3;  // the last of the first half
  localparam logic [2:0] LastBit = 3'd7;

  // Two bytes cross between the clocks. Only a flag for each is synchronised, and the byte holds
  // still while the other side reads it.
  logic [7:0] received_q;  // holds for eight bits after whole_q rises
  logic whole_q;
  logic [7:0] next_q;  // the byte to send next; holds until in_second_half has risen
  logic in_second_half;
  logic clear_q;  // chip select, as clk_i has seen it

  // On sck_i

  logic [2:0] bit_q;  // how many of this byte's bits have passed
  logic [6:0] in_q;  // those that came in
  logic [6:0] out_q;  // those still to go out, the next one highest
  logic begun_q;  // the byte's first bit has gone out
  logic miso_q;

  assign in_second_half = bit_q[2];

  always_ff @(posedge sck_i or posedge cs_ni) begin
    if (cs_ni) begin
      bit_q <= FirstBit;
      in_q  <= '0;
      out_q <= '0;
    end else begin
      bit_q <= bit_q + 1'b1;
      in_q  <= {in_q[5:0], mosi_i};
      out_q <= bit_q == FirstBit ? next_q[6:0] : out_q << 1;
    end
  end

  // Chip select may rise before the last byte has been read, so it clears these by way of clk_i.
  always_ff @(posedge sck_i or posedge clear_q) begin
    if (clear_q) begin
      whole_q <= 1'b0;
      received_q <= '0;
    end else if (bit_q == LastBit) begin
      whole_q <= 1'b1;
      received_q <= {in_q, mosi_i};
    end else if (bit_q == MiddleBit) begin
      whole_q <= 1'b0;
    end
  end

  always_ff @(negedge sck_i or posedge cs_ni) begin
    if (cs_ni) begin
      begun_q <= 1'b0;
      miso_q  <= 1'b0;
    end else begin
      begun_q <= bit_q != FirstBit;
      miso_q  <= out_q[6];
    end
  end

  // A byte's first bit is due before its first clock edge.
  assign miso_o = begun_q ? miso_q : next_q[7];

  // On clk_i

  // Two stages to synchronise, and one to see the edge. Chip select has as many, and then clear_q,
  // so that it never overtakes whole_q.
  (* async_reg = "true" *) logic [2:0] whole_seen_q;
  (* async_reg = "true" *) logic [2:0] second_half_seen_q;
  (* async_reg = "true" *) logic [2:0] deselected_q;
  logic arrived;  // received_q has a new byte
  logic taken;  // next_q is free for another
  logic quiet;
  logic has_byte_to_send;

  assign arrived = whole_seen_q[1] && !whole_seen_q[2];
  assign taken = second_half_seen_q[1] && !second_half_seen_q[2];
  assign tx_ready_o = taken || quiet;
  assign has_byte_to_send = tx_valid_i && !quiet;

  always_ff @(posedge clk_i) begin
    whole_seen_q <= {whole_seen_q[1:0], whole_q};
    second_half_seen_q <= {second_half_seen_q[1:0], in_second_half};
    deselected_q <= {deselected_q[1:0], cs_ni};
    clear_q <= deselected_q[2];
    rx_valid_o <= arrived;
    rx_byte_o <= arrived ? received_q : '0;
    if (tx_ready_o) next_q <= has_byte_to_send ? tx_byte_i : '0;
    if (rst_i) begin
      rx_valid_o <= 1'b0;
      next_q <= '0;
    end
  end

  kemcore_quiet #(
      .Cycles(QuietCycles)
  ) u_quiet (
      .clk_i,
      .restart_i(taken || rst_i),
      .quiet_o  (quiet)
  );

`ifndef SYNTHESIS
  // verilog_format: off
  SckIsNoFasterThanTheClock :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   bit_q > 1 |-> 3'(bit_q - $past(bit_q)) <= 1);

  ReceivedByteHoldsWhileItCrosses :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   whole_q |=> !whole_q || $stable(received_q));

  NextByteHoldsUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i) !tx_ready_o |=> $stable(next_q));

  PauseWipesTheNextByte :
  assert property (@(posedge clk_i) disable iff (rst_i) quiet |=> next_q == '0);
  // verilog_format: on
`endif

endmodule
