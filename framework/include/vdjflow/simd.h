/* For kernels that are written once and compiled per SIMD level.
 *
 * The build compiles a kernel's file with -DVF_SIMD_TARGET=baseline, and on x86-64 also with avx2
 * and avx512 and their -m flags. The file names its entry VF_SIMD_NAME(entry); callers declare it
 * with VF_SIMD_DECLARE and choose with VF_SIMD_PICK(entry, vf_simd(call)). C only. */
#ifndef VDJFLOW_SIMD_H
#define VDJFLOW_SIMD_H

#include <vdjflow/call.h>

#ifndef VF_SIMD_TARGET
#define VF_SIMD_TARGET baseline
#endif

#define VF_SIMD_PASTE(name, target) name##_##target
#define VF_SIMD_EXPAND(name, target) VF_SIMD_PASTE(name, target)
#define VF_SIMD_NAME(name) VF_SIMD_EXPAND(name, VF_SIMD_TARGET)

/* `type` is a function type, or a const struct of function pointers. */
#define VF_SIMD_DECLARE(type, name) extern type name##_baseline, name##_avx2, name##_avx512

#ifdef __x86_64__
#define VF_SIMD_PICK(name, level)                                                                  \
    ((level) == VF_SIMD_AVX512 ? &name##_avx512                                                    \
     : (level) == VF_SIMD_AVX2 ? &name##_avx2                                                      \
                               : &name##_baseline)
#else
#define VF_SIMD_PICK(name, level) ((void)(level), &name##_baseline)
#endif

/* The width of this target's registers. */
#if defined(__AVX512BW__)
#define VF_SIMD_BYTES 64
#elif defined(__AVX2__)
#define VF_SIMD_BYTES 32
#else
#define VF_SIMD_BYTES 16
#endif

#endif
