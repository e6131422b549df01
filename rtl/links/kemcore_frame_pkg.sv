// SPDX-License-Identifier: Apache-2.0
// The frames that carry packets over a byte link: docs/links.md.
package kemcore_frame_pkg;

  // A frame's first byte.
  localparam logic [7:0] RequestMark = 8'hc5;
  localparam logic [7:0] ResponseMark = 8'h5c;

  // A frame is a header, the packet's lanes and a CRC.
  localparam int FrameHeaderBytes = 4;
  localparam int FrameLaneBytes = 8;
  localparam int CrcBytes = 4;

  // CRC-32 as in Ethernet and zlib. A frame followed by its own CRC leaves CrcResidue.
  localparam logic [31:0] CrcPolynomial = 32'hedb88320;  // lowest bit first
  localparam logic [31:0] CrcStart = '1;
  localparam logic [31:0] CrcResidue = 32'hdebb20e3;

  // The CRC's register after one more byte.
  function automatic logic [31:0] crc_step(logic [31:0] crc, logic [7:0] data);
    logic [31:0] next = crc ^ 32'(data);
    for (int i = 0; i < 8; i++) next = (next >> 1) ^ (CrcPolynomial & {32{next[0]}});
    return next;
  endfunction

endpackage
