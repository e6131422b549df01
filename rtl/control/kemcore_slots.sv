// SPDX-License-Identifier: Apache-2.0
// Which slots hold what, and whether this request may have the one that it names.
//
// The outputs follow the request's opcode, set and slot by a cycle. access_o follows
// token_differs_i without a register, so both of its possible values are prepared.
module kemcore_slots
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Slots = 4
) (
    input logic clk_i,
    input logic rst_i,

    input opcode_e       opcode_i,
    input logic    [1:0] set_i,
    input slot_t         slot_i,

    input logic token_differs_i,
    input logic bad_modulus_i,
    input logic occupy_i,  // a load has filled the slot
    input logic vacate_i,  // the slot has been wiped; with OpEraseAll, every slot

    output status_e             access_o,
    output logic                occupied_o,
    output logic    [Slots-1:0] in_use_o
);

  typedef struct packed {
    logic       occupied;
    logic [1:0] set_index;
    logic       can_encaps;  // a dk need not pass the modulus check, but then it only decapsulates
    logic       can_decaps;
  } entry_t;

  entry_t entries_q[Slots];
  entry_t named;  // that of slot_i
  logic erases_all;

  assign erases_all = opcode_i == OpEraseAll;

  always_comb begin
    named = '0;
    for (int i = 0; i < Slots; i++) begin
      in_use_o[i] = entries_q[i].occupied;
      if (slot_i == slot_t'(i)) named = entries_q[i];
    end
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < Slots; i++) begin
      if (occupy_i && slot_i == slot_t'(i)) begin
        entries_q[i] <= '{
            occupied: 1'b1,
            set_index: set_i,
            can_encaps: !bad_modulus_i,
            can_decaps: opcode_i != OpLoadEk
        };
      end
      if (rst_i || (vacate_i && (slot_i == slot_t'(i) || erases_all))) entries_q[i] <= '0;
    end
    occupied_o <= named.occupied;
  end

  status_e with_token_q;  // the verdict if the request's token is the slot's
  status_e without_token_q;  // and if it is not
  logic no_such_key;
  logic cannot_encaps;
  logic cannot_decaps;

  assign no_such_key   = !named.occupied || named.set_index != set_i;
  assign cannot_encaps = opcode_i == OpEncapsResident && !named.can_encaps;
  assign cannot_decaps = opcode_i == OpDecapsResident && !named.can_decaps;

  always_ff @(posedge clk_i) begin
    with_token_q <= StatusOk;
    without_token_q <= StatusOk;
    if (uses_slot(opcode_i)) begin
      without_token_q <= StatusNoKey;
      if (no_such_key) with_token_q <= StatusNoKey;
      else if (cannot_encaps) with_token_q <= StatusBadEk;
      else if (cannot_decaps) with_token_q <= StatusPublicKeyOnly;
    end else if (named.occupied) begin
      without_token_q <= loads_slot(opcode_i) ? StatusSlotTaken : StatusNoKey;
    end
  end

  assign access_o = token_differs_i ? without_token_q : with_token_q;

`ifndef SYNTHESIS
  // verilog_format: off
  NamesASlotThatExists :
  assert property (@(posedge clk_i) disable iff (rst_i) 1'b1 |=> int'(slot_i) < Slots);

  OnlyALoadOccupies :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   occupy_i |=> $past(loads_slot(opcode_i) && !vacate_i));

  NoChangeWithTheWrongToken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   1'b1 |=> !((occupy_i || vacate_i) && token_differs_i));
  // verilog_format: on
`endif

endmodule
