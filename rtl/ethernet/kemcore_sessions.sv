// SPDX-License-Identifier: Apache-2.0
// The table of sessions: for each row, a session and the highest sequence that has run in it.
//
// The outputs follow session_i and number_i after three cycles. After reset the table first
// zeroes itself, and both must be zero until ready_o.
module kemcore_sessions
  import kemcore_net_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    output logic ready_o,

    input session_t  session_i,
    input sequence_t number_i,
    input logic      record_i,   // writes both into the session's row

    output logic      fresh_o,  // a request with them may still run
    output sequence_t closed_o  // unless fresh: no request of the session up to this can still run
);

  localparam int RowBits = $bits(row_index_t);

  typedef struct packed {
    sequence_t number;
    session_t  session;
  } row_t;

  logic [RowBits:0] zeroed_q;  // rows, since reset
  row_t asked;
  row_t stored;
  row_t row_q;
  logic evicted_q;
  logic same_session_q;
  logic higher_number_q;

  assign ready_o = zeroed_q[RowBits];
  assign asked = '{number: number_i, session: session_i};
  assign fresh_o = !evicted_q && (!same_session_q || higher_number_q);
  assign closed_o = evicted_q ? '1 : row_q.number;

  always_ff @(posedge clk_i) begin
    if (!ready_o) zeroed_q <= zeroed_q + 1'b1;
    if (rst_i) zeroed_q <= '0;

    row_q <= stored;
    evicted_q <= row_q.session > session_i;
    same_session_q <= row_q.session == session_i;
    higher_number_q <= number_i > row_q.number;
  end

  kemcore_ram #(
      .Bits ($bits(row_t)),
      .Depth(2 ** RowBits)
  ) u_rows (
      .clk_i,
      .write_i(record_i || !ready_o),
      .write_addr_i(ready_o ? row_of(session_i) : zeroed_q[RowBits-1:0]),
      .write_data_i(asked),
      .read_i(1'b1),
      .read_addr_i(row_of(session_i)),
      .read_data_o(stored)
  );

`ifndef SYNTHESIS
  // verilog_format: off
  ZeroesAreWrittenAfterReset :
  assert property (@(posedge clk_i) disable iff (rst_i) !ready_o |-> asked == '0);

  RowsOnlyRise :
  assert property (@(posedge clk_i) disable iff (rst_i) record_i |-> fresh_o);
  // verilog_format: on
`endif

endmodule
