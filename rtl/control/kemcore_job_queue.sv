// Queues the jobs of a unit that works a polynomial at a time, and counts the words of each.
//
// job_o is zero while there is none. step_i takes one word of it.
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

  logic [Bits-1:0] waiting;
  logic waiting_valid, last_word_q, next, taken_q, fifo_idle;

  assign next = !valid_o || (step_i && last_word_q);

  kemcore_fifo #(
      .Bits (Bits),
      .Depth(16)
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
    if (next) {valid_o, job_o} <= {waiting_valid, waiting};
    taken_q <= next && waiting_valid;  // a job outlasts this delay, which keeps step_i off the FIFO
    if (rst_i) {valid_o, job_o, word_o, last_word_q, taken_q} <= '0;
  end

  assign idle_o = fifo_idle && !valid_o;

endmodule
