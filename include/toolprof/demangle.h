/* Turns the symbols of C++ and Rust into the names that people wrote. Safe in any thread. */
#pragma once

/* The name with its parameters; a Rust name without its hash. Anything that is not mangled comes
 * back as it is. The caller frees the result with g_free(). */
char *demangle(const char *symbol);

/* The same, but the pieces and copies that a compiler made of one function ("f.cold",
 * "f(int) [clone .isra.0]") all give that function's name. */
char *demangle_function(const char *symbol);

/* As c++filt spells it: std::basic_ostream<char, ...> where the others say std::ostream. */
char *demangle_in_full(const char *symbol);
