// SPDX-License-Identifier: Apache-2.0
// The lane RAM: the seeds, each slot's token, H(ek) and z, and the ciphertext. kemcore_step_pkg has
// its map.
//
// It is a sink of the mover's bus that never stalls. A lane that waits there for another sink is
// written again in each cycle, which changes nothing. read_lane_o follows read_addr_i one cycle
// after read_i, and is undefined for the address being written. Only the schedule wipes this RAM.
module kemcore_lane_ram
  import kemcore_pkg::*;
  import kemcore_step_pkg::*;
(
    input logic clk_i,

    input logic       write_i,
    input lane_addr_t write_addr_i,
    input lane_t      write_lane_i,

    input  logic       read_i,
    input  lane_addr_t read_addr_i,
    output lane_t      read_lane_o
);

  // The mover makes these addresses by setting bits, not by adding.
  if (SlotBase[5:0] != '0 || SeedK[2:0] != '0 || SeedKBar != SeedK + 4) begin : g_bad_map
    $error("SlotBase must be a multiple of 64 and SeedK of 8, with SeedKBar right behind it");
  end

  kemcore_ram #(
      .Bits ($bits(lane_t)),
      .Depth(LaneRamDepth)
  ) u_ram (
      .clk_i,
      .write_i,
      .write_addr_i,
      .write_data_i(write_lane_i),
      .read_i,
      .read_addr_i,
      .read_data_o (read_lane_o)
  );

endmodule
