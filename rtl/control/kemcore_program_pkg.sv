// The vocabulary of kemcore_schedule_pkg: functions that add a step to a program at elaboration.
//
// A move joins one from_* with any number of to_* by `|`.
package kemcore_program_pkg;
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
  import kemcore_step_pkg::*;

  localparam int MaxSteps = 128;

  typedef struct packed {
    int length;
    step_t [MaxSteps-1:0] steps;
  } program_t;

  typedef logic [$bits(move_t)-1:0] job_t;

  // A shift, because lint would call the steps unused.
  function automatic int length_of(program_t p);
    return int'(p >> MaxSteps * $bits(step_t));
  endfunction

  function automatic program_t append(program_t p, step_t step);
    // A copy, because at elaboration Verilator 5.052 misreads an argument that is changed in part.
    program_t longer = p;
    longer.steps[p.length] = step;
    longer.length = p.length + 1;
    return longer;
  endfunction

  function automatic program_t move(program_t p, move_t job);
    return append(p, '{move: 1'b1, job: job, default: '0});
  endfunction

  function automatic program_t multiply(program_t p, multiply_t source, term_t times = '0);
    multiply_t job = source;
    job.term = times;
    return append(p, '{multiply: 1'b1, job: job_t'(job), default: '0});
  endfunction

  function automatic program_t combine(program_t p, combine_t job);
    return append(p, '{combine: 1'b1, job: job_t'(job), default: '0});
  endfunction

  function automatic program_t control(program_t p, control_e job);
    return append(p, '{control: 1'b1, job: job_t'(job), default: '0});
  endfunction

  // Sources of a move

  function automatic move_t lanes_from(source_e source, int lanes);
    move_t m = '0;
    m.source = source;
    m.last_lane = 8'(lanes - 1);
    return m;
  endfunction

  function automatic move_t at(lane_addr_t addr);
    move_t m = '0;
    m.addr = addr;
    return m;
  endfunction

  function automatic move_t from_ram(lane_addr_t addr, int lanes = SeedLanes);
    return lanes_from(FromRam, lanes) | at(addr);
  endfunction

  function automatic move_t from_request(int lanes = SeedLanes);
    return lanes_from(FromRequest, lanes);
  endfunction

  function automatic move_t from_encoder(int lanes = SeedLanes);
    return lanes_from(FromEncoder, lanes);
  endfunction

  function automatic move_t from_digest();
    return lanes_from(FromDigest, SeedLanes);
  endfunction

  // Ends a hash's message with up to two bytes: a first below 16, and a second below 4.
  function automatic move_t suffix(logic [1:0] bytes = 0, int first = 0, int second = 0);
    move_t m = lanes_from(FromSuffix, 1) | at(lane_addr_t'(16 * second + first));
    m.sinks.suffix_bytes = bytes;
    m.sinks.last = 1'b1;
    return m;
  endfunction

  // Sinks of a move

  function automatic move_t to_hash(hash_e hash, digest_e digest = DigestToMover,
                                    route_t route = '0);
    move_t m = '0;
    m.sinks.to_hash = 1'b1;
    m.sinks.hash = hash;
    m.sinks.digest = digest;
    m.sinks.route = route;
    return m;
  endfunction

  function automatic move_t to_decoder(d_t d, route_t route, logic check_modulus = 1'b0);
    move_t m = '0;
    m.sinks.to_decoder = 1'b1;
    m.sinks.d = d;
    m.sinks.route = route;
    m.sinks.check_modulus = check_modulus;
    return m;
  endfunction

  function automatic move_t to_ram(lane_addr_t addr);
    move_t m = at(addr);
    m.sinks.to_ram = 1'b1;
    return m;
  endfunction

  function automatic move_t to_response(logic last = 1'b0);
    move_t m = '0;
    m.sinks.to_response = 1'b1;
    m.sinks.last = last;
    return m;
  endfunction

  function automatic move_t to_compare(compare_e compare, lane_addr_t addr);
    move_t m = at(addr);
    m.compare = compare;
    return m;
  endfunction

  // Parts of a multiplication

  function automatic multiply_t operand(operand_e source, int key_poly = 0, logic store = 1'b0,
                                        slot_t slot = '0);
    key_poly_t place = key_poly_t'(key_poly % KeyPolys);
    return '{operand: source, key_poly: place, slot: slot, store: store, term: '0};
  endfunction

  function automatic int key_a(int i, int j);
    return KeyA + MaxK * i + j;
  endfunction

  // Multiplies by the vector's next polynomial, in row `row` of the `rows` that use the vector.
  function automatic term_t term(int row, int rows, logic last, route_t route);
    return
    '{multiply: 1'b1, replayed: row > 0, keep: row < rows - 1, last: last, route: route}
    ;
  endfunction

endpackage
