// The request port. Checks a packet's header, then serves its payload to the mover.
//
// A packet of the wrong length never stops a program: a short one is continued with zeros, and the
// rest of a long one is dropped. So every command wipes up after itself in the one usual way.
// The port is closed from a packet's last lane until finish_i.
module kemcore_request
  import kemcore_pkg::*;
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Slots = 4
) (
    input logic clk_i,
    input logic rst_i,
    input logic finish_i,

    input  logic  s_axis_tvalid_i,
    output logic  s_axis_tready_o,
    input  lane_t s_axis_tdata_i,
    input  logic  s_axis_tlast_i,

    // These hold from start_o to the next.
    output logic            start_o,
    output command_t        command_o,
    output status_e         header_status_o,
    output logic     [31:0] tag_o,

    output logic  payload_valid_o,
    input  logic  payload_ready_i,
    output lane_t payload_o,

    input  logic drain_i,  // the command has all that it needs
    output logic ended_o,
    output logic short_o,
    output logic long_o
);

  logic open_q, at_header_q, skid_ready, valid, last, pop;

  assign s_axis_tready_o = open_q && skid_ready;

  kemcore_skid #(
      .Bits(65)
  ) u_in (
      .clk_i,
      .rst_i,
      .in_valid_i (s_axis_tvalid_i && open_q),
      .in_ready_o (skid_ready),
      .in_data_i  (s_axis_tvalid_i && open_q ? {s_axis_tlast_i, s_axis_tdata_i} : '0),
      .out_valid_o(valid),
      .out_ready_i(pop),
      .out_data_o ({last, payload_o})
  );

  assign pop = at_header_q || payload_ready_i || drain_i;
  assign payload_valid_o = valid || ended_o;

  // The header is checked in a register of its own, while the ROM is not yet being read.
  request_header_t header_q;
  opcode_e opcode;
  status_e status;
  logic check_q;

  assign opcode = opcode_e'(header_q.opcode[3:0]);
  assign tag_o  = header_q.tag;

  always_comb begin
    if (!(header_q.opcode inside {[8'(OpInfo) : 8'(LastOpcode)]}) || header_q.reserved != '0) begin
      status = StatusUnknownCommand;
    end else if (takes_set(opcode) && !(header_q.k inside {[2 : 4]})) status = StatusUnknownSet;
    else if (takes_slot(opcode) && header_q.slot >= 8'(Slots)) status = StatusUnknownSlot;
    else status = StatusOk;
  end

  always_ff @(posedge clk_i) begin
    if (s_axis_tvalid_i && s_axis_tready_o && s_axis_tlast_i) open_q <= 1'b0;
    if (at_header_q) header_q <= payload_o;
    if (valid) at_header_q <= 1'b0;
    if (last && pop) ended_o <= 1'b1;
    if (payload_ready_i && ended_o) short_o <= 1'b1;
    if (drain_i && !ended_o) long_o <= 1'b1;

    check_q <= at_header_q && valid;
    start_o <= check_q;
    if (check_q) begin
      header_status_o <= status;
      command_o <= '{
          opcode: status == StatusOk ? opcode : OpRefuse,
          set_index: status == StatusOk && takes_set(opcode) ? header_q.k[1:0] - 2'd2 : '0,
          slot: takes_slot(opcode) ? slot_t'(header_q.slot) & slot_t'(Slots - 1) : '0,
          counted: !header_q.uncounted
      };
    end

    if (finish_i) begin
      {open_q, at_header_q} <= '1;
      {ended_o, short_o, long_o} <= '0;
    end
    // As though a whole OpEraseAll had just arrived.
    if (rst_i) begin
      {open_q, at_header_q, check_q, start_o, short_o, long_o} <= '0;
      ended_o <= 1'b1;
      header_status_o <= StatusOk;
      command_o <= '{opcode: OpEraseAll, set_index: '0, slot: '0, counted: 1'b0};
    end
  end

endmodule
