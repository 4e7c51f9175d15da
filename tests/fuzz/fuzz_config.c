/* A config file, and one that it may include. */
#include "harness.h"
#include "pipeline/request.h"

/* Whether an @include could name a file outside the target's folder. 0x8b marks gzip data. */
static bool leaves_folder(const uint8_t *data, size_t size) {
    return memmem(data, size, "\"/", 2) || memmem(data, size, "..", 2) || memchr(data, 0x8b, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (leaves_folder(data, size))
        return 0;
    vf_text input = {(const char *)data, size};
    next_file(&input, "main.cfg");
    next_file(&input, "other.cfg");
    vf_error error = {""};
    g_autoptr(request) wanted = request_from_config("main.cfg", &error);
    if (wanted)
        g_assert_cmpuint(wanted->steps->len, >, 0);
    else
        check_refusal(&error);
    return 0;
}
