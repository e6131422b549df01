// SPDX-License-Identifier: Apache-2.0
// RGMII at a gigabit on an ECP5's pins, as GMII. Its timing has never been tried on a board.
//
// A receiver needs its clock's edges about 2 ns after the data changes. Each delay here is in taps
// of about 25 ps, up to 127: TxClockTaps delays the clock sent, and RxDataTaps takes back some of
// what the PHY adds to the clock received.
module kemcore_ecp5_rgmii #(
    parameter int TxClockTaps = 80,
    parameter int RxDataTaps  = 0
) (
    input  logic       rgmii_rxc_i,
    input  logic       rgmii_rx_ctl_i,
    input  logic [3:0] rgmii_rxd_i,
    output logic       rgmii_txc_o,
    output logic       rgmii_tx_ctl_o,
    output logic [3:0] rgmii_txd_o,

    output logic       gmii_rx_valid_o,  // on rgmii_rxc_i
    output logic       gmii_rx_error_o,
    output logic [7:0] gmii_rx_byte_o,
    input  logic       gmii_tx_clk_i,
    input  logic       gmii_tx_valid_i,
    input  logic [7:0] gmii_tx_byte_i
);

  // Each direction has four data lines and a control line. At the clock's rising edge they carry a
  // byte's low half and "valid"; at the falling edge, its high half and "valid XOR error".
  localparam int Lines = 5;
  localparam int Control = 4;

  logic [Lines-1:0] received;
  logic [Lines-1:0] delayed;
  logic [Lines-1:0] rx_rising;
  logic [Lines-1:0] rx_falling;
  logic [Lines-1:0] tx_rising;
  logic [Lines-1:0] tx_falling;
  logic [Lines-1:0] sent;
  logic txc;

  assign received = {rgmii_rx_ctl_i, rgmii_rxd_i};
  assign tx_rising = {gmii_tx_valid_i, gmii_tx_byte_i[3:0]};
  assign tx_falling = {gmii_tx_valid_i, gmii_tx_byte_i[7:4]};
  assign rgmii_tx_ctl_o = sent[Control];
  assign rgmii_txd_o = sent[3:0];

  always_ff @(posedge rgmii_rxc_i) begin
    gmii_rx_valid_o <= rx_rising[Control];
    gmii_rx_error_o <= rx_rising[Control] ^ rx_falling[Control];
    gmii_rx_byte_o  <= {rx_falling[3:0], rx_rising[3:0]};
  end

  for (genvar i = 0; i < Lines; i++) begin : g_line
    DELAYG #(
        .DEL_MODE ("SCLK_ALIGNED"),
        .DEL_VALUE(RxDataTaps)
    ) u_delay (
        .A(received[i]),
        .Z(delayed[i])
    );

    IDDRX1F u_in (
        .D(delayed[i]),
        .SCLK(rgmii_rxc_i),
        .RST(1'b0),
        .Q0(rx_rising[i]),
        .Q1(rx_falling[i])
    );

    ODDRX1F u_out (
        .D0(tx_rising[i]),
        .D1(tx_falling[i]),
        .SCLK(gmii_tx_clk_i),
        .RST(1'b0),
        .Q(sent[i])
    );
  end

  ODDRX1F u_clock (
      .D0(1'b1),
      .D1(1'b0),
      .SCLK(gmii_tx_clk_i),
      .RST(1'b0),
      .Q(txc)
  );

  DELAYG #(
      .DEL_MODE ("SCLK_ALIGNED"),
      .DEL_VALUE(TxClockTaps)
  ) u_clock_delay (
      .A(txc),
      .Z(rgmii_txc_o)
  );

endmodule
