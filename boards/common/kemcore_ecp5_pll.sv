// SPDX-License-Identifier: Apache-2.0
// One clock from an ECP5's PLL, set up as Project Trellis's ecppll would.
module kemcore_ecp5_pll #(
    parameter int InHz  = 25_000_000,
    parameter int OutHz = 100_000_000
) (
    input  logic clk_i,
    output logic clk_o,
    output logic locked_o
);

  function automatic int greatest_common_divisor(int a, int b);
    int divisor = a;
    int rest = b;
    int next_rest;
    while (rest != 0) begin
      next_rest = divisor % rest;
      divisor = rest;
      rest = next_rest;
    end
    return divisor;
  endfunction

  // The PLL divides both clocks down to this, and compares them there.
  localparam int LeastCompareHz = 10_000_000;
  localparam int CompareHz = greatest_common_divisor(InHz, OutHz);

  // The oscillator runs between 400 and 800 MHz, and best in the middle.
  localparam int BestOscillatorHz = 600_000_000;
  localparam int OutDivide = (BestOscillatorHz + OutHz / 2) / OutHz;

  if (CompareHz < LeastCompareHz) begin : g_bad_ratio
    $error("InHz and OutHz must be multiples of one frequency of at least 10 MHz");
  end

  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .CLKI_DIV(InHz / CompareHz),
      .CLKFB_DIV(OutHz / CompareHz),
      .CLKOP_DIV(OutDivide),
      .CLKOP_CPHASE(OutDivide / 2 - 1),
      .CLKOP_ENABLE("ENABLED"),
      .FEEDBK_PATH("CLKOP")
  ) u_pll (
      .CLKI(clk_i),
      .CLKOP(clk_o),
      .CLKFB(clk_o),
      .LOCK(locked_o),
      .RST(1'b0),
      .STDBY(1'b0),
      .PHASESEL0(1'b0),
      .PHASESEL1(1'b0),
      .PHASEDIR(1'b1),
      .PHASESTEP(1'b1),
      .PHASELOADREG(1'b1),
      .PLLWAKESYNC(1'b0),
      .ENCLKOP(1'b0)
  );

endmodule
