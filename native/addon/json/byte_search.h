// The searches that reading JSON spends its time in: SSE2 on x86-64, plain loops elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(WARPLINE_PORTABLE)
#define WARPLINE_SSE2
#include <emmintrin.h>

#include <bit>
#endif

namespace warpline {

// Every text is followed by this many zero bytes. A zero stops each search, so none checks bounds.
constexpr size_t kPadding = 32;

inline bool isSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

// Finds the next quote, backslash, control character or non-ASCII byte.
inline const char* findStringSpecial(const char* p) {
#ifdef WARPLINE_SSE2
  for (;; p += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(p));
    const __m128i syntax =
        _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    // The comparison is signed, so bytes from 0x80 up are below a space too.
    const __m128i unprintable = _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '));
    const auto found = static_cast<unsigned>(_mm_movemask_epi8(_mm_or_si128(syntax, unprintable)));
    if (found) return p + std::countr_zero(found);
  }
#else
  while (*p != '"' && *p != '\\' && static_cast<int8_t>(*p) >= ' ') ++p;
  return p;
#endif
}

inline const char* skipSpace(const char* p) {
  if (*p > ' ') return p;
  if (*p == ' ' && p[1] > ' ') return p + 1;
#ifdef WARPLINE_SSE2
  for (;; p += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(p));
    const auto is = [bytes](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
    const __m128i space = _mm_or_si128(_mm_or_si128(is(' '), is('\n')), _mm_or_si128(is('\r'), is('\t')));
    const auto found = static_cast<unsigned>(_mm_movemask_epi8(space)) ^ 0xffffu;
    if (found) return p + std::countr_zero(found);
  }
#else
  while (isSpace(*p)) ++p;
  return p;
#endif
}

inline const char* skipDigits(const char* p) {
#ifdef WARPLINE_SSE2
  for (;; p += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(p));
    const __m128i other =
        _mm_or_si128(_mm_cmplt_epi8(bytes, _mm_set1_epi8('0')), _mm_cmpgt_epi8(bytes, _mm_set1_epi8('9')));
    const auto found = static_cast<unsigned>(_mm_movemask_epi8(other));
    if (found) return p + std::countr_zero(found);
  }
#else
  while (isDigit(*p)) ++p;
  return p;
#endif
}

// Both stretches lie in a padded text. They are mostly too short to be worth a call to memcmp.
inline bool sameBytes(const char* a, const char* b, size_t count) {
#ifdef WARPLINE_SSE2
  for (size_t at = 0; at < count; at += 16) {
    const __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(a + at)),
                                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(b + at)));
    const auto different = static_cast<unsigned>(_mm_movemask_epi8(equal)) ^ 0xffffu;
    if (different) return at + static_cast<size_t>(std::countr_zero(different)) >= count;
  }
  return true;
#else
  return !count || std::memcmp(a, b, count) == 0;
#endif
}

// Up to kPadding bytes, none of them zero, that a text can be tested for without a loop or a bounds check.
class Literal {
 public:
  Literal() = default;
  explicit Literal(std::string_view text) : size_(static_cast<uint32_t>(text.copy(bytes_, kPadding))) {
    mask_ = static_cast<uint32_t>((uint64_t{1} << size_) - 1);
  }

  bool operator==(const Literal&) const = default;
  size_t size() const { return size_; }

  bool isAt(const char* p) const {
#ifdef WARPLINE_SSE2
    const auto equal = [&](int at) {
      return static_cast<uint32_t>(
          _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(p + at)),
                                           _mm_load_si128(reinterpret_cast<const __m128i*>(bytes_ + at)))));
    };
    return (~(equal(0) | equal(16) << 16) & mask_) == 0;
#else
    return std::memcmp(p, bytes_, size_) == 0;
#endif
  }

 private:
  alignas(16) char bytes_[kPadding] = {};
  uint32_t size_ = 0;
  uint32_t mask_ = 0;
};

}  // namespace warpline
