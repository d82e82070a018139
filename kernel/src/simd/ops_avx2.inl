// What xsimd has no word for that holds from 8.1 to 14, in AVX2. A quad is four neighbouring lanes: a half.
// No gathers and no shuffles across halves, which are slow on many CPUs.
using Arch = xsimd::fma3<xsimd::avx2>;
using Floats = xsimd::batch<float, Arch>;
using Ints = xsimd::batch<std::int32_t, Arch>;

inline Floats as_floats(Ints v) { return _mm256_castsi256_ps(v); }
inline Ints as_ints(Floats v) { return _mm256_castps_si256(v); }
inline __m256 join(__m128 low, __m128 high) { return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1); }

inline Floats narrow_difference(const double* p, double origin) {
    const __m256d o = _mm256_set1_pd(origin);
    return join(_mm256_cvtpd_ps(_mm256_sub_pd(_mm256_loadu_pd(p), o)),
                _mm256_cvtpd_ps(_mm256_sub_pd(_mm256_loadu_pd(p + 4), o)));
}

inline Floats load_quads(const float* low, const float* high) { return join(_mm_loadu_ps(low), _mm_loadu_ps(high)); }

inline void store_quads(float* low, float* high, Floats v) {
    _mm_storeu_ps(low, _mm256_castps256_ps128(v));
    _mm_storeu_ps(high, _mm256_extractf128_ps(v, 1));
}

inline Floats repeat_quad(const float* p) { return _mm256_broadcast_ps(reinterpret_cast<const __m128*>(p)); }

/// Gives `a` the two low quads and `b` the two high ones.
inline void regroup_quads(Floats& a, Floats& b) {
    const __m256 lows = _mm256_insertf128_ps(a, _mm256_castps256_ps128(b), 1);
    b = _mm256_insertf128_ps(b, _mm256_extractf128_ps(a, 1), 0);
    a = lows;
}

inline void transpose_quads(Floats* r) {
    const __m256 a = _mm256_shuffle_ps(r[0], r[1], 0x44);
    const __m256 b = _mm256_shuffle_ps(r[0], r[1], 0xee);
    const __m256 c = _mm256_shuffle_ps(r[2], r[3], 0x44);
    const __m256 d = _mm256_shuffle_ps(r[2], r[3], 0xee);
    r[0] = _mm256_shuffle_ps(a, c, 0x88);
    r[1] = _mm256_shuffle_ps(a, c, 0xdd);
    r[2] = _mm256_shuffle_ps(b, d, 0x88);
    r[3] = _mm256_shuffle_ps(b, d, 0xdd);
}

/// Lane k of each quad is the sum of that quad of r[k].
inline Floats sum_quads(const Floats* r) {
    const __m256 a = _mm256_add_ps(_mm256_blend_ps(r[0], r[1], 0xcc), _mm256_shuffle_ps(r[0], r[1], 0x4e));
    const __m256 b = _mm256_add_ps(_mm256_blend_ps(r[2], r[3], 0xcc), _mm256_shuffle_ps(r[2], r[3], 0x4e));
    return _mm256_add_ps(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xdd));
}

inline Floats select_by_sign(Floats sign, Floats negative, Floats positive) {
    return _mm256_blendv_ps(positive, negative, sign);
}

/// Good to 11 bits.
inline Floats rough_inverse_root(Floats v) { return _mm256_rsqrt_ps(v); }

inline float largest(Floats v) {
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

inline void prefetch(const float* p) { _mm_prefetch(reinterpret_cast<const char*>(p), _MM_HINT_T0); }

// ---- 16-bit lanes
using Shorts = __m256i;

inline Shorts load_shorts(const std::int16_t* p) { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(p)); }
inline Ints load_widened(const std::int16_t* p) {
    return _mm256_cvtepi16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p)));
}

/// The top 16 bits of one lane of each quad, all over that quad.
template <int Lane>
inline Shorts spread_high_half(Ints v) {
    return _mm256_shuffle_epi8(v, _mm256_set1_epi16(0x0302 + 0x0404 * Lane));
}

/// base + floor(a x b / 65536)
inline Shorts add_high_product(Shorts base, Shorts a, Shorts b) {
    return _mm256_add_epi16(_mm256_mulhi_epi16(a, b), base);
}

/// The products, summed in twos.
inline Ints multiply_pairs(Shorts a, Shorts b) { return _mm256_madd_epi16(a, b); }

/// Lane k is the sum of all of r[k]. It crosses the halves once.
inline Ints sum_each(const Ints* r) {
    const auto halve = [](Ints a, Ints b) {
        return as_floats(_mm256_add_epi32(_mm256_blend_epi32(a, b, 0xcc), _mm256_alignr_epi8(b, a, 8)));
    };
    const auto quads = [&](const Ints* q) {
        const Floats a = halve(q[0], q[1]);
        const Floats b = halve(q[2], q[3]);
        return as_ints(_mm256_shuffle_ps(a, b, 0x88)) + as_ints(_mm256_shuffle_ps(a, b, 0xdd));
    };
    const Ints a = quads(r);
    const Ints b = quads(r + 4);
    return _mm256_add_epi32(_mm256_blend_epi32(a, b, 0xf0), _mm256_permute2x128_si256(a, b, 0x21));
}
