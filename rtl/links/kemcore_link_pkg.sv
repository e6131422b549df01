// The frames that carry packets over a byte link: docs/links.md.
package kemcore_link_pkg;

  localparam logic [7:0] RequestMark = 8'hc5;
  localparam logic [7:0] ResponseMark = 8'h5c;

  // A frame's length field counts lanes.
  localparam int RequestDepth = 1024;
  localparam int ResponseDepth = 512;
  typedef logic [$clog2(RequestDepth)-1:0] length_t;

  // What a host may have sent and not had answered, in units of 32 lanes. A FIFO takes a few words
  // less than its depth.
  localparam int BufferUnits = RequestDepth / 32 - 1;

  // CRC-32 as in Ethernet and zlib. A frame followed by its own CRC leaves CrcResidue.
  localparam logic [31:0] CrcStart = '1;
  localparam logic [31:0] CrcResidue = 32'hdebb20e3;

  function automatic logic [31:0] crc_step(logic [31:0] crc, logic [7:0] data);
    logic [31:0] next = crc ^ 32'(data);
    for (int i = 0; i < 8; i++) next = (next >> 1) ^ (32'hedb88320 & {32{next[0]}});
    return next;
  endfunction

endpackage
