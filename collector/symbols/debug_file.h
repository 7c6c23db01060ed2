/* Finds the separate debug file of a module, on this machine only. libdw's standard search would
 * also ask the servers in DEBUGINFOD_URLS. */
#pragma once
#include <elfutils/libdwfl.h>

/* A find_debuginfo callback: the descriptor of a file that matches the module, or -1. */
int debug_file_find(Dwfl_Module *module, void **user_data, const char *module_name, Dwarf_Addr base,
                    const char *path, const char *link, GElf_Word link_crc, char **found_path);
