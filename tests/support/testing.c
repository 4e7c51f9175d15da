#include "support/testing.h"

#include "pipeline/run.h"

vf_rng test_rng(uint64_t seed) {
    vf_rng rng = {{seed, 0x9E3779B97F4A7C15U, 0xBF58476D1CE4E5B9U, 0x94D049BB133111EBU}};
    for (int i = 0; i < 16; i++)
        vf_rng_bits(&rng);
    return rng;
}

const vf_call *test_call(vf_simd_level level) {
    static const run_constants constants[] = {
        {1, VF_SIMD_BASELINE}, {1, VF_SIMD_AVX2}, {1, VF_SIMD_AVX512}};
    static const vf_call calls[] = {
        {.constants = &constants[0]}, {.constants = &constants[1]}, {.constants = &constants[2]}};
    return &calls[level];
}

vf_simd_level test_best_level(void) { return best_simd_level(); }

const char *shared_path(const char *relative) {
    const char *root = g_getenv("VDJFLOW_SHARED");
    if (!root || !g_file_test(root, G_FILE_TEST_IS_DIR))
        skip();
    g_autofree char *path = g_build_filename(root, relative, NULL);
    return g_intern_string(path);
}

vf_table *shared_table(const char *relative) {
    const char *path = shared_path(relative);
    vf_error error;
    vf_auto(vf_file) file = vf_file_read(path, &error);
    vf_table *table = file ? vf_file_table(file, NULL, &error) : NULL;
    assert_ok(table, error);
    return table;
}
