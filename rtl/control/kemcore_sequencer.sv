// Reads a command's program from a ROM and hands each step to its unit, in order.
//
// After the last step it waits until every unit has wiped itself, and only then pulses finish_o.
// Reset starts the program of OpEraseAll.
module kemcore_sequencer
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
  import kemcore_program_pkg::*;
  import kemcore_schedule_pkg::*;
#(
    parameter int Slots = 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic          start_i,
    input  opcode_e       opcode_i,
    input  logic    [1:0] set_i,
    output logic          finish_o,

    output step_t step_o,           // zero when there is none
    input  logic  move_ready_i,
    input  logic  multiply_room_i,
    input  logic  combine_room_i,

    input  logic mover_idle_i,
    input  logic denied_i,
    input  logic failed_i,
    output logic occupy_o,
    output logic vacate_o,

    input logic units_idle_i
);

  // Cycles from a unit's idle_o until the zeros behind its last word have reached every register.
  localparam int FlushCycles = 3;

  // Programs are numbered by {opcode, set}, and lie in the ROM in that order.
  localparam int Programs = 4 * (int'(LastOpcode) + 1);

  function automatic program_t numbered(int number);
    return schedule(opcode_e'(number / 4), 2 + number % 4, Slots);
  endfunction

  function automatic logic [Programs:0][31:0] program_starts();
    logic [Programs:0][31:0] starts = '0;
    for (int number = 0; number < Programs; number++) begin
      starts[number+1] = starts[number] + length_of(numbered(number));
    end
    return starts;
  endfunction

  localparam logic [Programs:0][31:0] Start = program_starts();
  localparam int Steps = Start[Programs];
  localparam int EraseProper = length_of(allow_erase('0));  // where a failed load joins OpErase

  typedef logic [$clog2(Steps)-1:0] pc_t;

  (* rom_style = "block" *)
  logic [$bits(step_t)-1:0] rom[Steps];
  pc_t entry[Programs];

  for (genvar number = 0; number < Programs; number++) begin : g_program
    localparam program_t Program = numbered(number);

    if (Program.length > MaxSteps) begin : g_too_long
      $error("a program is longer than MaxSteps");
    end

    assign entry[number] = pc_t'(Start[number]);
    for (genvar i = 0; i < Program.length; i++) begin : g_step
      initial rom[Start[number]+i] = Program.steps[i];
    end
  end

  pc_t   pc_q;
  step_t fetched_q;
  logic fetching_q, fetched_valid_q, advance, skid_ready, unused_step_valid;
  control_e action;
  logic act_q, jump_q, erase_q, settling_q;
  logic [FlushCycles-1:0] idle_q;

  assign advance = !fetched_valid_q || skid_ready;
  assign action  = control_e'(step_o.job[$bits(control_e)-1:0]);

  always_ff @(posedge clk_i) begin
    if (advance) fetched_q <= rom[pc_q];
  end

  // A control step acts once the mover is idle. Those that leave the straight path then drop the
  // steps already fetched, and the others are simply consumed.
  logic act, stop, refuse, erase_slot;

  assign act = step_o.control && mover_idle_i && !act_q;
  assign stop = action == Finish || (action == FinishOrRefuse && !failed_i);
  assign refuse = (action == RefuseIfDenied && denied_i) || 
      (action inside {RefuseIfFailed, FinishOrRefuse} && failed_i);
  assign erase_slot = action == EraseIfFailed && failed_i;

  always_ff @(posedge clk_i) begin
    act_q <= act;
    jump_q <= act && (stop || refuse || erase_slot);
    erase_q <= erase_slot;
    occupy_o <= act && action == Occupy;
    vacate_o <= act && action == Vacate;
    if (act && stop) settling_q <= 1'b1;

    if (advance) begin
      fetched_valid_q <= fetching_q;
      if (fetching_q) pc_q <= pc_q + 1'b1;
    end
    if (jump_q) begin
      pc_q <= erase_q ? entry[{OpErase, 2'b0}] + pc_t'(EraseProper) : entry[{OpRefuse, 2'b0}];
      fetching_q <= !settling_q;
      fetched_valid_q <= 1'b0;
    end
    if (start_i) begin
      pc_q <= entry[{opcode_i, set_i}];
      fetching_q <= 1'b1;
    end

    idle_q <= settling_q && units_idle_i ? {idle_q[FlushCycles-2:0], 1'b1} : '0;
    if (finish_o) begin
      settling_q <= 1'b0;
      idle_q <= '0;
    end

    if (rst_i) begin
      pc_q <= entry[{OpEraseAll, 2'b0}];
      fetching_q <= 1'b1;
      fetched_valid_q <= 1'b0;
      {act_q, jump_q, occupy_o, vacate_o, settling_q, idle_q} <= '0;
    end
  end

  assign finish_o = idle_q[FlushCycles-1];

  kemcore_skid #(
      .Bits($bits(step_t))
  ) u_step (
      .clk_i,
      .rst_i(rst_i || jump_q),
      .in_valid_i(fetched_valid_q),
      .in_ready_o(skid_ready),
      .in_data_i(fetched_q),
      .out_valid_o(unused_step_valid),
      .out_ready_i(step_o.move && move_ready_i || step_o.multiply && multiply_room_i ||
                   step_o.combine && combine_room_i || act_q),
      .out_data_o(step_o)
  );

endmodule
