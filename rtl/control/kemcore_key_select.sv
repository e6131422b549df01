// SPDX-License-Identifier: Apache-2.0
// Implicit rejection (FIPS 203, Algorithm 18, lines 9 to 11): gives K if the ciphertexts were
// equal, and KBar if not. Combinational.
//
// The mover reads a lane of K and then the same lane of KBar, whatever the verdict. So the secret
// steers this multiplexer alone, and no address or handshake. An ordinary read of the lane RAM
// passes through as KBar does, which spares the mover a second gate for each bit.
module kemcore_key_select
  import kemcore_pkg::*;
(
    input logic rejected_i,  // secret

    input logic stored_wanted_i,
    input logic key_wanted_i,

    input lane_t stored_i,      // the lane just read: of KBar, when a lane of the key is sent
    input lane_t last_stored_i, // the one before it: of K

    output lane_t lane_o  // zero while neither is wanted
);

  logic give_k;
  logic give_k_bar;

  assign give_k = key_wanted_i && !rejected_i;
  assign give_k_bar = key_wanted_i && rejected_i;
  assign lane_o = (stored_i & {64{stored_wanted_i || give_k_bar}}) | (last_stored_i & {64{give_k}});

endmodule
