// SPDX-License-Identifier: Apache-2.0
// The multiplier's first factor, job by job: from the sampler, the decoder or a key slot.
// It owns the slots' polynomials; a job stores its operand there on the way, or instead.
//
// Nothing but the multiplier can read a slot. Latency 4.
module kemcore_operand
  import kemcore_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Width = 4,
    parameter int Slots = 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic      job_valid_i,
    output logic      job_room_o,
    input  multiply_t job_i,
    input  slot_t     slot_i,

    input  logic               matrix_valid_i,
    output logic               matrix_ready_o,
    input  coeff_t [Width-1:0] matrix_i,
    input  logic               decoded_valid_i,
    output logic               decoded_ready_o,
    input  coeff_t [Width-1:0] decoded_i,

    output term_t              out_term_o,   // zero while there is no word
    input  logic               out_ready_i,
    output coeff_t [Width-1:0] out_word_o,

    output logic idle_o
);

  localparam int Words = N / Width;
  // Separate banks, each with its own register, leave no multiplexer behind a block RAM.
  localparam int BankPolys = 8;
  localparam int Banks = KeyPolys / BankPolys;
  localparam int BankDepth = Slots * BankPolys * Words;

  typedef coeff_t [Width-1:0] word_t;

  // A job, decoded.
  typedef struct packed {
    logic one;  // the polynomial 1
    logic matrix;
    logic decoded;
    logic at_hand;  // the source cannot stall
    logic [Banks-1:0] reads;  // one-hot, or zero
    logic [Banks-1:0] writes;  // likewise
    logic [$clog2(Slots*BankPolys)-1:0] place;  // of the polynomial in its bank
    term_t term;
  } plan_t;

  typedef struct packed {
    term_t term;
    word_t word;
  } beat_t;

  plan_t new_plan;
  plan_t plan;  // zero while there is none
  logic [Banks-1:0] bank;  // one-hot: that of job_i's polynomial
  logic [$clog2(Words)-1:0] index;  // of the plan's next word
  logic advance;  // all stages move together
  logic source_valid;
  logic queue_idle;
  logic unused_plan_valid;
  logic out_valid;

  assign bank = Banks'(1) << job_i.key_poly[4:3];
  assign new_plan = '{
          one: job_i.operand == OperandOne,
          matrix: job_i.operand == OperandMatrix,
          decoded: job_i.operand == OperandDecoded,
          at_hand: !(job_i.operand inside {OperandMatrix, OperandDecoded}),
          reads: job_i.operand == OperandResident ? bank : '0,
          writes: job_i.store ? bank : '0,
          place: $bits(plan.place)'({job_i.slot | slot_i, job_i.key_poly[2:0]}),
          term: job_i.term
      };

  kemcore_job_queue #(
      .Bits ($bits(plan_t)),
      .Words(Words)
  ) u_jobs (
      .clk_i,
      .rst_i,
      .room_o (job_room_o),
      .valid_i(job_valid_i),
      .job_i  (new_plan),
      .valid_o(unused_plan_valid),
      .job_o  (plan),
      .word_o (index),
      .step_i (source_valid && advance),
      .idle_o (queue_idle)
  );

  assign matrix_ready_o = plan.matrix && advance;
  assign decoded_ready_o = plan.decoded && advance;
  assign source_valid = plan.at_hand || (plan.matrix && matrix_valid_i) ||
      (plan.decoded && decoded_valid_i);

  // Stage 1 addresses the banks, stage 2 is their output, and stage 3 registers it. Element n of
  // the arrays that follow a word is in stage n + 1.
  logic [$clog2(BankDepth)-1:0] addr_q;
  logic [Banks-1:0] writes_q;
  logic [Banks-1:0] reads_q[2];
  term_t term_q[3];
  logic one_q[3];
  word_t streamed_q[3];  // from the sampler or the decoder, else zero
  word_t resident_q[Banks];  // in stage 3: from the bank that is read, else zero
  word_t word;
  beat_t fetched;
  beat_t out;

  always_ff @(posedge clk_i) begin
    if (advance) begin
      addr_q <= {plan.place, index};
      writes_q <= source_valid ? plan.writes : '0;
      reads_q <= '{plan.reads, reads_q[0]};
      one_q <= '{plan.one, one_q[0], one_q[1]};
      term_q <= '{source_valid ? plan.term : '0, term_q[0], term_q[1]};
      streamed_q[0] <= (matrix_i & {12 * Width{plan.matrix}}) |
          (decoded_i & {12 * Width{plan.decoded}});
      streamed_q[1:2] <= streamed_q[0:1];
    end
    if (rst_i) begin
      writes_q <= '0;
      term_q   <= '{default: '0};
    end
  end

  for (genvar b = 0; b < Banks; b++) begin : g_bank
    word_t stored;

    kemcore_ram #(
        .Bits (12 * Width),
        .Depth(BankDepth)
    ) u_ram (
        .clk_i,
        .write_i(writes_q[b]),
        .write_addr_i(addr_q),
        .write_data_i(streamed_q[0]),
        .read_i(advance),
        .read_addr_i(addr_q),
        .read_data_o(stored)
    );

    always_ff @(posedge clk_i) begin
      if (advance) resident_q[b] <= reads_q[1][b] ? stored : '0;
    end
  end

  always_comb begin
    word = streamed_q[2];
    for (int b = 0; b < Banks; b++) word |= resident_q[b];
    // In the NTT domain, one is 1 + 0X in every pair.
    for (int i = 0; i < Width; i += 2) word[i][0] |= one_q[2];
  end

  assign fetched = '{term: term_q[2], word: word};

  kemcore_skid #(
      .Bits($bits(beat_t))
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i (fetched.term.multiply),
      .in_ready_o (advance),
      .in_data_i  (fetched),
      .out_valid_o(out_valid),
      .out_ready_i,
      .out_data_o (out)
  );

  assign out_term_o = out.term;
  assign out_word_o = out.word;

  // The words of a job that only stores are still in the stages when its queue is empty.
  logic [2:0] was_idle_q;
  always_ff @(posedge clk_i) was_idle_q <= {was_idle_q[1:0], queue_idle && !out_valid};

  assign idle_o = queue_idle && &was_idle_q;

`ifndef SYNTHESIS
  // verilog_format: off
  MatrixHeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   matrix_valid_i && !matrix_ready_o |=> matrix_valid_i && $stable(matrix_i));

  DecodedHeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   decoded_valid_i && !decoded_ready_o |=> decoded_valid_i && $stable(decoded_i));

  JobLiesWithinTheSlots :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   job_valid_i |=> $past(bank != '0 && int'(slot_t'(job_i.slot | slot_i)) < Slots));

  // A bank would give an undefined word.
  NeverReadsWhatItWrites :
  assert property (@(posedge clk_i) disable iff (rst_i) 1'b1 |=> (plan.reads & plan.writes) == '0);
  // verilog_format: on
`endif

endmodule
