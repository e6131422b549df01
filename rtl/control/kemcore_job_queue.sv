// SPDX-License-Identifier: Apache-2.0
// Queues the jobs of a unit that works a polynomial at a time, and counts the words of each.
//
// A job is taken when valid_i meets room_o. job_o is the oldest, and zero while there is none.
// step_i takes its word number word_o, and with the last word the next job follows at once.
module kemcore_job_queue #(
    parameter int Bits  = 8,
    parameter int Words = 64
) (
    input logic clk_i,
    input logic rst_i,

    output logic            room_o,
    input  logic            valid_i,
    input  logic [Bits-1:0] job_i,

    output logic                     valid_o,
    output logic [         Bits-1:0] job_o,
    output logic [$clog2(Words)-1:0] word_o,
    input  logic                     step_i,

    output logic idle_o
);

  // How far the sequencer can run ahead of the unit. Above 32 the queue would take a block RAM.
  localparam int Depth = 16;

  logic [Bits-1:0] waiting;  // the job after job_o
  logic waiting_valid;
  logic last_word_q;  // word_o is the job's last
  logic next;  // job_o makes way for the waiting job
  logic taken_q;  // which the FIFO hears a cycle later
  logic fifo_idle;

  assign next = !valid_o || (step_i && last_word_q);

  kemcore_fifo #(
      .Bits (Bits),
      .Depth(Depth)
  ) u_jobs (
      .clk_i,
      .rst_i,
      .room_o,
      .push_i(valid_i && room_o),
      .in_data_i(job_i),
      .out_valid_o(waiting_valid),
      .out_ready_i(taken_q),
      .out_data_o(waiting),
      .idle_o(fifo_idle)
  );

  always_ff @(posedge clk_i) begin
    if (step_i) begin
      word_o <= word_o + 1'b1;
      last_word_q <= word_o == $bits(word_o)'(Words - 2);
    end
    if (next) begin
      valid_o <= waiting_valid;
      job_o   <= waiting;
    end
    taken_q <= next && waiting_valid;  // a job outlasts this delay, which keeps step_i off the FIFO
    if (rst_i) begin
      valid_o <= 1'b0;
      job_o <= '0;
      word_o <= '0;
      last_word_q <= 1'b0;
      taken_q <= 1'b0;
    end
  end

  assign idle_o = fifo_idle && !valid_o;

`ifndef SYNTHESIS
  // verilog_format: off
  HeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   valid_i && !room_o |=> valid_i && $stable(job_i));

  NoStepWithoutAJob :
  assert property (@(posedge clk_i) disable iff (rst_i) step_i |=> $past(valid_o));

  NoJobIsLoadedTwice :
  assert property (@(posedge clk_i) disable iff (rst_i) next && waiting_valid |=> !next);
  // verilog_format: on
`endif

endmodule
