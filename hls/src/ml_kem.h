// SPDX-License-Identifier: Apache-2.0
// ML-KEM: FIPS 203, sections 6 and 7. Keys and c lie where the parameter set says.
#ifndef KEMCORE_HLS_ML_KEM_H
#define KEMCORE_HLS_ML_KEM_H

#include "parameter_set.h"

namespace kemcore {

// Algorithm 16, on d at kAtD and on z, which is already in its place in dk.
void ml_kem_keygen_internal(ParameterSet set, Memories &m);

// Algorithm 17, on the message at kAtM. K goes to kAtKey.
void ml_kem_encaps_internal(ParameterSet set, Memories &m);

// Algorithm 18. K goes to kAtKey.
void ml_kem_decaps_internal(ParameterSet set, Memories &m);

// Sections 7.2 and 7.3. Both look only at what is public.
bool passes_modulus_check(ParameterSet set, const Memories &m);
bool passes_hash_check(ParameterSet set, Memories &m);

}  // namespace kemcore

#endif
