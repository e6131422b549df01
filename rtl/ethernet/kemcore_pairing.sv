// SPDX-License-Identifier: Apache-2.0
// Sits between a trusted link and the core, and takes the pairing packet out of its requests.
//
// It holds the Ethernet link's key, life and address, which reset clears. They change only while
// that link is paused and idle, so no datagram is opened under one key and answered under another.
module kemcore_pairing
  import kemcore_pkg::*;
  import kemcore_protocol_pkg::*;
  import kemcore_link_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  beat_t link_request_i,
    output logic  link_request_ready_o,
    output beat_t link_response_o,
    input  logic  link_response_ready_i,

    output beat_t core_request_o,
    input  logic  core_request_ready_i,
    input  beat_t core_response_i,

    output logic pause_o,
    input  logic idle_i,

    output logic         paired_o,
    output lane_t [ 1:0] key_o,
    output lane_t [ 1:0] life_o,
    output logic  [31:0] address_o  // its first byte highest
);

  localparam logic [7:0] OpPair = 8'h80;
  localparam logic [2:0] SettleCycles = 3'd7;  // idle_i takes some to follow pause_o

  typedef enum logic [2:0] {
    Look,
    Pass,
    Settle,
    Take,
    Answer
  } state_e;

  // The lanes of the pairing packet.
  typedef enum logic [2:0] {
    AtHeader,
    AtKeyLow,
    AtKeyHigh,
    AtAddress,
    AtLifeLow,
    AtLifeHigh,
    PastEnd
  } position_e;

  state_e state_q;
  position_e position_q;
  status_e status_q;
  logic [31:0] tag_q;
  logic [2:0] idle_cycles_q;
  lane_t lane;
  beat_t answer;

  assign lane = link_request_i.lane;
  assign link_request_ready_o = state_q == Take || (state_q == Pass && core_request_ready_i);
  assign core_request_o = '{
          valid: link_request_i.valid && state_q == Pass,
          last: link_request_i.last,
          lane: lane
      };
  assign answer = '{valid: 1'b1, last: 1'b1, lane: {tag_q, 32'(status_q)}};
  assign link_response_o = state_q == Answer ? answer : core_response_i;

  always_ff @(posedge clk_i) begin
    pause_o <= state_q inside {Settle, Take};
    case (state_q)
      Look: begin
        idle_cycles_q <= '0;
        position_q <= AtHeader;
        if (link_request_i.valid) state_q <= lane[7:0] == OpPair ? Settle : Pass;
      end
      Pass: begin
        if (link_request_i.valid && link_request_i.last && core_request_ready_i) state_q <= Look;
      end
      Settle: begin
        idle_cycles_q <= idle_i ? idle_cycles_q + 1'b1 : '0;
        if (idle_cycles_q == SettleCycles) begin
          state_q  <= Take;
          paired_o <= 1'b0;
        end
      end
      Take: begin
        if (link_request_i.valid) begin
          status_q <= StatusShortPacket;
          case (position_q)
            AtHeader:  tag_q <= lane[63:32];
            AtKeyLow:  key_o[0] <= lane;
            AtKeyHigh: key_o[1] <= lane;
            AtAddress: address_o <= {lane[7:0], lane[15:8], lane[23:16], lane[31:24]};
            AtLifeLow: life_o[0] <= lane;
            AtLifeHigh: begin
              life_o[1] <= lane;
              status_q  <= StatusOk;
            end
            default:   status_q <= StatusLongPacket;
          endcase
          if (position_q != PastEnd) position_q <= position_e'(position_q + 1'b1);
          if (link_request_i.last) state_q <= Answer;
        end
      end
      Answer: begin
        paired_o <= status_q == StatusOk;
        if (link_response_ready_i) state_q <= Look;
      end
      default: state_q <= Look;
    endcase
    if (rst_i) begin
      state_q  <= Look;
      paired_o <= 1'b0;
    end
    if (rst_i || (state_q == Look && !paired_o)) begin
      key_o <= '0;
      address_o <= '0;
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  KeysChangeOnlyWhileUnpaired :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   paired_o |=> $stable(key_o) && $stable(life_o) && $stable(address_o));

  PairingNeverReachesTheCore :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   state_q inside {Settle, Take} |-> !core_request_o.valid);

  AnswerHoldsUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   state_q == Answer && !link_response_ready_i |=> $stable(link_response_o));
  // verilog_format: on
`endif

endmodule
