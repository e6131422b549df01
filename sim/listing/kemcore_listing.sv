// SPDX-License-Identifier: Apache-2.0
// Says at elaboration what the schedule holds, a line for each fact, for sim/listing to put into
// words. It is for Yosys's read_slang: Verilator does not know an enum's names so early.
module kemcore_listing
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
  import kemcore_program_pkg::*;
  import kemcore_schedule_pkg::*;
#(
    parameter int K = 3,
    parameter int Slots = 4
) ();

  for (genvar addr = 0; addr < LaneRamDepth; addr++) begin : g_address
    localparam buffer_e Buffer = buffer_e'(addr);
    if (Buffer.name() != "") begin : g_named
      $info("buffer %0d %p", addr, Buffer);
    end
  end

  $info("places t:%0d, s:%0d, a:%0d, row:%0d", KeyT, KeyS, KeyA, kemcore_pkg::MaxK);

  for (genvar number = 0; number < Opcodes; number++) begin : g_command
    localparam opcode_e Opcode = opcode_e'(number);
    localparam command_row_t Row = command_row(Opcode);
    localparam int OwnK = takes_set(Opcode) ? K : 2;
    localparam program_t Program = schedule(Opcode, OwnK, Slots);
    localparam finding_t Finding = check_program(Opcode, OwnK, Program);

    if (has_row(Opcode) || Program.length > 0) begin : g_listed
      $info("command %0d %0d %0s", number, OwnK, Row.name);
    end
    for (genvar i = 0; i < Program.length; i++) begin : g_step
      localparam step_t Step = Program.steps[i];
      if (Step.move) begin : g_move
        $info("move %0d %0d %0d %p", number, i, Step, move_t'(Step.job));
      end else if (Step.multiply) begin : g_multiply
        $info("multiply %0d %0d %0d %p", number, i, Step, multiply_t'(Step.job));
      end else if (Step.combine) begin : g_combine
        $info("combine %0d %0d %0d %p", number, i, Step, combine_t'(Step.job));
      end else begin : g_control
        $info("control %0d %0d %0d %p", number, i, Step, control_e'(Step.job));
      end
    end
    if (Finding.mistake != NoMistake) begin : g_mistake
      $info("mistake %0d %0d %0s", number, Finding.step, explanation(Finding.mistake));
    end
  end

endmodule
