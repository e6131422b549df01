// SPDX-License-Identifier: Apache-2.0
// One round of Keccak-f[1600] (FIPS 202, 3.2 and 3.3). Combinational.
module kemcore_keccak_round
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
(
    input  state_t state_i,
    input  iota_t  iota_i,
    output state_t state_o
);

  lane_t parity[5];  // theta's C[x]
  lane_t moved[25];  // after theta, rho and pi
  lane_t round_constant;

  always_comb begin
    round_constant = '0;
    for (int j = 0; j < 7; j++) round_constant[2**j-1] = iota_i[j];
  end

  for (genvar x = 0; x < 5; x++) begin : g_sheet
    lane_t left;  // the parities of the sheets on either side
    lane_t right;

    assign parity[x] = state_i[x] ^ state_i[x+5] ^ state_i[x+10] ^ state_i[x+15] ^ state_i[x+20];
    assign left = parity[(x+4)%5];
    assign right = parity[(x+1)%5];

    for (genvar y = 0; y < 5; y++) begin : g_lane
      localparam int Rho = rho_offset(x + 5 * y);
      lane_t theta;
      lane_t chi;

      assign theta = state_i[x+5*y] ^ left ^ {right[62:0], right[63]};
      assign moved[y+5*((2*x+3*y)%5)] = theta << Rho | theta >> (64 - Rho);
      assign chi = moved[x+5*y] ^ (~moved[(x+1)%5+5*y] & moved[(x+2)%5+5*y]);
      assign state_o[x+5*y] = x + y == 0 ? chi ^ round_constant : chi;
    end
  end

endmodule
