/* Removes the steps whose only use was a port that its plugin disconnected. */
#include "pipeline/plan.h"

static bool is_wanted(const step *one) {
    for (size_t i = 0; i < one->output_count; i++)
        if (one->outputs[i].consumers > 0)
            return true;
    return settings_at(one->values, "save", 0)->integer;
}

static void empty_port(step *consumer, size_t port) {
    while (consumer->sources[port]->len > 0) {
        const source from = *step_source(consumer, port, 0);
        g_array_remove_index(consumer->sources[port], 0);
        if (!from.producer)
            continue;
        from.producer->outputs[from.output].consumers--;
        from.producer->unwanted = !is_wanted(from.producer);
        for (size_t i = 0; from.producer->unwanted && i < from.producer->input_count; i++)
            empty_port(from.producer, i);
    }
}

void plan_prune(plan *made) {
    for (guint i = 0; i < made->steps->len; i++) {
        step *one = made->steps->pdata[i];
        for (size_t port = 0; port < one->input_count; port++)
            if (one->disconnected[port])
                empty_port(one, port);
    }
    for (guint i = made->steps->len; i-- > 0;)
        if (((const step *)made->steps->pdata[i])->unwanted)
            g_ptr_array_remove_index(made->steps, i);
}
