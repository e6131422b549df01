// Joins an AXI4-Lite bus to kemcore_top's packets, by the registers of docs/links.md.
//
// No access ever waits for the core. A host starts each turn with Open, which first throws away
// all that an earlier one left. So does a pause of `QuietCycles`, and then the port stays closed.
// Every ready and valid comes from a register, and rdata is zero while not valid.
module kemcore_axil
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
#(
    parameter int QuietCycles = 2_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic [11:0] awaddr_i,
    input  logic        wvalid_i,
    output logic        wready_o,
    input  logic [31:0] wdata_i,
    input  logic [ 3:0] wstrb_i,
    output logic        bvalid_o,
    input  logic        bready_i,
    output logic [ 1:0] bresp_o,

    input  logic        arvalid_i,
    output logic        arready_o,
    input  logic [11:0] araddr_i,
    output logic        rvalid_o,
    input  logic        rready_i,
    output logic [31:0] rdata_o,
    output logic [ 1:0] rresp_o,

    output logic irq_o,  // high while a response waits to be read

    output beat_t request_o,
    input  logic  request_ready_i,
    input  beat_t response_i,
    output logic  response_ready_o
);

  typedef enum logic [11:0] {
    RegIdentity = 12'h000,
    RegStatus   = 12'h004,
    RegControl  = 12'h008,
    RegRequest  = 12'h00c,
    RegResponse = 12'h010,
    RegActions  = 12'h018
  } register_e;

  typedef enum logic [31:0] {
    ControlOpen = 32'd1,
    ControlSend = 32'd2
  } control_e;

  localparam logic [31:0] Identity = 32'h636d656b;  // "kemc"

  lane_t arriving_q, leaving;
  length_t answer_lanes;
  logic [$bits(length_t):0] words_q;  // left of the response at hand
  logic open_q, opening_q, begun_q, half_q, arrived_q, judged_q, good_q;
  logic room, answer_valid, leaving_valid, idle, quiet;
  logic control, word_in, send, reopen, misused, offered, word_out;

  // A bus error would crash many hosts, so a misuse closes the port instead.
  assign {bresp_o, rresp_o} = '0;
  assign wready_o = awready_o;

  // A converter from a wider bus may add writes with no byte enabled.
  assign control = awready_o && awaddr_i == RegControl && wstrb_i == '1;
  assign reopen = control && wdata_i == ControlOpen;
  assign send = control && wdata_i == ControlSend && open_q;
  assign word_in = awready_o && awaddr_i == RegRequest && wstrb_i != '0 && open_q;
  assign misused = (word_in && (!room || wstrb_i != '1)) || (send && (half_q || !begun_q));

  always_ff @(posedge clk_i) begin
    awready_o <= awvalid_i && wvalid_i && !awready_o && !bvalid_o;
    bvalid_o  <= awready_o || (bvalid_o && !bready_i);

    if (word_in) arriving_q <= {wdata_i, arriving_q[63:32]};
    else if (!half_q) arriving_q <= '0;
    half_q <= open_q && (half_q ^ word_in);
    begun_q <= open_q && (begun_q || word_in) && !send;
    arrived_q <= word_in && half_q && !misused;
    good_q <= send && !misused;
    judged_q <= send || (begun_q && !open_q);

    if (opening_q && idle && words_q == '0 && !begun_q && !judged_q) {open_q, opening_q} <= 2'b10;
    if (quiet || misused) open_q <= 1'b0;
    if (reopen) {open_q, opening_q} <= 2'b01;
    if (rst_i) {awready_o, bvalid_o, open_q, opening_q, begun_q, arrived_q, judged_q} <= '0;
  end

  // Every access that can change the port is counted. A host that counts its own can so tell that
  // nobody else has reopened the port, written to it or read its response.
  logic [31:0] actions_q;
  logic wrote_q;
  logic read_response_q;

  always_ff @(posedge clk_i) begin
    wrote_q <= awready_o && wstrb_i != '0;
    read_response_q <= arready_o && araddr_i == RegResponse;
    actions_q <= actions_q + 32'(wrote_q) + 32'(read_response_q);
    if (rst_i) begin
      wrote_q <= 1'b0;
      read_response_q <= 1'b0;
      actions_q <= '0;
    end
  end

  // A closed port reads its responses itself.
  assign offered  = words_q != '0 && leaving_valid;
  assign word_out = offered && (!open_q || (arready_o && araddr_i == RegResponse));

  always_ff @(posedge clk_i) begin
    arready_o <= arvalid_i && !arready_o && !rvalid_o;
    if (rready_i) {rvalid_o, rdata_o} <= '0;
    if (arready_o) begin
      rvalid_o <= 1'b1;
      case (araddr_i)
        RegIdentity: rdata_o <= Identity;
        RegStatus:
        rdata_o <= {offered && open_q ? 16'(words_q) : 16'b0, 8'(BufferUnits), 8'(open_q)};
        RegResponse: rdata_o <= offered && open_q ? leaving[32*words_q[0]+:32] : '0;
        RegActions: rdata_o <= actions_q;
        default: rdata_o <= '0;
      endcase
    end
    if (word_out) words_q <= words_q - 1'b1;
    if (answer_valid && words_q == '0) words_q <= {answer_lanes, 1'b0};
    irq_o <= offered && open_q;
    if (rst_i) {arready_o, rvalid_o, rdata_o, words_q, irq_o} <= '0;
  end

  kemcore_quiet #(
      .Cycles(QuietCycles)
  ) u_quiet (
      .clk_i,
      .restart_i(awready_o || arready_o || rst_i),
      .quiet_o  (quiet)
  );

  kemcore_mailbox u_mailbox (
      .clk_i,
      .rst_i,
      .room_o(room),
      .lane_valid_i(arrived_q),
      .lane_i(arriving_q),
      .verdict_valid_i(judged_q),
      .verdict_good_i(good_q),
      .answer_valid_o(answer_valid),
      .answer_ready_i(words_q == '0),
      .answer_lanes_o(answer_lanes),
      .lane_valid_o(leaving_valid),
      .lane_ready_i(word_out && words_q[0]),
      .lane_o(leaving),
      .request_o,
      .request_ready_i,
      .response_i,
      .response_ready_o,
      .idle_o(idle)
  );

endmodule
