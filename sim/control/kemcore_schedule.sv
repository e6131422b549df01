// SPDX-License-Identifier: Apache-2.0
// The sequencer alone, for a look at the ROM that elaboration filled.
module kemcore_schedule;

  // verilator lint_off PINMISSING
  kemcore_sequencer #(.Slots(4)) u_sequencer ();

endmodule
