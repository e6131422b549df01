// The steps that a schedule is made of, and the buffers that they name.
package kemcore_step_pkg;
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
  import kemcore_protocol_pkg::*;

  localparam int MaxSlots = 4;
  typedef logic [$clog2(MaxSlots)-1:0] slot_t;

  // A request's header, once checked. Fields that the command does not take are zero.
  typedef struct packed {
    opcode_e    opcode;
    logic [1:0] set_index;  // k - 2
    slot_t      slot;
    logic       counted;
  } command_t;

  // Where a polynomial goes next. It travels with the data, so its producer needs no job.
  typedef struct packed {
    logic via_ntt;
    logic to_combine;  // else to the multiplier
  } route_t;

  localparam route_t ToMultiply = 2'b00;
  localparam route_t ToCombine = 2'b01;
  localparam route_t ToNttThenMultiply = 2'b10;
  localparam route_t ToNttThenCombine = 2'b11;

  // Lanes: the mover

  // The lane RAM, in lanes. Seeds come first, so that one move wipes them. K and KBar differ in
  // one address bit, for FromSharedKey. Each slot has 16 lanes from SlotBase on.
  localparam int LaneRamDepth = 512;
  typedef logic [$clog2(LaneRamDepth)-1:0] lane_addr_t;

  localparam int SeedLanes = 4;
  localparam int TokenLanes = 2;
  localparam lane_addr_t SeedZ = 0;
  localparam lane_addr_t SeedH = 4;
  localparam lane_addr_t SeedRho = 8;
  localparam lane_addr_t SeedNoise = 12;  // sigma in KeyGen, r in Encrypt
  localparam lane_addr_t SeedK = 16;
  localparam lane_addr_t SeedKBar = 20;
  localparam lane_addr_t SlotBase = 64;

  localparam lane_addr_t SlotToken = SlotBase;
  localparam lane_addr_t SlotH = SlotBase + 4;
  localparam lane_addr_t SlotZ = SlotBase + 8;
  localparam lane_addr_t C1 = 256;
  localparam lane_addr_t C2 = C1 + 176;
  localparam int CiphertextLanes = 196;

  typedef enum logic [3:0] {
    FromZeros,
    FromRequest,
    FromRam,
    FromDigest,
    FromEncoder,
    FromSuffix,    // ends a hash's message
    FromStatus,    // the response's header, once every check is in
    FromInfo,
    FromSharedKey  // reads K and KBar, and gives KBar if the ciphertexts differed
  } source_e;

  typedef enum logic [1:0] {
    CompareNothing,
    CompareToken,
    CompareHash,
    CompareCiphertext
  } compare_e;

  typedef enum logic [1:0] {
    DigestToMover,
    DigestToMatrix,
    DigestToNoise2,
    DigestToNoise3
  } digest_e;

  // Where a lane goes, with what each receiver must know about it.
  typedef struct packed {
    logic       to_hash;
    hash_e      hash;
    logic [1:0] suffix_bytes;
    digest_e    digest;
    logic       to_decoder;
    d_t         d;
    logic       check_modulus;
    route_t     route;          // of the decoded polynomial, or of the noise
    logic       to_ram;
    logic       to_response;
    logic       last;           // of the message or the response, on the move's last lane
  } sinks_t;

  typedef struct packed {
    source_e    source;
    sinks_t     sinks;
    compare_e   compare;    // with the RAM
    lane_addr_t addr;       // to read, write or compare; for FromSuffix, a nibble for each byte
    logic [7:0] last_lane;
  } move_t;

  // Polynomials: the multiplier and the combiner

  // A slot's polynomials. Every set uses the places of k = 4.
  typedef logic [4:0] key_poly_t;
  localparam int KeyT = 0;
  localparam int KeyS = 4;
  localparam int KeyA = 8;  // row by row
  localparam int KeyPolys = 24;

  typedef enum logic [2:0] {
    OperandZero,
    OperandOne,
    OperandMatrix,
    OperandDecoded,
    OperandResident
  } operand_e;

  // What the operand is multiplied by: the next polynomial of the vector y, u or s.
  typedef struct packed {
    logic   multiply;
    logic   replayed;  // kept from the row before; else fresh from the NTT
    logic   keep;      // for the row after
    logic   last;      // of this row's sum
    route_t route;     // of the sum
  } term_t;

  typedef struct packed {
    operand_e  operand;
    key_poly_t key_poly;  // to read for OperandResident, or to store to
    slot_t     slot;      // added to the request's
    logic      store;
    term_t     term;
  } multiply_t;

  // The polynomials to add before Compress_d and ByteEncode_d.
  typedef struct packed {
    logic ntt;
    logic product;  // not together with noise
    logic noise;
    logic decoded;
    logic negate_decoded;
    d_t d;
  } combine_t;

  // The sequencer itself. These wait until every earlier move is complete.
  typedef enum logic [2:0] {
    Finish,
    FinishOrRefuse,  // the second if the request failed
    RefuseIfDenied,
    RefuseIfFailed,
    EraseIfFailed,
    Occupy,
    Vacate
  } control_e;

  // One-hot, so that no decoding stands between a step and its unit.
  typedef struct packed {
    logic move;
    logic multiply;
    logic combine;
    logic control;
    logic [$bits(move_t)-1:0] job;
  } step_t;

endpackage
