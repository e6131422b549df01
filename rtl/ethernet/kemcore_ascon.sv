// SPDX-License-Identifier: Apache-2.0
// Ascon-AEAD128 (NIST SP 800-232) on whole lanes, with two lanes of associated data. One round a
// cycle.
//
// After start_i it takes `lanes_i` lanes of text and then two for the tag, and gives a lane for
// each one cycle later. For those two it gives the tag XOR what it took: to seal, give zeros; to
// open, give the tag received, and see zeros come out. nonce_i and associated_i must hold until it
// is first ready, and key_i throughout. Its state and lane_o are zero between uses.
module kemcore_ascon
  import kemcore_pkg::*;
#(
    parameter bit Decrypt = 1'b0
) (
    input logic clk_i,
    input logic rst_i,

    input lane_t [1:0] key_i,

    output logic        idle_o,
    input  logic        start_i,
    input  lane_t [1:0] nonce_i,
    input  lane_t [1:0] associated_i,
    input  logic  [7:0] lanes_i,

    input  logic  valid_i,
    output logic  ready_o,
    input  lane_t lane_i,

    output logic  text_valid_o,
    output logic  tag_valid_o,
    output lane_t lane_o
);

  typedef lane_t [4:0] state_t;

  localparam lane_t InitialValue = 64'h0000_1000_808c_0001;
  localparam lane_t DomainSeparator = 64'h8000_0000_0000_0000;
  localparam lane_t Padding = 64'h1;
  localparam int Rotations[5][2] = '{'{19, 28}, '{61, 39}, '{1, 6}, '{10, 17}, '{7, 41}};

  function automatic lane_t rotated(lane_t word, int right);
    return lane_t'({2{word}} >> right);
  endfunction

  function automatic state_t round(state_t state, logic [3:0] number);
    state_t x;
    state_t y;
    // The round constant, then the S-box on each column of five bits.
    x = {
      state[4] ^ state[3],
      state[3],
      state[2] ^ state[1] ^ lane_t'({~number, number}),
      state[1],
      state[0] ^ state[4]
    };
    for (int i = 0; i < 5; i++) y[i] = x[i] ^ (~x[(i+1)%5] & x[(i+2)%5]);
    x = {y[4], y[3] ^ y[2], ~y[2], y[1] ^ y[0], y[0] ^ y[4]};
    // The linear layer, on each word.
    for (int i = 0; i < 5; i++) begin
      y[i] = x[i] ^ rotated(x[i], Rotations[i][0]) ^ rotated(x[i], Rotations[i][1]);
    end
    return y;
  endfunction

  // One bit each, since every one of them steers 320 registers.
  typedef struct packed {
    logic idle;
    logic load;
    logic permute;
    logic absorb;  // the key once more, and the associated data
    logic pad;  // the associated data's last block, which is empty
    logic separate;
    logic text;
    logic finish;
    logic tag;
  } phase_t;

  localparam phase_t Idle = '{idle: 1'b1, default: 1'b0};
  localparam phase_t Load = '{load: 1'b1, default: 1'b0};
  localparam phase_t Permute = '{permute: 1'b1, default: 1'b0};
  localparam phase_t Absorb = '{absorb: 1'b1, default: 1'b0};
  localparam phase_t Pad = '{pad: 1'b1, default: 1'b0};
  localparam phase_t Separate = '{separate: 1'b1, default: 1'b0};
  localparam phase_t Text = '{text: 1'b1, default: 1'b0};
  localparam phase_t Finish = '{finish: 1'b1, default: 1'b0};
  localparam phase_t Tag = '{tag: 1'b1, default: 1'b0};

  // Both permutations end with the same round.
  localparam logic [3:0] FirstOfTwelve = 4'd0;
  localparam logic [3:0] FirstOfEight = 4'd4;
  localparam logic [3:0] LastRound = 4'd11;

  phase_t phase_q;
  phase_t after_q;  // the phase that follows this permutation
  logic [3:0] round_q;
  logic [7:0] left_q;  // lanes of text
  logic half_q;  // which lane of the block, or of the tag, is next
  logic taken;
  state_t state_q;
  state_t mixed;
  lane_t stream;

  assign idle_o  = phase_q.idle;
  assign ready_o = phase_q.text || phase_q.tag;
  assign taken   = valid_i && ready_o;

  always_comb begin
    mixed = state_q;
    if (phase_q.absorb) begin
      mixed[1:0] = state_q[1:0] ^ associated_i;
      mixed[4:3] = state_q[4:3] ^ key_i;
    end
    if (phase_q.pad) mixed[0] = state_q[0] ^ Padding;
    if (phase_q.separate) mixed[4] = state_q[4] ^ DomainSeparator;
    for (int i = 0; i < 2; i++) begin
      if (phase_q.text && half_q == 1'(i)) mixed[i] = Decrypt ? lane_i : state_q[i] ^ lane_i;
      if (phase_q.finish && half_q == 1'(i)) mixed[i] = state_q[i] ^ Padding;
    end
    if (phase_q.finish) mixed[3:2] = state_q[3:2] ^ key_i;
  end

  always_comb begin
    if (phase_q.tag) stream = half_q ? state_q[4] ^ key_i[1] : state_q[3] ^ key_i[0];
    else stream = half_q ? state_q[1] : state_q[0];
  end

  always_ff @(posedge clk_i) begin
    if (!phase_q.text || valid_i) begin
      if (phase_q.permute) state_q <= round(state_q, round_q);
      else if (phase_q.load) state_q <= {nonce_i, key_i, InitialValue};
      else if (phase_q.idle) state_q <= '0;
      else state_q <= mixed;
    end
    text_valid_o <= valid_i && phase_q.text && !rst_i;
    tag_valid_o <= valid_i && phase_q.tag && !rst_i;
    lane_o <= taken ? lane_i ^ stream : '0;
  end

  always_ff @(posedge clk_i) begin
    if (taken) half_q <= !half_q;
    if (phase_q.permute) round_q <= round_q + 1'b1;
    else round_q <= phase_q.load || phase_q.finish ? FirstOfTwelve : FirstOfEight;

    if (phase_q.idle) begin
      left_q <= lanes_i;
      half_q <= 1'b0;
      if (start_i) phase_q <= Load;
    end
    if (phase_q.load || phase_q.absorb || phase_q.pad || phase_q.finish) phase_q <= Permute;
    if (phase_q.load) after_q <= Absorb;
    if (phase_q.absorb) after_q <= Pad;
    if (phase_q.pad) after_q <= Separate;
    if (phase_q.permute && round_q == LastRound) phase_q <= after_q;
    if (phase_q.separate) phase_q <= left_q == '0 ? Finish : Text;
    if (phase_q.text) after_q <= left_q == 1 ? Finish : Text;
    if (phase_q.text && valid_i) begin
      left_q <= left_q - 1'b1;
      if (half_q) phase_q <= Permute;
      else if (left_q == 1) phase_q <= Finish;
    end
    if (phase_q.finish) begin
      after_q <= Tag;
      half_q  <= 1'b0;
    end
    if (phase_q.tag && valid_i && half_q) phase_q <= Idle;
    if (rst_i) phase_q <= Idle;
  end

`ifndef SYNTHESIS
  // verilog_format: off
  OnePhase :
  assert property (@(posedge clk_i) disable iff (rst_i) $onehot(phase_q));

  KeyHoldsDuringAUse :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   !idle_o && !phase_q.load && !$past(idle_o) |-> $stable(key_i));

  NonceHoldsUntilLoaded :
  assert property (@(posedge clk_i) disable iff (rst_i) idle_o && start_i |=> $stable(nonce_i));

  AssociatedDataHoldsUntilAbsorbed :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   phase_q.load || (phase_q.permute && after_q.absorb) |=> $stable(associated_i));
  // verilog_format: on
`endif

endmodule
