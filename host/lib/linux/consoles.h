// SPDX-License-Identifier: Apache-2.0
// Serial consoles that take no notice of flock, but show in another way that they have a port.
#ifndef KEMCORE_CONSOLES_H
#define KEMCORE_CONSOLES_H

#include "port.h"

// Whether one has it now. It would read the answers, and the secrets in them.
bool console_is_attached(const port *node);

#endif
