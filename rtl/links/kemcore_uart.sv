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

    output logic       rx_valid_o,
    output logic [7:0] rx_byte_o,

    input  logic       tx_valid_i,
    output logic       tx_ready_o,
    input  logic [7:0] tx_byte_i
);

  if (ClockHz < 4 * Baud) begin : g_bad_rate
    $error("ClockHz must be at least four times Baud");
  end

  // Time within a bit is a fraction of 2^PhaseBits; its carry marks the next bit.
  localparam int PhaseBits = 20;
  localparam longint Clock = longint'(ClockHz);
  localparam longint Step = ((longint'(Baud) << PhaseBits) + Clock / 2) / Clock;

  typedef logic [PhaseBits:0] phase_t;

  function automatic phase_t advanced(logic [PhaseBits-1:0] phase);
    return phase_t'(phase) + phase_t'(Step);
  endfunction

  logic [2:0] line_q;  // two to synchronise, and one to see the edge
  phase_t rx_phase_q;
  logic [3:0] rx_left_q;

  always_ff @(posedge clk_i) begin
    line_q <= {line_q[1:0], rx_i};
    rx_phase_q <= advanced(rx_phase_q[PhaseBits-1:0]);
    rx_valid_o <= 1'b0;
    if (rx_left_q == '0) begin
      // The first carry comes in the middle of the start bit, less the cycle that seeing it takes.
      rx_phase_q <= phase_t'(2 ** (PhaseBits - 1)) + phase_t'(3 * Step / 2);
      rx_byte_o  <= '0;
      if (line_q[2:1] == 2'b10) rx_left_q <= 10;
    end else if (rx_phase_q[PhaseBits]) begin
      rx_left_q <= rx_left_q == 10 && line_q[1] ? '0 : rx_left_q - 1'b1;  // a glitch is no start
      if (rx_left_q == 1) rx_valid_o <= line_q[1];
      else rx_byte_o <= {line_q[1], rx_byte_o[7:1]};
    end
    if (rst_i) {rx_left_q, rx_valid_o} <= '0;
  end

  phase_t tx_phase_q;
  logic [7:0] tx_bits_q;  // ones follow them in, the first being the stop bit
  logic [3:0] tx_left_q;

  assign tx_ready_o = tx_phase_q[PhaseBits] && tx_left_q == '0;

  always_ff @(posedge clk_i) begin
    tx_phase_q <= advanced(tx_phase_q[PhaseBits-1:0]);
    if (tx_ready_o && tx_valid_i) begin
      {tx_bits_q, tx_o} <= {tx_byte_i, 1'b0};
      tx_left_q <= 9;
    end else if (tx_phase_q[PhaseBits] && tx_left_q != '0) begin
      {tx_bits_q, tx_o} <= {1'b1, tx_bits_q};
      tx_left_q <= tx_left_q - 1'b1;
    end
    if (rst_i) begin
      {tx_phase_q, tx_left_q} <= '0;
      {tx_bits_q, tx_o} <= '1;
    end
  end

endmodule
