// Loads, stores and elementary functions. xsimd's own fall back on shared scalar code, which must not be built here.
using xsimd::abs, xsimd::fma, xsimd::fnma, xsimd::max, xsimd::min, xsimd::select, xsimd::sqrt, xsimd::to_float;

constexpr std::uint32_t kWidth = Floats::size;
constexpr float kPi = 3.14159265358979f;
constexpr float kTiny = 1e-30f;  // keeps a divisor off zero
alignas(64) constexpr float kCounting[kLanes] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

inline Floats load(const float* p) { return Floats::load_unaligned(p); }
inline Ints load(const std::uint32_t* p) { return Ints::load_unaligned(reinterpret_cast<const std::int32_t*>(p)); }
inline void store(float* p, Floats v) { v.store_unaligned(p); }
inline Floats all(float v) { return Floats::broadcast(v); }
inline Floats clamp(Floats v, float low, float high) { return min(max(v, all(low)), all(high)); }
inline auto has_any(Ints flags, std::uint32_t bits) { return to_float(flags & Ints(std::int32_t(bits))) != all(0); }

constexpr std::size_t kAbreast = kLanes / kWidth;

/// Takes one step of several chains at once, so that a CPU with a short look-ahead need not find the overlap itself.
template <std::size_t Chains = kAbreast, class Step>
inline void abreast(Step step) {
    EARFUL_UNROLL
    for (std::size_t j = 0; j < Chains; ++j) step(j);
}

inline float total(Floats v) {
    float lanes[kWidth];
    float sum = 0;
    store(lanes, v);
    for (const float lane : lanes) sum += lane;
    return sum;
}

/// Coefficients from the constant term up.
template <class... Rest>
inline Floats polynomial(Floats x, float first, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return all(first);
    } else {
        return fma(polynomial(x, rest...), x, all(first));
    }
}

/// sin(t pi / 2) for t in 0 to 1: exactly 0 at 0, and within 2e-7.
inline Floats quarter_sine(Floats t) {
    return t * polynomial(t * t, 1.5707963185f, -0.6459637111f, 0.0796896793f, -0.0046737656f, 0.0001514842f);
}

/// Within 4e-7 radians; 0 at the origin.
inline Floats arctangent(Floats y, Floats x) {
    const Floats ax = abs(x);
    const Floats ay = abs(y);
    const Floats t = min(ax, ay) / max(max(ax, ay), all(kTiny));
    Floats angle = t * polynomial(t * t, 1.0f, -0.3333314528f, 0.1999355085f, -0.1420889944f, 0.1065626393f,
                                  -0.0752896400f, 0.0429096138f, -0.0161657367f, 0.0028662257f);
    angle = select(ay > ax, all(kPi / 2) - angle, angle);
    angle = select(x < all(0), all(kPi) - angle, angle);
    return select_by_sign(y, -angle, angle);
}

/// For normal x above 0; within 2e-7 of the result's last place.
inline Floats log_two(Floats x) {
    const Ints exponent = (as_ints(x) - Ints(0x3f3504f3)) >> 23;  // leaves a mantissa of 0.707 to 1.414
    const Floats mantissa = as_floats(as_ints(x) - (exponent << 23));
    const Floats z = (mantissa - all(1)) / (mantissa + all(1));
    return fma(z, polynomial(z * z, 2.8853900818f, 0.9617966939f, 0.5770780164f, 0.4121985831f, 0.3205988980f),
               to_float(exponent));
}

/// For x from -126 to 126; relative error within 3e-7.
inline Floats two_to_the(Floats x) {
    const Floats rounded = x + all(12582912.0f);  // 1.5 x 2^23 pushes the nearest integer into the low bits
    const Floats rest = x - (rounded - all(12582912.0f));
    return as_floats((as_ints(rounded) + Ints(127)) << 23) * polynomial(rest, 1.0f, 0.6931471806f, 0.2402265070f,
                                                                        0.0555041087f, 0.0096181291f, 0.0013333558f,
                                                                        0.0001540353f);
}

struct Vectors {
    Floats x, y, z;
};

inline Floats dot(const Vectors& a, const Vectors& b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }
inline Floats dot(const Vectors& a, const float* b) { return dot(a, {all(b[0]), all(b[1]), all(b[2])}); }

inline Floats evaluate(const CurveView& curve, Floats x) {
    Floats y = all(curve.segments[0].y);
    for (std::uint32_t i = 0; i < curve.count; ++i) {
        const Segment& segment = curve.segments[i];
        y = select(x >= all(segment.x), fma(x - all(segment.x), all(segment.slope), all(segment.y)), y);
    }
    return y;
}

template <class Value, class Load>
inline bool within(const Value* values, std::size_t count, float bound, Load load_from) {
    // This is often the first touch of the game's array. Four runs at once keep more of it on its way from memory.
    constexpr std::size_t kRuns = 4;
    const std::size_t run = count / (kRuns * kLanes) * kLanes;
    auto good = all(0) == all(0);
    for (std::size_t at = 0; at < run; at += kLanes) {
        abreast<kRuns>([&](std::size_t r) {
            const Value* const line = values + r * run + at;
            prefetch(reinterpret_cast<const float*>(values + r * run + (at + 128 < run ? at + 128 : at)));
            auto here = abs(load_from(line)) <= all(bound);
            EARFUL_UNROLL
            for (std::size_t j = kWidth; j < kLanes; j += kWidth)
                here = here & (abs(load_from(line + j)) <= all(bound));
            good = good & here;
        });
    }
    std::size_t i = kRuns * run;
    for (; i + kWidth <= count; i += kWidth) good = good & (abs(load_from(values + i)) <= all(bound));
    Value tail[kWidth] = {};
    for (std::size_t j = 0; i + j < count; ++j) tail[j] = values[i + j];
    return xsimd::all(good & (abs(load_from(tail)) <= all(bound)));
}

EARFUL_KERNEL bool floats_within(const float* values, std::size_t count, float bound) noexcept {
    return within(values, count, bound, [](const float* p) { return load(p); });
}

EARFUL_KERNEL bool doubles_within(const double* values, std::size_t count, float bound) noexcept {
    return within(values, count, bound, [](const double* p) { return narrow_difference(p, 0); });
}
