// Regroups the words between two layers, so that the next layer's pairs share a word.
//
// Of every 2 * span words, word i = (a, b) and word span + i = (c, d) leave as (a, c) and (b, d).
// The span depends on the direction; 0 passes words through. Latency span + 1.
//
// The input may pause anywhere. The second half of a group leaves without waiting for more input,
// and is overwritten as it goes: by the next group, or else by zeros. That needs in_word_i to be
// zero while not valid, as out_word_o is.
module kemcore_ntt_commutator #(
    parameter int HalfBits    = 24,
    parameter int ForwardSpan = 1,
    parameter int InverseSpan = 1
) (
    input logic clk_i,
    input logic rst_i,
    input logic inverse_i,

    input  logic                     in_valid_i,
    input  logic [1:0][HalfBits-1:0] in_word_i,
    output logic                     out_valid_o,
    output logic [1:0][HalfBits-1:0] out_word_o,

    input logic sweep_i  // after reset, for a multiple of the longer span: zeroes the memory
);

  localparam int Depth = ForwardSpan > InverseSpan ? ForwardSpan : InverseSpan;
  localparam int AddrBits = Depth > 1 ? $clog2(Depth) : 1;

  typedef logic [AddrBits-1:0] addr_t;

  logic [1:0][HalfBits-1:0] words  [Depth];
  logic [1:0][HalfBits-1:0] stored;
  addr_t write_q, read_q, span_end;
  logic through, second_half_q, draining_q, exchange;

  assign span_end = addr_t'((inverse_i ? InverseSpan : ForwardSpan) - 1);
  assign through  = (inverse_i ? InverseSpan : ForwardSpan) == 0;
  assign exchange = in_valid_i && second_half_q;
  assign stored   = words[read_q];

  always_ff @(posedge clk_i) begin
    if (in_valid_i && !through || draining_q || sweep_i) begin
      words[in_valid_i?write_q : read_q] <= {
        in_word_i[1], second_half_q ? stored[1] : in_word_i[0]
      };
    end
  end

  always_ff @(posedge clk_i) begin
    if (exchange || draining_q || sweep_i) begin
      read_q <= read_q == (sweep_i ? addr_t'(Depth - 1) : span_end) ? '0 : read_q + 1'b1;
      if (read_q == span_end) draining_q <= exchange;
    end
    if (in_valid_i && !through) begin
      write_q <= write_q == span_end ? '0 : write_q + 1'b1;
      if (write_q == span_end) second_half_q <= !second_half_q;
    end

    out_valid_o <= through ? in_valid_i : exchange || draining_q;
    if (through) out_word_o <= in_word_i;
    else if (exchange || draining_q)
      out_word_o <= {second_half_q ? in_word_i[0] : stored[1], stored[0]};
    else out_word_o <= '0;

    if (rst_i) begin
      write_q <= '0;
      read_q <= '0;
      second_half_q <= 1'b0;
      draining_q <= 1'b0;
      out_valid_o <= 1'b0;
    end
  end

endmodule
