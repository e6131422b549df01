// SPDX-License-Identifier: Apache-2.0
// Sends the board's answers. The opener queues a ticket for each, which says to whom and what: ARP
// and ping replies go as they are, and a welcome or the mailbox's next response in sealed
// datagrams. It alone numbers the sessions.
module kemcore_sealer
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
  import kemcore_net_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  lane_t [1:0] key_i,
    input  lane_t [1:0] life_i,
    output logic        idle_o,

    input  logic    ticket_valid_i,
    output logic    ticket_ready_o,
    input  ticket_t ticket_i,
    input share_t share_i,  // taken with the ticket, so that all parts of a response agree

    input  logic  lent_valid_i,
    output logic  borrow_o,
    input  lane_t lent_i,

    input  logic    answer_valid_i,
    output logic    answer_ready_o,
    input  length_t answer_lanes_i,

    input  logic  plain_valid_i,
    output logic  plain_ready_o,
    input  lane_t plain_i,

    output logic      envelope_valid_o,
    input  logic      envelope_ready_i,
    output envelope_t envelope_o,

    input  logic  room_i,  // for a push two cycles later
    output logic  push_o,
    output lane_t lane_o
);

  localparam int NonceLanes = 2;  // which is a welcome's text

  typedef enum logic [2:0] {
    Idle,
    Await,  // the response
    Cut,  // its next part
    Address,
    Echo,  // a ping's payload
    Clear,  // the nonce and the associated data
    Text,
    Tag
  } state_e;

  state_e state_q;
  logic welcome_q;
  clear_t cause_q;
  kind_t kind_q;
  session_t last_session_q;
  length_t rest_q;  // of the response, after the parts that have been cut
  lanes_t left_q;  // of this state
  logic ending_q;  // left_q is 1
  logic refusal_q;  // the mailbox's answer has no lanes, and is taken without a ticket

  logic ascon_idle;
  logic ascon_ready;
  logic text_valid;
  logic tag_valid;
  lane_t sealed;

  // What goes out.

  clear_t clear;
  lane_t [ClearLanes-1:0] clear_lanes;
  lane_t [NonceLanes-1:0] cause_lanes;
  logic [1:0] clear_index;
  lane_t text;
  lane_t unsealed;

  always_comb begin
    clear = cause_q;
    clear.nonce.kind = kind_q;
    if (welcome_q) begin
      clear.nonce.bits = {cause_q.associated.number, last_session_q};
      clear.associated = life_i;
    end
  end

  assign clear_lanes = clear;
  assign cause_lanes = cause_q.nonce;
  assign clear_index = -left_q[1:0];  // 0 to 3, as left_q counts from 4 down

  always_comb begin
    text = '0;
    if (state_q == Text) text = welcome_q ? cause_lanes[ending_q] : plain_i;
    unsealed = '0;
    if (state_q == Echo) unsealed = lent_i;
    if (state_q == Clear) unsealed = clear_lanes[clear_index];
  end

  // When it does.

  lanes_t text_lanes;
  logic   is_sealed;
  logic   fits;
  logic   has_text;
  logic   offered;  // to Ascon
  logic   sends_unsealed;
  logic   step;
  logic   ends;

  assign text_lanes = envelope_o.bytes[10:3] - lanes_t'(SealLanes);
  assign is_sealed = envelope_o.kind == FrameSealed;
  assign fits = rest_q <= length_t'(PartLanes);
  assign has_text = state_q == Text && (welcome_q || plain_valid_i);
  assign offered = room_i && (has_text || state_q == Tag);
  assign sends_unsealed = room_i && (state_q == Clear || (state_q == Echo && lent_valid_i));
  assign step = (offered && ascon_ready) || sends_unsealed;
  assign ends = step && ending_q;

  assign idle_o = state_q == Idle && ascon_idle;
  assign ticket_ready_o = state_q == Idle;
  // A request that was thrown away leaves an answer of no lanes, and no ticket.
  assign answer_ready_o = refusal_q || (state_q == Await && !welcome_q);
  assign envelope_valid_o = state_q == Address;
  assign borrow_o = state_q == Echo && room_i;
  assign plain_ready_o = state_q == Text && !welcome_q && ascon_ready && room_i;

  always_ff @(posedge clk_i) begin
    refusal_q <= answer_valid_i && answer_lanes_i == '0 && !answer_ready_o;
    push_o <= text_valid || tag_valid || sends_unsealed;
    lane_o <= sealed | unsealed;
    if (step) begin
      left_q   <= left_q - 1'b1;
      ending_q <= left_q == 2;
    end

    case (state_q)
      Idle: begin
        envelope_o <= ticket_i.envelope;
        welcome_q <= ticket_i.welcome;
        cause_q <= ticket_i.cause;
        cause_q.associated.share <= share_i;
        if (ticket_valid_i) state_q <= ticket_i.envelope.kind == FrameSealed ? Await : Address;
      end
      Await: begin
        rest_q <= welcome_q ? length_t'(NonceLanes) : answer_lanes_i;
        kind_q.index <= '0;
        if (welcome_q) last_session_q <= last_session_q + 1'b1;
        if (welcome_q || (answer_valid_i && answer_lanes_i != '0)) state_q <= Cut;
      end
      Cut: begin
        kind_q.from_board <= 1'b1;
        if (fits) begin
          kind_q.purpose <= welcome_q ? Hello : LastPart;
          envelope_o.bytes <= {lanes_t'(rest_q) + lanes_t'(SealLanes), 3'b0};
          rest_q <= '0;
        end else begin
          kind_q.purpose <= Part;
          envelope_o.bytes <= 11'(8 * MostLanes);
          rest_q <= rest_q - length_t'(PartLanes);
        end
        state_q <= Address;
      end
      Address: begin
        left_q   <= is_sealed ? lanes_t'(ClearLanes) : lanes_of(envelope_o.bytes);
        ending_q <= !is_sealed && envelope_o.bytes <= 8;
        if (envelope_ready_i) begin
          if (is_sealed) state_q <= Clear;
          else state_q <= envelope_o.bytes == '0 ? Idle : Echo;
        end
      end
      Echo: if (ends) state_q <= Idle;
      Clear: begin
        if (ends) begin
          left_q   <= text_lanes;
          ending_q <= text_lanes == 1;
          state_q  <= Text;
        end
      end
      Text: begin
        if (ends) begin
          left_q   <= lanes_t'(TagLanes);
          ending_q <= 1'b0;
          state_q  <= Tag;
        end
      end
      Tag: begin
        if (ends) begin
          kind_q.index <= kind_q.index + 1'b1;
          state_q <= rest_q == '0 ? Idle : Cut;
        end
      end
      default: state_q <= Idle;
    endcase

    if (rst_i) begin
      state_q <= Idle;
      last_session_q <= '0;
      push_o <= 1'b0;
      refusal_q <= 1'b0;
    end
  end

  kemcore_ascon u_ascon (
      .clk_i,
      .rst_i,
      .key_i,
      .idle_o(ascon_idle),
      .start_i(state_q == Clear),
      .nonce_i(clear.nonce),
      .associated_i(clear.associated),
      .lanes_i(text_lanes),
      .valid_i(offered),
      .ready_o(ascon_ready),
      .lane_i(text),
      .text_valid_o(text_valid),
      .tag_valid_o(tag_valid),
      .lane_o(sealed)
  );

`ifndef SYNTHESIS
  // verilog_format: off
  EnvelopeHoldsUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   envelope_valid_o && !envelope_ready_i |=>
                   envelope_valid_o && $stable(envelope_o));

  ResponseFitsItsParts :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   state_q == Cut |-> kind_q.index < 4'(MostParts));

  AsconIsFreeForEachDatagram :
  assert property (@(posedge clk_i) disable iff (rst_i) state_q == Address |-> ascon_idle);

  OneLaneAtATime :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   !(sends_unsealed && (text_valid || tag_valid)));

  SessionsNeverWrap :
  assert property (@(posedge clk_i) disable iff (rst_i) state_q == Await |-> last_session_q != '1);
  // verilog_format: on
`endif

endmodule
