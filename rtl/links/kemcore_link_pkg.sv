// SPDX-License-Identifier: Apache-2.0
// What all links share: how packets pass to and from the core, and how much a link can hold.
package kemcore_link_pkg;

  // One direction of a stream of packets. A beat passes when it is valid and its receiver is ready.
  typedef struct packed {
    logic valid;
    logic last;  // of its packet
    kemcore_pkg::lane_t lane;
  } beat_t;

  // The sizes of a mailbox's FIFOs, in lanes.
  localparam int RequestDepth = 1024;
  localparam int ResponseDepth = 512;

  typedef logic [$clog2(RequestDepth)-1:0] length_t;  // of a packet, in lanes

  // What a host may have sent and not had answered, as the link reports it. One unit is held back,
  // since a FIFO takes a few words less than its depth.
  localparam int UnitLanes = 32;
  localparam int BufferUnits = RequestDepth / UnitLanes - 1;

endpackage
