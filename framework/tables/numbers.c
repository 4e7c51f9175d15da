/* Numbers to text and back. The C library takes most of the time of any step that reads or writes
 * many, so usual ones are scaled in long double. That is used only where its rounding errors cannot
 * change the answer, which is therefore always the library's. */
#include "tables/numbers.h"

#include <float.h>
#include <math.h>

enum {
    LONGEST_NUMBER = 400,
    MOST_DIGITS = 18,
    POWER_STEP = 27,
    LOWEST_POWER = -324,
    HIGHEST_POWER = 324
};

/* Two roundings in scale() and one in its table, with room to spare. */
#define SCALING_ERROR (2 * LDBL_EPSILON)

static inline long double scale(long double value, int power) {
    static const long double ones[POWER_STEP] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                                 1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                                 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                                 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L};
    static const long double steps[] = {
        1e-324L, 1e-297L, 1e-270L, 1e-243L, 1e-216L, 1e-189L, 1e-162L, 1e-135L, 1e-108L,
        1e-81L,  1e-54L,  1e-27L,  1e0L,    1e27L,   1e54L,   1e81L,   1e108L,  1e135L,
        1e162L,  1e189L,  1e216L,  1e243L,  1e270L,  1e297L,  1e324L};
    const unsigned place = (unsigned)(power - LOWEST_POWER);
    return value * (ones[place % POWER_STEP] * steps[place / POWER_STEP]);
}

/* The double nearest to digits * 10^power, or NaN if that is too close to call. */
static inline double nearest(int64_t digits, int power) {
    if (power < LOWEST_POWER || power > HIGHEST_POWER)
        return NAN;
    const long double value = scale(digits, power), doubt = value * SCALING_ERROR;
    const double below = (double)(value - doubt);
    return below == (double)(value + doubt) ? below : NAN;
}

/* Seventeen digits, of which the first is worth 10^exponent. None if the rounding is in doubt. */
typedef struct {
    int64_t digits;
    int exponent;
} decimal;

static const int64_t LEAST_DIGITS = 10000000000000000;

static inline decimal round_to_decimal(double size) {
    int exponent = 0;
    frexp(size, &exponent);
    exponent = (exponent - 1) * 78913 >> 18; /* times log10(2), rounded down */
    exponent += scale(size, 16 - exponent) >= 10 * LEAST_DIGITS;
    const long double scaled = scale(size, 16 - exponent);
    const int64_t digits = llrintl(scaled), brief = (digits + 50) / 100;
    const double again = nearest(brief, exponent - 14);
    if (isnan(again) || digits < LEAST_DIGITS || 100 * brief >= 10 * LEAST_DIGITS)
        return (decimal){0};
    if (again == size)
        return (decimal){100 * brief, exponent};
    return (decimal){fabsl(scaled - digits) + scaled * SCALING_ERROR < 0.5L ? digits : 0, exponent};
}

/* As %g lays it out. */
static inline char *put_decimal(char *out, decimal number) {
    char digits[2 * VF_NUMBER_BYTES] = "0000";
    char *first = digits + 4;
    const uint64_t rest = (uint64_t)(number.digits % LEAST_DIGITS);
    *first = (char)('0' + number.digits / LEAST_DIGITS);
    put_digits(first + 1, split_digits(rest / 100000000));
    put_digits(first + 9, split_digits(rest % 100000000));
    const char *end = first + DBL_DECIMAL_DIG;
    while (end[-1] == '0')
        end--;
    const bool scientific = number.exponent < -4 || number.exponent >= DBL_DIG;
    const int shown = scientific ? 0 : number.exponent, whole = MAX(shown, 0) + 1;
    first += MIN(shown, 0);
    memcpy(out, first, 16);
    out[whole] = '.';
    memcpy(out + whole + 1, first + whole, 24);
    out += end - first + (end - first > whole);
    if (!scientific)
        return out;
    *out++ = 'e';
    *out++ = number.exponent < 0 ? '-' : '+';
    *out = '0';
    return int_format(out + (ABS(number.exponent) < 10), ABS(number.exponent));
}

char *vf_format_float(char *out, double value) {
    const double size = fabs(value);
    if (size < 1e15 && value == (double)(int64_t)value)
        return int_format(out, (int64_t)value);
    const decimal number = size > 1e-300 && size < 1e15 ? round_to_decimal(size) : (decimal){0};
    *out = '-';
    if (number.digits > 0)
        return put_decimal(out + (value < 0), number);
    if (g_ascii_strtod(g_ascii_formatd(out, VF_NUMBER_BYTES, "%.15g", value), NULL) != value)
        g_ascii_formatd(out, VF_NUMBER_BYTES, "%.17g", value);
    return out + strlen(out);
}

/* These take what they read off the front of the text. */

static inline bool take_letter(vf_text *rest, char letter) {
    const bool found = rest->size > 0 && *rest->data == letter;
    if (found)
        *rest = (vf_text){rest->data + 1, rest->size - 1};
    return found;
}

/* Appends digits to *value for as long as it has room, and returns how many. */
static inline int take_digits(vf_text *rest, int64_t *value) {
    int count = 0;
    for (; rest->size > 0 && (uint8_t)(*rest->data - '0') < 10 && *value < 10 * LEAST_DIGITS;
         count++) {
        *value = 10 * *value + (*rest->data++ - '0');
        rest->size--;
    }
    return count;
}

static inline bool take_integer(vf_text *rest, int64_t *value) {
    const bool negative = take_letter(rest, '-');
    int64_t size = 0;
    const int count = take_digits(rest, &size);
    *value = negative ? -size : size;
    return count > 0;
}

/* NaN for any other spelling than -12.5e-3, too many digits, or a value in doubt. */
static inline double read_usual(vf_text text) {
    const bool negative = take_letter(&text, '-');
    int64_t digits = 0, power = 0;
    const int whole = take_digits(&text, &digits);
    const int decimals = take_letter(&text, '.') ? take_digits(&text, &digits) : 0;
    if (whole == 0 || (take_letter(&text, 'e') && !take_integer(&text, &power)) || text.size > 0 ||
        ABS(power) > HIGHEST_POWER)
        return NAN;
    const double size = power == decimals ? (double)digits : nearest(digits, (int)power - decimals);
    return negative ? -size : size;
}

static void terminate(vf_text text, char buffer[LONGEST_NUMBER + 1]) {
    *(char *)mempcpy(buffer, text.data, text.size) = '\0';
}

bool vf_text_to_float(vf_text text, double *value) {
    if (text.size == 0 || text.size > LONGEST_NUMBER)
        return false;
    if (!isnan(*value = read_usual(text)))
        return true;
    char buffer[LONGEST_NUMBER + 1], *end = NULL;
    terminate(text, buffer);
    *value = g_ascii_strtod(buffer, &end);
    return *end == '\0' && !isnan(*value);
}

bool vf_text_to_int(vf_text text, int64_t *value) {
    if (text.size == 0 || text.size > LONGEST_NUMBER)
        return false;
    vf_text rest = text;
    gint64 whole = 0;
    char buffer[LONGEST_NUMBER + 1];
    double number = 0;
    if (!take_integer(&rest, &whole) || rest.size > 0) {
        terminate(text, buffer);
        if (!g_ascii_string_to_signed(buffer, 10, G_MININT64, G_MAXINT64, &whole, NULL)) {
            if (!vf_text_to_float(text, &number) || fabs(number) > 0x1p53 ||
                number != floor(number))
                return false;
            whole = (int64_t)number;
        }
    }
    *value = whole;
    return true;
}
