// SPDX-License-Identifier: Apache-2.0
// The schedule twice: in the sequencer's ROM, which elaboration filled, and computed at run time.
module kemcore_schedule
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
  import kemcore_program_pkg::*;
  import kemcore_schedule_pkg::*;
(
    input logic clk_i,

    input opcode_e                        opcode_i,
    input logic    [                 1:0] set_i,
    input logic    [$clog2(MaxSteps)-1:0] index_i,

    output step_t step_o,
    output logic  is_sound_o
);

  localparam int Slots = 4;

  // verilator lint_off UNUSEDSIGNAL
  program_t program_q;
  finding_t finding_q;
  // verilator lint_on UNUSEDSIGNAL

  always_ff @(posedge clk_i) begin
    program_q <= schedule(opcode_i, 2 + int'(set_i), Slots);
    finding_q <= check_program(opcode_i, 2 + int'(set_i), program_q);
  end

  assign step_o = program_q.steps[index_i];
  assign is_sound_o = finding_q.mistake == NoMistake;

  // verilator lint_off PINMISSING
  kemcore_sequencer #(.Slots(Slots)) u_sequencer ();

endmodule
