/* Integers as text, inline for the loops that write tables. */
#ifndef VF_TABLES_NUMBERS_H
#define VF_TABLES_NUMBERS_H

#include <glib.h>
#include <vdjflow/base.h>

/* The eight digits of a number below 10^8, a byte each, the highest in the lowest byte. */
static inline uint64_t split_digits(uint64_t value) {
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007FU;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000FU;
    return tens | (twos - 10 * tens) << 8;
}

static inline void put_digits(char *out, uint64_t digits) {
    const uint64_t letters = GUINT64_TO_LE(digits | 0x3030303030303030U);
    memcpy(out, &letters, sizeof letters);
}

/* As vf_format_float(). */
static inline char *int_format(char *out, int64_t value) {
    if (value <= -100000000 || value >= 100000000)
        return out + g_snprintf(out, VF_NUMBER_BYTES, "%" G_GINT64_FORMAT, value);
    *out = '-';
    out += value < 0;
    const uint64_t digits = split_digits((uint64_t)ABS(value));
    const unsigned zeros = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    put_digits(out, digits >> 8 * zeros);
    return out + 8 - zeros;
}

#endif
