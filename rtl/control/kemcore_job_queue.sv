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

  localparam int Depth = 16;

  logic [Bits-1:0] jobs[Depth];
  logic [$clog2(Depth):0] write_q, read_q;
  logic last_word_q, push, stored, next;

  assign push   = valid_i && room_o;
  assign stored = write_q != read_q;
  assign next   = !valid_o || (step_i && last_word_q);

  always_ff @(posedge clk_i) begin
    if (push) jobs[write_q[$clog2(Depth)-1:0]] <= job_i;
  end

  always_ff @(posedge clk_i) begin
    if (push) write_q <= write_q + 1'b1;
    room_o <= $bits(write_q)'(write_q - read_q) < $bits(write_q)'(Depth - 1);
    if (step_i) begin
      word_o <= word_o + 1'b1;
      last_word_q <= word_o == $bits(word_o)'(Words - 2);
    end
    if (next) begin
      valid_o <= stored;
      job_o   <= stored ? jobs[read_q[$clog2(Depth)-1:0]] : '0;
      if (stored) read_q <= read_q + 1'b1;
    end
    if (rst_i) begin
      {write_q, read_q, word_o} <= '0;
      {valid_o, last_word_q, job_o} <= '0;
    end
  end

  assign idle_o = !stored && !valid_o;

endmodule
