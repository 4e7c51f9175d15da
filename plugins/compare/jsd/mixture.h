/* The one sum that a Jensen-Shannon divergence needs. */
#ifndef JSD_MIXTURE_H
#define JSD_MIXTURE_H

#include <stddef.h>
#include <vdjflow/simd.h>

/* The entropy of (p + q) / 2, in natural logarithms. Cells are 0, or normal numbers. */
typedef double mixture_entropy_fn(const double *p, const double *q, size_t cells);
VF_SIMD_DECLARE(mixture_entropy_fn, mixture_entropy);

#endif
