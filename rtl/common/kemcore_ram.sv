// SPDX-License-Identifier: Apache-2.0
// RAM with one write port and one registered read port. Block RAM is inferred above 32 words.
//
// read_data_o follows read_addr_i one cycle after read_i and holds otherwise. Reading the address
// being written gives an undefined word; leaving that open spares synthesis a bypass.
module kemcore_ram #(
    parameter int Bits  = 8,
    parameter int Depth = 16
) (
    input logic clk_i,

    input logic                     write_i,
    input logic [$clog2(Depth)-1:0] write_addr_i,
    input logic [         Bits-1:0] write_data_i,

    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_addr_i,
    output logic [         Bits-1:0] read_data_o
);

  (* no_rw_check, ram_style = Depth > 32 ? "block" : "distributed" *)
  logic [Bits-1:0] words[Depth];

  always_ff @(posedge clk_i) begin
    if (write_i) words[write_addr_i] <= write_data_i;
    if (read_i) read_data_o <= words[read_addr_i];
  end

endmodule
