// NTT and its inverse (FIPS 203, Algorithms 9 and 10), `Width` coefficients a cycle.
//
// Polynomials enter and leave in natural order and back to back; the direction and the tag come
// with each word. A change of direction waits a little longer than one polynomial takes. The
// pipeline never stalls, so a polynomial is let in only when there is room for its result.
// No output depends combinationally on an input.
module kemcore_ntt
  import kemcore_pkg::*;
#(
    parameter int Width   = 4,  // 2 or 4
    parameter int TagBits = 1
) (
    input logic clk_i,
    input logic rst_i,

    input  logic                 in_valid_i,
    output logic                 in_ready_o,
    input  coeff_t [  Width-1:0] in_word_i,
    input  logic                 in_inverse_i,
    input  logic   [TagBits-1:0] in_tag_i,

    output logic                 out_valid_o,
    input  logic                 out_ready_i,
    output coeff_t [  Width-1:0] out_word_o,
    output logic   [TagBits-1:0] out_tag_o,

    output logic idle_o
);

  if (Width != 2 && Width != 4) begin : g_bad_width
    $error("Width must be 2 or 4");
  end

  localparam int Words = N / Width;
  localparam int WordBits = $clog2(Words);
  localparam
      int TurnPause = Words + 10;  // with the three registers behind it, what the pipeline asks
  localparam int Capacity = 4;  // polynomials; fewer would not cover the latency

  typedef coeff_t [1:0][Width/2-1:0] halves_t;
  typedef logic [$clog2(Capacity):0] polys_t;

  // Each of these counts polynomials, above the words of the one in progress.
  logic [$bits(polys_t)+WordBits-1:0] entered_q, left_q;
  polys_t polys_entered, polys_left;

  assign polys_entered = entered_q[WordBits+:$bits(polys_t)];

  assign polys_left = left_q[WordBits+:$bits(polys_t)];

  // Entry

  halves_t word;
  logic [TagBits-1:0] tag, tags_q[Capacity];
  logic valid, wants_inverse, inverse_q, allowed, enter, sweeping;
  logic underway_q;  // between the first word of a polynomial and its last
  logic room_q, may_turn_q, feed_valid_q;
  logic [WordBits:0] pause_q;

  kemcore_skid #(
      .Bits(TagBits + 1 + 12 * Width)
  ) u_in (
      .clk_i,
      .rst_i,
      .in_valid_i,
      .in_ready_o,
      .in_data_i  ({in_tag_i, in_inverse_i, in_word_i}),
      .out_valid_o(valid),
      .out_ready_i(allowed),
      .out_data_o ({tag, wants_inverse, word})
  );

  assign allowed = underway_q || (room_q && wants_inverse == inverse_q);
  assign enter   = valid && allowed;

  always_ff @(posedge clk_i) begin
    if (enter) begin
      entered_q  <= entered_q + 1'b1;
      underway_q <= entered_q[WordBits-1:0] != '1;
    end
    if (underway_q && valid) tags_q[polys_entered[$clog2(Capacity)-1:0]] <= tag;
    // Counting the polynomial underway makes room_q right for the one that follows it.
    room_q <= !sweeping &&
        polys_t'(polys_entered - polys_left) + polys_t'(underway_q) < polys_t'(Capacity);
    pause_q <= underway_q || feed_valid_q || may_turn_q ? '0 : pause_q + 1'b1;
    may_turn_q <= (may_turn_q || pause_q == $bits(pause_q)'(TurnPause)) && !enter && !underway_q;
    if (may_turn_q) inverse_q <= wants_inverse;  // forward when idle, so no request times the next
    if (rst_i) begin
      entered_q <= '0;
      underway_q <= 1'b0;
      room_q <= 1'b0;
      may_turn_q <= 1'b1;
      inverse_q <= 1'b0;
    end
  end

  // Forward, the low half of a polynomial waits for the high half, to go in side by side with it.

  halves_t waiting[2], feed_q, result;
  logic [1:0] waiting_valid, waiting_idle, unused_waiting_room;
  logic odd_q, result_valid, result_inverse;

  for (genvar h = 0; h < 2; h++) begin : g_split
    kemcore_fifo #(
        .Bits (12 * Width),
        .Depth(Words)
    ) u_half (
        .clk_i,
        .rst_i,
        .room_o(unused_waiting_room[h]),
        .push_i(enter && !inverse_q && entered_q[WordBits-1] == h),
        .in_data_i(word),
        .out_valid_o(waiting_valid[h]),
        .out_ready_i(odd_q),
        .out_data_o(waiting[h]),
        .idle_o(waiting_idle[h])
    );
  end

  always_ff @(posedge clk_i) begin
    odd_q <= !odd_q && &waiting_valid;
    feed_valid_q <= inverse_q ? enter : &waiting_valid;
    if (inverse_q ? enter : &waiting_valid) begin
      feed_q <= inverse_q ? word : {waiting[1][odd_q], waiting[0][odd_q]};
    end else begin
      feed_q <= '0;
    end
    if (rst_i) begin
      odd_q <= 1'b0;
      feed_valid_q <= 1'b0;
    end
  end

  kemcore_ntt_pipeline #(
      .Width(Width)
  ) u_pipeline (
      .clk_i,
      .rst_i,
      .inverse_i(inverse_q),
      .in_valid_i(feed_valid_q),
      .in_word_i(feed_q),
      .out_valid_o(result_valid),
      .out_word_o(result),
      .out_inverse_o(result_inverse),
      .sweeping_o(sweeping)
  );

  // Results wait in a FIFO for each half. Two split words of the inverse give a word to each.

  halves_t previous_q, finished[2];
  logic [1:0] finished_valid, finished_idle, unused_finished_room;
  logic [WordBits-1:0] computed_q;
  logic high, may_leave;

  assign high = left_q[WordBits-1];

  for (genvar h = 0; h < 2; h++) begin : g_join
    kemcore_fifo #(
        .Bits (12 * Width),
        .Depth(Capacity * Words / 2)
    ) u_half (
        .clk_i,
        .rst_i,
        .room_o(unused_finished_room[h]),
        .push_i(result_valid && (result_inverse ? computed_q[0] : computed_q[WordBits-1] == h)),
        .in_data_i(result_inverse ? {result[h], previous_q[h]} : result),
        .out_valid_o(finished_valid[h]),
        .out_ready_i(may_leave && high == h),
        .out_data_o(finished[h]),
        .idle_o(finished_idle[h])
    );
  end

  always_ff @(posedge clk_i) begin
    if (!computed_q[0]) previous_q <= result;
    if (result_valid) computed_q <= computed_q + 1'b1;
    if (finished_valid[high] && may_leave) left_q <= left_q + 1'b1;
    if (rst_i) begin
      computed_q <= '0;
      left_q <= '0;
    end
  end

  kemcore_skid #(
      .Bits(TagBits + 12 * Width)
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i(finished_valid[high]),
      .in_ready_o(may_leave),
      .in_data_i ({tags_q[polys_left[$clog2(Capacity)-1:0]], finished[high]}),
      .out_valid_o,
      .out_ready_i,
      .out_data_o({out_tag_o, out_word_o})
  );

  assign idle_o = !valid && !out_valid_o && may_turn_q && polys_entered == polys_left &&
      &waiting_idle && &finished_idle;

endmodule
