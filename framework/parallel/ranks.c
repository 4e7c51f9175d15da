#include "parallel/ranks.h"

#include "config.h"
#include "parallel/pool.h"

static struct { int count, self, on_node; } world = {.count = 1, .on_node = 1};

uint64_t ranks_launched(void) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                            "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        if (value)
            return g_ascii_strtoull(value, NULL, 10);
    }
    return 1;
}

#ifdef HAVE_MPI
#include <mpi.h>

enum { LARGEST_MESSAGE = 1 << 30 };

bool ranks_start(vf_error *error) {
    if (ranks_launched() <= 1)
        return true;
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &world.count);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.self);
    if (world.count == 1) {
        MPI_Finalize();
        return vf_fail(error, "the launcher started several ranks, but MPI sees one; use the "
                              "launcher of the MPI that vdjflow was built with");
    }
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &world.on_node);
    MPI_Comm_free(&node);
    return true;
}

void ranks_stop(void) {
    if (world.count > 1)
        MPI_Finalize();
}

GBytes *ranks_broadcast(GBytes *bytes, size_t root) {
    if (world.count == 1)
        return g_bytes_ref(bytes);
    const bool sending = root == ranks_self();
    uint64_t size = sending ? g_bytes_get_size(bytes) : 0;
    MPI_Bcast(&size, 1, MPI_UINT64_T, (int)root, MPI_COMM_WORLD);
    char *data = sending ? (char *)g_bytes_get_data(bytes, NULL)
                         : vf_advise_huge_pages(g_malloc(size + 1), size);
    for (uint64_t sent = 0; sent < size; sent += LARGEST_MESSAGE)
        MPI_Bcast(data + sent, (int)MIN(size - sent, LARGEST_MESSAGE), MPI_BYTE, (int)root,
                  MPI_COMM_WORLD);
    return sending ? g_bytes_ref(bytes) : g_bytes_new_take(data, size);
}

static int reduce(int value, MPI_Op operation) {
    int result = value;
    if (world.count > 1)
        MPI_Allreduce(&value, &result, 1, MPI_INT, operation, MPI_COMM_WORLD);
    return result;
}

int ranks_minimum(int value) { return reduce(value, MPI_MIN); }

int ranks_total(int value) { return reduce(value, MPI_SUM); }

#else

bool ranks_start(vf_error *error) {
    return ranks_launched() <= 1 ||
           vf_fail(error, "this build has no MPI, so its ranks would overwrite each other's "
                          "results; start one process, or configure with --with-mpi");
}

void ranks_stop(void) {}

GBytes *ranks_broadcast(GBytes *bytes, size_t root) {
    (void)root;
    return g_bytes_ref(bytes);
}

int ranks_minimum(int value) { return value; }

int ranks_total(int value) { return value; }

#endif

size_t ranks_count(void) { return (size_t)world.count; }

size_t ranks_self(void) { return (size_t)world.self; }

size_t ranks_on_node(void) { return (size_t)world.on_node; }

bool ranks_agree(bool ok, vf_error *error) {
    const int failed = ranks_minimum(ok ? world.count : world.self);
    if (failed == world.count)
        return true;
    g_autoptr(GBytes) own = ok ? NULL : g_bytes_new(error->message, strlen(error->message) + 1);
    g_autoptr(GBytes) message = ranks_broadcast(own, (size_t)failed);
    return vf_fail(error, "%s", (const char *)g_bytes_get_data(message, NULL));
}

bool ranks_divide(size_t count) { return world.count > 1 && count > 1 && !pool_in_loop(); }

vf_range ranks_share(size_t count, size_t rank) {
    return (vf_range){count * rank / ranks_count(), count * (rank + 1) / ranks_count()};
}
