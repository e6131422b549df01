// Moves lanes from one source to any set of sinks, a lane a cycle and one move after another.
// It owns the lane RAM, which holds seeds, slot tokens and the ciphertext, and compares with it.
//
// Three stages: issue (reads the RAM), take (pops the source), bus (pushes to all sinks at once).
// A move that reads the RAM or the status first waits for earlier writes and comparisons to land.
module kemcore_mover
  import kemcore_pkg::*;
  import kemcore_step_pkg::*;
(
    input logic clk_i,
    input logic rst_i,
    input logic finish_i,

    input  logic  job_valid_i,
    output logic  job_ready_o,
    input  move_t job_i,

    input slot_t slot_i,
    input logic  slot_occupied_i,

    // Sources. Each ready_o is independent of the valid_i beside it.
    input  logic  request_valid_i,
    output logic  request_ready_o,
    input  lane_t request_i,
    input  logic  digest_valid_i,
    output logic  digest_ready_o,
    input  lane_t digest_i,
    input  logic  encoded_valid_i,
    output logic  encoded_ready_o,
    input  lane_t encoded_i,

    output logic        status_wanted_o,
    input  logic        status_valid_i,
    input  logic        failed_i,         // the response ends with its header
    output logic        info_wanted_o,
    output logic  [2:0] info_index_o,
    input  lane_t       report_i,         // the lane of status or information wanted, else zero

    // Sinks
    output lane_t  lane_o,
    output sinks_t sinks_o,
    output logic   push_o,
    input  logic   hash_ready_i,
    input  logic   decoder_room_i,
    input  logic   response_ready_i,

    // Both hold until finish_i.
    output logic token_differs_o,
    output logic hash_differs_o,

    output logic idle_o
);

  typedef struct packed {
    logic       request;
    logic       ram;
    logic       digest;
    logic       encoder;
    logic       suffix;
    logic       status;
    logic       info;
    logic       shared_key;
    logic       at_hand;     // the source cannot stall
    sinks_t     sinks;
    compare_e   compare;
    lane_addr_t addr;
  } order_t;

  // Issue

  move_t job_q;  // its address and lane count run with the move
  order_t order, order_q, taking;
  lane_addr_t addr;
  lane_t ram_lane, stored;
  logic busy_q, last_lane_q, fenced_q, unsettled_q;
  logic order_valid_q, order_ready, advance, issue, drained;

  assign advance = !order_valid_q || order_ready;
  assign issue = busy_q && !fenced_q && advance;
  assign job_ready_o = !busy_q || (issue && last_lane_q);

  logic job_reads, job_writes;

  assign
      job_reads = job_i.source inside {FromRam, FromSharedKey} || job_i.compare != CompareNothing;
  assign job_writes = job_q.sinks.to_ram || job_q.compare != CompareNothing;

  always_ff @(posedge clk_i) begin
    if (issue) begin
      job_q.addr <= job_q.addr + 1'b1;
      job_q.last_lane <= job_q.last_lane - 1'b1;
      last_lane_q <= job_q.last_lane == 1;
    end
    if (drained) begin
      fenced_q <= 1'b0;
      unsettled_q <= 1'b0;
    end
    if (issue && job_writes) unsettled_q <= 1'b1;
    if (job_ready_o) begin
      busy_q <= job_valid_i;
      job_q  <= job_i;
      // Addresses in the slots' part of the RAM mean the slot that the request names.
      if (job_i.addr[8:6] == SlotBase[8:6]) job_q.addr[5:4] <= job_i.addr[5:4] | slot_i;
      last_lane_q <= job_i.last_lane == '0;
      fenced_q <= job_i.source == FromStatus ||
          (job_reads && (unsettled_q || (busy_q && job_writes)));
    end
    if (advance) begin
      order_valid_q <= issue;
      order_q <= order;
    end
    if (rst_i) begin
      busy_q <= 1'b0;
      unsettled_q <= 1'b0;
      order_valid_q <= 1'b0;
    end
  end

  always_comb begin
    order = '{
        request: job_q.source == FromRequest,
        ram: job_q.source == FromRam,
        digest: job_q.source == FromDigest,
        encoder: job_q.source == FromEncoder,
        suffix: job_q.source == FromSuffix,
        status: job_q.source == FromStatus,
        info: job_q.source == FromInfo,
        shared_key: job_q.source == FromSharedKey,
        at_hand: !(job_q.source inside {FromRequest, FromDigest, FromEncoder, FromStatus}),
        sinks: job_q.sinks,
        compare: job_q.compare,
        addr: job_q.addr
    };
    order.sinks.last &= last_lane_q;
    // An occupied slot checks a token, and only an empty one takes it.
    if (job_q.compare == CompareToken) begin
      if (slot_occupied_i) order.sinks.to_ram = 1'b0;
      else order.compare = CompareNothing;
    end
    // Each lane of K is read and held, then that of KBar; so no address depends on the choice.
    addr = job_q.addr;
    if (order.shared_key) begin
      addr[2:0] = {job_q.addr[0], job_q.addr[2:1]};
      order.sinks.to_response = job_q.addr[0];
    end
  end

  // Take

  logic taking_valid, source_valid, bus_ready, take;
  lane_t lane, taken_q, held_q;
  compare_e compare_q;
  sinks_t sinks;
  logic rejected_q;  // secret

  kemcore_skid #(
      .Bits($bits(order_t) + 64)
  ) u_order (
      .clk_i,
      .rst_i,
      .in_valid_i (order_valid_q),
      .in_ready_o (order_ready),
      .in_data_i  ({order_q, ram_lane}),
      .out_valid_o(taking_valid),
      .out_ready_i(take),
      .out_data_o ({taking, stored})
  );

  assign request_ready_o = taking.request && bus_ready;
  assign digest_ready_o = taking.digest && bus_ready;
  assign encoded_ready_o = taking.encoder && bus_ready;
  assign status_wanted_o = taking.status;
  assign info_wanted_o = taking.info;
  assign info_index_o = taking.addr[2:0];

  assign source_valid = taking.at_hand || (taking.request && request_valid_i) ||
      (taking.digest && digest_valid_i) || (taking.encoder && encoded_valid_i) ||
      (taking.status && status_valid_i);
  assign take = source_valid && bus_ready;

  always_comb begin
    lane = report_i;
    lane |= request_i & {64{taking.request}};
    lane |= digest_i & {64{taking.digest}};
    lane |= encoded_i & {64{taking.encoder}};
    lane |= stored & {64{taking.ram || (taking.shared_key && rejected_q)}};
    lane |= held_q & {64{taking.shared_key && !rejected_q}};
    lane |= lane_t'({taking.addr[7:4], 4'b0, taking.addr[3:0]}) & {64{taking.suffix}};
    sinks = taking.sinks;
    sinks.last |= taking.status && failed_i;
  end

  logic differs;
  assign differs = taken_q != held_q;

  always_ff @(posedge clk_i) begin
    if (bus_ready) begin
      taken_q <= lane;
      held_q  <= stored;
    end
    compare_q <= take ? taking.compare : CompareNothing;
    token_differs_o <= token_differs_o | (compare_q == CompareToken & differs);
    hash_differs_o <= hash_differs_o | (compare_q == CompareHash & differs);
    rejected_q <= rejected_q | (compare_q == CompareCiphertext & differs);
    if (finish_i || rst_i) begin
      compare_q <= CompareNothing;
      {token_differs_o, hash_differs_o, rejected_q} <= '0;
    end
  end

  // Bus

  lane_addr_t bus_addr;
  logic bus_valid;

  kemcore_skid #(
      .Bits($bits(sinks_t) + $bits(lane_addr_t) + 64)
  ) u_bus (
      .clk_i,
      .rst_i,
      .in_valid_i (source_valid),
      .in_ready_o (bus_ready),
      .in_data_i  ({sinks, taking.addr, lane}),
      .out_valid_o(bus_valid),
      .out_ready_i(push_o),
      .out_data_o ({sinks_o, bus_addr, lane_o})
  );

  assign push_o = (!sinks_o.to_hash || hash_ready_i) && (!sinks_o.to_decoder || decoder_room_i) &&
      (!sinks_o.to_response || response_ready_i);

  kemcore_ram #(
      .Bits (64),
      .Depth(LaneRamDepth)
  ) u_ram (
      .clk_i,
      .write_i(sinks_o.to_ram),
      .write_addr_i(bus_addr),
      .write_data_i(lane_o),
      .read_i(advance),
      .read_addr_i(addr),
      .read_data_o(ram_lane)
  );

  // A comparison lands in the cycle that its lane spends on the bus.
  assign drained = !order_valid_q && !taking_valid && !bus_valid;

  always_ff @(posedge clk_i) idle_o <= drained && !busy_q && !job_valid_i && !rst_i;

endmodule
