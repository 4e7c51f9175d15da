/* A network as GraphML or GML, with every visible column as an attribute. */
#ifndef EXPORT_FORMATS_H
#define EXPORT_FORMATS_H

#include <glib.h>
#include <vdjflow/call.h>

/* `node`, `source` and `target` must be integer columns. */
void write_graphml(const vf_call *call, GString *out, const vf_table *nodes, const vf_table *edges);
void write_gml(const vf_call *call, GString *out, const vf_table *nodes, const vf_table *edges);

#endif
