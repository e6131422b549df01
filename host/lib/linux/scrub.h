// SPDX-License-Identifier: Apache-2.0
// Secrets that a call leaves in the processor, and on the stack.
#ifndef KEMCORE_SCRUB_H
#define KEMCORE_SCRUB_H

// Zeroes the registers that a function need not preserve. Copies and hashes leave secrets there,
// and the dynamic linker, or a signal, would later save them on the caller's stack.
void scrub_registers(void);

// Zeroes the stack below the caller. sw_ref wipes its buffers, but not what the compiler spilled
// from registers.
void scrub_stack(void);

#endif
