// SPDX-License-Identifier: Apache-2.0
// FIPS 203, Table 2, and the places of a set's keys and ciphertext in the lane memory.
#ifndef KEMCORE_HLS_PARAMETER_SET_H
#define KEMCORE_HLS_PARAMETER_SET_H

#include "memories.h"

namespace kemcore {

struct ParameterSet {
  k_t k;

  eta_t eta1() const { return k == 2 ? 3 : 2; }
  eta_t eta2() const { return 2; }
  d_t du() const { return k == 4 ? 11 : 10; }
  d_t dv() const { return k == 4 ? 5 : 4; }

  // dk = s || ek || h || z, and ek = t || rho.
  Span s_hat() const { return span(kAtDk, k * kPolyLanes); }
  Span t_hat() const { return span(kAtDk + s_hat().count, s_hat().count); }
  Span rho() const { return seed_at(t_hat().start + t_hat().count); }
  Span h() const { return seed_at(rho().start + kSeedLanes); }
  Span z() const { return seed_at(h().start + kSeedLanes); }
  Span ek() const { return span(t_hat().start, t_hat().count + kSeedLanes); }
  Span dk_without_z() const { return span(kAtDk, z().start - kAtDk); }
  Span dk() const { return span(kAtDk, dk_without_z().count + kSeedLanes); }

  // A ciphertext is u[0] to u[k - 1], then v. These count lanes from its start.
  address_t u_offset(k_t i) const { return 4 * du() * i; }
  address_t v_offset() const { return u_offset(k); }
  Span c() const { return span(kAtC, v_offset() + 4 * dv()); }
};

}  // namespace kemcore

#endif
