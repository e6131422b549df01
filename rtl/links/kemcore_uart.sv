// SPDX-License-Identifier: Apache-2.0
// A UART with eight data bits, no parity and one stop bit. The clock need not be a multiple of the
// baud rate, but must be at least four times as fast.
//
// The receiver is ready for the next start bit from the middle of the stop bit on, so bytes may
// come back to back from a sender that runs fast. A byte without its stop bit is dropped.
module kemcore_uart #(
    parameter int ClockHz = 100_000_000,
    parameter int Baud    = 3_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input  logic rx_i,  // asynchronous
    output logic tx_o,

    output logic       rx_valid_o,  // for one cycle; cannot be stalled
    output logic [7:0] rx_byte_o,

    input  logic       tx_valid_i,
    output logic       tx_ready_o,  // for one cycle in each bit's time, while nothing is being sent
    input  logic [7:0] tx_byte_i
);

  if (ClockHz < 4 * Baud) begin : g_bad_rate
    $error("ClockHz must be at least four times Baud");
  end

  // Time within a bit is a fraction of 2^PhaseBits, which grows by `Step` in each cycle. Its carry
  // marks the next bit.
  localparam int PhaseBits = 20;
  localparam longint Clock = longint'(ClockHz);
  localparam longint Step = ((longint'(Baud) << PhaseBits) + Clock / 2) / Clock;

  typedef logic [PhaseBits:0] phase_t;

  function automatic phase_t advanced(logic [PhaseBits-1:0] phase);
    return phase_t'(phase) + phase_t'(Step);
  endfunction

  // The first carry comes in the middle of the start bit, less the cycle that seeing it takes.
  localparam phase_t StartPhase = phase_t'(2 ** (PhaseBits - 1)) + phase_t'(3 * Step / 2);

  typedef logic [3:0] bit_count_t;

  localparam bit_count_t CharacterBits = 10;  // a start bit, a byte and a stop bit

  // Receiving

  logic [2:0] line_q;  // two to synchronise, and one to see the edge
  phase_t rx_phase_q;
  bit_count_t rx_left_q;  // bits still to be sampled; zero between characters
  logic line;
  logic line_fell;
  logic at_mid_bit;
  logic false_start;  // the line is high again in the middle of the start bit
  logic at_stop_bit;

  assign line = line_q[1];
  assign line_fell = line_q[2] && !line;
  assign at_mid_bit = rx_phase_q[PhaseBits];
  assign false_start = rx_left_q == CharacterBits && line;
  assign at_stop_bit = rx_left_q == 1;

  always_ff @(posedge clk_i) begin
    line_q <= {line_q[1:0], rx_i};
    rx_phase_q <= advanced(rx_phase_q[PhaseBits-1:0]);
    rx_valid_o <= 1'b0;
    if (rx_left_q == '0) begin
      rx_phase_q <= StartPhase;
      rx_byte_o  <= '0;
      if (line_fell) rx_left_q <= CharacterBits;
    end else if (at_mid_bit) begin
      rx_left_q <= false_start ? '0 : rx_left_q - 1'b1;
      if (at_stop_bit) rx_valid_o <= line;
      else rx_byte_o <= {line, rx_byte_o[7:1]};  // the start bit passes right through
    end
    if (rst_i) begin
      rx_left_q  <= '0;
      rx_valid_o <= 1'b0;
    end
  end

  // Sending

  phase_t tx_phase_q;
  logic [7:0] tx_bits_q;  // ones follow them in, the first being the stop bit
  bit_count_t tx_left_q;  // bits to follow the one on the line
  logic bit_ends;

  assign bit_ends   = tx_phase_q[PhaseBits];
  assign tx_ready_o = bit_ends && tx_left_q == '0;

  always_ff @(posedge clk_i) begin
    tx_phase_q <= advanced(tx_phase_q[PhaseBits-1:0]);
    if (tx_ready_o && tx_valid_i) begin
      tx_o <= 1'b0;  // the start bit
      tx_bits_q <= tx_byte_i;
      tx_left_q <= CharacterBits - 1'b1;
    end else if (bit_ends && tx_left_q != '0) begin
      tx_o <= tx_bits_q[0];
      tx_bits_q <= {1'b1, tx_bits_q[7:1]};
      tx_left_q <= tx_left_q - 1'b1;
    end
    if (rst_i) begin
      tx_o <= 1'b1;
      tx_bits_q <= '1;
      tx_left_q <= '0;
      tx_phase_q <= '0;
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  CountsStayWithinACharacter :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   rx_left_q <= CharacterBits && tx_left_q < CharacterBits);

  ByteIsGivenOnceAndWiped :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   rx_valid_o |=> !rx_valid_o && rx_byte_o == '0);

  LineRestsHighAndByteIsWiped :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   tx_left_q == '0 |-> tx_o && tx_bits_q == '1);

  LineChangesOnlyBetweenBits :
  assert property (@(posedge clk_i) disable iff (rst_i) !bit_ends |=> $stable(tx_o));
  // verilog_format: on
`endif

endmodule
