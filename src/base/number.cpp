// The project's only C++: <charconv> converts several times faster than libc does.
#include "base/number.h"

#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <type_traits>

namespace {

// from_chars reports overflow and underflow alike, and strtod tells them apart.
template <typename Real> Real round_extreme(const char *text, const char *end) {
    char *copy = strndup(text, static_cast<size_t>(end - text));
    locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    Real value = INFINITY;
    if (copy && plain) {
        if constexpr (std::is_same_v<Real, float>)
            value = strtof_l(copy, nullptr, plain);
        else
            value = strtod_l(copy, nullptr, plain);
    }
    if (plain)
        freelocale(plain);
    free(copy);
    return value;
}

template <typename Real> io_number parse_real(const char *text, const char *end, Real *value) {
    bool plus = end - text > 1 && text[0] == '+' && text[1] != '-';
    auto [stop, error] = std::from_chars(text + plus, end, *value);
    if (error == std::errc())
        return {stop, std::isfinite(*value) ? IO_NUMBER_OK : IO_NUMBER_NOT_FINITE};
    if (error != std::errc::result_out_of_range)
        return {text, IO_NUMBER_MISSING};
    *value = round_extreme<Real>(text, stop);
    return {stop, std::isfinite(*value) ? IO_NUMBER_OK : IO_NUMBER_TOO_LARGE};
}

} // namespace

char *io_format_float(char *text, float value) {
    return std::to_chars(text, text + IO_NUMBER_SIZE, value).ptr;
}

char *io_format_double(char *text, double value) {
    return std::to_chars(text, text + IO_NUMBER_SIZE, value).ptr;
}

char *io_format_count(char *text, uint64_t value) {
    return std::to_chars(text, text + IO_NUMBER_SIZE, value).ptr;
}

io_number io_parse_float(const char *text, const char *end, float *value) {
    return parse_real(text, end, value);
}

io_number io_parse_double(const char *text, const char *end, double *value) {
    return parse_real(text, end, value);
}

io_number io_parse_count(const char *text, const char *end, uint64_t *value) {
    auto [stop, error] = std::from_chars(text, end, *value);
    if (error == std::errc())
        return {stop, IO_NUMBER_OK};
    return {stop, stop == text ? IO_NUMBER_MISSING : IO_NUMBER_TOO_LARGE};
}
