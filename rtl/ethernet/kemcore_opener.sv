// SPDX-License-Identifier: Apache-2.0
// Takes the frames that have arrived one by one, and opens the sealed ones by the rules of
// docs/ethernet-protocol.md. For each answer that is owed, it hands the sealer a *ticket*: whom to
// answer, and with what.
//
// A request of one part is opened straight into the mailbox, and one of many into a reassembly
// buffer first. The mailbox then gets a *verdict*: good if the tag of every part was right, and
// otherwise it wipes the request.
//
// After pairing, the same steps make the traffic key: it is the tag of a made-up, empty datagram.
module kemcore_opener
  import kemcore_pkg::*;
  import kemcore_net_pkg::*;
#(
    parameter int PartCycles = 14_000_000  // how long a request may wait for its next part
) (
    input logic clk_i,
    input logic rst_i,

    input  lane_t [1:0] pairing_key_i,
    input  lane_t [1:0] life_i,
    output lane_t [1:0] traffic_key_o,
    input  logic        paired_i,
    input  logic        pause_i,        // start on no further frame
    output logic        idle_o,

    // From net_rx: what is kept of each frame's header, and its payload.
    input  logic      envelope_valid_i,
    output logic      envelope_ready_o,
    input  envelope_t envelope_i,

    input  logic  lane_valid_i,
    output logic  lane_ready_o,
    input  lane_t lane_i,

    // The sealer takes a ping's payload straight from net_rx.
    output logic lending_o,
    input  logic borrow_i,

    // To the mailbox.
    input  logic  mailbox_room_i,
    output logic  plain_valid_o,
    output lane_t plain_o,
    output logic  verdict_valid_o,
    output logic  verdict_good_o,

    // To the sealer.
    input  logic    ticket_room_i,
    output logic    ticket_push_o,
    output ticket_t ticket_o
);

  typedef enum logic [3:0] {
    Idle,
    Sort,  // by the kind of frame
    Lend,  // a ping's payload to the sealer; an ARP request has none
    Drain,  // throws the rest of the frame away
    ReadClear,  // the nonce and the associated data
    Look,  // until the table of sessions and the buffers have answered
    Decide,  // what to open it for, by the rules
    AwaitBuffer,  // until what it held before is wiped
    Open,  // decrypts, and checks the tag
    Judge,  // acts on the datagram, if its tag was right
    Release  // a whole request, from its buffer to the mailbox
  } state_e;

  // What the datagram at hand is opened for. At most one is set.
  typedef struct packed {
    logic traffic_key;
    logic welcome;
    logic one_part;  // a request's only one
    logic many_parts;  // one of a request's several
  } goal_t;

  state_e state_q;
  goal_t goal_q;
  envelope_t envelope_q;
  clear_t clear_q;  // the nonce and the associated data, which are sent in the clear
  lanes_t left_q;  // of the frame
  logic more_q;  // left_q is not zero
  logic [1:0] step_q;  // ReadClear and Look take four each
  logic forged_q;
  logic start_q;
  logic record_q;

  logic sessions_ready;
  logic is_fresh;
  sequence_t closed;
  logic has_buffer;
  logic buffer_empty;
  logic buffers_idle;
  logic released_valid;
  lane_t released;
  logic key_wanted;
  lane_t key_source;
  logic ascon_ready;
  logic text_valid;
  logic tag_valid;
  lane_t opened;

  // What the datagram says that it is. A hello has only a tag left, and a part has text too.

  kind_t kind;
  logic is_hello_q;
  logic is_part_q;
  logic is_first_q;
  logic is_last_q;
  logic under_pairing_key_q;

  assign kind = clear_q.nonce.kind;

  always_ff @(posedge clk_i) begin
    if (state_q == Look) begin
      is_hello_q <= kind == kind_t'{1'b0, Hello, '0} && left_q == lanes_t'(TagLanes);
      is_part_q <= !kind.from_board && kind.purpose inside {Part, LastPart} &&
          left_q != lanes_t'(TagLanes);
    end
    is_first_q <= kind.index == '0;
    is_last_q <= kind.purpose == LastPart;
    under_pairing_key_q <= is_hello_q || goal_q.traffic_key;
  end

  // The rules. Any datagram that none of them takes is dropped. They act on bytes whose tag is yet
  // to be checked, so nothing runs or is answered before Judge.

  logic gets_a_welcome;
  logic is_the_only_part;
  logic is_one_of_many;
  logic joins_a_buffer;

  assign gets_a_welcome   = is_hello_q || (is_part_q && !is_fresh);  // rule 1
  assign is_the_only_part = is_part_q && is_fresh && is_first_q && is_last_q;  // rule 2
  assign is_one_of_many   = is_part_q && is_fresh && !(is_first_q && is_last_q);
  assign joins_a_buffer   = is_one_of_many && has_buffer;  // rules 3 and 4: see kemcore_reassembly

  // The frame's lanes, or those that make the traffic key.

  logic  source_valid;
  logic  source_ready;
  lane_t source;
  logic  is_discarding_or_reading;
  logic  is_borrowed;
  logic  ascon_takes;
  logic  taken;

  assign source_valid = goal_q.traffic_key || lane_valid_i;
  assign source = goal_q.traffic_key ? key_source : lane_i;
  assign is_discarding_or_reading = state_q == Drain || state_q == ReadClear;
  assign is_borrowed = state_q == Lend && borrow_i;
  assign ascon_takes = ascon_ready && mailbox_room_i;
  assign source_ready = more_q && (is_discarding_or_reading || is_borrowed || ascon_takes);
  assign taken = source_valid && source_ready;
  assign lane_ready_o = source_ready && !goal_q.traffic_key;
  assign lending_o = state_q == Lend && more_q;

  logic may_start;

  // ticket_room_i does not yet count a ticket that is being pushed.
  assign may_start = state_q == Idle && sessions_ready && !pause_i && !ticket_push_o;
  assign envelope_ready_o = may_start && ticket_room_i && !key_wanted;
  assign idle_o = state_q == Idle && buffers_idle && !ticket_push_o;
  assign plain_valid_o = (text_valid && goal_q.one_part) || released_valid;
  assign plain_o = opened | released;

  always_comb begin
    ticket_o = '{envelope: envelope_q, welcome: goal_q.welcome, cause: clear_q};
    // A welcome has no sequence of its own, and says in its place how far the session is closed.
    if (goal_q.welcome) ticket_o.cause.associated.number = closed;
  end

  logic is_for_a_request;
  logic completes_a_request;

  assign is_for_a_request = goal_q.one_part || goal_q.many_parts;
  assign completes_a_request = is_for_a_request && is_last_q && !forged_q;

  always_ff @(posedge clk_i) begin
    start_q <= 1'b0;
    record_q <= 1'b0;
    ticket_push_o <= 1'b0;
    verdict_valid_o <= 1'b0;
    verdict_good_o <= !forged_q;
    if (taken) begin
      left_q <= left_q - 1'b1;
      more_q <= left_q != 1;
    end
    // The tag check: Ascon gives the right tag XOR the one received.
    if (tag_valid && opened != '0 && !goal_q.traffic_key) forged_q <= 1'b1;

    case (state_q)
      Idle: begin
        goal_q <= '0;
        step_q <= '0;
        if (may_start && key_wanted) begin
          goal_q.traffic_key <= 1'b1;
          left_q <= lanes_t'(SealLanes);
          more_q <= 1'b1;
          state_q <= ReadClear;
        end
        if (envelope_valid_i && envelope_ready_o) begin
          envelope_q <= envelope_i;
          state_q <= Sort;
        end
      end
      Sort: begin
        left_q   <= lanes_of(envelope_q.bytes);
        more_q   <= envelope_q.bytes != '0;
        forged_q <= 1'b0;
        if (envelope_q.kind == FrameBroken || !paired_i) begin
          state_q <= Drain;
        end else if (envelope_q.kind == FrameSealed) begin
          state_q <= ReadClear;
        end else begin
          ticket_push_o <= 1'b1;
          state_q <= Lend;
        end
      end
      Lend, Drain: if (!more_q) state_q <= Idle;
      ReadClear: begin
        if (source_valid) begin
          clear_q <= {source, clear_q[$bits(clear_t)-1:64]};
          step_q  <= step_q + 1'b1;
          if (step_q == '1) state_q <= Look;
        end
      end
      Look: begin
        step_q <= step_q + 1'b1;
        if (step_q == '1) state_q <= Decide;
      end
      Decide: begin
        if (goal_q.traffic_key || gets_a_welcome || is_the_only_part) begin
          goal_q.welcome <= !goal_q.traffic_key && gets_a_welcome;
          goal_q.one_part <= !goal_q.traffic_key && is_the_only_part;
          start_q <= 1'b1;
          state_q <= Open;
        end else if (joins_a_buffer) begin
          goal_q.many_parts <= 1'b1;
          state_q <= AwaitBuffer;
        end else begin
          state_q <= Drain;
        end
      end
      AwaitBuffer: begin
        if (buffer_empty || !is_first_q) begin
          start_q <= 1'b1;
          state_q <= Open;
        end
      end
      Open: if (tag_valid && !more_q) state_q <= Judge;
      Judge: begin
        record_q <= completes_a_request;  // rule 5
        ticket_push_o <= completes_a_request || (goal_q.welcome && !forged_q);
        verdict_valid_o <= goal_q.one_part;
        state_q <= completes_a_request && goal_q.many_parts ? Release : Idle;
      end
      Release: begin
        if (buffer_empty) begin
          verdict_valid_o <= 1'b1;
          state_q <= Idle;
        end
      end
      default: state_q <= Idle;
    endcase

    if (rst_i) begin
      state_q <= Idle;
      goal_q <= '0;
      clear_q.associated <= '0;  // kemcore_sessions zeroes its table from this
      more_q <= 1'b0;
      start_q <= 1'b0;
      record_q <= 1'b0;
      ticket_push_o <= 1'b0;
      verdict_valid_o <= 1'b0;
    end
  end

  kemcore_sessions u_sessions (
      .clk_i,
      .rst_i,
      .ready_o  (sessions_ready),
      .session_i(clear_q.associated.session),
      .number_i (clear_q.associated.number),
      .record_i (record_q),
      .fresh_o  (is_fresh),
      .closed_o (closed)
  );

  kemcore_reassembly #(
      .PartCycles(PartCycles)
  ) u_reassembly (
      .clk_i,
      .rst_i,
      .nonce_i(clear_q.nonce),
      .row_i(row_of(clear_q.associated.session)),
      .has_place_o(has_buffer),
      .claim_i(state_q == Decide && joins_a_buffer && !goal_q.traffic_key),
      .empty_o(buffer_empty),
      .in_use_i(goal_q.many_parts && state_q inside {Open, Judge, Release}),
      .keep_i(state_q == Judge && !forged_q && !is_last_q),  // rule 6
      .push_i(text_valid && goal_q.many_parts),
      .lane_i(opened),
      .read_i(state_q == Release && mailbox_room_i),
      .valid_o(released_valid),
      .lane_o(released),
      .may_expire_i(state_q == Idle),
      .drop_all_i(pause_i),
      .idle_o(buffers_idle)
  );

  kemcore_traffic_key u_traffic_key (
      .clk_i,
      .rst_i,
      .paired_i,
      .life_i,
      .wanted_o(key_wanted),
      .lane_o(key_source),
      .taken_i(taken && goal_q.traffic_key),
      .tag_valid_i(tag_valid && goal_q.traffic_key),
      .tag_i(opened),
      .key_o(traffic_key_o)
  );

  logic unused_idle;

  kemcore_ascon #(
      .Decrypt(1'b1)
  ) u_ascon (
      .clk_i,
      .rst_i,
      .key_i(under_pairing_key_q ? pairing_key_i : traffic_key_o),
      .idle_o(unused_idle),
      .start_i(start_q),
      .nonce_i(clear_q.nonce),
      .associated_i(clear_q.associated),
      .lanes_i(left_q - lanes_t'(TagLanes)),
      .valid_i(source_valid && mailbox_room_i),
      .ready_o(ascon_ready),
      .lane_i(source),
      .text_valid_o(text_valid),
      .tag_valid_o(tag_valid),
      .lane_o(opened)
  );

`ifndef SYNTHESIS
  // verilog_format: off
  OneGoal :
  assert property (@(posedge clk_i) disable iff (rst_i) state_q == Open |-> $onehot(goal_q));

  NoGoodVerdictAfterAWrongTag :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   verdict_valid_o && verdict_good_o |-> !forged_q);

  EachFrameIsUsedUp :
  assert property (@(posedge clk_i) disable iff (rst_i) state_q == Idle |-> !more_q);

  TicketsHaveRoom :
  assert property (@(posedge clk_i) disable iff (rst_i) ticket_push_o |-> ticket_room_i);

  VerdictComesAfterTheLanes :
  assert property (@(posedge clk_i) disable iff (rst_i) verdict_valid_o |-> !plain_valid_o);

  NothingIsOpenedWithoutAKey :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   start_q |-> paired_i && (goal_q.traffic_key || !key_wanted));
  // verilog_format: on
`endif

endmodule
