// SPDX-License-Identifier: Apache-2.0
// Decides what a move may do with a slot's token. Combinational.
//
// A load's move asks both to compare the request's token with the slot's, and to write it there.
// An occupied slot only compares, so no request can replace its token. An empty slot has nothing
// to compare with, and only takes the token. Every other move passes unchanged.
//
// kemcore_comparator does the comparing, and kemcore_slots turns its verdict into a status.
module kemcore_token_guard
  import kemcore_step_pkg::*;
(
    input logic slot_occupied_i,

    // What the move asks for
    input compare_e compare_i,
    input logic     write_i,

    // What it may do
    output compare_e compare_o,
    output logic     write_o
);

  logic is_token;

  assign is_token  = compare_i == CompareToken;
  assign compare_o = is_token && !slot_occupied_i ? CompareNothing : compare_i;
  assign write_o   = is_token && slot_occupied_i ? 1'b0 : write_i;

endmodule
