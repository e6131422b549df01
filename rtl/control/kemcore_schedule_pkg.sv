// Every command, written once for all k in the order of FIPS 203. Elaboration unrolls these
// functions into the sequencer's ROM.
//
// Steps are started in order, and the flow of data does the rest: each unit works through its own
// jobs as their inputs arrive. Only moves hold up the steps behind them, so a move that waits for
// a result stands after every step that can go on without it.
package kemcore_schedule_pkg;
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
  import kemcore_program_pkg::*;

  // FIPS 203, 4.1
  localparam hash_e H = Sha3_256;
  localparam hash_e J = Shake256;
  localparam hash_e G = Sha3_512;
  localparam hash_e Prf = Shake256;
  localparam hash_e Xof = Shake128;

  // FIPS 203, Table 2
  function automatic digest_e eta1(int k);
    return k == 2 ? DigestToNoise3 : DigestToNoise2;
  endfunction
  localparam digest_e Eta2 = DigestToNoise2;

  function automatic d_t du(int k);
    return k == 4 ? 11 : 10;
  endfunction

  function automatic d_t dv(int k);
    return k == 4 ? 5 : 4;
  endfunction

  // The lanes that ByteEncode_d makes of `polys` polynomials.
  function automatic int lanes(d_t d, int polys = 1);
    return 4 * int'(d) * polys;
  endfunction

  function automatic lane_addr_t c2_addr(int k);
    return Ciphertext + lane_addr_t'(lanes(du(k), k));
  endfunction

  // SamplePolyCBD_eta(PRF_eta(seed, n)). The first call takes its seed from G, and keeps it.
  function automatic program_t sample_poly_cbd(program_t p, int n, digest_e eta, route_t route);
    p = move(p,
             (n == 0 ? from (FromDigest) | to_ram(SeedNoise) : from_ram(SeedNoise)) | to_hash(Prf));
    return move(p, suffix(1, n) | to_hash(Prf, eta, route));
  endfunction

  // A[i, j] = SampleNTT(rho || j || i)
  function automatic program_t sample_ntt(program_t p, int i, int j);
    p = move(p, from_ram(SeedRho) | to_hash(Xof));
    return move(p, suffix(2, j, i) | to_hash(Xof, DigestToMatrix));
  endfunction

  function automatic program_t respond(program_t p, logic without_payload = 1'b0);
    return move(p, from (FromStatus, 1) | to_response(without_payload));
  endfunction

  // Zeroes the seeds from `first` up to, but not including, `limit`.
  function automatic program_t wipe(program_t p, lane_addr_t first, lane_addr_t limit);
    return move(p, from (FromZeros, int'(limit) - int'(first)) | to_ram(first));
  endfunction

  localparam lane_addr_t SeedsEnd = SeedKBar + lane_addr_t'(SeedLanes);

  // Slots

  // The token must be the slot's; a load also gives it to an empty slot.
  function automatic program_t open_slot(program_t p, logic load);
    move_t token = from (FromRequest, TokenLanes) | to_compare(CompareToken, SlotToken);
    p = move(p, load ? token | to_ram(SlotToken) : token);
    return control(p, RefuseIfDenied);
  endfunction

  function automatic program_t store_vector(program_t p, int k, int key_poly, logic store);
    for (int i = 0; i < k; i++) p = multiply(p, operand(OperandDecoded, key_poly + i, store));
    return p;
  endfunction

  function automatic program_t store_matrix(program_t p, int k);
    for (int i = 0; i < k; i++) begin
      for (int j = 0; j < k; j++) begin
        p = sample_ntt(p, i, j);
        p = multiply(p, operand(OperandMatrix, KeyA + 4 * i + j, 1'b1));
      end
    end
    return p;
  endfunction

  function automatic program_t close_load(program_t p);
    p = control(p, EraseIfFailed);
    return control(p, Occupy);
  endfunction

  function automatic program_t clear_polys(program_t p, slot_t slot);
    for (int key_poly = 0; key_poly < KeyPolys; key_poly++) begin
      multiply_t job = operand(OperandZero, key_poly, 1'b1);
      job.slot = slot;
      p = multiply(p, job);
    end
    return p;
  endfunction

  // Takes ek from the request, and starts H(ek).
  function automatic program_t receive_ek(program_t p, int k, logic check_modulus);
    p = move(p, from (FromRequest, lanes(12, k)) | to_hash(H) |
             to_decoder(12, ToMultiply, check_modulus));
    p = move(p, from (FromRequest) | to_hash(H) | to_ram(SeedRho));
    return move(p, suffix() | to_hash(H));
  endfunction

  // The hash check (7.3): H(ek) goes to `addr`, and the request's h must equal it.
  function automatic program_t check_hash(program_t p, lane_addr_t addr);
    p = move(p, from (FromDigest) | to_ram(addr));
    return move(p, from (FromRequest) | to_compare(CompareHash, addr));
  endfunction

  // Algorithm 13, once (rho, sigma) is on its way from G. s goes to `s_sink`; t stays in the encoder.
  function automatic program_t k_pke_keygen(program_t p, int k, move_t s_sink, logic store);
    p = move(p, from (FromDigest) | to_ram(SeedRho));
    for (int i = 0; i < k; i++) p = sample_poly_cbd(p, i, eta1(k), ToNttThenMultiply);
    // s times one is how s reaches the encoder, and is kept for the rows below.
    for (int i = 0; i < k; i++) begin
      p = multiply(p, operand(OperandOne) | term(0, k + 1, 1'b1, ToCombine));
      p = combine(p, '{product: 1'b1, d: 12, default: '0});
    end
    for (int i = 0; i < k; i++) begin  // t = A s + e
      p = sample_poly_cbd(p, k + i, eta1(k), ToNttThenCombine);
      p = combine(p, '{product: 1'b1, ntt: 1'b1, d: 12, default: '0});
      for (int j = 0; j < k; j++) begin
        p = sample_ntt(p, i, j);
        p = multiply(
            p,
            operand(
                OperandMatrix, KeyA + 4 * i + j, store
            ) | term(
                i + 1, k + 1, j == k - 1, ToCombine)
        );
      end
      p = move(p, from (FromEncoder, lanes(12)) | s_sink);
    end
    return p;
  endfunction

  // Algorithm 14, once r is on its way from G and t and m are in the decoder. v comes first, since
  // it needs no part of A; so the encoder gives c2, then c1.
  function automatic program_t k_pke_encrypt(program_t p, int k, logic resident);
    for (int i = 0; i < k; i++) p = sample_poly_cbd(p, i, eta1(k), ToNttThenMultiply);
    for (int j = 0; j < k; j++) begin  // v = NTT^-1(t y) + e2 + mu
      p = multiply(
          p,
          operand(
              resident ? OperandResident : OperandDecoded, KeyT + j
          ) | term(
              0, k + 1, j == k - 1, ToNttThenCombine)
      );
    end
    p = combine(p, '{ntt: 1'b1, noise: 1'b1, decoded: 1'b1, d: dv(k), default: '0});
    p = sample_poly_cbd(p, 2 * k, Eta2, ToCombine);
    for (int i = 0; i < k; i++) begin  // u = NTT^-1(A^T y) + e1
      for (int j = 0; j < k; j++) begin
        if (!resident) p = sample_ntt(p, j, i);
        p = multiply(
            p,
            operand(
                resident ? OperandResident : OperandMatrix, KeyA + 4 * j + i
            ) | term(
                i + 1, k + 1, j == k - 1, ToNttThenCombine)
        );
      end
      p = combine(p, '{ntt: 1'b1, noise: 1'b1, d: du(k), default: '0});
      p = sample_poly_cbd(p, k + i, Eta2, ToCombine);
    end
    return p;
  endfunction

  // Algorithm 15, on c1, s and c2 as they reach the decoder in that order. The encoder gives m.
  function automatic program_t k_pke_decrypt(program_t p, int k, logic resident);
    for (int j = 0; j < k; j++) begin
      p = multiply(
          p,
          operand(
              resident ? OperandResident : OperandDecoded, KeyS + j
          ) | term(
              0, 1, j == k - 1, ToNttThenCombine)
      );
    end
    // This is -w, and Compress_1 gives the same for x and -x.
    return combine(p, '{ntt: 1'b1, decoded: 1'b1, negate_decoded: 1'b1, d: 1, default: '0});
  endfunction

  // (K, r) = G(m || h), and mu = Decompress_1(ByteDecode_1(m)).
  function automatic program_t derive_key(program_t p, source_e m, move_t h);
    p = move(p, from (m) | to_hash(G) | to_decoder(1, ToCombine));
    p = move(p, h | to_hash(G));
    p = move(p, suffix() | to_hash(G));
    return move(p, from (FromDigest) | to_ram(SeedK));
  endfunction

  // Algorithm 16. Request: [token] d z. Response: dk, which holds ek; or ek alone, if resident.
  function automatic program_t ml_kem_keygen(program_t p, int k, logic resident);
    move_t to_slot = to_decoder(12, ToMultiply);
    if (resident) p = open_slot(p, 1'b1);
    p = move(p, from (FromRequest) | to_hash(G));
    p = move(p, suffix(1, k) | to_hash(G));
    p = move(p, from (FromRequest) | to_ram(resident ? SlotZ : SeedZ));
    p = respond(p);
    p = k_pke_keygen(p, k, resident ? to_slot : to_response(), resident);
    p = move(p, from (FromEncoder, lanes(12, k)) | to_hash(H) | to_response() |
             (resident ? to_slot : '0));
    p = move(p, from_ram(SeedRho) | to_hash(H) | (resident ? '0 : to_response()));
    p = move(p, suffix() | to_hash(H));
    if (resident) begin
      p = move(p, from_ram(SeedRho) | to_response(1'b1));
      p = store_vector(p, k, KeyS, 1'b1);
      p = store_vector(p, k, KeyT, 1'b1);
    end
    p = wipe(p, SeedRho, SeedK);
    p = move(p, from (FromDigest) | (resident ? to_ram(SlotH) : to_response()));
    if (resident) return close_load(p);
    p = move(p, from_ram(SeedZ) | to_response(1'b1));
    return wipe(p, SeedZ, SeedH);
  endfunction

  // Algorithm 17 with the modulus check. Request: ek or a token, then m. Response: K c.
  function automatic program_t ml_kem_encaps(program_t p, int k, logic resident);
    p = resident ? open_slot(p, 1'b0) : receive_ek(p, k, 1'b1);
    p = derive_key(p, FromRequest, resident ? from_ram(SlotH) : from (FromDigest));
    p = k_pke_encrypt(p, k, resident);
    p = move(p, from (FromEncoder, lanes(dv(k))) | to_ram(c2_addr(k)));
    p = respond(p);
    p = move(p, from_ram(SeedK) | to_response());
    p = wipe(p, SeedRho, SeedKBar);
    p = move(p, from (FromEncoder, lanes(du(k), k)) | to_response());
    return move(p, from_ram(c2_addr(k), lanes(dv(k))) | to_response(1'b1));
  endfunction

  // Algorithm 18 with the hash check. Request: z c, then dk without z; or a token and c. Response: K.
  function automatic program_t ml_kem_decaps(program_t p, int k, logic resident);
    if (resident) p = open_slot(p, 1'b0);
    p = move(p, (resident ? from_ram(SlotZ) : from (FromRequest)) | to_hash(J));
    p = k_pke_decrypt(p, k, resident);
    p = move(
        p,
        from (
            FromRequest, lanes(du(k), k)
        ) | to_hash(
            J
        ) | to_ram(
            Ciphertext
        ) | to_decoder(
            du(k), ToNttThenMultiply)
    );
    p = move(p, from (FromRequest, lanes(dv(k))) | to_hash(J) | to_ram(c2_addr(k)));
    p = move(p, suffix() | to_hash(J));
    if (!resident) p = move(p, from (FromRequest, lanes(12, k)) | to_decoder(12, ToMultiply));
    p = move(p, from_ram(c2_addr(k), lanes(dv(k))) | to_decoder(dv(k), ToCombine));
    p = move(p, from (FromDigest) | to_ram(SeedKBar));
    if (!resident) p = check_hash(receive_ek(p, k, 1'b0), SeedH);
    p = derive_key(p, FromEncoder, from_ram(resident ? SlotH : SeedH));
    p = k_pke_encrypt(p, k, resident);
    p = wipe(p, SeedH, SeedK);
    p = move(p, from (FromEncoder, lanes(dv(k))) | to_compare(CompareCiphertext, c2_addr(k)));
    p = respond(p);
    p = move(p, from (FromEncoder, lanes(du(k), k)) | to_compare(CompareCiphertext, Ciphertext));
    p = move(p, from (FromSharedKey, 2 * SeedLanes) | at(SeedK) | to_response(1'b1));
    return wipe(p, SeedK, SeedsEnd);
  endfunction

  // The checks of 7.2 and 7.3, alone or to fill a slot. Request: [token] ek, or [token] dk.
  function automatic program_t take_key(program_t p, int k, logic is_dk, logic load);
    lane_addr_t h = load ? SlotH : SeedH;
    if (load) p = open_slot(p, 1'b1);
    if (is_dk) p = store_vector(p, k, KeyS, load);
    p = store_vector(p, k, KeyT, load);
    if (is_dk) p = move(p, from (FromRequest, lanes(12, k)) | to_decoder(12, ToMultiply));
    p = receive_ek(p, k, 1'b1);
    if (is_dk) begin
      p = check_hash(p, h);
      p = move(p, from (FromRequest) | (load ? to_ram(SlotZ) : '0));
    end else begin
      p = move(p, from (FromDigest) | to_ram(h));
      // The same token may have loaded a dk before.
      if (load) p = move(p, from (FromZeros) | to_ram(SlotZ));
      if (load) for (int i = 0; i < 4; i++) p = multiply(p, operand(OperandZero, KeyS + i, 1'b1));
    end
    p = respond(p, 1'b1);
    if (load) p = store_matrix(p, k);
    p = wipe(p, SeedH, SeedNoise);
    return load ? close_load(p) : p;
  endfunction

  // A failed load comes here too, ErasePrologue steps in.
  localparam int ErasePrologue = 3;

  function automatic program_t erase(program_t p);
    p = move(p, from (FromRequest, TokenLanes) | to_compare(CompareToken, SlotToken));
    p = respond(p, 1'b1);
    p = control(p, RefuseIfFailed);
    p = move(p, from (FromZeros, SlotLanes) | to_ram(SlotBase));
    p = clear_polys(p, '0);
    return control(p, Vacate);
  endfunction

  // Reset runs this too. The request's slot is 0 here, so addresses mean what they say.
  function automatic program_t erase_all(program_t p, int slots);
    p = respond(p, 1'b1);
    p = control(p, RefuseIfFailed);
    for (int slot = 0; slot < slots; slot++) p = clear_polys(p, slot_t'(slot));
    p = move(p, from (FromZeros, LaneRamDepth / 2) | to_ram('0));
    p = move(p, from (FromZeros, LaneRamDepth / 2) | to_ram(Ciphertext));
    return control(p, Vacate);
  endfunction

  // The program for a command; empty where there is no such command.
  function automatic program_t schedule(opcode_e opcode, int k, int slots);
    program_t p = '0;
    if (k > (takes_set(opcode) ? 4 : 2)) return p;
    case (opcode)
      OpRefuse: p = respond(p, 1'b1);
      OpInfo: p = move(respond(p), from (FromInfo, InfoLanes) | to_response(1'b1));
      OpKeygen, OpLoadSeed: p = ml_kem_keygen(p, k, opcode == OpLoadSeed);
      OpEncaps, OpEncapsResident: p = ml_kem_encaps(p, k, opcode == OpEncapsResident);
      OpDecaps, OpDecapsResident: p = ml_kem_decaps(p, k, opcode == OpDecapsResident);
      OpCheckEk, OpLoadEk: p = take_key(p, k, 1'b0, opcode == OpLoadEk);
      OpCheckDk, OpLoadDk: p = take_key(p, k, 1'b1, opcode == OpLoadDk);
      OpErase: p = erase(p);
      OpEraseAll: p = erase_all(p, slots);
      default: return p;
    endcase
    return control(p, Finish);
  endfunction

endpackage
