// SPDX-License-Identifier: Apache-2.0
// K-PKE: FIPS 203, section 5. Keys lie where the parameter set says.
#ifndef KEMCORE_HLS_PKE_H
#define KEMCORE_HLS_PKE_H

#include "parameter_set.h"

namespace kemcore {

// Algorithm 13, on d at kAtD.
void k_pke_keygen(ParameterSet set, Memories &m);

// Algorithm 14, on the message at kAtM and r at kAtNoiseSeed. The ciphertext goes to `c`.
void k_pke_encrypt(ParameterSet set, address_t c, Memories &m);

// Algorithm 15, from kAtC to kAtM.
void k_pke_decrypt(ParameterSet set, Memories &m);

}  // namespace kemcore

#endif
