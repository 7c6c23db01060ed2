/* LZVN, the byte-oriented code that Apple's encoder prefers for small inputs. */
#pragma once
#include "window.h"

/* Returns FALSE if the payload is damaged. */
gboolean lzvn_decode(const guint8 *payload, gsize size, struct window *window);
