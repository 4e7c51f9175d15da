/* Everything that a plugin needs. doc/plugins.md walks through writing one. */
#ifndef VDJFLOW_H
#define VDJFLOW_H

#include <vdjflow/base.h>
#include <vdjflow/call.h>
#include <vdjflow/files.h>
#include <vdjflow/parallel.h>
#include <vdjflow/plugin.h>
#include <vdjflow/random.h>
#include <vdjflow/table.h>

#endif
