#include "../../collector/symbols/module.h"
#include "toolprof/demangle.h"

#include <dlfcn.h>
#include <link.h>

static void test_demangle(void)
{
    static const char *const cases[][3] = {
        {"main", "main", "main"},
        {"i", "i", "i"},
        {"_Z", "_Z", "_Z"},
        {"_ZN1a1bEPKc", "a::b(char const*)", "a::b(char const*)"},
        {"_Z1fi.isra.0.cold", "f(int) [clone .isra.0] [clone .cold]", "f(int)"},
        {"scan.part.0.constprop.1", "scan.part.0.constprop.1", "scan"},
        {"main.partition", "main.partition", "main.partition"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
        {"_RNvCs1234_5crate4work", "crate::work", "crate::work"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *whole = demangle(cases[i][0]);
        g_autofree char *function = demangle_function(cases[i][0]);
        g_assert_cmpstr(whole, ==, cases[i][1]);
        g_assert_cmpstr(function, ==, cases[i][2]);
    }
}

static void assert_named(const char *path, void *code, const char *name)
{
    Dl_info info;
    struct link_map *object;
    g_assert_true(dladdr1(code, &info, (void **)&object, RTLD_DL_LINKMAP));
    g_autoptr(Module) module = module_open(path ? path : info.dli_fname, NULL);
    guint64 address = GPOINTER_TO_SIZE(code) - object->l_addr;

    const struct symbol *symbol = module_symbol_at_or_below(module, address + 1);
    g_assert_cmpstr(symbol->name, ==, name);
    g_assert_cmpuint(symbol->address, ==, address);
    g_assert_null(module_symbol_at_or_below(module, 0));

    guint8 bytes[4];
    module_read(module, address, bytes, sizeof bytes);
    g_assert_cmpmem(bytes, sizeof bytes, code, sizeof bytes);
}

static void test_names(void)
{
    assert_named("/proc/self/exe", test_demangle, "test_demangle");
    assert_named(NULL, dlsym(RTLD_DEFAULT, "g_strsplit"), "g_strsplit");
}

static void test_not_a_module(void)
{
    static const char *const paths[] = {"/", "/dev/null", "/proc/self/status", "/no/such/file"};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(module_open(paths[i], &error));
        g_assert_true(g_str_has_prefix(error->message, paths[i]));
    }
}

static void test_vdso(void)
{
    g_autoptr(Module) module = module_open_vdso(NULL);
    g_assert_cmpuint(module_unwind_index(module), >, 0);
    g_assert_nonnull(module_symbol_at_or_below(module, G_MAXUINT32));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/symbols/demangle", test_demangle);
    g_test_add_func("/symbols/names", test_names);
    g_test_add_func("/symbols/not-a-module", test_not_a_module);
    g_test_add_func("/symbols/vdso", test_vdso);
    return g_test_run();
}
