/* Names of declarations. GCC's own printers can instantiate templates and use up the numbers that
 * end up in symbols, which would change the object; these only read. */
#pragma once
#include "ledger.h"

/* With its scopes but without template arguments or parameters: "std::vector::push_back". Takes a
 * declaration or a class. */
Name names_qualified(tree entity);

/* The mangled name, or 0 if GCC has not made it yet. */
Name names_symbol(tree function);
