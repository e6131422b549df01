// SPDX-License-Identifier: Apache-2.0
// The two FIFOs, for all time, eight deep and with words of one bit. Each proof first
// says what it claims, and then enough about the inside for induction.
module prove_fifo (
    input logic clk_i,
    input logic again_i,
    input logic pick_i,
    input logic wants_i,
    input logic in_data_i,
    input logic out_ready_i
);

  localparam int Depth = 8;

  logic rst_i, started, room_o, room_q, push_i, out_valid_o, out_data_o, idle_o;

  formal_reset u_reset (
      .clk_i,
      .again_i,
      .rst_o(rst_i),
      .started_o(started)
  );
  kemcore_fifo #(
      .Bits (1),
      .Depth(Depth),
      .Slack(1)
  ) dut (
      .*
  );
  formal_queue #(
      .Capacity(Depth + 3),
      .Latency (4)
  ) u_queue (
      .out_valid_i(out_valid_o),
      .out_data_i (out_data_o),
      .*
  );

  // As late as the slack allows.
  always_ff @(posedge clk_i) room_q <= room_o && !rst_i;
  assign push_i = wants_i && room_q;

  always_comb for (int i = 0; i < Depth; i++) if (started && idle_o) assert (!dut.u_ram.words[i]);

  // Left empty, it is idle and has room once there has been time to wipe it.
  logic [3:0] empty_for_q;

  always_ff @(posedge clk_i) begin
    if (empty_for_q != '1) empty_for_q <= empty_for_q + 1'b1;
    if (rst_i || u_queue.held_q != '0 || push_i) empty_for_q <= '0;
  end
  always_comb if (started && int'(empty_for_q) > Depth + 1) assert (idle_o && room_o);

`ifndef CLAIMS_ONLY
  logic [3:0] stored, unwiped, buffered;
  logic [Depth+3:0] line;  // every word that it holds, the oldest lowest

  assign stored   = dut.write_q - dut.read_q;
  assign unwiped  = dut.write_q - dut.wipe_q;
  assign buffered = 4'(out_valid_o) + 4'(!dut.skid_ready);

  always_comb begin
    for (int i = 0; i < Depth + 4; i++)
    line[i] = 4'(i) == stored ? dut.write_data_q : dut.u_ram.words[3'(dut.read_q+4'(i))];
    if (dut.read_valid_q) line = {line[Depth+2:0], dut.read_data};
    if (!dut.skid_ready) line = {line[Depth+2:0], dut.u_out.slot_q[!dut.u_out.head_q]};
    if (out_valid_o) line = {line[Depth+2:0], out_data_o};

    if (started) begin
      assert (u_queue.held_q == 4'(dut.push_q) + stored + 4'(dut.read_valid_q) + buffered);
      if (u_queue.following_q)
        assert (u_queue.ahead_q < u_queue.held_q && line[u_queue.ahead_q] == u_queue.word_q);
      assert (int'(stored) <= (room_o ? 5 : room_q ? 6 : dut.push_q ? 7 : 8) && stored <= unwiped);
      assert (int'(unwiped) <= Depth + 1);
      if (int'(unwiped) > Depth) assert ({stored, room_o, room_q, dut.push_q} == '0);
      assert (dut.push_q || !dut.write_data_q || int'(unwiped) > Depth);
      assert (unwiped == '0 || int'(unwiped) + int'(empty_for_q) <= Depth + 1);
      assert (empty_for_q == '0 || u_queue.held_q == '0);
      assert (!idle_o || {unwiped, dut.push_q} == '0);
      for (int i = 0; i < Depth; i++)
      if (4'(i) >= unwiped) assert (!dut.u_ram.words[3'(dut.wipe_q+4'(i))]);
      assert (out_valid_o || dut.skid_ready);
      assert ((dut.u_out.head_q ^ dut.u_out.tail_q) == buffered[0]);
      assert (dut.u_out.empty_q[dut.u_out.head_q] == !out_valid_o);
      assert (dut.u_out.empty_q[!dut.u_out.head_q] == dut.skid_ready);
    end
  end
`endif

endmodule

// The two clocks are free inputs, so their edges come in any order.
module prove_crossing_fifo (
    input logic in_clk_i,
    input logic out_clk_i,
    input logic wants_i,
    input logic out_ready_i
);

  localparam int Depth = 8;
  typedef logic [3:0] pointer_t;

  logic in_rst_q = 1'b1, out_rst_q = 1'b1;
  pointer_t pushed_q = '0, taken_q = '0;
  logic [4:1] room_q = '0;  // as it was that many cycles ago
  logic room_o, push_i, out_valid_o, out_data_o;

  // A word says on which lap of the memory it came, so one that is early or stale shows.
  kemcore_crossing_fifo #(
      .Bits (1),
      .Depth(Depth)
  ) dut (
      .in_rst_i (in_rst_q),
      .out_rst_i(out_rst_q),
      .in_data_i(pushed_q[3]),
      .*
  );

  assign push_i = wants_i && room_q[4];

  always_ff @(posedge in_clk_i) begin
    {in_rst_q, room_q} <= {1'b0, room_q[3:1], room_o};
    pushed_q <= pushed_q + 4'(push_i);
  end

  always_ff @(posedge out_clk_i) begin
    out_rst_q <= 1'b0;
    taken_q   <= taken_q + 4'(out_valid_o && out_ready_i);
  end

  // A pointer that changed two bits at once could be seen as neither value.
  pointer_t last_write_q = '0, last_read_q = '0;

  always_ff @(posedge in_clk_i) last_write_q <= dut.write_gray_q;
  always_ff @(posedge out_clk_i) last_read_q <= dut.read_gray_q;
  always_comb assert ($countones(last_write_q ^ dut.write_gray_q) <= 1);
  always_comb assert ($countones(last_read_q ^ dut.read_gray_q) <= 1);

  always_comb if (out_valid_o) assert (taken_q != pushed_q && out_data_o == taken_q[3]);

`ifndef CLAIMS_ONLY
  function automatic pointer_t lag(pointer_t gray);
    for (int i = 0; i < 4; i++) lag[i] = ^(gray >> i);
    lag = dut.write_q - lag;
  endfunction

  pointer_t lags[9], word;  // no copy of a pointer overtakes what it copies

  always_comb begin
    lags = '{
        lag(dut.write_gray_q),
        lag(dut.write_seen_q[0]),
        lag(dut.write_seen_q[1]),
        dut.write_q - dut.written_q,
        dut.write_q - dut.read_q,
        lag(dut.read_gray_q),
        lag(dut.read_seen_q[0]),
        lag(dut.read_seen_q[1]),
        dut.write_q - dut.freed_q
    };
    for (int i = 0; i < 8; i++) assert (lags[i] <= lags[i+1]);
    for (int i = 0; i <= 5; i++)
    if (1'({1'b1, room_q, room_o} >> i)) assert (int'(lags[8]) <= Depth - 6 + i);
    assert (pushed_q == dut.write_q && taken_q + 4'(out_valid_o) == dut.read_q);
    assert (lags[0] <= 1 && lags[5] - lags[4] <= 1);
    assert (!(in_rst_q && room_q != '0));
    for (int i = 0; i < Depth; i++) begin
      word = {dut.write_q[3] ^ 3'(i) >= dut.write_q[2:0], 3'(i)};
      if (dut.write_q - word <= lags[4]) assert (dut.words[i] == word[3]);
    end
  end
`endif

endmodule
