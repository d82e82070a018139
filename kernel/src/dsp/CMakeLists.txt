target_sources(earful_kernel PRIVATE
  output_limiter.cpp)
