#include "debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

/* The build id decides where there is one, as it costs less than a checksum of the whole file. */
static gboolean matches(int fd, const guint8 *build_id, int build_id_size, GElf_Word crc)
{
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    gboolean same;
    if (build_id_size > 0) {
        const void *found;
        same = elf && dwelf_elf_gnu_build_id(elf, &found) == build_id_size &&
               memcmp(found, build_id, build_id_size) == 0;
    } else {
        size_t size;
        const char *bytes = elf_rawfile(elf, &size);
        same = bytes && crc32_z(0, (const Bytef *)bytes, size) == crc;
    }
    elf_end(elf);
    return same;
}

static char *path_by_build_id(const guint8 *build_id, int size)
{
    GString *path = g_string_new(DEBUG_ROOT "/.build-id/");
    for (int i = 0; i < size; i++)
        g_string_append_printf(path, i ? "%02x" : "%02x/", build_id[i]);
    return g_string_free(g_string_append(path, ".debug"), FALSE);
}

int debug_file_find(Dwfl_Module *module, G_GNUC_UNUSED void **user_data,
                    G_GNUC_UNUSED const char *module_name, G_GNUC_UNUSED Dwarf_Addr base,
                    const char *path, const char *link, GElf_Word link_crc,
                    G_GNUC_UNUSED char **found_path)
{
    const guint8 *build_id = NULL;
    GElf_Addr note_address;
    int build_id_size = dwfl_module_build_id(module, &build_id, &note_address);

    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    if (build_id_size > 0)
        g_ptr_array_add(places, path_by_build_id(build_id, build_id_size));
    if (link) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *own_name = g_path_get_basename(path);
        if (!g_str_equal(link, own_name))
            g_ptr_array_add(places, g_build_filename(folder, link, NULL));
        g_ptr_array_add(places, g_build_filename(folder, ".debug", link, NULL));
        g_ptr_array_add(places, g_build_filename(DEBUG_ROOT, folder, link, NULL));
    }

    for (guint i = 0; i < places->len; i++) {
        int fd = open(places->pdata[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0)
            continue;
        if (matches(fd, build_id, build_id_size, link_crc))
            return fd;
        close(fd);
    }
    return -1;
}
