target_sources(earful_kernel PRIVATE
  effect.cpp
  effect_runner.cpp
  output_limiter.cpp)
