// What the core says about a request and about itself: the status, the identity and the counters.
//
// Whether a ciphertext was rejected is secret, and never reaches this module.
module kemcore_report
  import kemcore_pkg::*;
  import kemcore_protocol_pkg::*;
#(
    parameter int Width = 4,
    parameter int Slots = 4
) (
    input logic clk_i,
    input logic rst_i,
    input logic finish_i,

    input opcode_e        opcode_i,
    input logic           counted_i,
    input logic    [31:0] tag_i,

    // Findings, most important first
    input status_e header_status_i,
    input logic    short_i,
    input status_e access_i,
    input logic    long_i,
    input logic    hash_differs_i,
    input logic    bad_modulus_i,
    input logic    complete_i,       // no more can come

    input logic [Slots-1:0] slots_in_use_i,

    input  logic        status_wanted_i,
    output logic        status_valid_o,
    output logic        denied_o,
    output logic        failed_o,
    input  logic        info_wanted_i,
    input  logic  [2:0] info_index_i,
    output lane_t       lane_o
);

  localparam int CounterBits = 48;

  status_e status_d, status_q;
  logic [2:0] count_q;
  logic [CounterBits-1:0] counters_q[3];  // KeyGen, Encaps, Decaps

  always_comb begin
    if (header_status_i != StatusOk) status_d = header_status_i;
    else if (short_i) status_d = StatusShortPacket;
    else if (access_i != StatusOk) status_d = access_i;
    else if (long_i) status_d = StatusLongPacket;
    else if (hash_differs_i) status_d = StatusBadDk;
    else if (bad_modulus_i && !(opcode_i inside {OpCheckDk, OpLoadDk})) status_d = StatusBadEk;
    else status_d = StatusOk;
  end

  always_ff @(posedge clk_i) begin
    status_q <= status_d;
    status_valid_o <= status_wanted_i && complete_i;
    failed_o <= status_d != StatusOk;
    denied_o <= access_i != StatusOk;

    count_q <= '0;
    if (finish_i && counted_i && !failed_o && !rst_i) begin
      count_q[0] <= opcode_i inside {OpKeygen, OpLoadSeed};
      count_q[1] <= opcode_i inside {OpEncaps, OpEncapsResident};
      count_q[2] <= opcode_i inside {OpDecaps, OpDecapsResident};
    end
    for (int i = 0; i < 3; i++) begin
      if (count_q[i]) counters_q[i] <= counters_q[i] + 1'b1;
      if (rst_i) counters_q[i] <= '0;
    end
  end

  lane_t info[InfoLanes];
  response_header_t header;

  assign header = '{tag: tag_i, reserved: '0, status: 8'(status_q)};
  assign info = '{
          Identity,
          build_info_t
'{
              reserved: '0,
              slots_in_use: 8'(slots_in_use_i),
              slots: 8'(Slots),
              width: 8'(Width),
              protocol_version: ProtocolVersion
          },
          lane_t'(counters_q[0]),
          lane_t'(counters_q[1]),
          lane_t'(counters_q[2])
      };

  always_comb begin
    lane_o = header & {64{status_wanted_i}};
    for (int i = 0; i < InfoLanes; i++)
    lane_o |= info[i] & {64{info_wanted_i && info_index_i == 3'(i)}};
  end

endmodule
