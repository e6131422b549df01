// The last additions of a polynomial, job by job: any of the NTT's output, a product or noise, and
// a decoded polynomial. It waits until all of a job's inputs have a word. Latency 3.
module kemcore_combine
  import kemcore_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Width = 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic     job_valid_i,
    output logic     job_room_o,
    input  combine_t job_i,

    input  logic               ntt_valid_i,
    output logic               ntt_ready_o,
    input  coeff_t [Width-1:0] ntt_i,
    input  logic               product_valid_i,
    output logic               product_ready_o,
    input  coeff_t [Width-1:0] product_i,
    input  logic               noise_valid_i,
    output logic               noise_ready_o,
    input  coeff_t [Width-1:0] noise_i,
    input  logic               decoded_valid_i,
    output logic               decoded_ready_o,
    input  coeff_t [Width-1:0] decoded_i,

    input  logic               room_i,
    output logic               push_o,
    output coeff_t [Width-1:0] word_o,
    output d_t                 d_o,

    output logic idle_o
);

  combine_t job;
  logic job_valid, step, queue_idle, negate_q;
  logic [$clog2(N/Width)-1:0] unused_index;
  logic [2:0] valid_q;

  kemcore_job_queue #(
      .Bits ($bits(combine_t)),
      .Words(N / Width)
  ) u_jobs (
      .clk_i,
      .rst_i,
      .room_o (job_room_o),
      .valid_i(job_valid_i),
      .job_i,
      .valid_o(job_valid),
      .job_o  (job),
      .word_o (unused_index),
      .step_i (step),
      .idle_o (queue_idle)
  );

  assign step = job_valid && room_i && (!job.ntt || ntt_valid_i) &&
      (!job.product || product_valid_i) && (!job.noise || noise_valid_i) &&
      (!job.decoded || decoded_valid_i);
  assign ntt_ready_o = step && job.ntt;
  assign product_ready_o = step && job.product;
  assign noise_ready_o = step && job.noise;
  assign decoded_ready_o = step && job.decoded;

  for (genvar i = 0; i < Width; i++) begin : g_coefficient
    coeff_t first_q, second_q, decoded_q, sum_q, third_q;

    always_ff @(posedge clk_i) begin
      first_q <= job.ntt ? ntt_i[i] : '0;
      second_q <= (product_i[i] & {12{job.product}}) | (noise_i[i] & {12{job.noise}});
      decoded_q <= job.decoded ? decoded_i[i] : '0;
      sum_q <= add_mod(first_q, second_q);
      third_q <= negate_q ? coeff_t'(Q) - decoded_q : decoded_q;
      word_o[i] <= add_mod(sum_q, third_q);
    end
  end

  always_ff @(posedge clk_i) begin
    negate_q <= job.negate_decoded;
    valid_q  <= rst_i ? '0 : {valid_q[1:0], step};
  end

  kemcore_delay #(
      .Bits  ($bits(d_t)),
      .Cycles(3)
  ) u_d (
      .clk_i,
      .data_i(job.d),
      .data_o(d_o)
  );

  assign push_o = valid_q[2];
  assign idle_o = queue_idle && valid_q == '0;

endmodule
