// SPDX-License-Identifier: Apache-2.0
// The functions of FIPS 202, and the constants of Keccak-f[1600].
package kemcore_keccak_pkg;
  import kemcore_pkg::*;

  typedef enum logic [1:0] {
    Sha3_256,
    Sha3_512,
    Shake128,
    Shake256
  } hash_e;

  localparam int Rounds = 24;
  localparam int MaxRate = 21;  // lanes of SHAKE128's block, the longest

  typedef lane_t [24:0] state_t;  // lane (x, y) at x + 5y
  typedef lane_t [MaxRate-1:0] block_t;

  // In lanes.
  function automatic logic [4:0] rate(hash_e hash);
    case (hash)
      Sha3_256: return 17;
      Sha3_512: return 9;
      Shake128: return 21;
      Shake256: return 17;
      default:  return 17;  // no such function
    endcase
  endfunction

  // The domain bits, followed by the first bit of the padding.
  function automatic logic [7:0] domain_byte(hash_e hash);
    return hash inside {Shake128, Shake256} ? 8'h1f : 8'h06;
  endfunction

  // A round constant has seven bits that can be set: bit j belongs at position 2^j - 1.
  typedef logic [6:0] iota_t;

  // FIPS 202, Algorithms 5 and 6.
  function automatic iota_t [Rounds-1:0] iota_table();
    iota_t [Rounds-1:0] constants;
    logic [7:0] lfsr = 8'h01;
    for (int round = 0; round < Rounds; round++) begin
      for (int j = 0; j < 7; j++) begin
        constants[round][j] = lfsr[0];
        lfsr = (lfsr << 1) ^ (lfsr[7] ? 8'h71 : 8'h00);
      end
    end
    return constants;
  endfunction

  // The rotation of the lane at `index`: FIPS 202, Algorithm 2.
  function automatic int rho_offset(int index);
    int x = 1;
    int y = 0;
    int next_y;
    for (int t = 0; t < 24; t++) begin
      if (x + 5 * y == index) return (t + 1) * (t + 2) / 2 % 64;
      next_y = (2 * x + 3 * y) % 5;
      x = y;
      y = next_y;
    end
    return 0;
  endfunction

endpackage
