/* The shorter ways in which people write a demangled name. */
#pragma once
#include "toolprof/profile.h"

/* "void ns::grow<int>(int) const" gives "void ns::grow<int>"; "lra.cold" gives "lra". */
char *name_without_parameters(const char *name);
/* Of such a name, the part after any return type: "ns::grow<int>". Points into `name`. */
const char *name_after_return_type(const char *name);
/* Both. */
char *name_short(const char *name);

enum names_offered {
    NAMES_NONE,
    NAMES_SHORT,
    NAMES_WHOLE,
};

/* A sentence that nothing is named `wanted`, with the nearest names in `profile`. */
char *names_complaint(const Profile *profile, const char *wanted, enum names_offered offered);
