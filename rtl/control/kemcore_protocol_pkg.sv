// What the host sees. A test keeps docs/protocol.md and the library in step with these numbers.
package kemcore_protocol_pkg;

  localparam logic [63:0] Identity = 64'h00_65_72_6f_63_6d_65_6b;  // "kemcore", first letter lowest
  localparam logic [7:0] ProtocolVersion = 2;

  typedef enum logic [3:0] {
    OpRefuse = 0,  // not a command: what the core runs in place of one that it cannot accept
    OpInfo = 1,
    OpKeygen = 2,
    OpEncaps = 3,
    OpDecaps = 4,
    OpCheckEk = 5,
    OpCheckDk = 6,
    OpLoadEk = 7,
    OpLoadDk = 8,
    OpLoadSeed = 9,
    OpEncapsResident = 10,
    OpDecapsResident = 11,
    OpErase = 12,
    OpEraseAll = 13,
    OpEraseSlot = 14
  } opcode_e;

  localparam opcode_e LastOpcode = OpEraseSlot;

  typedef enum logic [3:0] {
    StatusOk = 0,
    StatusUnknownCommand = 1,
    StatusUnknownSet = 2,
    StatusUnknownSlot = 3,
    StatusShortPacket = 4,
    StatusLongPacket = 5,
    StatusBadEk = 6,
    StatusBadDk = 7,
    StatusNoKey = 8,
    StatusPublicKeyOnly = 9,
    StatusSlotTaken = 10
  } status_e;

  typedef struct packed {
    logic [31:0] tag;        // returned in the response
    logic [6:0]  reserved;
    logic        uncounted;
    logic [7:0]  slot;
    logic [7:0]  k;
    logic [7:0]  opcode;
  } request_header_t;

  typedef struct packed {
    logic [31:0] tag;
    logic [23:0] reserved;
    logic [7:0]  status;
  } response_header_t;

  // The second lane of the answer to OpInfo.
  typedef struct packed {
    logic [31:0] reserved;
    logic [7:0] slots_in_use;  // a bit for each
    logic [7:0] slots;
    logic [7:0] width;
    logic [7:0] protocol_version;
  } build_info_t;

  localparam int InfoLanes = 5;

  function automatic logic takes_set(opcode_e opcode);
    return !(opcode inside {OpRefuse, OpInfo, OpErase, OpEraseAll, OpEraseSlot});
  endfunction

  function automatic logic loads_slot(opcode_e opcode);
    return opcode inside {OpLoadEk, OpLoadDk, OpLoadSeed};
  endfunction

  function automatic logic uses_slot(opcode_e opcode);
    return opcode inside {OpEncapsResident, OpDecapsResident};
  endfunction

  function automatic logic takes_slot(opcode_e opcode);
    return loads_slot(opcode) || uses_slot(opcode) || opcode inside {OpErase, OpEraseSlot};
  endfunction

endpackage
