// SPDX-License-Identifier: Apache-2.0
// Secrets that a call leaves in the processor.
#ifndef KEMCORE_SCRUB_H
#define KEMCORE_SCRUB_H

// Zeroes the registers that a function need not preserve. Copies and hashes leave secrets there,
// and the dynamic linker, or a signal, would later save them on the caller's stack.
void scrub_registers(void);

#endif
