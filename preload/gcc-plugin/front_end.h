/* Charges the time of preprocessing and parsing to headers and templates. */
#pragma once
#include "gcc.h"

void front_end_start();

/* Each of these charges the time since the last event. */
void front_end_progress();            /* Something is under way, or about to begin. */
void front_end_finished(tree entity); /* A declaration or a class is complete. */
void front_end_body_began(tree function);
void front_end_body_ended(tree function);
